//! Moving a block of samples between a user's table and the kernels' rows.

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut2};

use crate::kernel::simd::LANES;
use crate::kernel::{BLOCK, Row};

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
