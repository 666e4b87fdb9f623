//! Recordings laid end to end, and the stretches of them that a network can run over.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2, concatenate, s};

use super::prepared::Series;
use crate::data::samples::{check_columns, has_nan};
use crate::data::{Set, Split};
use crate::derivative::Sequence;
use crate::error::{Error, Result};
use crate::graph::{Loop, Source};
use crate::model::Network;
use crate::model::fitted::{Fitted, Given, side_by_side};

pub(super) struct Timeline<'a> {
    x: CowArray<'a, f64, Ix2>,
    measured: CowArray<'a, f64, Ix2>,
    /// What the output should be at each row, where that is not `measured`.
    shifted: Option<Array2<f64>>,
    /// The rows of each recording that follow its history.
    pub steps: Vec<Range<usize>>,
}

impl<'a> Timeline<'a> {
    pub fn new(net: &Network, recordings: &'a [Series]) -> Result<Self> {
        let first = recordings.first().ok_or(Error::Empty { what: "recordings" })?;
        for series in recordings {
            series.check_for(net)?;
            check_columns("every recording's inputs", series.x.view(), first.x.ncols())?;
            check_columns("every recording's targets", series.t.view(), first.t.ncols())?;
        }
        let joined = |part: &dyn Fn(&'a Series) -> CowArray<'a, f64, Ix2>| {
            let mut parts: Vec<_> = recordings.iter().map(part).collect();
            if parts.len() == 1 {
                return parts.remove(0);
            }
            let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
            concatenate(Axis(0), &views).expect("the widths were checked").into()
        };
        let (lead, depth) = (net.graph.lead, net.graph.depth());
        let rows = side_by_side(recordings.iter().map(|series| series.t.nrows()));
        Ok(Self {
            x: joined(&|series| series.x.view().into()),
            measured: joined(&|series| series.t.view().into()),
            shifted: (lead != 0).then(|| {
                joined(&|series| series.targets(lead, 0..series.t.nrows()).into()).into_owned()
            }),
            steps: rows.map(|rows| rows.start + depth..rows.end).collect(),
        })
    }

    pub fn given(&self) -> Given<'_> {
        Given { x: self.x.view(), measured: self.measured.view() }
    }

    pub fn targets(&self) -> ArrayView2<'_, f64> {
        self.shifted.as_ref().map_or(self.measured.view(), |table| table.view())
    }

    pub fn rows(&self) -> usize {
        self.measured.nrows()
    }

    /// The row of every step, recording after recording.
    pub fn step_rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.steps.iter().cloned().flatten()
    }

    /// A split of the steps as one of the rows.
    pub fn split_of_rows(&self, steps: &Split) -> Split {
        let mut sets = vec![None; self.rows()];
        self.step_rows().zip(&steps.sets).for_each(|(row, &set)| sets[row] = set);
        Split { sets }
    }

    /// The longest stretches of steps whose delay lines hold no gap in a signal that `net` reads.
    pub fn runs(&self, net: &Network) -> Vec<Range<usize>> {
        let complete_inputs = net.complete_rows(self.x.view());
        let reads_targets =
            net.graph.output_feedback() == Some(Loop::Open) && has_nan(self.measured.view());
        let complete_targets =
            |row| !reads_targets || !has_nan(self.measured.slice(s![row..=row, ..]));
        let reads_present = |wanted: fn(Source) -> bool| {
            net.graph.links().any(|link| wanted(link.source) && link.delays.shortest() == 0)
        };
        let present_inputs = reads_present(|source| matches!(source, Source::Input(_)));
        let present_targets = reads_present(|source| source == Source::Feedback);

        let (depth, mut runs) = (net.graph.depth(), Vec::<Range<usize>>::new());
        let mut first_row = 0;
        for steps in &self.steps {
            let (mut filled, first_run) = (0, runs.len());
            // In its other loop, a network that is shifted in time needs a longer history.
            let start = steps.start.saturating_sub(depth).max(first_row);
            first_row = steps.end;
            for (row, &inputs) in complete_inputs[..steps.end].iter().enumerate().skip(start) {
                let targets = complete_targets(row);
                if filled >= depth && (inputs || !present_inputs) && (targets || !present_targets) {
                    match runs[first_run..].last_mut() {
                        Some(run) if run.end == row => run.end += 1,
                        _ => runs.push(row..row + 1),
                    }
                }
                filled = if inputs && targets { filled + 1 } else { 0 };
            }
        }
        runs
    }

    /// Whether each row lies in one of the `runs`.
    pub fn covered(&self, runs: &[Range<usize>]) -> Vec<bool> {
        let mut covered = vec![false; self.rows()];
        runs.iter().for_each(|run| covered[run.clone()].fill(true));
        covered
    }

    /// The recordings in the network's own units, with no row in any set.
    pub fn sequence(&self, net: &Network, fitted: &Fitted) -> Result<Sequence> {
        let targets = fitted.output.apply(self.targets())?;
        let mut inputs = Array2::zeros((self.rows(), fitted.plan.given - 1));
        fitted.scale_given(self.given(), inputs.view_mut());
        let starts_from_targets = net.graph.output_feedback() == Some(Loop::Closed);
        Ok(Sequence {
            inputs,
            targets,
            weights: None,
            sets: vec![None::<Set>; self.rows()],
            starts_from_targets,
        })
    }
}
