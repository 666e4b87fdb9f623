//! Fitting processing to chosen rows of a table, without copying the table.

use ndarray::{Array2, ArrayView2};

use super::{Process, Scaler, Step, Unknown};
use crate::data::gather::gather;
use crate::error::{Error, Result};
use crate::kernel::simd::{LANES, with_simd};
use crate::kernel::{BLOCK, DotTable, Row, padded, principal_axes};

/// The two lowest and the two highest values of a column, NaN aside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extremes {
    lowest: [f64; 2],
    highest: [f64; 2],
}

impl Extremes {
    const NONE: Self = Self { lowest: [f64::INFINITY; 2], highest: [f64::NEG_INFINITY; 2] };

    pub fn of_columns(table: ArrayView2<f64>, rows: &[usize]) -> Vec<Self> {
        let (mut extremes, mut columns) = (vec![Self::NONE; table.ncols()], Vec::new());
        for picked in rows.chunks(BLOCK) {
            gather(table, picked, &mut columns);
            Self::include(&mut extremes, &columns, picked.len());
        }
        extremes
    }

    /// Takes in the first `len` values of each column.
    fn include(extremes: &mut [Self], columns: &[Row], len: usize) {
        with_simd!(|_simd| {
            for (Self { lowest, highest }, column) in extremes.iter_mut().zip(columns) {
                // Most blocks hold no new extreme, and this test of that vectorises.
                let mut beyond = false;
                for &value in &column[..len] {
                    beyond |= (value < lowest[1]) | (value > highest[1]);
                }
                for &value in &column[..if beyond { len } else { 0 }] {
                    if value < lowest[1] {
                        *lowest = [value.min(lowest[0]), value.max(lowest[0])];
                    }
                    if value > highest[1] {
                        *highest = [value.max(highest[0]), value.min(highest[0])];
                    }
                }
            }
        });
    }

    /// `None` if every value was NaN.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.lowest[0].is_finite().then_some([self.lowest[0], self.highest[0]])
    }

    /// The width of the range, or 0 if it is too narrow to divide by.
    pub fn span(&self) -> f64 {
        self.range().map_or(0.0, span)
    }

    /// A lone value that makes the range more than five times that of all the others.
    pub fn outlier(&self) -> Option<f64> {
        let stretches = |others: f64| others > 0.0 && self.span() > 5.0 * others;
        let high = stretches(self.highest[1] - self.lowest[0]).then_some(self.highest[0]);
        high.or(stretches(self.highest[0] - self.lowest[1]).then_some(self.lowest[0]))
    }

    /// Refuses a column that was NaN throughout.
    pub fn require_values(columns: &[Self], what: &'static str, among: &'static str) -> Result<()> {
        let missing = columns.iter().position(|column| column.range().is_none());
        missing.map_or(Ok(()), |column| Err(Error::MissingColumn { what, column, among }))
    }
}

fn span([low, high]: [f64; 2]) -> f64 {
    if high - low > 1e-300 { high - low } else { 0.0 }
}

impl Scaler {
    /// Fits `processes` to the `rows` of `table`, whose columns have these `extremes`.
    pub(crate) fn fit_rows(
        processes: &[Process],
        table: ArrayView2<f64>,
        rows: &[usize],
        extremes: &[Extremes],
    ) -> Result<Self> {
        let scaler = Self::from_steps(Vec::new(), extremes.iter().map(Extremes::range).collect())?;
        let mut fitter = Fitter { scaler, table, rows };
        for process in processes {
            process.check()?;
            fitter.fit(process)?;
        }
        Ok(fitter.scaler)
    }
}

/// Adds steps to a scaler, each fitted to the data as the earlier ones leave it.
struct Fitter<'a, 'r> {
    scaler: Scaler,
    table: ArrayView2<'a, f64>,
    rows: &'r [usize],
}

impl Fitter<'_, '_> {
    fn fit(&mut self, process: &Process) -> Result<()> {
        let ranges = self.scaler.scaled_ranges.clone();
        match *process {
            Process::RemoveConstant { max_range } => {
                let constant = |&r: &[f64; 2]| (span(r) <= max_range).then(|| r[0].midpoint(r[1]));
                let constants: Vec<_> = ranges.iter().map(constant).collect();
                if constants.iter().all(Option::is_none) {
                    return Ok(());
                }
                self.push(Step::Keep { constants })
            }
            Process::MinMax { ref from, to } => {
                let from = from.as_ref().unwrap_or(&ranges);
                if from.len() != ranges.len() {
                    let what = "ranges in `mapranges`, one for each column that reaches it";
                    return Err(Error::Count { what, expected: ranges.len(), found: from.len() });
                }
                self.push(affine(from.iter().map(|&r| (r[0], span(r))), to[0], to[1] - to[0]))
            }
            Process::Standardize { mean, std } => {
                let means = self.means();
                // Deviations are taken in units of the range, so that their squares cannot underflow.
                let squares = self.sums(|j, x| ((x - means[j]) / span(ranges[j])).powi(2));
                let spreads = squares.iter().zip(&ranges).map(|(&(sum, count), &range)| {
                    if span(range) > 0.0 { span(range) * (sum / (count - 1.0)).sqrt() } else { 0.0 }
                });
                self.push(affine(means.iter().copied().zip(spreads), mean, std))
            }
            Process::FixUnknowns => {
                let all = self.rows.len() as f64;
                let fix = |(mean, (_, known)): (f64, (f64, f64))| {
                    if known < all { Unknown::Flagged(mean) } else { Unknown::Filled(mean) }
                };
                let unknowns =
                    self.means().into_iter().zip(self.sums(|_, _| 0.0)).map(fix).collect();
                self.push(Step::Fill { unknowns })
            }
            Process::Pca { .. } if ranges.is_empty() => Ok(()),
            Process::Pca { max_fraction } => {
                self.push(affine(self.means().into_iter().map(|mean| (mean, 1.0)), 0.0, 1.0))?;
                self.push(Step::Project { axes: self.components(max_fraction)? })?;
                let mut extremes = vec![Extremes::NONE; self.scaler.scaled_columns()];
                self.scan(|columns, len| Extremes::include(&mut extremes, columns, len));
                let range = |extremes: &Extremes| extremes.range().unwrap_or([-1.0, 1.0]);
                self.scaler.scaled_ranges = extremes.iter().map(range).collect();
                Ok(())
            }
        }
    }

    fn push(&mut self, step: Step) -> Result<()> {
        let scaler = &mut self.scaler;
        step.check(scaler.scaled_columns())?;
        let ranges: Vec<_> = scaler.scaled_ranges.iter().copied().map(Some).collect();
        let ranges = step.map_ranges(&ranges).into_iter();
        scaler.scaled_ranges = ranges.map(Option::unwrap_or_default).collect();
        scaler.steps.push(step);
        Ok(())
    }

    /// Visits each block of the data as processed so far, with its number of samples.
    fn scan(&self, mut visit: impl FnMut(&mut [Row], usize)) {
        let mut columns = Vec::new();
        for picked in self.rows.chunks(BLOCK) {
            gather(self.table, picked, &mut columns);
            self.scaler.apply_to_block(&mut columns);
            visit(&mut columns, picked.len());
        }
    }

    /// For each column j, the sum of term(j, x) over its known values x, and their number.
    fn sums(&self, term: impl Fn(usize, f64) -> f64) -> Vec<(f64, f64)> {
        let mut sums = vec![[[0.0; LANES]; 2]; self.scaler.scaled_columns()];
        self.scan(|columns, len| {
            for (j, (column, [sums, counts])) in columns.iter_mut().zip(&mut sums).enumerate() {
                column[len..].fill(f64::NAN);
                for values in column[..padded(len)].as_chunks::<LANES>().0 {
                    for (lane, &x) in values.iter().enumerate() {
                        sums[lane] += if x.is_nan() { 0.0 } else { term(j, x) };
                        counts[lane] += f64::from(!x.is_nan());
                    }
                }
            }
        });
        sums.iter().map(|[sums, counts]| (sums.iter().sum(), counts.iter().sum())).collect()
    }

    /// Summed from each column's lowest value, so that a large offset costs no digits.
    fn means(&self) -> Vec<f64> {
        let ranges = &self.scaler.scaled_ranges;
        let sums = self.sums(|j, x| x - ranges[j][0]);
        sums.iter().zip(ranges).map(|((sum, count), range)| range[0] + sum / count).collect()
    }

    /// The principal axes of the data, which has been centred.
    fn components(&self, max_fraction: f64) -> Result<Vec<Vec<f64>>> {
        let size = self.scaler.scaled_columns();
        let (table, all) = (DotTable::new(0, size, size), Vec::from_iter(0..size));
        let mut sums = vec![0.0; table.end()];
        self.scan(|columns, len| {
            for column in columns.iter_mut() {
                column[len..].fill(0.0);
                column.iter_mut().for_each(|x| *x = if x.is_nan() { 0.0 } else { *x });
            }
            table.add(&mut sums, columns, &all, columns, padded(len));
        });
        let entry = |(i, j)| sums[table.row_offset(i) + table.column_offset(j)];
        let scatter = Array2::from_shape_fn((size, size), entry);
        let (variances, axes) = principal_axes(scatter.view()).ok_or_else(|| {
            Error::option("processpca", "the principal components did not converge")
        })?;

        // A smaller share is rounding, which later scaling would blow up into a noisy input.
        let floor = max_fraction.max(1e-14) * variances.iter().sum::<f64>();
        let count = variances.iter().filter(|&&variance| variance >= floor).count().max(1);
        let oriented = |axis: ndarray::ArrayView1<f64>| {
            let largest = axis.fold(0.0_f64, |a, &b| if b.abs() > a.abs() { b } else { a });
            axis.iter().map(|value| value * largest.signum()).collect()
        };
        Ok(axes.rows().into_iter().take(count).map(oriented).collect())
    }
}

/// Maps each column's (offset, spread) to (`base`, `spread`). One with no spread is left alone.
fn affine(columns: impl Iterator<Item = (f64, f64)>, base: f64, spread: f64) -> Step {
    let map = |(offset, own): (f64, f64)| {
        if own > 0.0 { (offset, spread / own, base) } else { (0.0, 1.0, 0.0) }
    };
    let (offset, gain, base) = columns.map(map).collect();
    Step::Affine { offset, gain, base }
}
