//! Calibrating the intervals of a model that is already trained.

use ndarray::{ArrayView2, Axis};

use super::free_runs::{self, Trial};
use super::held_out::{FEWEST_ERRORS, HeldOut};
use crate::data::samples::check_shape;
use crate::data::{Samples, Set};
use crate::error::{Error, Result};
use crate::model::{Ensemble, Network, Part, Series, mean_and_deviation};
use crate::train::Record;

/// # Calibration
impl Ensemble {
    /// Calibrates the [intervals](Self::interval) on samples that it was **not** trained on, or on
    /// one such recording. A 95% interval needs 20 of them, and is steady from a few hundred.
    pub fn calibrate(&mut self, x: impl Samples, t: impl Samples) -> Result<()> {
        self.calibrate_on(&[(x.samples(), t.samples())], None)
    }

    /// Calibrates on the data of the training that gave `record`: on its validation samples.
    ///
    /// If it had none, the training errors stand in, each raised by n / (n − p) for the p effective
    /// parameters that absorbed a part of it. That is refused if p is over half of n.
    pub fn calibrate_after(
        &mut self,
        record: &Record,
        x: impl Samples,
        t: impl Samples,
    ) -> Result<()> {
        self.calibrate_on(&[(x.samples(), t.samples())], Some(record))
    }

    /// [`calibrate_after`](Self::calibrate_after) for a training on recordings.
    pub fn calibrate_after_series(
        &mut self,
        record: &Record,
        data: impl AsRef<[Series]>,
    ) -> Result<()> {
        let recordings = Vec::from_iter(data.as_ref().iter().map(Series::recording));
        self.calibrate_on(&recordings, Some(record))
    }

    fn calibrate_on(
        &mut self,
        recordings: &[(ArrayView2<f64>, ArrayView2<f64>)],
        record: Option<&Record>,
    ) -> Result<()> {
        self.require_quantities("calibrate")?;
        let data = Part::joined(recordings, self.first().graph().is_dynamic())?;
        let (all, mut rows) = (self.outputs_on(&data)?, data.samples(self.first()));
        let (mut held, inflation) = match record {
            None => (all, 1.0),
            Some(record) => {
                let (samples, inflation) = self.unseen(record, &all)?;
                rows = samples.iter().map(|&sample| rows[sample]).collect();
                (all.select(&samples), inflation)
            }
        };
        held.t = (&held.t - &held.y) * inflation + &held.y;
        let trial = Trial { members: self.members().to_vec(), held: &rows };
        let free_run = free_runs::bands(self.first(), &data, &[trial], inflation)?;
        let calibration = held.calibration(self.first(), free_run)?;
        let what = "samples with a target and an output to calibrate on: each output needs four";
        self.calibration = Some(calibration.ok_or(Error::Empty { what })?);
        Ok(())
    }

    /// The outputs at every sample or step.
    fn outputs_on(&self, data: &Part) -> Result<HeldOut> {
        let (first, rows) = (self.first(), data.samples(self.first()));
        let series = first.graph().is_dynamic().then(|| {
            let each = data.recordings.iter().map(|rows| data.recording(first, rows.clone()));
            each.collect::<Result<Vec<_>>>()
        });
        let series = series.transpose()?;
        let run = |net: &Network| match &series {
            Some(series) => Ok(net.outputs_at_rows(series)?.select(Axis(0), &rows)),
            None => net.sim(&data.x),
        };
        let [y, deviation] = mean_and_deviation(&mut self.members().iter().map(run))?;
        let mut t = data.t.clone();
        if let Some(series) = &series {
            // After `removedelay`, a step's target is that of a later row.
            let targets = Vec::from_iter(series.iter().map(Series::ts));
            let targets = Vec::from_iter(targets.iter().map(|table| table.view()));
            t = ndarray::concatenate(Axis(0), &targets).expect("they are parts of one table");
        }
        check_shape("the targets", t.view(), y.dim())?;
        Ok(HeldOut { x: data.x.select(Axis(0), &rows), t, y, deviation })
    }

    /// The samples that stand for new ones after the training of `record`, and the factor on their
    /// errors.
    fn unseen(&self, record: &Record, all: &HeldOut) -> Result<(Vec<usize>, f64)> {
        let (expected, found) = (record.split.sets().len(), all.t.nrows());
        if expected != found {
            return Err(Error::Count { what: "samples, as in the record", expected, found });
        }
        if record.split.count(Set::Validation) >= FEWEST_ERRORS {
            return Ok((record.split.indices(Set::Validation), 1.0));
        }
        let samples = record.split.indices(Set::Train);
        let targets = all.t.select(Axis(0), &samples).iter().filter(|t| !t.is_nan()).count() as f64;
        let parameters = record.effective_parameters().unwrap_or(self.num_weights() as f64);
        if parameters > 0.5 * targets {
            let reason =
                "needs validation samples, since the model can follow its training targets";
            return Err(Error::WrongKind { call: "calibrate_after", reason });
        }
        Ok((samples, targets / (targets - parameters)))
    }
}
