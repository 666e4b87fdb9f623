//! Users' tables: text, spreadsheets, `.mat` and `.npy`, as people really save them.
//!
//! A [`Table`] is what a file holds. Choosing its inputs and targets gives [`Samples`]: arrays to
//! train on, and the [`Schema`](crate::data::Schema) that encodes a later table the same way.
//!
//! ```
//! use shallownet::table::{Matching, ReadOptions, Selection, Table};
//!
//! let file = "Press trials\n\nid;temp;alloy;strength\n\
//!     A-1;55,1;steel;53,9\nA-2;10,8;brass;38,7\nA-3;NA;steel;57,0\nA-4;34,8;brass;41,1\n";
//! let table = Table::from_bytes(file.as_bytes(), "trials.csv", &ReadOptions::default())?;
//! let samples = table.select(&Selection::targets(["strength"]))?;
//! assert_eq!(samples.schema.input_names(), ["temp", "alloy=brass", "alloy=steel"]);
//! assert_eq!(samples.inputs.row(0).to_vec(), [55.1, 0.0, 1.0]);
//! assert_eq!(samples.input_origin.cell(2, 0).to_string(), r#"trials.csv, line 6, column 2 ("temp")"#);
//! for note in &samples.notes {
//!     println!("{note}");
//! }
//!
//! let later = Table::from_bytes(b"alloy,temp\nbrass,20.5\n", "new.csv", &ReadOptions::default())?;
//! let samples = later.apply(&samples.schema, Matching::default())?;
//! assert_eq!(samples.inputs.row(0).to_vec(), [20.5, 1.0, 0.0]);
//! # Ok::<(), shallownet::Error>(())
//! ```

mod cell;
mod choose;
mod column;
#[cfg(feature = "deep")]
mod images;
mod note;
mod npy;
mod options;
mod origin;
mod read;

use std::{
    fs::File,
    io::{Cursor, Read},
    path::Path,
};

pub use choose::{ColumnRef, Matching, Samples, Selection, Targets};
#[cfg(feature = "deep")]
pub use images::read_images;
use ndarray::ArrayView2;
pub use note::{LeftOut, Note, NoteKind, Skipped};
pub use options::{Decimal, ReadOptions};
pub use origin::Origin;

use self::{
    column::{Column, Flaw},
    origin::{Runs, Source},
};
use crate::{Error, Result, TableFault, TablePart, TablePlace, matlab::MatFile};

/// The rows and columns of a file.
///
/// Reading fails only if the file's shape is unclear. A bad cell is reported when its column is
/// used.
#[derive(Clone, Debug)]
pub struct Table {
    source: Source,
    /// Never empty.
    columns: Vec<Column>,
    has_names: bool,
    /// The line of each row.
    lines: Runs,
    /// The index that each row has when empty rows count, as they do in a series.
    steps: Runs,
    notes: Vec<Note>,
}

impl Table {
    /// Reads a file. Its format is judged by its contents, not by its extension.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |source| Error::Read { path: path.into(), source };
        let name = path.display().to_string();
        let mut file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.is_file() {
            return read::read(&mut file, &|| MatFile::open(path), name, options);
        }
        // A pipe cannot be rewound.
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        Self::from_bytes(&bytes, name, options)
    }

    /// Reads a file that is in memory. Messages call it `name`.
    pub fn from_bytes(
        bytes: &[u8],
        name: impl Into<String>,
        options: &ReadOptions,
    ) -> Result<Self> {
        read::read(&mut Cursor::new(bytes), &|| MatFile::from_bytes(bytes), name.into(), options)
    }

    /// A table of numbers whose rows are samples. Columns past the end of `names` have none.
    pub fn from_array(
        array: ArrayView2<f64>,
        name: impl Into<String>,
        names: &[String],
    ) -> Result<Self> {
        let source = Source { file: name.into(), part: TablePart::Array, transposed: false };
        Self::of_array(source, array, names)
    }

    /// The table with one more column, of text, which has a label for each row.
    pub fn with_labels(mut self, name: impl Into<String>, labels: &[&str]) -> Result<Self> {
        if labels.len() != self.rows() {
            return Err(Error::Count {
                what: "labels",
                expected: self.rows(),
                found: labels.len(),
            });
        }
        let position = self.columns.last().map_or(1, |last| last.position + 1);
        let mut column = Column::new(Some(name.into()), position, labels.len());
        labels.iter().for_each(|label| column.push(cell::Cell::Text(label)));
        self.columns.push(column);
        self.has_names = true;
        Ok(self)
    }

    fn of_array(source: Source, array: ArrayView2<f64>, names: &[String]) -> Result<Self> {
        if array.is_empty() {
            return Err(source.error(TableFault::Empty));
        }
        let (array, names) =
            if source.transposed { (array.t(), &[][..]) } else { (array.view(), names) };
        let mut columns = Column::several(array.ncols(), array.nrows(), names);
        column::append_rows(&mut columns, array);
        Ok(Self::of_columns(source, columns))
    }

    fn of_columns(source: Source, columns: Vec<Column>) -> Self {
        let rows = columns[0].values.len();
        let (lines, steps) = (Runs::consecutive(1, rows), Runs::consecutive(0, rows));
        Self::new(source, columns, [lines, steps], Vec::new())
    }

    fn new(
        source: Source,
        columns: Vec<Column>,
        [lines, steps]: [Runs; 2],
        notes: Vec<Note>,
    ) -> Self {
        let has_names = columns.iter().any(|column| column.name.is_some());
        Self { source, columns, has_names, lines, steps, notes }
    }

    /// The number of rows of data, without empty ones.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Each column's number, by which it can be chosen, and its name if it has one.
    ///
    /// The table's first column is 1, wherever on its sheet it starts.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (usize, Option<&str>)> {
        self.columns.iter().map(|column| (self.number(column), column.name.as_deref()))
    }

    /// The first `rows` cells of each of the [`columns`](Self::columns), as they were understood.
    /// A missing value is empty.
    ///
    /// ```
    /// use shallownet::table::{ReadOptions, Table};
    ///
    /// let file = b"temp;alloy\n55,1;steel\nNA;brass\n34,8;brass\n";
    /// let table = Table::from_bytes(file, "trials.csv", &ReadOptions::default())?;
    /// assert_eq!(Vec::from_iter(table.preview(2)), [["55.1", ""], ["steel", "brass"]]);
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    pub fn preview(&self, rows: usize) -> impl ExactSizeIterator<Item = Vec<String>> {
        self.columns.iter().map(move |column| {
            let text = |&value: &f64| match column::label_index(value) {
                Some(index) => column.labels[index].clone(),
                None if value.is_nan() => String::new(),
                None => format!("{value:?}").trim_end_matches(".0").into(),
            };
            column.values.iter().take(rows).map(text).collect()
        })
    }

    /// What was skipped or interpreted while reading. [`Samples::notes`] includes these.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Whether any column has a name.
    pub fn has_names(&self) -> bool {
        self.has_names
    }

    fn number(&self, column: &Column) -> usize {
        column.position - self.columns[0].position + 1
    }

    fn last_number(&self) -> usize {
        self.columns.last().map_or(0, |last| self.number(last))
    }

    fn place(&self, column: &Column, row: Option<usize>) -> TablePlace {
        let line = row.map(|row| self.lines.get(row));
        TablePlace { name: column.name.clone(), ..self.source.place(line, Some(column.position)) }
    }

    fn cell_error(&self, column: &Column, (row, fault): Flaw) -> Error {
        self.place(column, Some(row)).error(fault)
    }

    fn column_error(&self, column: &Column, fault: TableFault) -> Error {
        self.place(column, None).error(fault)
    }

    fn column_note(&self, column: &Column, kind: NoteKind) -> Note {
        Note { place: self.place(column, None), kind }
    }
}

/// The manual's examples run as tests.
#[cfg(all(doctest, feature = "datasets"))]
#[doc = include_str!("../../docs/tables.md")]
struct Manual;
