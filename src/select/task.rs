//! The samples that a search may see, and the scoring of candidates on their folds.

use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate};

use super::Observer;
use super::candidate::{Candidate, Measure};
use super::division::{self, Fold};
use crate::data::classes::target_classes;
use crate::data::random::{Purpose, Random};
use crate::data::{Set, Split};
use crate::error::{Error, Result};
use crate::graph::Transfer;
use crate::kernel::{available_threads, share_out};
use crate::model::{Network, Part, Performance, Trained, mean};

/// A series without inputs is scored on free runs this long. Nothing keeps a longer one in step.
const AUTONOMOUS_HORIZON: usize = 20;

/// One wrong and certain answer would otherwise outweigh all the others.
const SMALLEST_PROBABILITY: f64 = 1e-6;

pub(super) struct Task<'a> {
    /// Every sample but those of the test.
    pub data: Part,
    pub seed: u64,
    pub folds: Vec<Fold>,
    /// The held rows of every fold, fold after fold.
    pub held: Vec<usize>,
    pub measure: Measure,
    pub threads: Option<usize>,
    /// The observer has asked to stop.
    pub cancelled: bool,
    pub fits: usize,
    pub epochs: usize,
    groups: Option<Vec<usize>>,
    softmax: bool,
    /// The factor on each target's loss.
    weights: Array2<f64>,
    observer: &'a mut Observer<'a>,
}

/// One candidate after cross-validation.
#[derive(Clone)]
pub(super) struct Entry {
    pub net: Network,
    pub candidate: Candidate,
    /// The outputs at the held rows, for each network of a fold's ensemble.
    pub outputs: Vec<Array2<f64>>,
    /// Each fold's ensemble. It is kept only where free runs have to be calibrated.
    pub ensembles: Vec<Vec<Network>>,
}

/// What a search ends with.
pub(super) struct Outcome {
    pub entries: Vec<Entry>,
    pub members: Vec<Network>,
}

impl<'a> Task<'a> {
    pub fn new(
        net: &Network,
        all: &Part,
        split: &Split,
        groups: Option<Vec<usize>>,
        (seed, observer): (u64, &'a mut Observer<'a>),
    ) -> Result<Self> {
        let rows = split.indices(Set::Train);
        let data = all.subset(&rows);
        let measure = match net.settings().performance {
            Performance::CrossEntropy | Performance::BinaryCrossEntropy => Measure::CrossEntropy,
            Performance::Mae | Performance::Sae | Performance::Huber(_) => Measure::Mae,
            _ => Measure::Mse,
        };
        let by_class = net.weights_of_classes(data.t.view())?;
        let mut weights = by_class.unwrap_or_else(|| Array2::ones(data.t.dim()));
        if data.t.ncols() > 1 && measure != Measure::CrossEntropy {
            for (mut weights, t) in weights.columns_mut().into_iter().zip(data.t.columns()) {
                let known = Array1::from_iter(t.iter().copied().filter(|t| !t.is_nan()));
                let variance = if known.is_empty() { 0.0 } else { known.var(0.0) };
                let unit = if measure == Measure::Mse { variance } else { variance.sqrt() };
                weights /= if unit.is_normal() { unit } else { 1.0 };
            }
        }
        Ok(Self {
            softmax: net.graph().output_transfer() == Transfer::Softmax && data.t.ncols() > 1,
            groups: groups.map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            threads: net.settings().threads,
            data,
            seed,
            folds: Vec::new(),
            held: Vec::new(),
            measure,
            cancelled: false,
            fits: 0,
            epochs: 0,
            weights,
            observer,
        })
    }

    /// Cuts the samples into `count` folds and keeps `used` of them. No step within `depth` of the
    /// start of a recording is held, so that every candidate is scored on the same ones.
    pub fn fold(&mut self, count: usize, used: usize, depth: usize) -> Result<()> {
        let (t, random) = (&self.data.t, &mut Random::new(self.seed, Purpose::Split, u32::MAX));
        self.folds = match &self.groups {
            Some(groups) => division::by_group(groups, count, random)?,
            None if self.data.recordings.is_empty() => {
                let classes =
                    (self.measure == Measure::CrossEntropy).then(|| target_classes(t.view()));
                let classes = classes.flatten().unwrap_or_else(|| vec![None; t.nrows()]);
                division::at_random(&classes, count, random)
            }
            None => division::forward(&self.data.recordings, count),
        };
        let mut has_history = vec![true; t.nrows()];
        for rows in &self.data.recordings {
            has_history[rows.start..rows.end.min(rows.start + depth)].fill(false);
        }
        self.folds.iter_mut().for_each(|fold| fold.held.retain(|&row| has_history[row]));
        self.folds.retain(|fold| !fold.held.is_empty());
        self.folds.truncate(used);
        self.held = self.folds.iter().flat_map(|fold| &fold.held).copied().collect();
        if self.held.is_empty() {
            let steps = self.data.recordings.iter().map(|rows| rows.len()).max().unwrap_or(0);
            return Err(Error::SeriesTooShort { steps, needed: depth + 1 });
        }
        Ok(())
    }

    /// Runs `fit` for each network, on its fold's training rows or else on all. The results are in
    /// the order of the jobs. One is an error only if its rows lack what others may have.
    pub fn train(
        &mut self,
        jobs: &[(&Network, Option<usize>)],
        fit: &(dyn Fn(usize, &Network, &Part) -> Result<Trained> + Sync),
    ) -> Result<Vec<Result<Trained>>> {
        let (data, folds) = (&self.data, &self.folds);
        let fits = in_parallel(jobs.len(), self.threads, &|job, threads| {
            let (net, fold) = jobs[job];
            let part = fold.map(|fold| data.subset(&folds[fold].train));
            let trained = fit(job, &net.clone().threads(threads), part.as_ref().unwrap_or(data))?;
            let mut settings = trained.net.settings().clone();
            settings.threads = net.settings().threads;
            Ok(Trained { net: trained.net.with_settings(settings), ..trained })
        });
        self.fits += fits.len();
        self.epochs += fits.iter().flatten().map(|fit| fit.epochs).sum::<usize>();
        let sort = |fit| match fit {
            Err(
                Error::SingleClass { .. }
                | Error::NoInputVaries { .. }
                | Error::MissingColumn { .. }
                | Error::NoUsableSample
                | Error::NoUsableStep { .. }
                | Error::SeriesTooShort { .. }
                | Error::StartOverflows,
            )
            | Ok(_) => Ok(fit),
            Err(error) => Err(error),
        };
        fits.into_iter().map(sort).collect()
    }

    /// Scores `net` by the ensembles that were trained on each fold. A fold may have none. The
    /// `remarks` go into its name.
    pub fn entry(&self, net: &Network, remarks: &[&str], fits: &[&[Trained]]) -> Result<Entry> {
        let of_rank = |rank: usize| {
            let of_fold = |(fold, fits): (&Fold, &&[Trained])| match fits.get(rank).or(fits.last())
            {
                Some(fit) => self.predict(&fit.net, &fold.held),
                None => Ok(Array2::from_elem((fold.held.len(), self.data.t.ncols()), f64::NAN)),
            };
            let parts = self.folds.iter().zip(fits).map(of_fold).collect::<Result<Vec<_>>>()?;
            let parts = Vec::from_iter(parts.iter().map(|table| table.view()));
            Ok(concatenate(Axis(0), &parts).expect("every fold has the targets' columns"))
        };
        let ranks = fits.iter().map(|fits| fits.len()).max().unwrap_or(1);
        let outputs = (0..ranks).map(of_rank).collect::<Result<Vec<_>>>()?;
        let score = mean_and_error(&self.losses(&outputs.iter().collect::<Vec<_>>())?);
        let kept = fits.iter().filter(|_| net.graph().output_feedback().is_some());
        let ensembles = kept.map(|fits| fits.iter().map(|fit| fit.net.clone()).collect()).collect();
        let candidate =
            Candidate::new(net, remarks, &Vec::from_iter(fits.iter().copied().flatten()), score);
        Ok(Entry { net: net.clone(), candidate, outputs, ensembles })
    }

    pub fn announce(&mut self, entry: &Entry) {
        self.cancelled |= (self.observer)(&entry.candidate).is_break();
    }

    fn predict(&self, net: &Network, held: &[usize]) -> Result<Array2<f64>> {
        let (data, graph) = (&self.data, net.graph());
        if data.recordings.is_empty() {
            return match net.sim(data.x.select(Axis(0), held)) {
                Err(Error::Overflow { .. }) => {
                    Ok(Array2::from_elem((held.len(), data.t.ncols()), f64::INFINITY))
                }
                y => y,
            };
        }
        let autonomous = net.is_closed() && data.x.ncols() == 0;
        let horizon = if autonomous { AUTONOMOUS_HORIZON } else { usize::MAX };
        let (mut pieces, mut rows, mut end) = (Vec::new(), Vec::new(), 0);
        for stretch in data.stretches(held) {
            for start in stretch.clone().step_by(horizon) {
                // Measured targets start a run, but hidden memory has to build up.
                let first = match graph.output_feedback() {
                    Some(_) => start - graph.depth(),
                    None => data.start_of_recording(start),
                };
                let last = stretch.end.min(start.saturating_add(horizon));
                pieces.push(data.recording(net, first..last)?);
                end += last - first;
                rows.extend(end - (last - start)..end);
            }
        }
        Ok(net.outputs_at_rows(&pieces)?.select(Axis(0), &rows))
    }

    /// The loss of the mean of these `outputs` at each held row, or NaN where there is none.
    pub fn losses(&self, outputs: &[&Array2<f64>]) -> Result<Vec<f64>> {
        let y = mean(outputs.iter().map(|&y| Ok(y.clone())))?;
        let surprise = |share: f64, p: f64| -share * p.clamp(SMALLEST_PROBABILITY, 1.0).ln();
        let loss = |t: f64, y: f64| match self.measure {
            Measure::Mse => (t - y) * (t - y),
            Measure::Mae => (t - y).abs(),
            Measure::CrossEntropy if self.softmax => surprise(t, y) * self.data.t.ncols() as f64,
            Measure::CrossEntropy => surprise(t, y) + surprise(1.0 - t, 1.0 - y),
        };
        let of_row = |(&row, y): (&usize, ArrayView1<f64>)| {
            let each =
                (0..y.len()).map(|j| self.weights[[row, j]] * loss(self.data.t[[row, j]], y[j]));
            let known = each.filter(|loss| !loss.is_nan());
            let (sum, count) =
                known.fold((0.0, 0.0), |(sum, count), loss| (sum + loss, count + 1.0));
            sum / count
        };
        Ok(self.held.iter().zip(y.rows()).map(of_row).collect())
    }
}

/// The mean of the values that are not NaN, and its standard error. With none, both are infinite.
pub(super) fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let known = Array1::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    match known.mean().filter(|mean| mean.is_finite()) {
        Some(mean) => (mean, (known.var(0.0) / (known.len() - 1).max(1) as f64).sqrt()),
        None => (f64::INFINITY, f64::INFINITY),
    }
}

/// The fits that succeeded, or the first error if none did.
pub(super) fn successes(fits: Vec<Result<Trained>>) -> Result<Vec<Option<Trained>>> {
    if fits.iter().any(Result::is_ok) {
        return Ok(fits.into_iter().map(Result::ok).collect());
    }
    fits.into_iter().map(|fit| fit.map(Some)).collect()
}

/// `job` of each index below `count`, in order. Its second argument is the threads left for it.
pub(super) fn in_parallel<T: Send>(
    count: usize,
    limit: Option<usize>,
    job: &(dyn Fn(usize, usize) -> T + Sync),
) -> Vec<T> {
    let threads = available_threads(limit, usize::MAX);
    let mut workers = vec![(); threads.min(count).max(1)];
    let (mut results, each) = (Vec::from_iter((0..count).map(|_| None)), threads / workers.len());
    share_out(&mut workers, results.iter_mut().enumerate(), |(), (index, result)| {
        *result = Some(job(index, each));
    });
    results.into_iter().flatten().collect()
}
