//! Running a dynamic network over many steps.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use super::prepared::Series;
use super::state::{State, tail};
use super::timeline::Timeline;
use crate::analysis::{SeriesScores, scores_of_rows};
use crate::data::Samples;
use crate::data::samples::{check_columns, check_values, has_nan};
use crate::error::{Error, Result};
use crate::graph::{Engine, Tape};
use crate::model::Network;

/// The outputs of a dynamic network over consecutive steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The outputs, in the targets' units. They are NaN in a gap, and while the delay lines fill
    /// again after it.
    pub y: Array2<f64>,
    /// The time that each row of `y` predicts: its row in the recording, counted from 0.
    pub time: Range<isize>,
    /// The state after the last step, from which [`Network::sim_from`] can go on.
    pub state: State,
    /// The first time at which an output was outside the range of the training targets. From there
    /// on, a free run is fed values that it was never trained on.
    pub left_range: Option<isize>,
}

/// # Time series
impl Network {
    /// Runs over a prepared recording: one step ahead in open loop, and freely in closed loop.
    ///
    /// A run that overflows is an error that gives the step.
    pub fn sim_series(&self, data: &Series) -> Result<Simulation> {
        let (fitted, depth, rows) = (self.ready()?, self.graph.depth(), data.t.nrows());
        fitted.check_widths(data.x.view(), data.t.view())?;
        let timeline = Timeline::new(self, data.as_ref())?;
        let runs = timeline.runs(self);
        let (y, tape) = self.run_over(&timeline, &runs)?;
        let xi = data.given(&self.graph, rows - self.graph.input_depth()..rows);
        let mut state = State { xi, ai: self.layer_history(&fitted.plan, &tape) };
        if runs.last().is_none_or(|run| run.end < rows) {
            state.ai.iter_mut().for_each(|history| history.fill(f64::NAN));
        }
        let covered = timeline.covered(&runs);
        self.simulation(y.slice_move(s![depth.., ..]), depth, state, |step| covered[depth + step])
    }

    /// Runs over the rows of `xs` from `state`, as MATLAB's `net(Xs, Xi, Ai)` does. In open loop
    /// the measured targets are the last columns of `xs`. Times count from its first row.
    ///
    /// Running in pieces, each from the state that the last one left, equals running at once.
    pub fn sim_from(&self, xs: impl Samples, state: &State) -> Result<Simulation> {
        self.sim_view_from(xs.samples(), state)
    }

    fn sim_view_from(&self, xs: ArrayView2<f64>, state: &State) -> Result<Simulation> {
        let mut predictor = self.predictor_at(state)?;
        check_columns("inputs", xs, predictor.columns)?;
        check_values("inputs", xs)?;
        let recurrent = predictor.fitted.plan.is_recurrent();
        if recurrent {
            predictor.require_known(xs)?;
        }
        let y = predictor.run(xs);

        let complete = recurrent || !has_nan(xs) && !has_nan(state.xi.view());
        let recent = xs.slice(s![xs.nrows().saturating_sub(state.xi.nrows()).., ..]);
        let xi = tail(concatenate![Axis(0), state.xi, recent].view(), state.xi.nrows());
        let state = State { xi, ai: self.layer_history(&predictor.fitted.plan, &predictor.tape) };
        self.simulation(y, 0, state, |_| complete)
    }

    /// Forecasts the targets at the rows of `future`, the inputs that follow the `history` of inputs
    /// and targets. Times count from the start of the history.
    ///
    /// The network follows the history and then runs freely, whichever loop it is in, so the state
    /// is that of its closed loop. With no inputs, pass `()` and a [`Horizon`](crate::data::Horizon).
    ///
    /// ```
    /// use shallownet::prelude::*;
    ///
    /// let t = datasets::sunspots();
    /// let mut net = narnet(1..=9, [3]).seed(1);
    /// net.train_series(preparets(&net, (), &t)?)?;
    /// let ahead = net.forecast(((), &t), Horizon(11))?;
    /// assert_eq!(ahead.time, 309..320);
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    pub fn forecast(
        &self,
        history: (impl Samples, impl Samples),
        future: impl Samples,
    ) -> Result<Simulation> {
        let (net, past) =
            (self.led_by(-self.graph.lead)?.closeloop()?, history.1.samples().nrows() as isize);
        match net.sim_from(future, &net.stepper(history)?.state()) {
            Ok(run) => {
                let (time, left_range) =
                    (past..past + run.time.end, run.left_range.map(|time| past + time));
                Ok(Simulation { time, left_range, ..run })
            }
            Err(Error::RunOverflows { step, left_range }) => Err(Error::RunOverflows {
                step: past + step,
                left_range: left_range.map(|time| past + time),
            }),
            Err(error) => Err(error),
        }
    }

    /// The errors one step ahead, running freely and repeating the last target, side by side.
    pub fn score_series(&self, data: impl AsRef<[Series]>) -> Result<SeriesScores> {
        let timeline = Timeline::new(self, data.as_ref())?;
        self.ready()?.check_widths(timeline.given().x, timeline.targets())?;
        let runs = timeline.runs(self);
        let outputs = self.compared_outputs(&timeline, &runs)?;
        Ok(outputs.scores(timeline.targets(), runs.iter().cloned().flatten()))
    }

    /// The outputs at every row of the `runs`, NaN elsewhere, and the tape after the last.
    pub(super) fn run_over(
        &self,
        timeline: &Timeline,
        runs: &[Range<usize>],
    ) -> Result<(Array2<f64>, Tape)> {
        let fitted = self.ready()?;
        let (plan, mut tape) = (&fitted.plan, Tape::new(&fitted.plan, 256));
        if !plan.is_recurrent() {
            let covered = timeline.covered(runs);
            let y = fitted.outputs(timeline.given(), |row| covered[row], self.settings.threads).0;
            return Ok((y, tape));
        }
        let (sequence, mut engine) =
            (timeline.sequence(self, fitted)?, Engine::new(plan, &fitted.weights));
        let (units, mut outputs) =
            (plan.output().units, vec![f64::NAN; timeline.rows() * plan.output().units]);
        for run in runs {
            sequence.start(plan, &mut tape, run.start);
            sequence.run((plan, &mut engine, &mut tape), run.clone(), |row, _, tape| {
                outputs[row * units..][..units].copy_from_slice(tape.outputs(plan));
            });
        }
        let outputs =
            Array2::from_shape_vec((timeline.rows(), units), outputs).expect("it has that size");
        Ok((fitted.output.reverse(outputs)?, tape))
    }

    pub(super) fn compared_outputs(
        &self,
        timeline: &Timeline,
        runs: &[Range<usize>],
    ) -> Result<ComparedOutputs> {
        // NaN stands for a step that was not run, so an overflow is always made infinite.
        let outputs = |net: &Self, runs: &[Range<usize>]| -> Result<_> {
            let mut y = net.run_over(timeline, runs)?.0;
            for run in runs {
                y.slice_mut(s![run.clone(), ..])
                    .mapv_inplace(|y| if y.is_nan() { f64::INFINITY } else { y });
            }
            Ok(y)
        };
        let own = outputs(self, runs)?;
        // A graph that cannot be closed has no free run.
        let in_other_loop =
            |net: Result<Self>| net.ok().map(|net| outputs(&net, &timeline.runs(&net))).transpose();
        let (one_step, free_run) = match self.graph.output_feedback() {
            Some(crate::graph::Loop::Open) => (Some(own), in_other_loop(self.closeloop())?),
            Some(crate::graph::Loop::Closed) => (in_other_loop(self.openloop())?, Some(own)),
            None => (None, Some(own)),
        };
        let (t, mut repeated) =
            (timeline.targets(), Array2::from_elem(timeline.targets().dim(), f64::NAN));
        for (targets, mut repeated) in t.columns().into_iter().zip(repeated.columns_mut()) {
            for steps in &timeline.steps {
                let mut last = f64::NAN;
                for row in steps.start - self.graph.depth()..steps.end {
                    repeated[row] = last;
                    last = if targets[row].is_nan() { last } else { targets[row] };
                }
            }
        }
        Ok(ComparedOutputs { one_step, free_run, repeated })
    }

    /// Checks the outputs from step `first` on. Those that are `expected` must not be NaN.
    fn simulation(
        &self,
        y: Array2<f64>,
        first: usize,
        state: State,
        expected: impl Fn(usize) -> bool,
    ) -> Result<Simulation> {
        let start = first as isize + self.graph.lead;
        let ranges = self.ready()?.output.ranges();
        let find = |test: &dyn Fn(usize, usize, f64) -> bool| {
            let in_column = |(j, column): (usize, ndarray::ArrayView1<f64>)| {
                (0..column.len()).find(|&step| test(step, j, column[step]))
            };
            y.columns()
                .into_iter()
                .enumerate()
                .filter_map(in_column)
                .min()
                .map(|step| start + step as isize)
        };
        let left_range = find(&|_, j, y| ranges[j].is_some_and(|[low, high]| y < low || y > high));
        match find(&|step, _, y| y.is_infinite() || y.is_nan() && expected(step)) {
            Some(step) => Err(Error::RunOverflows { step, left_range }),
            None => {
                Ok(Simulation { time: start..start + y.nrows() as isize, y, state, left_range })
            }
        }
    }
}

/// Outputs at every row of a timeline, obtained in three ways.
pub(super) struct ComparedOutputs {
    pub one_step: Option<Array2<f64>>,
    pub free_run: Option<Array2<f64>>,
    repeated: Array2<f64>,
}

impl ComparedOutputs {
    pub fn scores(
        &self,
        t: ArrayView2<f64>,
        rows: impl Iterator<Item = usize> + Clone,
    ) -> SeriesScores {
        let score = |y: &Array2<f64>| {
            scores_of_rows(t, y.view(), rows.clone()).filter(|scores| scores.mse.is_finite())
        };
        SeriesScores {
            one_step: self.one_step.as_ref().and_then(score),
            free_run: self.free_run.as_ref().and_then(score),
            persistence: score(&self.repeated),
        }
    }
}
