//! Outputs for many samples at once.

use ndarray::{Array2, ArrayView2, Axis};

use super::feeder::Feeder;
use super::fitted::{Fitted, Given};
use super::network::Network;
use super::predictor::Predictor;
use crate::data::Samples;
use crate::data::gather::scatter;
use crate::data::samples::{check_columns, check_values, has_nan};
use crate::error::{Error, Result};
use crate::kernel::{BLOCK, Row, available_threads, padded, share_out};

/// Up to this many samples are faster one by one than as a mostly empty block. The bits are the same.
const FEW_SAMPLES: usize = 12;

/// # Simulation
impl Network {
    /// The outputs for each row of `x`, in the targets' units.
    ///
    /// A row with a NaN input gives NaN. Inputs outside the training range are not clipped.
    /// For one sample at a time, see [`predictor`](Self::predictor).
    #[doc(alias = "predict")]
    pub fn sim(&self, x: impl Samples) -> Result<Array2<f64>> {
        self.sim_view(x.samples())
    }

    fn sim_view(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let fitted = self.ready()?;
        self.require_static("sim")?;
        check_columns("inputs", x, fitted.input_columns())?;
        let y = if x.nrows() <= FEW_SAMPLES {
            check_values("inputs", x)?;
            Predictor::new(fitted).run(x)
        } else {
            let given = Given { x: x.view(), measured: x.view() };
            let (y, valid) = fitted.outputs(given, |_| true, self.settings.threads);
            if !valid {
                check_values("inputs", x)?;
            }
            y
        };
        if y.fold(true, |all, value| all & value.is_finite()) {
            return Ok(y);
        }
        let overflows = |&row: &usize| {
            let unexplained = |y: &f64| {
                y.is_infinite() || y.is_nan() && !has_nan(x.row(row).insert_axis(Axis(0)))
            };
            y.row(row).iter().any(unexplained)
        };
        match (0..y.nrows()).find(overflows) {
            Some(row) => Err(Error::Overflow { row }),
            None => Ok(y),
        }
    }

    pub(super) fn require_static(&self, call: &'static str) -> Result<()> {
        if self.graph.is_dynamic() {
            let reason = "is for networks without delays; use `preparets` with `train_series` and \
                          `sim_series`, or `forecast`, or `stepper`";
            return Err(Error::WrongKind { call, reason });
        }
        Ok(())
    }
}

impl Fitted {
    /// The outputs of a network that is not recurrent at the `wanted` rows, and NaN at the others.
    /// The flag is that of [`Feeder::load`].
    pub(super) fn outputs(
        &self,
        given: Given,
        wanted: impl Fn(usize) -> bool + Sync,
        threads: Option<usize>,
    ) -> (Array2<f64>, bool) {
        const JOB: usize = 16 * BLOCK;
        let feeder = Feeder::new(self, given);
        let plan = &*feeder.plan;
        let mut y = Array2::from_elem((given.x.nrows(), self.output.columns()), f64::NAN);
        let threads = available_threads(threads, y.nrows().saturating_mul(plan.work()));
        let mut workers = vec![(vec![Row([1.0; BLOCK]); plan.slots], Vec::new(), true); threads];

        let jobs = (0..).step_by(JOB).zip(y.axis_chunks_iter_mut(Axis(0), JOB));
        share_out(&mut workers, jobs, |(slots, scratch, valid), (first, mut y)| {
            let rows = Vec::from_iter((first..first + y.nrows()).filter(|&row| wanted(row)));
            for picked in rows.chunks(BLOCK) {
                *valid &= feeder.load(picked, &mut slots[1..plan.given], scratch);
                plan.forward(&self.weights, slots, padded(picked.len()));
                let mut outputs = slots[plan.output().outputs()].to_vec();
                self.output.reverse_on_block(&mut outputs);
                scatter(&outputs, picked, first, &mut y);
            }
        });
        (y, workers.iter().all(|(.., valid)| *valid))
    }
}
