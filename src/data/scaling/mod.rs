//! Processing of inputs and targets: what is asked for, and what fitting makes of it.

mod fit;
mod process;
mod step;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use serde::{Deserialize, Serialize};

use super::gather::{gather, scatter};
use super::samples::{Samples, check_columns, check_values};
use crate::error::{Error, Result};
use crate::kernel::simd::with_simd;
use crate::kernel::{BLOCK, Row};

pub(crate) use fit::Extremes;
pub use process::{
    Process, fixunknowns, mapminmax, mapranges, mapstd, processpca, removeconstantrows,
};
pub use step::{Step, Unknown};

/// Fitted processing of one signal: a list of [`Step`]s that can be applied and undone.
///
/// ```
/// use shallownet::prelude::*;
///
/// let scaler = mapminmax().fit([1.0, 2.0, 5.0])?;
/// let scaled = scaler.apply([2.0, 7.0])?;
/// assert_eq!(scaled, array![[-0.5], [2.0]]);
/// assert_eq!(scaler.reverse(&scaled)?, array![[2.0], [7.0]]);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Scaler {
    steps: Vec<Step>,
    /// The lowest and highest training value of each column, where known.
    ranges: Vec<Option<[f64; 2]>>,
    /// The same after processing. First weights are spread over these.
    scaled_ranges: Vec<[f64; 2]>,
}

/// A [`Scaler`] before it is checked.
#[derive(Deserialize)]
struct Parts {
    steps: Vec<Step>,
    ranges: Vec<Option<[f64; 2]>>,
    scaled_ranges: Vec<[f64; 2]>,
}

impl TryFrom<Parts> for Scaler {
    type Error = Error;

    fn try_from(Parts { steps, ranges, scaled_ranges }: Parts) -> Result<Self> {
        let checked = Self::from_steps(steps, ranges)?;
        let (expected, found) = (checked.scaled_columns(), scaled_ranges.len());
        if expected != found {
            return Err(Error::Count { what: "scaled ranges", expected, found });
        }
        Ok(Self { scaled_ranges, ..checked })
    }
}

impl Scaler {
    /// Fits each process in turn to `data`, ignoring NaN.
    pub fn fit(processes: &[Process], data: impl Samples) -> Result<Self> {
        let data = data.samples();
        check_values("data", data)?;
        if data.nrows() == 0 {
            return Err(Error::Empty { what: "samples" });
        }
        let rows = Vec::from_iter(0..data.nrows());
        let extremes = Extremes::of_columns(data, &rows);
        Extremes::require_values(&extremes, "data", "every row")?;
        Self::fit_rows(processes, data, &rows, &extremes)
    }

    /// A scaler with these steps. `ranges` has an entry for each column: its lowest and highest
    /// training value, if known.
    pub fn from_steps(steps: Vec<Step>, ranges: Vec<Option<[f64; 2]>>) -> Result<Self> {
        if ranges.iter().flatten().any(|[low, high]| !(0.0..f64::INFINITY).contains(&(high - low)))
        {
            return Err(Error::option("ranges", "each must be finite, with its low end first"));
        }
        let mut scaled = ranges.clone();
        for step in &steps {
            step.check(scaled.len())?;
            scaled = step.map_ranges(&scaled);
        }
        let scaled_ranges = scaled.into_iter().map(|range| range.unwrap_or([-1.0, 1.0])).collect();
        Ok(Self { steps, ranges, scaled_ranges })
    }

    /// The steps, in the order in which they are applied.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The lowest and highest training value of each column, where known.
    pub fn ranges(&self) -> &[Option<[f64; 2]>] {
        &self.ranges
    }

    /// The number of columns before processing.
    pub fn columns(&self) -> usize {
        self.ranges.len()
    }

    /// The number of columns after processing.
    pub fn scaled_columns(&self) -> usize {
        self.scaled_ranges.len()
    }

    /// Processes `data`. Values outside the fitted range are not clipped.
    pub fn apply(&self, data: impl Samples) -> Result<Array2<f64>> {
        check_columns("data", data.samples(), self.columns())?;
        let mut scaled = Array2::zeros((data.samples().nrows(), self.scaled_columns()));
        self.apply_into(data.samples(), scaled.view_mut());
        Ok(scaled)
    }

    pub(crate) fn apply_into(&self, data: ArrayView2<f64>, scaled: ArrayViewMut2<f64>) {
        map_blocks(data, scaled, |rows| self.apply_to_block(rows));
    }

    /// Undoes [`apply`](Self::apply), as far as dropped components allow.
    pub fn reverse(&self, scaled: impl Samples) -> Result<Array2<f64>> {
        check_columns("scaled data", scaled.samples(), self.scaled_columns())?;
        let mut data = Array2::zeros((scaled.samples().nrows(), self.columns()));
        map_blocks(scaled.samples(), data.view_mut(), |rows| self.reverse_on_block(rows));
        Ok(data)
    }

    pub(crate) fn apply_to_block(&self, columns: &mut Vec<Row>) {
        with_simd!(|_simd| self.apply_to(columns));
    }

    pub(crate) fn reverse_on_block(&self, columns: &mut Vec<Row>) {
        with_simd!(|_simd| self.reverse_on(columns));
    }

    /// Processes `columns`, each of which holds one value or a block of them.
    #[inline(always)]
    pub(crate) fn apply_to<C: step::Values>(&self, columns: &mut Vec<C>) {
        for step in &self.steps {
            step.apply(columns);
        }
    }

    #[inline(always)]
    pub(crate) fn reverse_on<C: step::Values>(&self, columns: &mut Vec<C>) {
        for step in self.steps.iter().rev() {
            step.reverse(columns);
        }
    }

    /// The capacity with which `apply_to` and `reverse_on` never allocate.
    pub(crate) fn room(&self) -> usize {
        let mut origins = vec![None; self.columns()];
        let mut widest = origins.len();
        for step in &self.steps {
            origins = step.map_origins(&origins);
            widest = widest.max(origins.len());
        }
        2 * widest
    }

    /// The column that each processed column comes from, unless it mixes several.
    pub(crate) fn origins(&self) -> Vec<Option<usize>> {
        let columns = (0..self.columns()).map(Some).collect();
        self.steps.iter().fold(columns, |origins: Vec<_>, step| step.map_origins(&origins))
    }

    /// The slope of each processed column against its origin, if every step keeps columns apart
    /// and leaves NaN alone, as the processing of targets must.
    pub(crate) fn gains(&self) -> Option<Vec<f64>> {
        self.steps.iter().try_fold(vec![1.0; self.columns()], |gains, step| match step {
            Step::Keep { constants } => Some(step::kept(constants, &gains)),
            Step::Affine { gain, .. } => Some(gains.iter().zip(gain).map(|(a, b)| a * b).collect()),
            Step::Fill { .. } | Step::Project { .. } => None,
        })
    }

    /// Whether a NaN in each column is filled in, and so never reaches the network.
    pub(crate) fn absorbs_nan(&self) -> Vec<bool> {
        let fills = self.steps.iter().any(|step| matches!(step, Step::Fill { .. }));
        let absorbs = |column: usize| {
            let mut sample = vec![[0.0]; self.columns()];
            sample[column] = [f64::NAN];
            self.apply_to(&mut sample);
            !sample.iter().any(|[value]| value.is_nan())
        };
        (0..self.columns()).map(|column| fills && absorbs(column)).collect()
    }

    pub(crate) fn scaled_ranges(&self) -> &[[f64; 2]] {
        &self.scaled_ranges
    }

    /// Records that the network has now been trained on these values too.
    pub(crate) fn widen_ranges(&mut self, seen: &[Extremes]) {
        for (range, seen) in self.ranges.iter_mut().zip(seen) {
            if let (Some([low, high]), Some(seen)) = (range, seen.range()) {
                (*low, *high) = (low.min(seen[0]), high.max(seen[1]));
            }
        }
    }
}

fn map_blocks(data: ArrayView2<f64>, mut result: ArrayViewMut2<f64>, map: impl Fn(&mut Vec<Row>)) {
    let mut rows = Vec::new();
    for first in (0..data.nrows()).step_by(BLOCK) {
        let picked = Vec::from_iter(first..data.nrows().min(first + BLOCK));
        gather(data, &picked, &mut rows);
        map(&mut rows);
        scatter(&rows, &picked, 0, &mut result);
    }
}
