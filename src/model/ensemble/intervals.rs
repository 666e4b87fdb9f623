//! Prediction intervals.

use ndarray::{Array2, ArrayView2, Zip};

use super::{Band, Calibration, Ensemble, EnsembleSimulation};
use crate::data::Samples;
use crate::data::samples::check_columns;
use crate::error::{Error, Result, require};
use crate::graph::Loop;

/// Outputs with the bounds of their prediction intervals. Each has a row for each sample or step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The outputs.
    pub y: Array2<f64>,
    /// The lower bounds.
    pub lower: Array2<f64>,
    /// The upper bounds.
    pub upper: Array2<f64>,
}

/// The mean of the members' outputs, and their standard deviation about it.
///
/// It holds one member's outputs at a time, by Welford's (1962) update of the sum of squares.
pub(crate) fn mean_and_deviation(
    outputs: &mut dyn Iterator<Item = Result<Array2<f64>>>,
) -> Result<[Array2<f64>; 2]> {
    let mut sums = outputs.next().ok_or(Error::Empty { what: "members" })??;
    let (mut squares, mut count) = (Array2::zeros(sums.dim()), 1.0_f64);
    for own in outputs {
        let weight = count / (count + 1.0);
        Zip::from(&mut squares).and(&mut sums).and(&own?).for_each(|squares, sum, own| {
            *squares += weight * (own - *sum / count).powi(2);
            *sum += own;
        });
        count += 1.0;
    }
    let degrees = (count - 1.0).max(1.0);
    Ok([sums / count, squares.mapv_into(|sum: f64| (sum / degrees).sqrt())])
}

impl Interval {
    /// Around the mean of the members' outputs. `steps` gives how long each row has run freely.
    fn new(
        [y, mut half]: [Array2<f64>; 2],
        (bands, level): (&[Band], f64),
        x: Option<ArrayView2<f64>>,
        steps: &dyn Fn(usize) -> usize,
    ) -> Result<Self> {
        for ((band, y), half) in bands.iter().zip(y.columns()).zip(half.columns_mut()) {
            let quantile = band.quantile(level);
            Zip::from(half).and(&band.logarithms(x, y, steps)?).for_each(|half, &logarithm| {
                *half = quantile * Band::scale(band.bounds, logarithm, *half);
            });
        }
        Ok(Self { lower: &y - &half, upper: &y + &half, y })
    }
}

/// # Intervals
impl Ensemble {
    /// Whether it can give intervals: it comes from a [`Search`](crate::Search), or has been
    /// [calibrated](Self::calibrate).
    pub fn is_calibrated(&self) -> bool {
        self.calibration.is_some()
    }

    /// The outputs for each row of `x`, with intervals that hold the share `level` of new targets.
    ///
    /// They are wider where the noise is larger and where the members disagree. The share holds for
    /// samples like those of the calibration, and not [outside their range](Self::outside_range).
    pub fn interval(&self, x: impl Samples, level: f64) -> Result<Interval> {
        let (x, bands) = (x.samples(), &self.calibration_for(level)?.outputs);
        let outputs = mean_and_deviation(&mut self.members.iter().map(|net| net.sim(x)))?;
        Interval::new(outputs, (bands, level), Some(x), &|_| 1)
    }

    /// Intervals around a run of this model. Those of a free run follow the error that it made on
    /// held-out steps so long after the last measured target.
    ///
    /// ```
    /// use shallownet::prelude::*;
    ///
    /// let t = datasets::sunspots();
    /// let model = Search::among([narnet(1..=9, []).seed(1)]).run((), &t)?.model;
    /// let ahead = model.forecast(((), &t), Horizon(30))?;
    /// let Interval { lower, upper, .. } = model.interval_around(&ahead, 0.95)?;
    /// let width = upper - lower;
    /// assert!(width[[29, 0]] > 1.5 * width[[0, 0]]);
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    pub fn interval_around(&self, run: &EnsembleSimulation, level: f64) -> Result<Interval> {
        let wrong = |reason| Err(Error::WrongKind { call: "interval_around", reason });
        check_columns("outputs", run.y.view(), self.first().output_scaler()?.columns())?;
        if !self.first().graph.is_dynamic() {
            return wrong("is for models with delays; use `interval`");
        }
        let (calibration, free) =
            (self.calibration_for(level)?, run.feedback == Some(Loop::Closed));
        let own = (calibration.feedback == run.feedback).then_some(&calibration.outputs);
        let by_steps = calibration.free_run.as_ref();
        let Some(bands) = (if free { by_steps.or(own) } else { own.or(by_steps) }) else {
            return wrong("was calibrated in the other loop, whose errors are of another size");
        };
        let steps = |row: usize| if free { run.unmeasured + row + 1 } else { 1 };
        let outputs = mean_and_deviation(&mut run.members.iter().map(|run| Ok(run.y.clone())))?;
        Interval::new(outputs, (bands, level), None, &steps)
    }

    fn calibration_for(&self, level: f64) -> Result<&Calibration> {
        require("level", level, level > 0.0 && level < 1.0, "between 0 and 1, such as 0.95")?;
        self.require_quantities("interval")?;
        self.calibration.as_ref().ok_or(Error::NotCalibrated)
    }

    pub(crate) fn require_quantities(&self, call: &'static str) -> Result<()> {
        let reason = "is not for classifiers, whose outputs are already probabilities";
        if self.first().is_classifier() { Err(Error::WrongKind { call, reason }) } else { Ok(()) }
    }
}
