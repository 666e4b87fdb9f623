//! What a search found.

use std::fmt;
use std::time::Instant;

use ndarray::{Array2, Axis};

use super::candidate::{Candidate, Measure};
use super::free_runs::{self, Trial};
use super::held_out::HeldOut;
use super::task::{Outcome, Task, mean_and_error};
use crate::analysis::{Confusion, Scores, SeriesScores, scores_of_rows};
use crate::data::classes::target_classes;
use crate::data::{PerSet, Set, Split};
use crate::error::Result;
use crate::graph::Loop;
use crate::model::{Ensemble, Part, mean_and_deviation};
use crate::train::figure;

/// The result of a [`Search`](super::Search) or of [`autofit`](super::autofit). It prints as a table
/// of the candidates, what was picked, and its scores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The chosen model, trained on all but the test samples. Unless it is a classifier, its
    /// [intervals](Ensemble::interval) are calibrated on the cross-validation's errors.
    pub model: Ensemble,
    /// Everything that was tried, in order.
    pub candidates: Vec<Candidate>,
    /// What their errors measure.
    pub measure: Measure,
    /// The cross-validated error of the chosen candidates' mean. They were chosen for it, so the
    /// test is the fairer estimate.
    pub error: f64,
    /// Whether each row was for training or for the test. A series counts every row.
    pub split: Split,
    /// The model's scores. Under `validation` are those of cross-validation.
    pub scores: PerSet<Option<Scores>>,
    /// For a classifier, the confusion matrices, likewise.
    pub confusion: PerSet<Option<Confusion>>,
    /// For a series, the errors one step ahead, running freely and repeating the last target.
    pub series: Option<PerSet<SeriesScores>>,
    /// The seed, which repeats the whole search.
    pub seed: u64,
    /// The folds that each candidate was scored on.
    pub folds: usize,
    /// The trainings that the search took.
    pub fits: usize,
    /// Their epochs together.
    pub epochs: usize,
    /// Whether the search was ended early. [`Search::stop_after`](super::Search::stop_after) with the
    /// number of `candidates` then repeats it.
    pub cancelled: bool,
    /// The time of the whole call.
    pub seconds: f64,
}

impl Choice {
    pub(super) fn new(
        task: &Task,
        Outcome { entries, members }: Outcome,
        (all, split): (&Part, Split),
        started: Instant,
    ) -> Result<Self> {
        let mut model = Ensemble::new(members)?;
        let chosen = entries.iter().filter(|entry| entry.candidate.members > 0);
        let outputs = Vec::from_iter(chosen.clone().flat_map(|entry| &entry.outputs));
        let [y, deviation] = mean_and_deviation(&mut outputs.iter().map(|&y| Ok(y.clone())))?;
        let [x, t] = [&task.data.x, &task.data.t].map(|table| table.select(Axis(0), &task.held));
        let confusion_of = |t: &Array2<f64>, y: &Array2<f64>, rows: Vec<usize>| {
            let classes = single_classes(&model, t)?;
            Confusion::of_rows(t.view(), y.view(), rows.into_iter(), classes)
        };

        let (mut scores, mut confusion, mut series) = (PerSet::default(), PerSet::default(), None);
        if all.recordings.is_empty() {
            let y = model.sim(&all.x)?;
            scores =
                PerSet::from_fn(|set| scores_of_rows(all.t.view(), y.view(), split.members(set)));
            confusion = PerSet::from_fn(|set| confusion_of(&all.t, &y, split.indices(set)));
        } else {
            let rows = all.long_enough(model.first()).flatten();
            let own = Split { sets: rows.map(|row| split.sets[row]).collect() };
            series = Some(model.score_sets(&all.series(model.first())?, &own)?);
        }
        if let Some(series) = &series {
            let open = model.first().graph().output_feedback() == Some(Loop::Open);
            let own = |set: &SeriesScores| if open { &set.one_step } else { &set.free_run }.clone();
            scores = PerSet::from_fn(|set| own(&series[set]));
        }
        scores.validation = scores_of_rows(t.view(), y.view(), 0..t.nrows());
        confusion.validation = confusion_of(&t, &y, (0..t.nrows()).collect());
        if !model.first().is_classifier() {
            let trials = Vec::from_iter(task.folds.iter().enumerate().map(|(index, fold)| {
                let ensembles = chosen.clone().filter_map(|entry| entry.ensembles.get(index));
                Trial { members: ensembles.flatten().cloned().collect(), held: &fold.held }
            }));
            let free_run = free_runs::bands(model.first(), &task.data, &trials, 1.0)?;
            let held = HeldOut { x, t, y, deviation };
            model.calibration = held.calibration(model.first(), free_run)?;
        }
        Ok(Self {
            model,
            error: mean_and_error(&task.losses(&outputs)?).0,
            candidates: entries.iter().map(|entry| entry.candidate.clone()).collect(),
            measure: task.measure,
            split,
            scores,
            confusion,
            series,
            seed: task.seed,
            folds: task.folds.len(),
            fits: task.fits,
            epochs: task.epochs,
            cancelled: task.cancelled,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// What was picked, in words: `the mean of 5 x fitnet([10]) and 5 x fitnet([8, 5])`.
    pub fn picked(&self) -> String {
        let mut kinds = Vec::<(usize, &str)>::new();
        for candidate in self.candidates.iter().filter(|candidate| candidate.members > 0) {
            match kinds.iter_mut().find(|(_, name)| *name == candidate.name) {
                Some((count, _)) => *count += candidate.members,
                None => kinds.push((candidate.members, &candidate.name)),
            }
        }
        if let [(1, only)] = kinds[..] {
            return match only.strip_prefix("linear") {
                Some(delays) => format!("a linear model{}", delays.replacen('(', " (delays ", 1)),
                None => only.into(),
            };
        }
        let kinds = Vec::from_iter(kinds.iter().map(|(count, name)| format!("{count} x {name}")));
        format!("the mean of {}", kinds.join(" and "))
    }

    /// The candidates as text, with a heading for each column first.
    pub fn table(&self) -> Vec<[String; 7]> {
        let error = format!("CV {}", self.measure);
        let headings = ["candidate", "trainer", "weights", "effective", &error, "±", "members"];
        let number = |value: f64, digits| match value.is_finite() {
            true => figure(value, digits),
            false => "-".into(),
        };
        let row = |candidate: &Candidate| {
            [
                candidate.name.clone(),
                candidate.trainer.clone(),
                candidate.weights.to_string(),
                candidate.effective_parameters.map_or("-".into(), |gamma| format!("{gamma:.1}")),
                number(candidate.error, 4),
                number(candidate.standard_error, 2),
                if candidate.members > 0 { candidate.members.to_string() } else { "-".into() },
            ]
        };
        std::iter::once(headings.map(String::from)).chain(self.candidates.iter().map(row)).collect()
    }

    /// The [`table`](Self::table) with its columns lined up, and what was picked.
    pub fn summary(&self) -> String {
        let (table, mut text) = (self.table(), String::new());
        let width = |j: usize| table.iter().map(|row| row[j].chars().count()).max().unwrap_or(0);
        for row in &table {
            for (cell, width) in row.iter().zip((0..7).map(width)).take(2) {
                text += &format!("{cell:<width$}  ");
            }
            let numbers = (2..7).map(|j| format!("{:>1$}", row[j], width(j)));
            text += &(Vec::from_iter(numbers).join("  ") + "\n");
        }
        let Self { folds, measure, fits, seed, .. } = self;
        let (error, seconds) = (figure(self.error, 4), figure(self.seconds, 2));
        text + &format!(
            "picked {}: {measure} {error} over {folds} folds\n{fits} fits in {seconds} s, from seed {seed}",
            self.picked()
        )
    }
}

/// A classifier's classes, if each row of `t` is in one.
fn single_classes(model: &Ensemble, t: &Array2<f64>) -> Option<crate::data::Classes> {
    model.classes().filter(|_| target_classes(t.view()).is_some())
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{:<16} {:>8} {:>11} {:>8}", self.summary(), "set", "n", "MSE", "R²")?;
        if self.confusion.train.is_some() {
            f.write_str("  accuracy")?;
        }
        for (set, name) in Set::ALL.into_iter().zip(["train", "cross-validation", "test"]) {
            let Some(Scores { n, mse, r2, .. }) = self.scores[set] else { continue };
            let r2 = r2.map_or("-".into(), |r2| figure(r2, 4));
            write!(f, "\n{name:<16} {n:>8} {:>11} {r2:>8}", figure(mse, 5))?;
            if let Some(confusion) = &self.confusion[set] {
                write!(f, " {:>8.1}%", 100.0 * confusion.accuracy())?;
            }
        }
        Ok(())
    }
}
