//! From the bytes of a file to a [`Table`].

mod body;
mod bulk;
mod decimal;
mod grid;
mod layout;
mod mat;
mod names;
mod npy;
mod row;
mod separator;
mod sheet;
mod split;
mod summary;
mod text;

use std::io::{Read, Seek, SeekFrom};

use self::{body::Rows, grid::Grid, row::Row, text::TextRows};
use super::{ReadOptions, Table, origin::Source};
use crate::{Result, TableFault, matlab::MatFile};

/// The bytes of a file.
pub(super) trait Input: Read + Seek + Send {}
impl<T: Read + Seek + Send> Input for T {}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Workbook,
    Npy,
    Mat,
}

impl Format {
    /// By the first bytes, as exports often have the wrong extension. Only MATLAB's oldest files
    /// need it, to be refused by name; `save -ascii x.mat` writes text.
    fn of(start: &[u8], file: &str) -> Self {
        let is_binary_mat = file.to_lowercase().ends_with(".mat") && start.contains(&0);
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xD0\xCF\x11\xE0") {
            Self::Workbook
        } else if start.starts_with(b"\x93NUMPY") {
            Self::Npy
        } else if start.starts_with(b"MATLAB ") && start.contains(&0) || is_binary_mat {
            Self::Mat
        } else {
            Self::Text
        }
    }
}

/// `as_mat` opens the same file as one of MATLAB's.
pub(super) fn read(
    reader: &mut dyn Input,
    as_mat: &dyn Fn() -> Result<MatFile>,
    file: String,
    options: &ReadOptions,
) -> Result<Table> {
    let source = Source { file, transposed: options.transpose, ..Source::default() };
    let mut start = Vec::new();
    let mut probe = || {
        reader.take(128).read_to_end(&mut start)?;
        let length = reader.seek(SeekFrom::End(0))?;
        reader.rewind().map(|()| length)
    };
    let length = probe().map_err(|error| source.unreadable(error))?;
    match Format::of(&start, &source.file) {
        Format::Text => read_text(reader, length as usize, source, options),
        Format::Npy => npy::read(reader, length, source),
        Format::Mat => mat::read(as_mat, source, options),
        Format::Workbook => {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map_err(|error| source.unreadable(error))?;
            sheet::read(&bytes, source, options)
        }
    }
}

fn read_text(
    reader: &mut dyn Input,
    bytes: usize,
    source: Source,
    options: &ReadOptions,
) -> Result<Table> {
    let mut rows = TextRows::open(reader, &source, options.decimal)?;
    if !source.transposed {
        let form = body::Form::Text { separator: rows.separator(), bytes };
        return body::read(rows, form, source, options);
    }
    let (mut grid, mut row) = (Grid::default(), Row::default());
    let mut lengths = Vec::new();
    while rows.next(&mut row)? {
        (1..).zip(row.cells()).for_each(|(column, cell)| grid.insert(row.line, column, cell));
        if row.has_quantity() {
            lengths.push((row.line, row.len()));
        }
    }
    // Short lines before the first long one are details above the table.
    let longest = lengths.iter().map(|&(_, length)| length).max().unwrap_or(0);
    let mut data =
        lengths.into_iter().skip_while(|&(_, length)| length <= 2 && 2 * length < longest);
    if let Some((_, expected)) = data.next()
        && let Some((line, found)) = data.find(|&(_, length)| length != expected)
    {
        return Err(source
            .place(None, Some(line))
            .error(TableFault::RaggedRow { found, expected }));
    }
    grid.into_table(source, Some(rows.separator()), options)
}
