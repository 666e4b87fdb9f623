//! Running an ensemble over a series, or one sample at a time.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::{Ensemble, mean};
use crate::data::Samples;
use crate::error::Result;
use crate::graph::Loop;
use crate::kernel::add_scaled;
use crate::model::{Network, Predictor, Series, Simulation, Stepper};

/// The steps that a free run is taken to have behind it, if no target was ever measured.
const UNKNOWN_START: usize = 1000;

/// The outputs of a dynamic ensemble over consecutive steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnsembleSimulation {
    /// The mean of the members' outputs.
    pub y: Array2<f64>,
    /// The time that each row of `y` predicts.
    pub time: Range<isize>,
    /// The first time at which a member's output was outside the range of the training targets.
    pub left_range: Option<isize>,
    /// The loop that it ran in, if the outputs are fed back.
    pub feedback: Option<Loop>,
    /// Each member's own run, with its last state.
    pub members: Vec<Simulation>,
    /// The steps between the last measured targets and the first output.
    pub(super) unmeasured: usize,
}

/// # Time series and single samples
impl Ensemble {
    /// The mean of the members' [`sim_series`](Network::sim_series). Prepare `data` for
    /// [`first`](Self::first).
    pub fn sim_series(&self, data: &Series) -> Result<EnsembleSimulation> {
        let past = data.recording().1.slice_move(s![..data.shift(), ..]);
        self.run(self.first().graph.feedback, past, &|net| net.sim_series(data))
    }

    /// The mean of the members' [`forecast`](Network::forecast).
    pub fn forecast(
        &self,
        (x, t): (impl Samples, impl Samples),
        future: impl Samples,
    ) -> Result<EnsembleSimulation> {
        let (x, t, future) = (x.samples(), t.samples(), future.samples());
        self.run(Loop::Closed, t, &|net| net.forecast((x, t), future))
    }

    fn run(
        &self,
        feedback: Loop,
        past: ArrayView2<f64>,
        run: &dyn Fn(&Network) -> Result<Simulation>,
    ) -> Result<EnsembleSimulation> {
        let members = self.members.iter().map(run).collect::<Result<Vec<_>>>()?;
        let measured = |row: &usize| past.row(*row).iter().all(|target| !target.is_nan());
        let last = (0..past.nrows()).rfind(measured);
        Ok(EnsembleSimulation {
            unmeasured: last.map_or(UNKNOWN_START, |last| past.nrows() - 1 - last),
            y: mean(members.iter().map(|run| Ok(run.y.clone())))?,
            time: members[0].time.clone(),
            left_range: members.iter().filter_map(|run| run.left_range).min(),
            feedback: self.first().graph.output_feedback().map(|_| feedback),
            members,
        })
    }

    /// A copy that predicts one sample at a time, without allocating.
    pub fn predictor(&self) -> Result<EnsemblePredictor> {
        let members = self.members.iter().map(Network::predictor).collect::<Result<_>>()?;
        Ok(EnsemblePredictor { members, mean: vec![0.0; self.first().output_scaler()?.columns()] })
    }

    /// A running copy that has followed the history, as [`Network::stepper`] makes.
    pub fn stepper(&self, (x, t): (impl Samples, impl Samples)) -> Result<EnsembleStepper> {
        let stepper = |net: &Network| net.stepper((x.samples(), t.samples()));
        let members = self.members.iter().map(stepper).collect::<Result<_>>()?;
        Ok(EnsembleStepper { members, mean: vec![0.0; self.first().output_scaler()?.columns()] })
    }
}

/// A [`Predictor`] for each member of an ensemble.
#[derive(Clone, Debug)]
pub struct EnsemblePredictor {
    members: Vec<Predictor>,
    mean: Vec<f64>,
}

impl EnsemblePredictor {
    /// The outputs for one sample, as [`Ensemble::sim`] gives them.
    pub fn predict(&mut self, x: &[f64]) -> Result<&[f64]> {
        average(&mut self.mean, self.members.iter_mut().map(|member| member.predict(x)))
    }
}

/// A [`Stepper`] for each member of an ensemble.
#[derive(Clone, Debug)]
pub struct EnsembleStepper {
    members: Vec<Stepper>,
    mean: Vec<f64>,
}

impl EnsembleStepper {
    /// Takes the inputs at the present step and returns the mean of the members' outputs.
    pub fn step(&mut self, x: &[f64]) -> Result<&[f64]> {
        average(&mut self.mean, self.members.iter_mut().map(|member| member.step(x)))
    }

    /// Feeds every member the measured targets of the last step: see [`Stepper::observe`].
    pub fn observe(&mut self, targets: &[f64]) -> Result<()> {
        self.members.iter_mut().try_for_each(|member| member.observe(targets))
    }

    /// The first step at which a member's output was outside the range of the training targets.
    pub fn left_range(&self) -> Option<isize> {
        self.members.iter().filter_map(Stepper::left_range).min()
    }

    /// Each member's stepper, with its state.
    pub fn members(&self) -> &[Stepper] {
        &self.members
    }
}

fn average<'a, 'b>(
    mean: &'a mut [f64],
    outputs: impl ExactSizeIterator<Item = Result<&'b [f64]>>,
) -> Result<&'a [f64]> {
    let count = outputs.len() as f64;
    mean.fill(0.0);
    for outputs in outputs {
        add_scaled(mean, 1.0, outputs?);
    }
    mean.iter_mut().for_each(|sum| *sum /= count);
    Ok(mean)
}
