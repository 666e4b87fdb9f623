//! Training candidates side by side on the same folds, and counting the work.

use super::task::{Entry, Task, mean_and_error, successes};
use crate::error::Result;
use crate::model::{MOST_RELEVANCE_WEIGHTS, Network, Part, Prior, Trained, Warp};

/// The most epochs of a fit in the race.
pub(super) const EPOCHS: usize = 80;

/// An error in training units, where the targets span ±1.
const NEARLY_EXACT: f64 = 1e-4;

/// A network and how it is trained.
#[derive(Clone)]
pub(super) struct Recipe {
    pub net: Network,
    /// It reads the skewed inputs through a [`Warp`].
    pub warped: bool,
    /// See [`Prior::Bold`].
    pub bold: bool,
}

impl Recipe {
    /// What sets it apart from the plain network, for its name.
    fn remarks(&self) -> impl Iterator<Item = &'static str> {
        let remarks = [(self.warped, "deskewed inputs"), (self.bold, "light penalty")];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark))
    }
}

/// A candidate and its fit on each fold. One that is out of the race has no fits.
pub(super) struct Runner {
    pub recipe: Recipe,
    pub entry: Entry,
    pub fits: Vec<Option<Trained>>,
}

/// One training: afresh or on from a fit, on a fold or on all the samples.
pub(super) struct Job<'r> {
    pub recipe: &'r Recipe,
    pub from: Option<&'r Trained>,
    pub fold: Option<usize>,
}

pub(super) struct Race<'t, 'a> {
    pub task: &'t mut Task<'a>,
    pub runners: Vec<Runner>,
    pub budget: f64,
    pub spent: f64,
    /// The most runners in a mix.
    pub places: usize,
}

impl Race<'_, '_> {
    /// The work of one epoch on so many samples, in units that took about 2 ns where they were set:
    /// the passes over the samples, forming JᵀJ, and assembling and factorising it.
    pub fn work(&self, net: &Network, samples: usize) -> f64 {
        let (inputs, outputs) = (self.task.data.x.ncols(), self.task.data.t.ncols());
        let (n, p) = (samples as f64, net.weights_for(inputs, outputs) as f64);
        let closed = net.is_closed();
        let factored = net.graph().layers.len() <= 2 && !net.is_classifier();
        let channels = if factored { 1.0 } else { (outputs as f64 + 1.0) / 2.0 };
        let size = if p > MOST_RELEVANCE_WEIGHTS as f64 { p.min(n * outputs as f64) } else { p };
        let each_sample = match closed {
            true => {
                150.0 + outputs as f64 * p * (2.0 + 0.3 * net.graph().depth() as f64 + 0.02 * p)
            }
            false => 20.0 + p * (0.4 + 0.0035 * size * channels),
        };
        // A free run rejects more steps, and a nearly exact fit forms JᵀJ in double precision.
        let mut fits = self.runners.iter().flat_map(|runner| runner.fits.iter().flatten());
        let slow = closed || fits.any(|fit| fit.evidence.is_some() && fit.error < NEARLY_EXACT);
        let factor = if slow { 1.5 } else { 1.0 };
        factor * (3e3 + n * each_sample + size * size * (2.5 + 0.012 * size))
    }

    /// The work of one epoch on every fold.
    pub fn work_on_folds(&self, net: &Network) -> f64 {
        self.task.folds.iter().map(|fold| self.work(net, fold.train.len())).sum()
    }

    pub fn train(&mut self, jobs: &[Job], epochs: usize) -> Result<Vec<Result<Trained>>> {
        let start = |(restart, job): (u32, &Job)| match job.from {
            Some(fit) => fit.net.clone(),
            None => job.recipe.net.afresh(self.task.seed, restart),
        };
        let nets = Vec::from_iter((self.task.fits as u32..).zip(jobs).map(start));
        let places = Vec::from_iter(nets.iter().zip(jobs).map(|(net, job)| (net, job.fold)));
        self.task.train(&places, &|index, net, part| {
            let Job { recipe, from, .. } = jobs[index];
            let fresh = if recipe.bold { Prior::Bold } else { Prior::Cautious };
            let prior = from.and_then(|fit| fit.evidence.clone()).map_or(fresh, Prior::Known);
            // Like the scaling, a warp is fitted on the first samples that a network trains on.
            let warp = match from {
                Some(fit) => fit.warp.as_ref().map(|warp| warp.covering(part.x.view())),
                None => recipe.warped.then(|| Warp::new(net, part.x.view())).flatten(),
            };
            let warped = warp.as_ref().map(|warp| warp.apply(part));
            Ok(Trained {
                warp,
                ..net.fit_bayesian(warped.as_ref().unwrap_or(part), prior, epochs)?
            })
        })
    }

    /// Trains each recipe on every fold, on from its fits if it has any, and scores it.
    pub fn run(
        &mut self,
        starts: &[(Recipe, Vec<Option<Trained>>)],
        epochs: usize,
    ) -> Result<Vec<Runner>> {
        let (folds, mut jobs) = (self.task.folds.len(), Vec::new());
        // The largest go first, so that no thread is left with one at the end.
        for (recipe, fits) in starts.iter().rev() {
            let from = |fold: usize| fits.get(fold).and_then(Option::as_ref);
            jobs.extend((0..folds).map(|fold| Job { recipe, from: from(fold), fold: Some(fold) }));
        }
        let (mut fits, mut runners) = (self.train(&jobs, epochs)?, Vec::new());
        for (recipe, _) in starts {
            let fits = match successes(fits.split_off(fits.len() - folds)) {
                // Gaps can leave longer delays with no step to train on.
                Err(_) if !self.runners.is_empty() => continue,
                fits => fits?,
            };
            let mut finished = Vec::new();
            for (fit, fold) in fits.iter().zip(&self.task.folds) {
                let epochs = fit.as_ref().map_or(0, |fit| fit.epochs);
                self.spent += epochs as f64 * self.work(&recipe.net, fold.train.len());
                finished.push(fit.as_ref().map(Trained::finished).transpose()?);
            }
            let finished = Vec::from_iter(finished.iter().map(Option::as_slice));
            let entry =
                self.task.entry(&recipe.net, &Vec::from_iter(recipe.remarks()), &finished)?;
            runners.push(Runner { recipe: recipe.clone(), entry, fits });
        }
        Ok(runners)
    }

    /// Races those of the `recipes` that fit within this `share` of the budget, though the very
    /// first always runs. Returns the lowest error among them, if any ran.
    pub fn enter(&mut self, recipes: Vec<Recipe>, share: f64) -> Result<Option<f64>> {
        let (mut planned, mut starts) = (self.spent, Vec::new());
        for recipe in recipes.into_iter().filter(|_| !self.task.cancelled) {
            let (Part { x, t, .. }, net) = (&self.task.data, &recipe.net);
            let work = EPOCHS as f64 * self.work_on_folds(net);
            // Few targets gain nothing by many more weights, unless the inputs bring them.
            let most = 30 + t.len().saturating_mul(200 + t.len()) / 200;
            let useful =
                net.weights_for(x.ncols(), t.ncols()) <= most || net.weights_for(0, 1) <= 40;
            let first = self.runners.is_empty() && starts.is_empty();
            if first || useful && planned + work <= share * self.budget {
                planned += work;
                starts.push((recipe, Vec::new()));
            }
        }
        let runners = self.run(&starts, EPOCHS)?;
        runners.iter().for_each(|runner| self.task.announce(&runner.entry));
        let lowest = runners.iter().map(|runner| runner.entry.candidate.error).reduce(f64::min);
        self.runners.extend(runners);
        Ok(lowest)
    }

    pub fn in_the_race(&self) -> impl Iterator<Item = usize> {
        (0..self.runners.len()).filter(|&index| !self.runners[index].fits.is_empty())
    }

    pub fn losses(&self, mix: &[usize]) -> Result<Vec<f64>> {
        let outputs = mix.iter().flat_map(|&index| &self.runners[index].entry.outputs);
        self.task.losses(&Vec::from_iter(outputs))
    }

    /// The runners whose mean has the lowest held-out error, and that error.
    pub fn best_mix(&self) -> Result<(Vec<usize>, f64)> {
        let mut mixes = vec![Vec::new()];
        for index in self.in_the_race() {
            let open = mixes.iter().filter(|mix| mix.len() < self.places);
            mixes.extend(Vec::from_iter(open.map(|mix| [&mix[..], &[index]].concat())));
        }
        let mut best = (mixes[1].clone(), f64::INFINITY);
        for mix in mixes.into_iter().skip(1) {
            let error = mean_and_error(&self.losses(&mix)?).0;
            if error < best.1 {
                best = (mix, error);
            }
        }
        Ok(best)
    }
}
