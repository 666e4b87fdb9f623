//! Outputs for one sample at a time, without allocating.

use ndarray::{Array2, ArrayView2, aview_mut1, aview1};

use super::fitted::Fitted;
use super::network::Network;
use crate::data::samples::check_values;
use crate::data::{Samples, Scaler};
use crate::error::{Error, Result};
use crate::graph::{Engine, Tape};

/// A copy of a network that predicts one sample at a time, without allocating.
///
/// ```
/// use shallownet::prelude::*;
///
/// let mut net = fitnet([3]).seed(1);
/// net.train([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], [0.0, 0.0, 0.0, 1.0])?;
/// let mut predictor = net.predictor()?;
/// assert!(predictor.predict(&[1.0, 1.0])?[0] > 0.99);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Debug)]
pub struct Predictor {
    pub(super) fitted: Fitted,
    engine: Engine,
    pub(super) tape: Tape,
    /// The columns of one given row.
    pub(super) columns: usize,
    /// Whether a NaN in each input column is filled in.
    absorbs_nan: Vec<bool>,
    values: Vec<[f64; 1]>,
}

impl Network {
    /// A [`Predictor`] with the network's present weights.
    pub fn predictor(&self) -> Result<Predictor> {
        let fitted = self.ready()?;
        self.require_static("predictor")?;
        Ok(Predictor::new(fitted))
    }
}

impl Predictor {
    pub(super) fn new(fitted: &Fitted) -> Self {
        let room =
            fitted.inputs.iter().chain([&fitted.output]).map(Scaler::room).max().unwrap_or(0);
        Self {
            fitted: fitted.clone(),
            engine: Engine::new(&fitted.plan, &fitted.weights),
            tape: Tape::new(&fitted.plan, 8 * fitted.plan.depth.min(16)),
            columns: fitted.given_scalers().map(Scaler::columns).sum(),
            absorbs_nan: fitted.absorbs_nan(),
            values: Vec::with_capacity(room),
        }
    }

    /// The outputs for one sample, as [`Network::sim`] gives them.
    pub fn predict(&mut self, x: &[f64]) -> Result<&[f64]> {
        self.check(x)?;
        let y = self.compute(x);
        if y.iter().any(|y| y.is_infinite() || y.is_nan() && !x.iter().any(|x| x.is_nan())) {
            return Err(Error::Overflow { row: 0 });
        }
        Ok(y)
    }

    pub(super) fn check(&self, given: &[f64]) -> Result<()> {
        if given.len() != self.columns {
            return Err(Error::Count {
                what: "input values",
                expected: self.columns,
                found: given.len(),
            });
        }
        check_values("inputs", given.samples().reversed_axes())
    }

    /// Refuses a NaN that would reach the delay lines, where it could stay for ever.
    pub(super) fn require_known(&self, given: ArrayView2<f64>) -> Result<()> {
        let unknown = |&((_, column), value): &(_, &f64)| {
            value.is_nan() && self.absorbs_nan.get(column) != Some(&true)
        };
        given.indexed_iter().find(unknown).map_or(Ok(()), |((row, column), _)| {
            let allowed = "a run cannot cross a gap; start again after it, or use `sim_series`";
            Err(Error::Value { what: "inputs", row, column, value: "NaN".into(), allowed })
        })
    }

    /// Overwrites the last step's outputs with those of the `targets` that are not NaN.
    pub(super) fn replace_last_outputs(&mut self, targets: &[f64]) {
        self.values.clear();
        self.values.extend_from_slice(targets.as_chunks().0);
        self.fitted.output.apply_to(&mut self.values);
        let outputs = &mut self.tape.past_mut(1)[self.fitted.plan.output().outputs()];
        for (output, &[target]) in outputs.iter_mut().zip(&self.values) {
            *output = if target.is_nan() { *output } else { target };
        }
    }

    /// Scales one row of given signals onto the tape, `delay` steps before the present.
    #[inline(always)]
    pub(super) fn write(&mut self, mut given: &[f64], delay: usize) {
        let mut slots = &mut self.tape.past_mut(delay)[1..];
        for scaler in self.fitted.given_scalers() {
            let (own, scaled);
            (own, given) = given.split_at(scaler.columns());
            (scaled, slots) = slots.split_at_mut(scaler.scaled_columns());
            self.values.clear();
            self.values.extend_from_slice(own.as_chunks().0);
            scaler.apply_to(&mut self.values);
            scaled.copy_from_slice(self.values.as_flattened());
        }
    }

    /// Computes a step for each row of `given`.
    pub(super) fn run(&mut self, given: ArrayView2<f64>) -> Array2<f64> {
        let mut y = Array2::zeros((given.nrows(), self.fitted.output.columns()));
        let mut row = vec![0.0; given.ncols()];
        for (given, mut outputs) in given.rows().into_iter().zip(y.rows_mut()) {
            aview_mut1(&mut row).assign(&given);
            outputs.assign(&aview1(self.compute(&row)));
        }
        y
    }

    /// Computes the present step and moves on to the next.
    pub(super) fn compute(&mut self, given: &[f64]) -> &[f64] {
        self.write(given, 0);
        self.engine.step(&self.fitted.plan, &mut self.tape);
        self.values.clear();
        self.values.extend_from_slice(self.tape.outputs(&self.fitted.plan).as_chunks().0);
        self.tape.advance();
        self.fitted.output.reverse_on(&mut self.values);
        self.values.as_flattened()
    }
}

/// By hand, because a derived copy would lose the spare capacity that keeps it from allocating.
impl Clone for Predictor {
    fn clone(&self) -> Self {
        Self { tape: self.tape.clone(), ..Self::new(&self.fitted) }
    }
}
