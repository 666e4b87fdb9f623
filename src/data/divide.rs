//! Rules for dividing samples into training, validation and test sets.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::classes::target_classes;
use super::random::{Purpose, Random};
use super::samples::Samples;
use super::split::{PerSet, Set, Split};
use crate::error::{Error, Result};

/// The share of each set. Shares need not sum to 1.
pub type Ratios = PerSet<f64>;

/// A rule for dividing samples.
///
/// ```
/// use shallownet::prelude::*;
///
/// let split = dividerand(0.70, 0.15, 0.15).split(252, 1)?;
/// assert_eq!(Set::ALL.map(|set| split.count(set)), [176, 38, 38]);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Divide {
    /// See [`dividerand`].
    Random(Ratios),
    /// See [`dividestratified`].
    Stratified(Ratios),
    /// See [`divideblock`].
    Block(Ratios),
    /// See [`divideint`].
    Interleaved(Ratios),
    /// See [`divideind`].
    Indices(PerSet<Vec<usize>>),
    /// See [`dividetrain`].
    Train,
}

/// Divides at random. The validation and test counts are rounded, and training takes the rest.
pub fn dividerand(train: f64, validation: f64, test: f64) -> Divide {
    Divide::Random(Ratios { train, validation, test })
}

/// Divides each class at random in these ratios. It is the default for a classifier.
///
/// A class of three samples or more reaches every set that has a share. A smaller one only trains.
pub fn dividestratified(train: f64, validation: f64, test: f64) -> Divide {
    Divide::Stratified(Ratios { train, validation, test })
}

/// Divides into three consecutive blocks: training, validation, test.
pub fn divideblock(train: f64, validation: f64, test: f64) -> Divide {
    Divide::Block(Ratios { train, validation, test })
}

/// Deals the samples out in turn, each to the set that is furthest below its share.
pub fn divideint(train: f64, validation: f64, test: f64) -> Divide {
    Divide::Interleaved(Ratios { train, validation, test })
}

/// Uses these samples, counted from 0. Samples in none of the lists are left out.
pub fn divideind(
    train: impl IntoIterator<Item = usize>,
    validation: impl IntoIterator<Item = usize>,
    test: impl IntoIterator<Item = usize>,
) -> Divide {
    Divide::Indices(PerSet {
        train: Vec::from_iter(train),
        validation: Vec::from_iter(validation),
        test: Vec::from_iter(test),
    })
}

/// Trains on every sample.
pub fn dividetrain() -> Divide {
    Divide::Train
}

/// The details of dividing in which this library and MATLAB differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitPolicy {
    /// Training again keeps the split, also if samples are added at the end. Unusable samples are set aside first, and fewer than
    /// ten samples all train.
    Stable,
    /// Each training draws a new split, of any size. Unusable samples take up places in it, and
    /// `divideblock` rounds the validation and test counts down.
    Matlab,
}

impl Divide {
    /// Divides `samples` samples as a network with this `seed` would.
    pub fn split(&self, samples: usize, seed: u64) -> Result<Split> {
        let mut random = Random::new(seed, Purpose::Split, 0);
        self.assign(&vec![true; samples], SplitPolicy::Stable, &mut random)
    }

    /// Divides the rows of the class targets `t` as a classifier with this `seed` would.
    pub fn split_classes(&self, t: impl Samples, seed: u64) -> Result<Split> {
        let classes = target_classes(t.samples()).ok_or_else(needs_classes)?;
        let usable: Vec<_> = classes.iter().map(Option::is_some).collect();
        let mut random = Random::new(seed, Purpose::Split, 0);
        self.assign_classes(&usable, &classes, SplitPolicy::Stable, &mut random)
    }

    pub(crate) fn ratios(&self) -> Option<Ratios> {
        match *self {
            Self::Random(ratios)
            | Self::Stratified(ratios)
            | Self::Block(ratios)
            | Self::Interleaved(ratios) => Some(ratios),
            Self::Indices(_) | Self::Train => None,
        }
    }

    /// The rule with each held-out share raised to one of `items` items, if three can fill the sets.
    pub(crate) fn with_a_place_in_each_set(&self, items: usize) -> Self {
        let mut rule = self.clone();
        if let Self::Random(ratios) | Self::Block(ratios) | Self::Interleaved(ratios) = &mut rule
            && items >= 3
        {
            let total = ratios.train + ratios.validation + ratios.test;
            let one = total / items as f64;
            let [validation, test] =
                [ratios.validation, ratios.test].map(|r| if r > 0.0 { r.max(one) } else { r });
            *ratios = Ratios { train: (total - validation - test).max(one), validation, test };
        }
        rule
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Some(PerSet { train, validation, test }) = self.ratios() else { return Ok(()) };
        if train > 0.0
            && validation >= 0.0
            && test >= 0.0
            && (train + validation + test).is_finite()
        {
            return Ok(());
        }
        let rule = "ratios must be finite, none negative and the training one above 0";
        Err(Error::option("divide", format!("{rule}, not {train}, {validation}, {test}")))
    }

    /// Divides the samples, leaving out those that are not `usable`.
    pub(crate) fn assign(
        &self,
        usable: &[bool],
        policy: SplitPolicy,
        random: &mut Random,
    ) -> Result<Split> {
        self.check()?;
        let takes_place = |usable: bool| usable || policy == SplitPolicy::Matlab;
        let places = usable.iter().filter(|&&usable| takes_place(usable)).count();
        let sequence = match self {
            Self::Indices(lists) => return listed(lists, usable),
            Self::Stratified(_) => return Err(needs_classes()),
            Self::Train => vec![Set::Train; places],
            Self::Interleaved(ratios) => interleaved(ratios, places),
            Self::Block(ratios) if policy == SplitPolicy::Matlab => {
                blocks(ratios, places, f64::floor)
            }
            Self::Block(ratios) => blocks(ratios, places, f64::round),
            Self::Random(ratios) => {
                let mut sequence = blocks(ratios, places, f64::round);
                random.shuffle(&mut sequence);
                sequence
            }
        };
        let mut sequence = sequence.into_iter();
        let place =
            |&usable: &bool| takes_place(usable).then(|| sequence.next())?.filter(|_| usable);
        Ok(Split { sets: usable.iter().map(place).collect() })
    }

    /// [`assign`](Self::assign) for samples whose classes are known.
    pub(crate) fn assign_classes(
        &self,
        usable: &[bool],
        classes: &[Option<usize>],
        policy: SplitPolicy,
        random: &mut Random,
    ) -> Result<Split> {
        let Self::Stratified(ratios) = self else { return self.assign(usable, policy, random) };
        self.check()?;
        let mut rows: Vec<_> = (0..usable.len()).filter(|&row| usable[row]).collect();
        random.shuffle(&mut rows);
        rows.sort_by_key(|&row| classes[row]);

        let total = ratios.train + ratios.validation + ratios.test;
        let (mut sets, mut owed) = (vec![None; usable.len()], PerSet::<f64>::default());
        for mut class in rows.chunk_by(|&a, &b| classes[a] == classes[b]) {
            let samples = class.len();
            let validated = usize::from(ratios.validation > 0.0);
            for (set, reserved) in [(Set::Test, 1 + validated), (Set::Validation, 1)] {
                if ratios[set] > 0.0 && samples >= 3 {
                    // What one class's rounding takes is owed to the next, so the totals hold.
                    let share = ratios[set] / total * samples as f64;
                    let wanted = (share + owed[set].clamp(-0.5, 0.5) + 1e-9).round() as usize;
                    let held;
                    (held, class) = class.split_at(wanted.clamp(1, class.len() - reserved));
                    owed[set] += share - held.len() as f64;
                    held.iter().for_each(|&row| sets[row] = Some(set));
                }
            }
            class.iter().for_each(|&row| sets[row] = Some(Set::Train));
        }
        Ok(Split { sets })
    }
}

fn needs_classes() -> Error {
    let reason =
        "dividestratified needs a classifier without delays, and one class for each sample";
    Error::option("divide", reason)
}

fn blocks(ratios: &Ratios, samples: usize, round: fn(f64) -> f64) -> Vec<Set> {
    let total = ratios.train + ratios.validation + ratios.test;
    // The nudge keeps a share that is whole or half in decimals from rounding the wrong way.
    let count = |ratio: f64| round(ratio / total * samples as f64 * (1.0 + 1e-14)) as usize;
    let test = count(ratios.test);
    let validation = count(ratios.validation).min(samples - test);
    let counts = PerSet { train: samples - validation - test, validation, test };
    Set::ALL.into_iter().flat_map(|set| std::iter::repeat_n(set, counts[set])).collect()
}

fn interleaved(ratios: &Ratios, samples: usize) -> Vec<Set> {
    let mut counts = PerSet::<f64>::default();
    let deal = |_| {
        let emptier = |a: Set, b: Set| {
            let behind = counts[b] * ratios[a] * (1.0 + 1e-14) < counts[a] * ratios[b];
            if behind { b } else { a }
        };
        let set = emptier(emptier(Set::Train, Set::Validation), Set::Test);
        counts[set] += 1.0;
        set
    };
    (0..samples).map(deal).collect()
}

fn listed(lists: &PerSet<Vec<usize>>, usable: &[bool]) -> Result<Split> {
    let mut sets = vec![None; usable.len()];
    for set in Set::ALL {
        for &index in &lists[set] {
            let reason = match sets.get_mut(index).map(|place| place.replace(set)) {
                Some(None) => continue,
                Some(Some(other)) => {
                    format!("index {index} is listed for {other} and again for {set}")
                }
                None => format!(
                    "index {index} is out of range for {} samples counted from 0",
                    usable.len()
                ),
            };
            return Err(Error::option("divideind", reason));
        }
    }
    Ok(Split {
        sets: sets.into_iter().zip(usable).map(|(set, &usable)| set.filter(|_| usable)).collect(),
    })
}

impl fmt::Display for Divide {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Random(_) => "dividerand",
            Self::Stratified(_) => "dividestratified",
            Self::Block(_) => "divideblock",
            Self::Interleaved(_) => "divideint",
            Self::Indices(_) => "divideind",
            Self::Train => "dividetrain",
        })?;
        self.ratios().map_or(Ok(()), |r| write!(f, " {}/{}/{}", r.train, r.validation, r.test))
    }
}
