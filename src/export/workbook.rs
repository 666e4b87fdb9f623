//! Writes an xlsx file: sheets of text, numbers and formulas.

use std::fmt::{self, Display};

use super::archive::archive;
use super::text::{Exact, emit, xml};
use crate::error::{ExportError, Result};

/// Excel's limits.
const MOST_COLUMNS: usize = 16_384;
const MOST_ROWS: usize = 1_048_576;
const LONGEST_FORMULA: usize = 8192;
const LONGEST_TEXT: usize = 32_767;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";

/// The cell formats of `styles.xml`, in their order.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Plain,
    Heading,
    Input,
    Output,
    Working,
    /// An input in which `=A1` or `007` stays text.
    TextInput,
}

pub(super) enum Value<'a> {
    Number(f64),
    Text(&'a str),
}

/// The element that holds a cell's value.
struct Tagged<T>(T);

impl<T: Display> Display for Tagged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<v>{}</v>", self.0)
    }
}

/// A sheet that is written row by row, from left to right.
#[derive(Default)]
pub(super) struct Sheet {
    /// The XML that goes before and after the cells.
    pub before: String,
    pub after: String,
    cells: String,
    /// The present row, counted from 1.
    pub row: usize,
    /// The next cell's column, counted from 0.
    pub column: usize,
}

impl Sheet {
    pub fn next_row(&mut self) -> Result<()> {
        let close = if self.row > 0 { "</row>" } else { "" };
        (self.row, self.column) = (self.row + 1, 0);
        emit!(self.cells, "{close}<row r=\"{}\">", self.row);
        Ok(ExportError::check_size("rows in a sheet", self.row, MOST_ROWS)?)
    }

    /// Adds a cell. With a formula, `value` is what shows until the sheet is recalculated.
    pub fn cell(&mut self, style: Style, formula: Option<&str>, value: Value) -> Result<()> {
        ExportError::check_size("columns in a sheet", self.column + 1, MOST_COLUMNS)?;
        let length = formula.map_or(0, str::len);
        ExportError::check_size("characters in a formula", length, LONGEST_FORMULA)?;
        if let Value::Text(text) = value {
            let length = text.encode_utf16().count();
            ExportError::check_size("characters in a cell", length, LONGEST_TEXT)?;
        }
        let code = formula.map_or(String::new(), |formula| format!("<f>{}</f>", xml(formula)));
        let (kind, content): (_, &dyn Display) = match value {
            Value::Number(number) if number.is_finite() => ("n", &Tagged(Exact(number))),
            Value::Number(_) => ("e", &Tagged("#NUM!")),
            Value::Text(text) if formula.is_some() => ("str", &Tagged(escaped(text))),
            Value::Text(text) => {
                ("inlineStr", &format!("<is><t xml:space=\"preserve\">{}</t></is>", escaped(text)))
            }
        };
        let (letters, row, style) = (letters(self.column), self.row, style as u8);
        emit!(self.cells, "<c r=\"{letters}{row}\" s=\"{style}\" t=\"{kind}\">{code}{content}</c>");
        self.column += 1;
        Ok(())
    }

    pub fn text(&mut self, style: Style, text: &str) -> Result<()> {
        self.cell(style, None, Value::Text(text))
    }
}

/// A, B, … Z, AA, … for a column counted from 0.
pub(super) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// Text for a cell. Excel reads `_xHHHH_` as a character, which serves for those that XML forbids.
fn escaped(text: &str) -> String {
    let coded = |(at, c): (usize, char)| match c {
        '&' | '<' | '>' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
        ..' ' | '\u{fffe}' | '\u{ffff}' => format!("_x{:04X}_", u32::from(c)),
        '_' if matches!(text.as_bytes()[at..], [_, b'x', _, _, _, _, b'_', ..]) => "_x005F_".into(),
        _ => c.into(),
    };
    text.char_indices().map(coded).collect()
}

/// The file of these named sheets, none of which is empty.
pub(super) fn workbook(sheets: Vec<(&str, Sheet)>) -> Vec<u8> {
    let (main, office) = (
        format!("{SCHEMAS}/spreadsheetml/2006/main"),
        format!("{SCHEMAS}/officeDocument/2006/relationships"),
    );
    let content_type = |part: &str, kind: &str| {
        format!(
            "<Override PartName=\"/xl/{part}\" ContentType=\"application/\
             vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml\"/>"
        )
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"{office}/{kind}\" Target=\"{target}\"/>")
    };
    let links_part = |links: String| {
        format!(
            "<Relationships xmlns=\"{SCHEMAS}/package/2006/relationships\">{links}</Relationships>"
        )
    };

    let mut types =
        content_type("workbook.xml", "sheet.main") + &content_type("styles.xml", "styles");
    let (mut links, mut list) = (link("styles", "styles", "styles.xml"), String::new());
    let mut parts = Vec::new();
    for (id, (name, Sheet { before, cells, after, .. })) in (1..).zip(sheets) {
        let part = format!("worksheets/sheet{id}.xml");
        types += &content_type(&part, "worksheet");
        links += &link(&format!("rId{id}"), "worksheet", &part);
        list += &format!("<sheet name=\"{name}\" sheetId=\"{id}\" r:id=\"rId{id}\"/>");
        let sheet = format!("{before}<sheetData>{cells}</row></sheetData>{after}");
        parts.push((
            format!("xl/{part}"),
            format!("<worksheet xmlns=\"{main}\">{sheet}</worksheet>"),
        ));
    }
    let types = format!(
        "<Types xmlns=\"{SCHEMAS}/package/2006/content-types\"><Default Extension=\"rels\" \
         ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Default Extension=\"xml\" ContentType=\"application/xml\"/>{types}</Types>"
    );
    let book = format!(
        "<workbook xmlns=\"{main}\" xmlns:r=\"{office}\"><bookViews><workbookView/></bookViews>\
         <sheets>{list}</sheets><calcPr fullCalcOnLoad=\"1\"/></workbook>"
    );
    let frame = [
        ("[Content_Types].xml", types),
        ("_rels/.rels", links_part(link("book", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", links_part(links)),
        ("xl/styles.xml", include_str!("templates/styles.xml").into()),
    ];
    let parts = frame.into_iter().map(|(name, text)| (name.into(), text)).chain(parts);
    archive(&Vec::from_iter(parts.map(|(name, text)| (name, [DECLARATION, &text].concat().into()))))
}
