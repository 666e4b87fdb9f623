//! The user's arrays: checking them, scaling them and dividing them.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::ArrayViewD;
use serde::{Deserialize, Serialize};

use super::compute::all_finite;
use super::plan::{Placed, Plan};
use crate::data::random::{Purpose, Random};
use crate::error::{DeepError, Error, Result};

/// Samples of the size that a layer gives, one after another.
pub(super) struct Observations<'a> {
    what: &'static str,
    values: Cow<'a, [f32]>,
    width: usize,
}

impl<'a> Observations<'a> {
    pub fn new(what: &'static str, array: ArrayViewD<'a, f32>, layer: &Placed) -> Result<Self> {
        let (expected, found) = (layer.dims(), array.shape());
        // A single channel or feature needs no axis.
        let short = expected.strip_suffix(&[1]).unwrap_or(&expected);
        if !found.get(1..).is_some_and(|each| each == expected || each == short) {
            return Err(DeepError::Shape { what, expected, found: found.to_vec() }.into());
        }
        let copy = || array.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
        let values = array.to_slice().map_or_else(|| copy().into(), Cow::Borrowed);
        Ok(Self { what, values, width: layer.output.values() })
    }

    /// Refuses a value of these `samples` that is not finite.
    pub fn check(&self, samples: Range<usize>) -> Result<()> {
        let values = &self.values[samples.start * self.width..samples.end * self.width];
        if all_finite(values) {
            return Ok(());
        }
        let at = values.iter().position(|value| !value.is_finite()).expect("there is one");
        let sample = samples.start + at / self.width;
        Err(DeepError::NotFinite { what: self.what, sample, value: values[at] }.into())
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn row(&self, sample: usize) -> &[f32] {
        &self.values[sample * self.width..][..self.width]
    }
}

/// At least one input, each with its target, and all finite.
pub(super) struct Labelled<'a> {
    pub x: Observations<'a>,
    pub t: Observations<'a>,
}

impl<'a> Labelled<'a> {
    pub fn new(plan: &Plan, x: ArrayViewD<'a, f32>, t: ArrayViewD<'a, f32>) -> Result<Self> {
        let x = Observations::new("inputs", x, plan.input())?;
        let t = Observations::new("targets", t, plan.output())?;
        x.check(0..x.len())?;
        t.check(0..t.len())?;
        match (x.len(), t.len()) {
            (0, 0) => Err(Error::Empty { what: "samples" }),
            (expected, found) if expected == found => Ok(Self { x, t }),
            (expected, found) => {
                Err(Error::Count { what: "targets, one for each input", expected, found })
            }
        }
    }

    pub fn len(&self) -> usize {
        self.x.len()
    }
}

/// For each channel, the user's value is centre + unit × the network's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scaling {
    pub centres: Vec<f32>,
    pub units: Vec<f32>,
}

impl Scaling {
    pub fn none(channels: usize) -> Self {
        Self { centres: vec![0.0; channels], units: vec![1.0; channels] }
    }

    /// Moves each channel's mean to 0 if `centred`, and brings its deviation to `spread` if given.
    pub(super) fn fit(
        data: &Observations,
        channels: usize,
        centred: bool,
        spread: Option<f64>,
    ) -> Self {
        let (mut scaling, values) = (Self::none(channels), data.values());
        let mean = |term: &dyn Fn(usize) -> f64, squared: bool| {
            // A run of whole pixels gives sums enough to vectorise over.
            let mut sums = vec![0.0; channels * 64_usize.div_ceil(channels)];
            let centres = Vec::from_iter((0..sums.len()).map(|i| term(i % channels)));
            for run in values.chunks(sums.len()) {
                for ((sum, &value), centre) in sums.iter_mut().zip(run).zip(&centres) {
                    let distance = f64::from(value) - centre;
                    *sum += if squared { distance * distance } else { distance };
                }
            }
            let total = |channel: usize| sums[channel..].iter().step_by(channels).sum::<f64>();
            Vec::from_iter((0..channels).map(|c| total(c) / (values.len() / channels) as f64))
        };
        if centred {
            scaling.centres = mean(&|_| 0.0, false).into_iter().map(|mean| mean as f32).collect();
        }
        if let Some(spread) = spread {
            let variances = mean(&|channel| scaling.centres[channel].into(), true);
            let unit = |variance: f64| Some((variance.sqrt() / spread) as f32);
            let usable = |variance| unit(variance).filter(|unit| unit.is_normal()).unwrap_or(1.0);
            scaling.units = variances.into_iter().map(usable).collect();
        }
        scaling
    }
}

/// Divides the indices of `samples` samples at random, in these `shares`. Each list is in order.
///
/// ```
/// let [train, validation] = shallownet::deep::training_partitions(5000, [0.85, 0.15], 1)?;
/// assert_eq!((train.len(), validation.len()), (4250, 750));
/// # Ok::<(), shallownet::Error>(())
/// ```
#[doc(alias = "trainingPartitions")]
pub fn training_partitions<const N: usize>(
    samples: usize,
    shares: [f64; N],
    seed: u64,
) -> Result<[Vec<usize>; N]> {
    let total: f64 = shares.iter().sum();
    if !(shares.iter().all(|&share| share >= 0.0) && (total - 1.0).abs() < 1e-6) {
        let reason = format!("they must not be negative and must sum to 1, unlike {shares:?}");
        return Err(Error::option("shares", reason));
    }
    let mut order = Vec::from_iter(0..samples);
    Random::new(seed, Purpose::Split, 0).shuffle(&mut order);
    let (mut sum, mut start) = (0.0, 0);
    Ok(shares.map(|share| {
        sum += share;
        let end = (sum / total * samples as f64).round() as usize;
        let mut part = order[std::mem::replace(&mut start, end)..end].to_vec();
        part.sort_unstable();
        part
    }))
}
