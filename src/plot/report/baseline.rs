//! Simple predictions, made at the same rows as the network's.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis, aview1};

use super::results::{Results, Run};
use crate::analysis::LinearModel;
use crate::error::Result;
use crate::graph::{Loop, Source};

/// A linear regression on what the network reads: for a series with feedback, an ARX model.
pub(super) struct Baseline<'r, 'a> {
    regressors: Regressors<'r, 'a>,
    model: LinearModel,
}

struct Regressors<'r, 'a> {
    results: &'r Results<'a>,
    /// The steps back at which the inputs are read.
    input_lags: Vec<isize>,
    /// The same for the targets.
    target_lags: Vec<isize>,
    /// The inputs, row by row. Training means stand in for values that only the network can do
    /// without.
    x: Cow<'r, [f64]>,
    t: Cow<'r, [f64]>,
    /// The rows, inputs and targets.
    shape: [usize; 3],
}

impl<'r, 'a> Baseline<'r, 'a> {
    pub fn fit(results: &'r Results<'a>, training: Vec<usize>) -> Result<Self> {
        let mut regressors = Regressors::new(results, &training);
        // A closed loop can learn from sparse targets, but a regression cannot read their past.
        let is_known = |row: &[f64]| !row.iter().any(|target| target.is_nan());
        let known = Vec::from_iter(regressors.t.chunks(results.t().ncols()).map(is_known));
        let has_past = |&&row: &&usize| {
            regressors.target_lags.iter().all(|lag| known[regressors.back(row, *lag)])
        };
        if 2 * training.iter().filter(has_past).count() < training.len() {
            regressors.target_lags.clear();
        }
        let read = |row, values: &mut [f64]| regressors.read(row, &regressors.t, values);
        let model = LinearModel::fit(regressors.width(), &read, results.t(), training)?;
        Ok(Self { regressors, model })
    }

    /// Its outputs, obtained in the same way as those of `run`.
    pub fn outputs(&self, run: &Run) -> Array2<f64> {
        let LinearModel { weights, offsets } = &self.model;
        let (weights, mut past) = (Vec::from_iter(weights.rows()), Cow::from(&*self.regressors.t));
        let (mut y, mut values) =
            (flat(run.y.view()).into_owned(), vec![0.0; self.regressors.width()]);
        for (row, y) in y.chunks_mut(offsets.len()).enumerate().filter(|(_, y)| !y[0].is_nan()) {
            self.regressors.read(row, &past, &mut values);
            for ((y, weights), offset) in y.iter_mut().zip(&weights).zip(offsets) {
                *y = weights.dot(&aview1(&values)) + offset;
            }
            if run.feedback == Some(Loop::Closed) {
                past.to_mut()[row * y.len()..][..y.len()].copy_from_slice(y);
            }
        }
        Array2::from_shape_vec(run.y.dim(), y).expect("the length is unchanged")
    }

    pub fn description(&self) -> String {
        let Regressors { results, input_lags, target_lags, .. } = &self.regressors;
        let lagged = |(what, lags): (&str, &Vec<isize>)| match lags[..] {
            [] => None,
            [first, .., last] if last.abs_diff(first) < lags.len() => {
                Some(format!("the {what} at delays {first}:{last}"))
            }
            [only] => Some(format!("the {what} at delay {only}")),
            _ => Some(format!("the {what} at delays {lags:?}")),
        };
        let parts =
            [("inputs", input_lags), ("targets", target_lags)].into_iter().filter_map(lagged);
        let reads = match results.recordings.is_empty() {
            true => "the same inputs".into(),
            false => {
                parts.reduce(|a, b| format!("{a} and {b}")).unwrap_or("only a constant".into())
            }
        };
        format!("The linear regression reads {reads}, and is fitted on the training set only.")
    }
}

impl<'r, 'a> Regressors<'r, 'a> {
    fn new(results: &'r Results<'a>, training: &[usize]) -> Self {
        let (mut inputs, mut targets) = (BTreeSet::from([0]), BTreeSet::new());
        if let Some(graph) = results.net.map(|net| net.graph()) {
            inputs.clear();
            for link in graph.links() {
                let lags = link.delays.taps().into_iter().map(|tap| tap as isize + graph.lead);
                match link.source {
                    Source::Input(_) => inputs.extend(lags),
                    Source::Feedback => targets.extend(lags),
                    // A layer's memory is matched by reading the inputs that far back.
                    Source::Layer(_) if link.delays.longest() > 0 => inputs.extend(lags),
                    Source::Layer(_) => {}
                }
            }
        }
        let (mut x, (rows, width)) = (flat(results.x()), results.x().dim());
        if x.iter().any(|value| value.is_nan()) {
            let mut totals = vec![(0.0, 0.0); width];
            for &row in training {
                let known = totals.iter_mut().zip(&x[row * width..]).filter(|(_, x)| !x.is_nan());
                known.for_each(|((sum, count), value)| {
                    (*sum, *count) = (*sum + value, *count + 1.0)
                });
            }
            let missing =
                x.to_mut().iter_mut().zip(totals.iter().cycle()).filter(|(x, _)| x.is_nan());
            missing.for_each(|(value, (sum, count))| *value = sum / count);
        }
        Self {
            results,
            input_lags: inputs.into_iter().filter(|_| width > 0).collect(),
            target_lags: Vec::from_iter(targets),
            x,
            t: flat(results.t()),
            shape: [rows, width, results.t().ncols()],
        }
    }

    fn width(&self) -> usize {
        self.input_lags.len() * self.shape[1] + self.target_lags.len() * self.shape[2]
    }

    fn back(&self, row: usize, lag: isize) -> usize {
        row.saturating_add_signed(-lag).min(self.shape[0] - 1)
    }

    fn read(&self, row: usize, targets: &[f64], values: &mut [f64]) {
        let copy = |table: &[f64], width: usize, lags: &[isize], values: &mut [f64]| {
            for (&lag, values) in lags.iter().zip(values.chunks_exact_mut(width.max(1))) {
                // A lone value is not worth a call of `memcpy`.
                match values {
                    [only] => *only = table[self.back(row, lag)],
                    _ => values.copy_from_slice(&table[self.back(row, lag) * width..][..width]),
                }
            }
        };
        let (of_inputs, of_targets) = values.split_at_mut(self.input_lags.len() * self.shape[1]);
        copy(&self.x, self.shape[1], &self.input_lags, of_inputs);
        copy(targets, self.shape[2], &self.target_lags, of_targets);
    }
}

/// The values row by row.
fn flat(table: ArrayView2<'_, f64>) -> Cow<'_, [f64]> {
    table.to_slice().map_or_else(|| table.iter().copied().collect(), Cow::Borrowed)
}

/// The last known target of the same recording, wherever `run` has an output.
pub(super) fn repeat_last(results: &Results, run: &Run) -> Array2<f64> {
    let (t, mut y) = (results.t(), run.y.clone());
    for (targets, mut y) in t.columns().into_iter().zip(y.axis_iter_mut(Axis(1))) {
        for rows in &results.recordings {
            let mut last = f64::NAN;
            for row in rows.clone() {
                y[row] = if y[row].is_nan() { f64::NAN } else { last };
                last = if targets[row].is_nan() { last } else { targets[row] };
            }
        }
    }
    y
}
