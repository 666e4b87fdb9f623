//! Training a network to stay accurate when it is fed its own outputs.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::prepared::Series;
use super::stage::{Restraint, Stage};
use super::training::Job;
use crate::data::Set;
use crate::data::random::{Purpose, Random};
use crate::error::{Error, Result};
use crate::graph::Init;
use crate::model::{Network, TrainOptions};
use crate::train::{Epoch, Observer, Outcome, Record, Stop, Trainer, trainlm};

/// Small weights keep the units nearly linear, so training starts out as for a linear model.
const GENTLE: Init = Init::Uniform(0.3);

/// Each horizon is four times the last. A plant that needs longer ones gets them in the free run.
const HORIZONS: [usize; 6] = [1, 4, 16, 64, 256, 1024];

/// How a network in closed loop is trained. The time-series guide gives the reasons.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClosedLoop {
    /// Whether to lead up to the free run: first one step ahead, as in open loop, and then over
    /// ever longer horizons, with a weight decay that the errors set.
    pub staged: bool,
    /// How many sets of weights are led up to the free run; the best goes on. The first is the
    /// network's own, if it has been trained or given any, and the others are fresh.
    pub starts: usize,
    /// The most steps to run freely before starting again from the measured past. By default there
    /// is no limit, but 1 for a network with no inputs, whose free run soon parts from any series.
    pub horizon: Option<usize>,
}

impl ClosedLoop {
    /// Our default.
    pub const STAGED: Self = Self { staged: true, starts: 5, horizon: None };

    /// One training on the whole free run, from the present weights, as in MATLAB.
    pub const DIRECT: Self = Self { staged: false, starts: 1, horizon: Some(usize::MAX) };

    /// Sets [`starts`](#structfield.starts).
    #[must_use]
    pub fn starts(self, starts: usize) -> Self {
        Self { starts, ..self }
    }

    /// Sets [`horizon`](#structfield.horizon).
    #[must_use]
    pub fn horizon(self, steps: usize) -> Self {
        Self { horizon: Some(steps), ..self }
    }
}

/// # Training in closed loop
impl Network {
    /// Closes the loop and trains the network to run freely, with validation on the free run.
    ///
    /// An observer sees every stage of the [`ClosedLoop`] recipe, each from epoch 0, and the record
    /// holds the last.
    pub fn train_closed_loop(&mut self, data: impl AsRef<[Series]>) -> Result<Record> {
        self.train_closed_loop_with(data, TrainOptions::new())
    }

    /// [`train_closed_loop`](Self::train_closed_loop) with error weights or an observer.
    pub fn train_closed_loop_with(
        &mut self,
        data: impl AsRef<[Series]>,
        options: TrainOptions,
    ) -> Result<Record> {
        let mut closed = self.closeloop()?;
        let record = closed.train_series_with(data, options)?;
        *self = closed;
        Ok(record)
    }

    pub(super) fn fit_closed_loop(
        &self,
        job: &Job,
        runs: &[Range<usize>],
        observer: &mut Observer,
    ) -> Result<Outcome> {
        let recipe = self.settings.closed_loop();
        if recipe.starts == 0 || recipe.horizon == Some(0) {
            return Err(Error::option("closed_loop", "`starts` and `horizon` must be at least 1"));
        }
        let autonomous = self.ready()?.input_columns() == 0;
        let default = if autonomous { 1 } else { usize::MAX };
        let stage = Stage::new(self, job, runs, recipe.horizon.unwrap_or(default))?;

        // Once cancelled, the last stage stops at its epoch 0.
        let mut flow = ControlFlow::Continue(());
        let mut observer = |epoch: &Epoch| {
            flow?;
            flow = observer(epoch);
            flow
        };
        let own = Candidate { weights: self.ready()?.weights.clone(), restraint: Restraint::NONE };
        let mut best = Best { error: own.error(&stage), candidate: own };
        if recipe.staged && self.settings.trainer.limits.epochs > 0 {
            let shorter =
                HORIZONS.into_iter().filter(|&horizon| 2 * horizon <= stage.longest_run());
            let growing: Vec<_> = shorter.chain([usize::MAX; 2]).collect();
            let mut interrupted = false;
            for (index, weights) in self.starting_weights()?.take(recipe.starts).enumerate() {
                // A decay from the outset suits few, noisy steps, but can hold a plant to its linear model.
                let mut restraint = Restraint::NONE;
                if index % 4 == 1 || stage.longest_run() == 1 {
                    restraint = stage.cut(1).restraint(&weights, restraint)?;
                }
                let start = Candidate { weights, restraint };
                interrupted = self.lead_up(&stage, &growing, start, &mut best, &mut observer)?;
                if interrupted {
                    break;
                }
            }
            if !interrupted {
                // The winner's decay is left to settle.
                let winner = best.candidate.clone();
                self.lead_up(&stage, &[usize::MAX; 5], winner, &mut best, &mut observer)?;
            }
        }
        let Candidate { weights, restraint } = best.candidate;
        stage.train(&self.settings.trainer, weights, restraint, true, &mut observer)
    }

    fn starting_weights(&self) -> Result<impl Iterator<Item = Vec<f64>>> {
        let (fitted, init) = (self.ready()?, self.settings.initializer.unwrap_or(GENTLE));
        let draw =
            self.restarts.wrapping_add(if fitted.untouched { 0 } else { self.trainings << 16 });
        let mut random = Random::new(self.seed.unwrap_or(0), Purpose::Starts, draw);
        let own = (!fitted.untouched).then(|| fitted.weights.clone());
        Ok(own
            .into_iter()
            .chain(std::iter::repeat_with(move || fitted.first_weights(init, &mut random))))
    }

    /// Trains briefly at each of the `horizons` in turn, and offers each result to `best`.
    /// True if the observer or the clock stopped it.
    fn lead_up(
        &self,
        last: &Stage,
        horizons: &[usize],
        mut candidate: Candidate,
        best: &mut Best,
        observer: &mut Observer,
    ) -> Result<bool> {
        let own = self.settings.trainer;
        let (trainer, epochs) = if own.linearizes() {
            // Each stage starts near a minimum, so it needs little damping.
            (Trainer { limits: own.limits, ..trainlm().mu(0.01).into() }, 10)
        } else {
            (own, 100)
        };
        let trainer = trainer.epochs(own.limits.epochs.min(epochs));

        for stage in horizons.iter().map(|&horizon| last.cut(horizon)) {
            let Candidate { weights, restraint } = candidate;
            let Outcome { weights, stop, .. } =
                match stage.train(&trainer, weights, restraint, false, observer) {
                    // Weights that were good for a short run may overflow on a longer one.
                    Err(Error::StartOverflows) => break,
                    outcome => outcome?,
                };
            candidate = Candidate { restraint: stage.restraint(&weights, restraint)?, weights };
            let error = candidate.error(last);
            if error < best.error {
                *best = Best { candidate: candidate.clone(), error };
            }
            if matches!(stop, Stop::Cancelled | Stop::Time { .. }) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Where a stage may start.
#[derive(Clone)]
struct Candidate {
    weights: Vec<f64>,
    restraint: Restraint,
}

struct Best {
    candidate: Candidate,
    error: f64,
}

impl Candidate {
    /// The worse of the training and validation errors, so that neither overfitting nor a lucky
    /// validation block can win.
    fn error(&self, stage: &Stage) -> f64 {
        let [train, validation] =
            [Set::Train, Set::Validation].map(|set| stage.error(set, &self.weights));
        if (train + validation).is_nan() { f64::INFINITY } else { train.max(validation) }
    }
}
