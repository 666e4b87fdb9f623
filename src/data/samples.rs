//! Users' arrays: what is accepted, and how it is checked.

use ndarray::{ArrayBase, ArrayRef, ArrayView2, Axis, Data, Dimension, Ix1, Ix2, aview1, aview2};

use crate::error::{Error, Result};
use crate::kernel::Row;
use crate::kernel::simd::with_simd;

/// The largest magnitude accepted in data: sums of its squares still fit an `f64`.
const LARGEST: f64 = 1e140;

/// A table of numbers with one sample in each row.
///
/// Any 2-D ndarray array or view will do, whatever its strides, so data in MATLAB's layout is
/// `x.t()`. A 1-D array, slice or `Vec` is a single column. Nested arrays such as
/// `[[0.0, 1.0], [1.0, 1.0]]` have one inner array for each sample.
pub trait Samples {
    /// The table as samples × columns.
    fn samples(&self) -> ArrayView2<'_, f64>;
}

impl<T: Samples + ?Sized> Samples for &T {
    fn samples(&self) -> ArrayView2<'_, f64> {
        (**self).samples()
    }
}

impl<S: Data<Elem = f64>, D: Dimension> Samples for ArrayBase<S, D>
where
    ArrayRef<f64, D>: Samples,
{
    fn samples(&self) -> ArrayView2<'_, f64> {
        (**self).samples()
    }
}

impl Samples for ArrayRef<f64, Ix2> {
    fn samples(&self) -> ArrayView2<'_, f64> {
        self.view()
    }
}

impl Samples for ArrayRef<f64, Ix1> {
    fn samples(&self) -> ArrayView2<'_, f64> {
        self.view().insert_axis(Axis(1))
    }
}

impl Samples for [f64] {
    fn samples(&self) -> ArrayView2<'_, f64> {
        aview1(self).insert_axis(Axis(1))
    }
}

impl<const COLUMNS: usize> Samples for [[f64; COLUMNS]] {
    fn samples(&self) -> ArrayView2<'_, f64> {
        aview2(self)
    }
}

impl<T, const N: usize> Samples for [T; N]
where
    [T]: Samples,
{
    fn samples(&self) -> ArrayView2<'_, f64> {
        self[..].samples()
    }
}

impl<T> Samples for Vec<T>
where
    [T]: Samples,
{
    fn samples(&self) -> ArrayView2<'_, f64> {
        self[..].samples()
    }
}

/// No inputs, for a network that reads only its own past.
impl Samples for () {
    fn samples(&self) -> ArrayView2<'_, f64> {
        no_columns(0)
    }
}

/// This many future steps of a network that has no inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Horizon(pub usize);

impl Samples for Horizon {
    fn samples(&self) -> ArrayView2<'_, f64> {
        no_columns(self.0)
    }
}

fn no_columns<'a>(rows: usize) -> ArrayView2<'a, f64> {
    ArrayView2::from_shape((rows.min(isize::MAX as usize), 0), &[]).expect("it holds no values")
}

/// `x`, or as many empty rows as there are targets if there are no inputs at all.
pub(crate) fn inputs_for(x: ArrayView2<f64>, rows: usize) -> ArrayView2<f64> {
    if x.dim() == (0, 0) { no_columns(rows) } else { x }
}

/// Refuses the first value that is not `valid`.
pub(crate) fn check_each(
    what: &'static str,
    table: ArrayView2<f64>,
    valid: impl Fn(f64) -> bool,
    allowed: &'static str,
) -> Result<()> {
    // The fold visits memory in order and vectorises; the search runs only on failure.
    if table.fold(true, |all, &value| all & valid(value)) {
        return Ok(());
    }
    table.indexed_iter().find(|(_, value)| !valid(**value)).map_or(Ok(()), |((row, column), v)| {
        Err(Error::Value { what, row, column, value: format!("{v:?}"), allowed })
    })
}

/// Refuses infinite and absurdly large values. NaN passes: it means "missing".
pub(crate) fn check_values(what: &'static str, table: ArrayView2<f64>) -> Result<()> {
    let allowed = "values must be finite and within ±1e140, or NaN where one is missing";
    check_each(what, table, is_acceptable, allowed)
}

/// Whether [`check_values`] would pass the first `len` values of each row.
pub(crate) fn acceptable(rows: &[Row], len: usize) -> bool {
    with_simd!(|_simd| {
        let mut all = true;
        for row in rows {
            for &value in &row[..len] {
                all &= is_acceptable(value);
            }
        }
        all
    })
}

#[inline(always)]
fn is_acceptable(value: f64) -> bool {
    value.is_nan() | (value.abs() <= LARGEST)
}

pub(crate) fn check_columns(
    what: &'static str,
    table: ArrayView2<f64>,
    expected: usize,
) -> Result<()> {
    if table.ncols() == expected {
        return Ok(());
    }
    Err(Error::Columns { what, expected, found: table.dim() })
}

pub(crate) fn check_shape(
    what: &'static str,
    table: ArrayView2<f64>,
    expected: (usize, usize),
) -> Result<()> {
    if table.dim() == expected {
        return Ok(());
    }
    Err(Error::Shape { what, expected, found: table.dim() })
}

/// Checks that `x` and `t` describe the same samples, and that there are some.
pub(crate) fn check_pair(x: ArrayView2<f64>, t: ArrayView2<f64>) -> Result<()> {
    if x.nrows() != t.nrows() {
        return Err(Error::SampleCounts { inputs: x.dim(), targets: t.dim() });
    }
    if t.is_empty() {
        return Err(Error::Empty {
            what: if t.nrows() == 0 { "samples" } else { "target columns" },
        });
    }
    check_values("inputs", x)?;
    check_values("targets", t)
}

pub(crate) fn has_nan(table: ArrayView2<f64>) -> bool {
    table.fold(false, |any, value| any | value.is_nan())
}

/// Whether each row is free of NaN, except in the columns that are `excused`.
pub(crate) fn rows_without_nan(table: ArrayView2<f64>, excused: &[bool]) -> Vec<bool> {
    if !has_nan(table) {
        return vec![true; table.nrows()];
    }
    let known = |(value, &excused): (&f64, &bool)| excused || !value.is_nan();
    table.rows().into_iter().map(|row| row.iter().zip(excused).all(known)).collect()
}
