//! The automatic search: a race of ever larger networks, of which the best few are averaged.
//!
//! Each is trained on every fold with Bayesian regularisation. The winners' fits are then trained
//! further on all the samples, so the work of validating them is not thrown away.

use super::Options;
use super::race::{EPOCHS, Job, Race, Recipe};
use super::task::{Outcome, Task, mean_and_error, successes};
use crate::error::{Error, Result};
use crate::graph::Transfer;
use crate::model::{Network, Warp};

/// The hidden layers that race side by side, each pair about three times the work of the last.
const LADDER: [[&[usize]; 2]; 7] = [
    [&[], &[2]],
    [&[5], &[4, 3]],
    [&[10], &[8, 5]],
    [&[18], &[12, 8]],
    [&[30], &[18, 12]],
    [&[50], &[28, 18]],
    [&[90], &[44, 28]],
];

/// The longest delays that are tried. 13 and 25 reach past a year of months and a day of hours.
const DEPTHS: [usize; 7] = [1, 2, 4, 6, 9, 13, 25];

/// The work for up to 1000 samples at an effort of 1, in the units of `Race::work`.
const BUDGET: f64 = 6e9;

/// A search is refused if its linear model alone may take this many times the budget.
const MOST_OVERRUN: f64 = 100.0;

/// Folds beyond this many held samples say nothing new.
const ENOUGH_HELD: usize = 4000;

/// An error must fall by this share to count as progress.
const PROGRESS: f64 = 0.01;

pub(super) fn search(task: &mut Task, kind: &Network, options: Options) -> Result<Outcome> {
    let Options { folds, members, effort, keeps_delays, .. } = options;
    let samples = task.data.t.nrows();
    let longest = task.data.recordings.iter().map(|rows| rows.len()).max();
    let depths: Vec<_> = match longest.filter(|_| !keeps_delays) {
        Some(steps) => {
            DEPTHS.into_iter().filter(|&d| d == 1 || 10 * d <= steps).map(Some).collect()
        }
        None => vec![None],
    };
    let deepest = depths[depths.len() - 1].unwrap_or(kind.graph().depth());
    task.fold(folds, (ENOUGH_HELD * folds).div_ceil(samples).max(2), deepest)?;

    let thousands = samples as f64 / 1000.0;
    let budget = effort * BUDGET * thousands.sqrt().max(thousands / 10.0).max(1.0);
    let places = members.div_ceil(task.folds.len()).min(3);
    let mut race = Race { task, runners: Vec::new(), budget, spent: 0.0, places };
    let least = EPOCHS as f64 * race.work_on_folds(&kind.reshaped(&[], depths[0])?);
    if least > MOST_OVERRUN * budget.max(BUDGET) {
        let reason = format!(
            "with so many inputs and outputs even a linear model needs {:.0} times the budget; raise \
             it, or use fewer columns, or train one network with `trainscg`",
            least / budget
        );
        return Err(Error::option("effort", reason));
    }
    let depth = race.choose_depth(kind, &depths)?;
    race.climb(kind, depth)?;
    race.vary()?;
    race.finish(members)
}

fn rung(kind: &Network, rung: usize, depth: Option<usize>, warped: bool) -> Result<Vec<Recipe>> {
    let recipe =
        |hidden: &&[usize]| Ok(Recipe { net: kind.reshaped(hidden, depth)?, warped, bold: false });
    LADDER[rung].iter().map(recipe).collect()
}

impl Race<'_, '_> {
    /// Races the smallest networks at each depth, and puts all but the best depth out of the race.
    fn choose_depth(&mut self, kind: &Network, depths: &[Option<usize>]) -> Result<Option<usize>> {
        let mut best = (depths[0], f64::INFINITY, 0..0);
        for &depth in depths {
            let first = self.runners.len();
            let error =
                self.enter(rung(kind, 0, depth, false)?, if first == 0 { 2.0 } else { 0.25 })?;
            let error = error.unwrap_or(f64::INFINITY);
            if first == 0 || error < (1.0 - 2.0 * PROGRESS) * best.1 {
                best = (depth, error, first..self.runners.len());
            }
        }
        let losers =
            self.runners.iter_mut().enumerate().filter(|(index, _)| !best.2.contains(index));
        losers.for_each(|(_, runner)| runner.fits.clear());
        Ok(best.0)
    }

    /// Climbs the ladder until two rungs in a row bring nothing. The first settles whether to warp.
    fn climb(&mut self, kind: &Network, depth: Option<usize>) -> Result<()> {
        const SHARE: f64 = 0.45;
        let (mut best, mut idle, mut warped) = (self.best_mix()?.1, 0, false);
        for index in 1..LADDER.len() {
            let Some(plain) = self.enter(rung(kind, index, depth, warped)?, SHARE)? else { break };
            if index == 1
                && Warp::new(&kind.reshaped(&[], depth)?, self.task.data.x.view()).is_some()
            {
                // Small networks gain least by it, so a tie goes to the warp.
                let error = self.enter(rung(kind, index, depth, true)?, SHARE)?;
                warped = error.is_some_and(|error| error < (1.0 + 3.0 * PROGRESS) * plain);
            }
            let error = self.best_mix()?.1;
            idle = if error < (1.0 - PROGRESS) * best { 0 } else { idle + 1 };
            best = error;
            if idle == 2 {
                break;
            }
        }
        Ok(())
    }

    /// Restarts the best two in ways that make them err differently, which helps a mean.
    fn vary(&mut self) -> Result<()> {
        let mut ranked = Vec::from_iter(self.in_the_race().map(|index| &self.runners[index]));
        ranked.retain(|runner| !runner.entry.candidate.hidden.is_empty());
        ranked.sort_by(|a, b| a.entry.candidate.error.total_cmp(&b.entry.candidate.error));
        let mut again = Vec::from_iter(ranked.iter().take(2).map(|runner| runner.recipe.clone()));
        if let Some(best) = again.first().filter(|best| !best.net.is_closed()).cloned() {
            again.iter_mut().for_each(|recipe| recipe.bold = true);
            // Bumps suit some functions better than steps.
            if best.net.graph().layers[0].transfer == Transfer::Tansig {
                again.insert(1, Recipe { net: best.net.hidden_transfer(Transfer::Radbas), ..best });
            }
        }
        self.enter(again, 0.8).map(drop)
    }

    /// The linear model, unless the `mix` beats it by more than chance and its own selection would.
    fn linear_if_as_good(&self, mix: &[usize]) -> Result<Option<usize>> {
        let is_linear = |&index: &usize| self.runners[index].entry.candidate.hidden.is_empty();
        let Some(linear) = self.in_the_race().find(is_linear) else { return Ok(None) };
        let (own, other) = (self.losses(&[linear])?, self.losses(mix)?);
        let excesses = Vec::from_iter(own.iter().zip(&other).map(|(own, other)| own - other));
        let ((excess, error), level) = (mean_and_error(&excesses), mean_and_error(&other).0);
        let allowed = error.clamp(PROGRESS * level, 4.0 * PROGRESS * level);
        Ok((excess <= allowed).then_some(linear))
    }

    /// Spends up to 60% of what is left on more epochs for the `mix`, for as long as they help.
    /// Data with little noise gains much by them. Returns the epochs that helped.
    fn refine(&mut self, mix: &[usize]) -> Result<usize> {
        // A closed loop's recipe has a fixed length, so it would only start over.
        if self.runners[mix[0]].recipe.net.is_closed() {
            return Ok(0);
        }
        let work: f64 = mix.iter().map(|&i| self.work_on_folds(&self.runners[i].entry.net)).sum();
        let (limit, mut helped) = (self.spent + 0.6 * (self.budget - self.spent), 0);
        loop {
            let epochs = (((limit - self.spent) / work) as usize).min(EPOCHS + helped);
            if epochs < 20 || helped > 1000 || self.task.cancelled {
                return Ok(helped);
            }
            let start = |&i: &usize| (self.runners[i].recipe.clone(), self.runners[i].fits.clone());
            let starts = Vec::from_iter(mix.iter().map(start));
            let (before, longer) =
                (mean_and_error(&self.losses(mix)?).0, self.run(&starts, epochs)?);
            if longer.len() < mix.len() {
                return Ok(helped);
            }
            let outputs = Vec::from_iter(longer.iter().flat_map(|runner| &runner.entry.outputs));
            let after = mean_and_error(&self.task.losses(&outputs)?).0;
            if after < before {
                mix.iter().zip(longer).for_each(|(&index, runner)| self.runners[index] = runner);
                helped += epochs;
            }
            if after >= (1.0 - 3.0 * PROGRESS) * before {
                return Ok(helped);
            }
        }
    }

    /// Chooses the winners, and trains their fits on all the samples.
    fn finish(mut self, members: usize) -> Result<Outcome> {
        let mix = self.best_mix()?.0;
        let (mut starts, mut epochs) = (Vec::new(), EPOCHS);
        if let Some(linear) = self.linear_if_as_good(&mix)? {
            starts.push((linear, self.runners[linear].recipe.clone(), None));
        } else {
            let helped = self.refine(&mix)?;
            for &index in &mix {
                let (recipe, fits) = (&self.runners[index].recipe, &self.runners[index].fits);
                starts.extend(
                    fits.iter().flatten().map(|fit| (index, recipe.clone(), Some(fit.clone()))),
                );
            }
            let samples = self.task.data.t.nrows();
            let work: f64 = starts.iter().map(|start| self.work(&start.1.net, samples)).sum();
            let affordable = ((self.budget - self.spent) / work) as usize;
            epochs = affordable.clamp(EPOCHS / 4, (EPOCHS + helped) / 2);
        }
        let jobs =
            starts.iter().map(|(_, recipe, fit)| Job { recipe, from: fit.as_ref(), fold: None });
        let mut fits = Vec::new();
        for ((index, ..), fit) in
            starts.iter().zip(successes(self.train(&Vec::from_iter(jobs), epochs)?)?)
        {
            fits.extend(fit.map(|fit| fit.finished()).transpose()?.map(|fit| (*index, fit)));
        }

        fits.sort_by(|a, b| a.1.error.total_cmp(&b.1.error));
        // One member in a bad minimum would spoil the mean.
        let typical = |index: usize| {
            let own = Vec::from_iter(fits.iter().filter(|fit| fit.0 == index));
            own.get(own.len().saturating_sub(1) / 2).map_or(0.0, |fit| fit.1.error)
        };
        let typical = Vec::from_iter((0..self.runners.len()).map(typical));
        fits.retain(|(index, fit)| fit.error <= 2.0 * typical[*index]);
        fits.truncate(members);
        fits.sort_by_key(|(index, _)| *index);
        fits.iter().for_each(|(index, _)| self.runners[*index].entry.candidate.members += 1);
        Ok(Outcome {
            entries: self.runners.into_iter().map(|runner| runner.entry).collect(),
            members: fits.into_iter().map(|(_, fit)| fit.net).collect(),
        })
    }
}
