//! A value read from a MAT-file, and its conversion to arrays.

use std::borrow::Cow;
use std::fmt;

use ndarray::{Array2, ArrayD, ArrayView2, ShapeBuilder, s};

use crate::{MatlabError, Result};

pub(super) const NETWORK: &str = "network";

/// In the order of their codes in version 5, which start at 6.
pub(super) const NUMERIC_CLASSES: [&str; 10] =
    ["double", "single", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"];

/// Whether values of this class hold no other values.
pub(super) fn is_plain_array(class: &str) -> bool {
    NUMERIC_CLASSES.contains(&class) || matches!(class, "logical" | "char")
}

pub(super) fn describe(dims: &[usize], class: &str) -> String {
    let sizes: Vec<_> = dims.iter().map(usize::to_string).collect();
    format!("{} {class}", sizes.join("x")).trim_start().into()
}

/// A MATLAB array of numbers, characters, cells or structs, or an object of an old-style class.
///
/// Anything else (`table`, `string`, function handles, complex numbers) has only its class and
/// size. It displays as `13x252 double`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub(super) class: Cow<'static, str>,
    pub(super) dims: Vec<usize>,
    pub(super) data: Data,
}

/// Elements are in MATLAB's order, column by column.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Data {
    Numbers(Vec<f64>),
    Rows(Vec<String>),
    Cells(Vec<Value>),
    /// `values` holds all fields of the first element, then those of the second.
    Fields {
        names: Vec<String>,
        values: Vec<Value>,
    },
    /// Unsupported, or not asked for.
    Unread,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(&self.dims, &self.class))
    }
}

impl Value {
    /// Stands for a value that lies beside the path being read.
    pub(super) const SKIPPED: Self =
        Self { class: Cow::Borrowed(""), dims: Vec::new(), data: Data::Unread };

    /// MATLAB's `[]`.
    pub(super) fn empty() -> Self {
        Self { class: "double".into(), dims: vec![0, 0], data: Data::Numbers(Vec::new()) }
    }

    /// The name that MATLAB's `class` gives, with `complex ` before that of complex numbers.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// Rows, columns and any further sizes; none for an opaque object such as a `table`.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The elements of a real numeric or logical array, column by column.
    ///
    /// 64-bit integers beyond 2⁵³ are rounded to the nearest `f64`.
    pub fn numbers(&self) -> Option<&[f64]> {
        match &self.data {
            Data::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// The rows of a char array.
    pub fn text_rows(&self) -> Option<&[String]> {
        match &self.data {
            Data::Rows(rows) => Some(rows),
            _ => None,
        }
    }

    /// The text of a char array that has at most one row.
    pub fn text(&self) -> Option<&str> {
        match self.text_rows()? {
            [] => Some(""),
            [row] => Some(row),
            _ => None,
        }
    }

    /// The contents of a cell array, column by column.
    pub fn cells(&self) -> Option<&[Value]> {
        match &self.data {
            Data::Cells(cells) => Some(cells),
            _ => None,
        }
    }

    /// The field names of a struct or object, of any size.
    pub fn field_names(&self) -> Option<&[String]> {
        match &self.data {
            Data::Fields { names, .. } => Some(names),
            _ => None,
        }
    }

    /// The names and values of the fields of a 1x1 struct or object; none for anything else.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        let (names, values): (&[String], &[Value]) = match &self.data {
            Data::Fields { names, values } if names.len() == values.len() => (names, values),
            _ => (&[], &[]),
        };
        names.iter().map(String::as_str).zip(values)
    }

    /// A field of a 1x1 struct or object.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields().find_map(|(field, value)| (field == name).then_some(value))
    }

    /// A numeric or logical array of any number of dimensions, indexed as in MATLAB.
    pub fn to_array(&self) -> Result<ArrayD<f64>> {
        let array = self.numbers().and_then(|numbers| {
            ArrayD::from_shape_vec(self.dims.as_slice().f(), numbers.to_vec()).ok()
        });
        Ok(array.ok_or_else(|| self.is_not("a real numeric array"))?)
    }

    /// A numeric or logical matrix with MATLAB's rows and columns. The toolbox keeps samples in
    /// columns, so its data needs `.t()`.
    pub fn to_matrix(&self) -> Result<Array2<f64>> {
        Ok(self.matrix().ok_or_else(|| self.is_not("a real numeric matrix"))?.to_owned())
    }

    pub(crate) fn matrix(&self) -> Option<ArrayView2<'_, f64>> {
        let &[rows, columns] = self.dims.as_slice() else { return None };
        ArrayView2::from_shape((rows, columns).f(), self.numbers()?).ok()
    }

    /// A cell array of time steps, as one steps × signals array for each parallel sequence.
    ///
    /// Each column of cells is a step, and each cell holds signals × sequences, as `con2seq` and
    /// `tonndata` make them. The signals of several rows of cells are put side by side.
    pub fn to_sequences(&self) -> Result<Vec<Array2<f64>>> {
        let (Some(cells), &[rows, steps]) = (self.cells(), self.dims.as_slice()) else {
            return Err(self.is_not("a cell array of time steps").into());
        };
        let mut blocks: Vec<ArrayView2<'_, f64>> = Vec::with_capacity(cells.len());
        for (index, cell) in cells.iter().enumerate() {
            let (row, step) = (index % rows, index / rows);
            let misfit = |expected| MatlabError::WrongValue {
                expected,
                found: format!("{cell} in cell {{{},{}}}", row + 1, step + 1),
            };
            let block = cell.matrix().ok_or_else(|| misfit("a real numeric matrix"))?;
            if step > 0 && block.dim() != blocks[row].dim() {
                return Err(misfit("the same size at every time step").into());
            }
            if row > 0 && block.ncols() != blocks[0].ncols() {
                return Err(misfit("the same number of columns in every cell").into());
            }
            blocks.push(block);
        }
        if blocks.iter().all(|block| block.is_empty()) {
            return Ok(vec![Array2::zeros((steps, 0))]);
        }
        let signals = blocks[..rows].iter().map(|block| block.nrows()).sum();
        let mut sequences = vec![Array2::zeros((steps, signals)); blocks[0].ncols()];
        for (step, column) in blocks.chunks(rows).enumerate() {
            let mut first = 0;
            for block in column.iter().filter(|block| !block.is_empty()) {
                let span = s![step, first..first + block.nrows()];
                for (sequence, values) in sequences.iter_mut().zip(block.columns()) {
                    sequence.slice_mut(span).assign(&values);
                }
                first += block.nrows();
            }
        }
        Ok(sequences)
    }

    /// `struct(net)`, and `load` without the toolbox, leave a struct with the object's fields.
    pub(in crate::matlab) fn is_network(&self) -> bool {
        self.class == NETWORK
            || ["layerConnect", "IW", "LW"].iter().all(|name| self.field(name).is_some())
    }

    pub(in crate::matlab) fn is_not(&self, expected: &'static str) -> MatlabError {
        MatlabError::WrongValue { expected, found: self.to_string() }
    }
}
