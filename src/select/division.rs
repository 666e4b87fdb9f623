//! The test set, and the folds of the other samples.

use std::ops::Range;

use crate::data::classes::target_classes;
use crate::data::random::{Purpose, Random};
use crate::data::{Divide, Set, Split, SplitPolicy};
use crate::error::{Error, Result};
use crate::model::{DivideBy, FEWEST_TO_DIVIDE, Network, Part};

/// In forward chaining, the share of each recording that every fold trains on.
const FIRST_BLOCK: f64 = 0.4;

/// Rows to train on, and rows to predict.
pub(super) struct Fold {
    pub train: Vec<usize>,
    pub held: Vec<usize>,
}

/// Divides the rows into training and test by the rule of `net`, as its own training would with
/// this `seed`. Also gives each row's group, where rows belong together.
pub(super) fn hold_out(
    net: &Network,
    all: &Part,
    groups: Option<Vec<usize>>,
    seed: u64,
) -> Result<(Split, Option<Vec<usize>>)> {
    let (rows, series) = (all.t.nrows(), !all.recordings.is_empty());
    let mut usable = net.usable_rows(all.x.view(), all.t.view())?;
    if !usable.contains(&true) {
        return Err(Error::NoUsableSample);
    }
    if series {
        // A step without a target still carries the inputs that later steps read.
        usable.fill(true);
    }
    let settings = net.settings().resolved(net.graph());
    let by_recording = (series && settings.divide_by == DivideBy::Recording).then(|| {
        let numbered = all.recordings.iter().enumerate();
        numbered.flat_map(|(number, rows)| rows.clone().map(move |_| number)).collect()
    });
    let groups = groups.or(by_recording);
    if let Some(found) = groups.as_ref().map(Vec::len).filter(|&found| found != rows) {
        return Err(Error::Count { what: "group labels, one for each row", expected: rows, found });
    }

    let few = usable.iter().filter(|&&usable| usable).count() < FEWEST_TO_DIVIDE;
    let rule = settings.divide.filter(|rule| !few || rule.ratios().is_none());
    let (rule, policy) = (rule.unwrap_or(Divide::Train), SplitPolicy::Stable);
    let random = &mut Random::new(seed, Purpose::Split, 0);
    let mut split = match (&rule, &groups) {
        (Divide::Indices(_) | Divide::Train, _) => rule.assign(&usable, policy, random)?,
        (_, Some(groups)) => {
            let mut whole = vec![false; groups.iter().max().map_or(0, |last| last + 1)];
            groups.iter().zip(&usable).for_each(|(&group, usable)| whole[group] |= usable);
            let rule = if let Divide::Stratified(r) = rule { Divide::Random(r) } else { rule };
            let rule = rule.with_a_place_in_each_set(whole.iter().filter(|&&any| any).count());
            let sets = rule.assign(&whole, policy, random)?.sets;
            let set = |(&group, &usable): (&usize, &bool)| sets[group].filter(|_| usable);
            Split { sets: groups.iter().zip(&usable).map(set).collect() }
        }
        (Divide::Block(_), None) if series => {
            let mut sets = Vec::new();
            for rows in &all.recordings {
                sets.extend(rule.assign(&usable[rows.clone()], policy, random)?.sets);
            }
            Split { sets }
        }
        _ if series => {
            let reason = "would scatter test steps among the steps that a search reads as the \
                          past; divide a series in blocks or by recordings";
            return Err(Error::option("divide", format!("{rule} {reason}")));
        }
        _ if net.is_classifier() => {
            let classes = target_classes(all.t.view()).unwrap_or_else(|| vec![None; rows]);
            rule.assign_classes(&usable, &classes, policy, random)?
        }
        _ => rule.assign(&usable, policy, random)?,
    };
    split.train_on_validation();
    match split.count(Set::Train) {
        found @ ..4 => Err(Error::TooFewToSearch { what: "samples", found, needed: 4 }),
        _ => Ok((split, groups)),
    }
}

/// Deals the rows out at random, class by class.
pub(super) fn at_random(classes: &[Option<usize>], count: usize, random: &mut Random) -> Vec<Fold> {
    let mut rows = Vec::from_iter(0..classes.len());
    random.shuffle(&mut rows);
    rows.sort_by_key(|&row| classes[row]);
    let mut places = vec![0; rows.len()];
    rows.iter().enumerate().for_each(|(turn, &row)| places[row] = turn % count);
    from_places(&places, count)
}

/// Gives each whole group, largest first, to the fold that is smallest so far.
pub(super) fn by_group(groups: &[usize], count: usize, random: &mut Random) -> Result<Vec<Fold>> {
    let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().for_each(|&group| sizes[group] += 1);
    let mut order = Vec::from_iter((0..sizes.len()).filter(|&group| sizes[group] > 0));
    if order.len() < 2 {
        return Err(Error::TooFewToSearch { what: "groups", found: order.len(), needed: 2 });
    }
    random.shuffle(&mut order);
    order.sort_by_key(|&group| std::cmp::Reverse(sizes[group]));
    let (mut loads, mut places) = (vec![0; count], vec![0; sizes.len()]);
    for group in order {
        places[group] = (0..count).min_by_key(|&fold| loads[fold]).unwrap_or(0);
        loads[places[group]] += sizes[group];
    }
    Ok(from_places(&Vec::from_iter(groups.iter().map(|&group| places[group])), count))
}

fn from_places(places: &[usize], count: usize) -> Vec<Fold> {
    let fold = |fold| {
        let (held, train) = (0..places.len()).partition(|&row| places[row] == fold);
        Fold { train, held }
    };
    (0..count.min(places.len())).map(fold).collect()
}

/// Consecutive blocks of each recording, the latest first, each trained on all that precedes it.
pub(super) fn forward(recordings: &[Range<usize>], count: usize) -> Vec<Fold> {
    let edge = |rows: &Range<usize>, block: usize| {
        let share = FIRST_BLOCK + (1.0 - FIRST_BLOCK) * block as f64 / count as f64;
        rows.start + (share * rows.len() as f64).round() as usize
    };
    let fold = |block| Fold {
        train: recordings.iter().flat_map(|rows| rows.start..edge(rows, block)).collect(),
        held: recordings.iter().flat_map(|rows| edge(rows, block)..edge(rows, block + 1)).collect(),
    };
    (0..count).rev().map(fold).collect()
}
