//! Finding the best model by cross-validation, and knowing how far to trust it.

mod auto;
mod calibrate;
mod candidate;
mod choice;
mod division;
mod free_runs;
mod held_out;
mod importance;
mod listed;
mod race;
mod task;

use std::ops::ControlFlow;
use std::time::Instant;

use ndarray::ArrayView2;

pub use candidate::{Candidate, Measure};
pub use choice::Choice;
pub use importance::Importance;
#[cfg(feature = "plot")]
pub(crate) use importance::{importance_of_samples, importance_of_series};
use task::Task;

use crate::data::Samples;
use crate::data::random::Random;
use crate::error::{Error, Result, require};
use crate::model::{Network, Part, Series, fitnet, patternnet};

/// Finds a good model for inputs `x` and targets `t`, with no options to set.
///
/// It holds 15% of the samples out for a test, and chooses the layers, the regularisation and the
/// ensemble by cross-validation on the rest. Targets that are one-hot, or one column of 0 and 1,
/// get a classifier. For a seed, another split or a time series, see [`Search::auto`].
///
/// ```
/// use shallownet::prelude::*;
///
/// let x = Array1::linspace(0.0, 1.0, 30);
/// let best = autofit(&x, x.mapv(|x| (3.0 * x).sin() + 0.01 * (1e4 * x).sin()))?;
/// println!("{best}");
/// let Interval { y, lower, upper, .. } = best.model.interval([0.5], 0.95)?;
/// assert!(lower[[0, 0]] < y[[0, 0]] && y[[0, 0]] < upper[[0, 0]]);
/// # Ok::<(), shallownet::Error>(())
/// ```
pub fn autofit(x: impl Samples, t: impl Samples) -> Result<Choice> {
    let net = if are_classes(t.samples()) { patternnet([]) } else { fitnet([]) };
    Search::auto(net).run(x, t)
}

fn are_classes(t: ArrayView2<f64>) -> bool {
    let one_class = |sum: f64| t.ncols() == 1 || sum.is_nan() || sum == 1.0;
    t.iter().all(|&t| t.is_nan() || t == 0.0 || t == 1.0)
        && t.rows().into_iter().all(|row| one_class(row.sum()))
}

type Observer<'a> = dyn FnMut(&Candidate) -> ControlFlow<()> + 'a;

/// A search for the best model by cross-validation, on all cores.
///
/// The first network gives the seed, the rule of division, the column names and the most threads.
/// Its test samples are set aside before anything else, and the result does not depend on the
/// threads. Series are validated by forward chaining: each fold is predicted from the time before it.
///
/// ```
/// use shallownet::prelude::*;
///
/// let (x, t) = datasets::simplefit();
/// let best = Search::among([1, 3, 9].map(|size| fitnet([size]).seed(1))).run(&x, &t)?;
/// assert_eq!(best.model.num_weights(), 28);
/// println!("{best}");
/// # Ok::<(), shallownet::Error>(())
/// ```
#[must_use = "nothing happens until it is run"]
pub struct Search<'a> {
    nets: Vec<Network>,
    automatic: bool,
    options: Options,
    groups: Option<Vec<usize>>,
    observer: Box<Observer<'a>>,
}

/// The setters of [`Search`] document these.
#[derive(Clone, Copy)]
struct Options {
    folds: usize,
    restarts: usize,
    members: usize,
    effort: f64,
    keeps_delays: bool,
    stop_after: usize,
}

impl<'a> Search<'a> {
    /// Compares these networks, each with its own layers, delays and trainer. Any weights and
    /// scaling that they have are ignored. The best is then trained on all but the test samples.
    pub fn among(candidates: impl IntoIterator<Item = Network>) -> Self {
        Self {
            nets: Vec::from_iter(candidates),
            automatic: false,
            options: Options {
                folds: 5,
                restarts: 3,
                members: 1,
                effort: 1.0,
                keeps_delays: false,
                stop_after: usize::MAX,
            },
            groups: None,
            observer: Box::new(|_| ControlFlow::Continue(())),
        }
    }

    /// Chooses the layers, delays, regularisation and ensemble itself, for a `fitnet`, `patternnet`,
    /// `timedelaynet`, `narxnet` or `narnet`. The hidden sizes and trainer of `kind` are ignored.
    ///
    /// A network in open loop is chosen to predict one step ahead, and a closed one to run freely.
    pub fn auto(kind: Network) -> Self {
        Self { automatic: true, ..Self::among([kind]) }.members(15)
    }

    /// The number of folds, from 2 up. The default is 5.
    pub fn folds(self, folds: usize) -> Self {
        Self { options: Options { folds, ..self.options }, ..self }
    }

    /// For [`among`](Self::among), the fresh starts of each fit, which are ranked by their own
    /// validation error. The default is 3.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { options: Options { restarts, ..self.options }, ..self }
    }

    /// The most networks in the model. The default is 15 for [`auto`](Self::auto), and for
    /// [`among`](Self::among) it is 1: the best restart.
    pub fn members(self, members: usize) -> Self {
        Self { options: Options { members, ..self.options }, ..self }
    }

    /// For [`auto`](Self::auto), a factor on the budget of work. The default is 1. The budget
    /// counts arithmetic and not time, so a busy or slow machine gives the same model.
    pub fn effort(self, effort: f64) -> Self {
        Self { options: Options { effort, ..self.options }, ..self }
    }

    /// One label for each sample. Those with the same label, such as repeats of one specimen, stay
    /// together in the test set and in the folds.
    pub fn groups<T: Ord>(self, labels: impl IntoIterator<Item = T>) -> Self {
        let mut numbers = std::collections::BTreeMap::new();
        let number = |label| {
            let next = numbers.len();
            *numbers.entry(label).or_insert(next)
        };
        Self { groups: Some(labels.into_iter().map(number).collect()), ..self }
    }

    /// Has [`auto`](Self::auto) use the delays of its network, and not search for others.
    pub fn keep_delays(self) -> Self {
        Self { options: Options { keeps_delays: true, ..self.options }, ..self }
    }

    /// Calls `observer` with each candidate once it is scored. If it breaks, the best so far wins.
    pub fn observer(self, observer: impl FnMut(&Candidate) -> ControlFlow<()> + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Ends the search as an observer would that breaks at this candidate, counted from 1. With the
    /// seed, it repeats a search that was [cancelled](Choice::cancelled).
    pub fn stop_after(self, candidates: usize) -> Self {
        Self { options: Options { stop_after: candidates, ..self.options }, ..self }
    }

    /// Searches on these samples, or on one recording if the networks have delays.
    pub fn run(self, x: impl Samples, t: impl Samples) -> Result<Choice> {
        self.run_on(&[(x.samples(), t.samples())])
    }

    /// Searches on recordings, which may have been prepared for any network on the same signals.
    pub fn run_series(self, data: impl AsRef<[Series]>) -> Result<Choice> {
        self.run_on(&Vec::from_iter(data.as_ref().iter().map(Series::recording)))
    }

    fn run_on(mut self, recordings: &[(ArrayView2<f64>, ArrayView2<f64>)]) -> Result<Choice> {
        let started = Instant::now();
        self.check()?;
        let first = &self.nets[0];
        let all = Part::joined(recordings, self.nets.iter().any(|net| net.graph().is_dynamic()))?;
        let seed = first.search_seed().unwrap_or_else(Random::fresh_seed);
        let (split, groups) = division::hold_out(first, &all, self.groups.take(), seed)?;

        let mut scored = 0;
        let mut observer = |candidate: &Candidate| {
            scored += 1;
            (self.observer)(candidate)?;
            if scored < self.options.stop_after {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        // From here on the test samples are out of reach.
        let mut task = Task::new(first, &all, &split, groups, (seed, &mut observer))?;
        let outcome = match self.automatic {
            true => auto::search(&mut task, first, self.options)?,
            false => listed::search(&mut task, &self.nets, self.options)?,
        };
        Choice::new(&task, outcome, (&all, split), started)
    }

    fn check(&self) -> Result<()> {
        let first = self.nets.first().ok_or(Error::Empty { what: "candidates" })?;
        let Options { folds, restarts, members, effort, stop_after, .. } = self.options;
        let counts = [("folds", folds, 2), ("restarts", restarts, 1), ("members", members, 1)];
        for (option, count, least) in counts {
            let range = format!("from {least} to 10000");
            require(option, count as f64, (least..=10_000).contains(&count), &range)?;
        }
        require("stop_after", stop_after as f64, stop_after > 0, "at least 1")?;
        require("effort", effort, effort > 0.0, "above 0")?;
        let kind = |net: &Network| {
            (
                net.graph().is_dynamic(),
                net.is_classifier(),
                net.schema().or(first.schema()).cloned(),
            )
        };
        let reason = if self.nets.iter().any(|net| kind(net) != kind(first)) {
            "they must agree in their columns, in having delays and in being classifiers"
        } else if self.nets.iter().any(|net| net.graph().lead != 0) {
            "use `removedelay` or `adddelay` after the search, not before"
        } else {
            return Ok(());
        };
        Err(Error::option("candidates", reason))
    }
}
