//! Training on recordings.

use std::ops::Range;
use std::time::Instant;

use ndarray::Array2;

use super::prepared::Series;
use super::stage::{Restraint, Stage};
use super::timeline::Timeline;
use crate::data::random::Random;
use crate::data::{Divide, PerSet, Split, SplitPolicy};
use crate::error::{Error, Result};
use crate::graph::Loop;
use crate::model::configure::Survey;
use crate::model::fitted::side_by_side;
use crate::model::objectives::Data;
use crate::model::performance::broadcast_weights;
use crate::model::preparation::require_a_target;
use crate::model::{DivideBy, Network, TrainOptions};
use crate::train::{Note, Outcome, Record};

/// One training's data, for each network that is tried on it.
pub(super) struct Job<'a> {
    pub timeline: &'a Timeline<'a>,
    pub data: Data<'a>,
    pub survey: Survey,
    pub started: Instant,
}

/// # Training on time series
impl Network {
    /// Trains on one prepared recording or a list of them, which may differ in length.
    ///
    /// Derivatives are exact through time. An open loop learns to predict one step ahead, and a
    /// closed one to run freely: see [`train_closed_loop`](Self::train_closed_loop). The record's
    /// split counts the steps of [`Series::ts`], recording after recording.
    pub fn train_series(&mut self, data: impl AsRef<[Series]>) -> Result<Record> {
        self.train_series_with(data, TrainOptions::new())
    }

    /// [`train_series`](Self::train_series) with error weights, one row for each step of the split,
    /// or an observer.
    pub fn train_series_with(
        &mut self,
        data: impl AsRef<[Series]>,
        options: TrainOptions,
    ) -> Result<Record> {
        self.train_recordings(data.as_ref(), options)
    }

    fn train_recordings(&mut self, data: &[Series], mut options: TrainOptions) -> Result<Record> {
        let started = Instant::now();
        self.attempt(|net| {
            let timeline = Timeline::new(net, data)?;
            let (runs, t) = (timeline.runs(net), timeline.targets());
            let (mut usable, mut notes) = (timeline.covered(&runs), Vec::new());
            let left_out = timeline.step_rows().filter(|&row| !usable[row]).count();
            require_a_target(&mut usable, t);
            let usable: Vec<_> = timeline.step_rows().map(|row| usable[row]).collect();
            if !usable.contains(&true) {
                Survey::new(timeline.given().x, t, 0..timeline.rows())
                    .require_values("every step")?;
                return Err(Error::NoUsableStep { depth: net.graph.depth() });
            }
            let by = net.settings.divide_by;
            let split = net.divide_samples(&usable, &mut notes, |rule, _all, policy, random| {
                divide_steps((rule, by), &timeline.steps, &usable, policy, random)
            })?;

            let weights = options
                .error_weights
                .as_ref()
                .map(|weights| weights_of_rows(&timeline, weights))
                .transpose()?;
            let data = Data {
                given: timeline.given(),
                t: timeline.targets(),
                weights: weights.as_ref().map(|table| table.view()),
                samples: timeline.steps.clone(),
                split: timeline.split_of_rows(&split),
            };
            let survey = net.prepare(&data, &mut notes)?;
            let job = Job { timeline: &timeline, data, survey, started };
            let outcome = if net.graph.output_feedback() == Some(Loop::Closed) {
                net.fit_closed_loop(&job, &runs, &mut options.observer)?
            } else if net.ready()?.plan.is_recurrent() {
                let (stage, weights) =
                    (Stage::new(net, &job, &runs, usize::MAX)?, net.getwb().to_vec());
                stage.train(
                    &net.settings.trainer,
                    weights,
                    Restraint::NONE,
                    true,
                    &mut options.observer,
                )?
            } else {
                net.fit_feedforward(&job.data, &job.survey, started, &mut options.observer)?
            };
            net.setwb(&outcome.weights)?;
            net.record_series(&job, &runs, outcome, (left_out, notes))
        })
    }

    fn record_series(
        &self,
        job: &Job,
        runs: &[Range<usize>],
        outcome: Outcome,
        (left_out, mut notes): (usize, Vec<Note>),
    ) -> Result<Record> {
        let (data, outputs) = (&job.data, self.compared_outputs(job.timeline, runs)?);
        let series = PerSet::from_fn(|set| outputs.scores(data.t, data.split.members(set)));
        let mut used = runs.iter().cloned().flatten();
        if let Some(y) = &outputs.free_run
            && let Some(row) = used.find(|&row| y.row(row).iter().any(|y| y.is_infinite()))
        {
            notes.push(Note::FreeRunOverflows { row });
        }
        let open = self.graph.output_feedback() == Some(Loop::Open);
        let own = if open { outputs.one_step } else { outputs.free_run }.unwrap_or_default();
        Ok(Record {
            series: Some(series),
            ..self.record(data, outcome, &own, (left_out, notes), job.started)?
        })
    }
}

/// Error weights for the steps, as weights for every row.
fn weights_of_rows(timeline: &Timeline, weights: &ndarray::ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut of_rows = Array2::zeros(timeline.targets().dim());
    let weights = broadcast_weights(weights, (timeline.step_rows().count(), of_rows.ncols()))?;
    timeline
        .step_rows()
        .zip(weights.rows())
        .for_each(|(row, weights)| of_rows.row_mut(row).assign(&weights));
    Ok(of_rows)
}

fn divide_steps(
    (rule, by): (&Divide, DivideBy),
    steps: &[Range<usize>],
    usable: &[bool],
    policy: SplitPolicy,
    random: &mut Random,
) -> Result<Split> {
    let recordings: Vec<_> =
        side_by_side(steps.iter().map(Range::len)).map(|steps| &usable[steps]).collect();
    let mut sets = Vec::with_capacity(usable.len());
    match (by, rule) {
        (DivideBy::Recording, _) => {
            let whole: Vec<_> = recordings.iter().map(|steps| steps.contains(&true)).collect();
            let rule =
                rule.with_a_place_in_each_set(whole.iter().filter(|&&usable| usable).count());
            for (steps, set) in recordings.iter().zip(rule.assign(&whole, policy, random)?.sets) {
                sets.extend(steps.iter().map(|&usable| set.filter(|_| usable)));
            }
        }
        (DivideBy::Time, Divide::Block(_) | Divide::Interleaved(_)) => {
            for steps in recordings {
                sets.extend(rule.assign(steps, policy, random)?.sets);
            }
        }
        (DivideBy::Time, _) => return rule.assign(usable, policy, random),
    }
    Ok(Split { sets })
}
