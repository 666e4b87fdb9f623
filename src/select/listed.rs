//! A search among the user's own candidates.

use super::Options;
use super::task::{Outcome, Task, successes};
use crate::error::Result;
use crate::model::{Network, Trained};

pub(super) fn search(task: &mut Task, nets: &[Network], options: Options) -> Result<Outcome> {
    let Options { folds, restarts, members, .. } = options;
    task.fold(folds, folds, nets.iter().map(|net| net.graph().depth()).max().unwrap_or(0))?;
    let parts = Vec::from_iter((0..task.folds.len()).map(Some));
    let mut entries = Vec::new();
    for net in nets {
        let net = nets[0].schema().cloned().into_iter().fold(net.clone(), Network::columns);
        let fits = best_restarts(task, &net, &parts, restarts, members)?;
        let entry = task.entry(&net, &[], &Vec::from_iter(fits.iter().map(Vec::as_slice)))?;
        task.announce(&entry);
        entries.push(entry);
        if task.cancelled {
            break;
        }
    }
    let best = entries.iter_mut().min_by(|a, b| a.candidate.error.total_cmp(&b.candidate.error));
    let best = best.expect("the candidates were counted");
    let fits = best_restarts(task, &best.net, &[None], restarts, members)?.concat();
    best.candidate.members = fits.len();
    Ok(Outcome { entries, members: fits.into_iter().map(|fit| fit.net).collect() })
}

/// For each of the `parts`, the `members` best of so many fresh starts, the best first.
fn best_restarts(
    task: &mut Task,
    net: &Network,
    parts: &[Option<usize>],
    restarts: usize,
    members: usize,
) -> Result<Vec<Vec<Trained>>> {
    // They share a seed and so a validation set, without which their errors could not be compared.
    let starts = 0..restarts.max(members) as u32;
    let starts = Vec::from_iter(starts.map(|restart| net.afresh(task.seed, restart)));
    let jobs = parts.iter().flat_map(|&part| starts.iter().map(move |net| (net, part)));
    let fits = successes(task.train(&Vec::from_iter(jobs), &|_, net, part| net.fit_part(part))?)?;
    let best = |fits: &[Option<Trained>]| {
        let mut fits = Vec::from_iter(fits.iter().flatten().cloned());
        fits.sort_by(|a, b| a.error.total_cmp(&b.error));
        fits.truncate(members);
        fits
    };
    Ok(fits.chunks(starts.len()).map(best).collect())
}
