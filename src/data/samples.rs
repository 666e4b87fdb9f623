//! Users' arrays: what is accepted, how it is checked, and how it is cut into blocks.

use ndarray::{
    ArrayBase, ArrayRef, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Data, Dimension, Ix1, Ix2,
    aview1, aview2,
};

use crate::error::{Error, Result};
use crate::kernel::simd::{LANES, with_simd};
use crate::kernel::{BLOCK, Row};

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

/// Whether it pays to go through `table` by rows, as they lie in memory.
fn is_row_major(table: ArrayView2<f64>) -> bool {
    table.ncols() >= 4 && table.strides()[1] == 1
}

/// Replaces `rows` by the columns of the `picked` samples of `table`, at most a block of them.
pub(crate) fn gather(table: ArrayView2<f64>, picked: &[usize], rows: &mut Vec<Row>) {
    rows.resize(table.ncols(), Row::ZERO);
    if !is_row_major(table) {
        let picked = Picked::new(picked);
        for (row, column) in rows.iter_mut().zip(table.columns()) {
            picked.copy(column, 0, row);
        }
        return;
    }
    let sample_of = |sample| table.row(sample).to_slice().expect("its stride is 1");
    // Touching each cache line in order lets the processor prefetch, which halves the time.
    let lines = picked.iter().flat_map(|&sample| sample_of(sample).iter().step_by(LANES));
    std::hint::black_box(lines.fold(0, |bits, value| bits ^ value.to_bits()));
    // A group of samples fills a whole cache line of each row.
    for (line, group) in picked.chunks(LANES).enumerate() {
        let samples: [&[f64]; LANES] =
            std::array::from_fn(|k| &sample_of(group[k.min(group.len() - 1)])[..rows.len()]);
        for (j, row) in rows.iter_mut().enumerate() {
            row.as_chunks_mut::<LANES>().0[line] = std::array::from_fn(|k| samples[k][j]);
        }
    }
}

/// The samples of one block.
pub(crate) struct Picked<'a> {
    samples: &'a [usize],
    consecutive: bool,
}

impl<'a> Picked<'a> {
    pub fn new(samples: &'a [usize]) -> Self {
        Self { samples, consecutive: samples.windows(2).all(|pair| pair[0] + 1 == pair[1]) }
    }

    /// Writes the values of `column` that lie `delay` places before these to the start of `row`.
    #[inline(always)]
    pub fn copy(&self, column: ArrayView1<f64>, delay: usize, row: &mut Row) {
        let row = &mut row[..self.samples.len()];
        match (column.as_slice(), self.samples.first()) {
            (Some(values), Some(first)) if self.consecutive => {
                row.copy_from_slice(&values[first - delay..][..row.len()]);
            }
            _ => row.iter_mut().zip(self.samples).for_each(|(to, at)| *to = column[at - delay]),
        }
    }
}

/// The reverse of [`gather`], into a `table` that starts at sample `first`.
pub(crate) fn scatter(
    rows: &[Row],
    picked: &[usize],
    first: usize,
    table: &mut ArrayViewMut2<f64>,
) {
    if is_row_major(table.view()) {
        for (n, sample) in (0..BLOCK).zip(picked) {
            let sample = table.row_mut(sample - first).into_slice().expect("its stride is 1");
            sample.iter_mut().zip(rows).for_each(|(value, row)| *value = row[n]);
        }
        return;
    }
    for (mut column, row) in table.columns_mut().into_iter().zip(rows) {
        picked.iter().zip(row.iter()).for_each(|(sample, &value)| column[sample - first] = value);
    }
}

/// Calls `visit` with the `indices`, a block at a time.
pub(crate) fn in_blocks(mut indices: impl Iterator<Item = usize>, mut visit: impl FnMut(&[usize])) {
    let mut block = Vec::with_capacity(BLOCK);
    loop {
        block.clear();
        block.extend(indices.by_ref().take(BLOCK));
        if block.is_empty() {
            return;
        }
        visit(&block);
    }
}
