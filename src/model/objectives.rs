//! From a network and the user's data to the errors that training sees.

use std::ops::Range;

use ndarray::ArrayView2;

use super::feeder::Feeder;
use super::fitted::{Fitted, Given};
use super::network::Network;
use super::settings::ErrorUnits;
use crate::data::gather::gather;
use crate::data::random::{Purpose, Random};
use crate::data::samples::has_nan;
use crate::data::{Extremes, Set, Split};
use crate::derivative::{
    Batches, BlockMut, Blocks, Criterion, Feedforward, Loss, Objective, Stored,
};
use crate::error::{Error, Result};
use crate::graph::Transfer;
use crate::kernel::{BLOCK, Row};
use crate::train::{Defaults, Method, Objectives, SampleOrder};

/// Checked data in the user's units, with a row for each sample or time step.
pub(super) struct Data<'a> {
    pub given: Given<'a>,
    /// What the outputs should be.
    pub t: ArrayView2<'a, f64>,
    pub weights: Option<ArrayView2<'a, f64>>,
    /// The rows that are samples. The rest only fill delay lines.
    pub samples: Vec<Range<usize>>,
    pub split: Split,
}

/// Builds each set's objective for one training.
pub(super) struct Problem<'a, 'd> {
    pub net: &'a Network,
    pub fitted: &'a Fitted,
    pub data: &'a Data<'d>,
    /// The user's column of each output unit.
    pub columns: Vec<usize>,
    losses: Vec<Loss>,
    /// The factor on each unit's loss in the user's units and in training units.
    user_scales: Vec<f64>,
    training_scales: Vec<f64>,
}

impl<'a, 'd> Problem<'a, 'd> {
    /// `targets` are the extremes of the training targets.
    pub fn new(
        net: &'a Network,
        fitted: &'a Fitted,
        data: &'a Data<'d>,
        targets: &[Extremes],
    ) -> Result<Self> {
        let columns: Vec<_> = fitted.output.origins().into_iter().flatten().collect();
        let gains = fitted.output.gains().unwrap_or_default();
        let loss = net.loss(data.t.ncols());
        let (losses, power) =
            (gains.iter().map(|&gain| loss.scaled(gain).0).collect(), loss.scaled(1.0).1);
        let user_scales: Vec<_> = gains.iter().map(|gain| gain.abs().powi(-power)).collect();
        let [low, high] = net.graph.output_transfer().output_range();
        let normalized = |(gain, &column): (&f64, &usize)| match targets[column].span() * gain {
            0.0 => 1.0,
            span => ((high - low) / span).abs().powi(power),
        };
        let cross_entropy = net.settings.performance.is_cross_entropy();
        let training_scales = match net.settings.error_units() {
            ErrorUnits::Normalized if !cross_entropy => {
                gains.iter().zip(&columns).map(normalized).collect()
            }
            _ => user_scales.clone(),
        };
        if cross_entropy {
            check_probabilities(net, fitted, data.t)?;
        }
        Ok(Self { net, fitted, data, columns, losses, user_scales, training_scales })
    }

    /// Calls `objective` for each set that has samples.
    pub fn objectives<'b>(
        &self,
        mut objective: impl FnMut(Set) -> Box<dyn Objective + 'b>,
    ) -> Objectives<'b> {
        let train = objective(Set::Train);
        let mut held_out = |set| self.data.split.members(set).next().map(|_| objective(set));
        let (validation, test) = (held_out(Set::Validation), held_out(Set::Test));
        let penalty = self.net.penalty(self.fitted.weights.len());
        let likelihood = self.net.settings.performance.is_cross_entropy();
        Objectives { train, validation, test, penalty, likelihood, batches: None }
    }

    pub fn criterion(&self, set: Set) -> Criterion {
        let Data { t, weights, split, .. } = self.data;
        let loss = self.net.loss(t.ncols());
        let constants = self.fitted.output.reverse(ndarray::Array2::zeros((1, self.columns.len())));
        let (mut count, mut fixed) = (0, 0.0);
        for (column, &constant) in constants.iter().flatten().enumerate() {
            let known = split.members(set).filter(|&row| !t[[row, column]].is_nan());
            count += known.clone().count();
            if self.columns.binary_search(&column).is_err() {
                let weight = |row| weights.map_or(1.0, |weights| weights[[row, column]]);
                fixed += known
                    .map(|row| weight(row) * loss.value(constant, t[[row, column]]))
                    .sum::<f64>();
            }
        }
        let divisor = self.net.settings.performance.divisor(count);
        let divided = |scales: &[f64]| scales.iter().map(|scale| scale / divisor).collect();
        Criterion {
            losses: self.losses.clone(),
            training: divided(&self.training_scales),
            user: divided(&self.user_scales),
            fixed: fixed / divisor,
        }
    }

    /// The objective of a network that is not recurrent.
    pub fn feedforward<'b>(&self, feeder: &'b Feeder, set: Set) -> Feedforward<'b> {
        let ((blocks, targets), threads) = (self.blocks(feeder, set), self.net.settings.threads);
        Feedforward::new(&feeder.plan, blocks, self.criterion(set), targets, threads)
    }

    /// The same for the training set's batches, if the trainer takes more than one an epoch.
    pub fn batches<'b>(&self, feeder: &'b Feeder) -> Option<(Batches<'b>, SampleOrder)> {
        let (net, samples) = (self.net, self.data.split.count(Set::Train));
        let Method::Minibatch(options) = net.settings.trainer.method else { return None };
        let size = options.batch_size.filter(|&size| size < samples)?;
        let (blocks, criterion) = (self.blocks(feeder, Set::Train).0, self.criterion(Set::Train));
        let random = Random::new(net.seed.unwrap_or_default(), Purpose::Shuffle, net.trainings);
        let order = SampleOrder::new(samples, options.shuffle, random);
        Some((Batches::new(&feeder.plan, &blocks, &criterion, size, net.settings.threads), order))
    }

    /// A set's scaled samples, and the number of its targets that count.
    fn blocks(&self, feeder: &Feeder, set: Set) -> (Blocks, usize) {
        let Data { t, weights, ref split, .. } = *self.data;
        let incomplete = |row: usize| self.columns.iter().any(|&column| t[[row, column]].is_nan());
        let weighted = weights.is_some() || has_nan(t) && split.members(set).any(incomplete);
        let keep = set == Set::Train && self.net.settings.trainer.linearizes();

        let (mut rows, mut picked, mut scratch) = (split.members(set), Vec::new(), Vec::new());
        let mut targets = 0;
        let samples = match &feeder.taps {
            Some(taps) => Stored::Steps(taps.clone(), split.members(set).collect()),
            None => Stored::Inputs(split.count(set)),
        };
        let blocks = Blocks::new(&feeder.plan, samples, weighted, keep, |block: BlockMut| {
            picked.clear();
            picked.extend(rows.by_ref().take(BLOCK));
            let len = picked.len();
            feeder.load(&picked, block.inputs, &mut scratch);
            gather(t, &picked, &mut scratch);
            self.fitted.output.apply_to_block(&mut scratch);
            for (to, from) in block.targets.iter_mut().zip(&scratch) {
                to[..len].copy_from_slice(&from[..len]);
            }
            targets += len * block.targets.len();
            for ((row, own), &column) in
                block.weights.iter_mut().zip(block.targets).zip(&self.columns)
            {
                let weight =
                    |sample: usize| weights.map_or(1.0, |weights| weights[[sample, column]]);
                targets -= mask_missing(row, own, picked.iter().map(|&sample| weight(sample)));
            }
        });
        (blocks, targets)
    }
}

/// Writes each target's weight, and zeroes both where the target is missing. Returns the number of
/// weights that are 0.
fn mask_missing(weights: &mut Row, targets: &mut Row, given: impl Iterator<Item = f64>) -> usize {
    let mut unused = 0;
    for ((weight, target), given) in weights.iter_mut().zip(targets.iter_mut()).zip(given) {
        (*weight, *target) = if target.is_nan() { (0.0, 0.0) } else { (given, *target) };
        unused += usize::from(*weight == 0.0);
    }
    unused
}

fn check_probabilities(net: &Network, fitted: &Fitted, t: ArrayView2<f64>) -> Result<()> {
    let valid = |target: f64| target.is_nan() || (0.0..=1.0).contains(&target);
    crate::data::samples::check_each(
        "targets",
        t,
        valid,
        "cross-entropy needs targets from 0 to 1; `ind2vec` and `train_labels` take class numbers",
    )?;
    // MATLAB accepts such rows, though softmax outputs can never match them.
    if net.loss(t.ncols()) == Loss::CrossEntropy && net.settings.defaults != Defaults::Matlab {
        let mut sums = t.rows().into_iter().map(|row| row.sum()).enumerate();
        if let Some((row, sum)) = sums.find(|(_, sum)| (sum - 1.0).abs() > 0.05) {
            return Err(Error::NotOneClass { row, sum });
        }
    }
    let probe = ndarray::Array2::from_shape_fn((2, t.ncols()), |(value, _)| value as f64);
    let unscaled = fitted.output.apply(&probe).is_ok_and(|scaled| scaled == probe);
    if unscaled && matches!(net.graph.output_transfer(), Transfer::Softmax | Transfer::Logsig) {
        return Ok(());
    }
    Err(Error::option(
        "performance",
        "cross-entropy needs softmax or logsig outputs, with no output processing",
    ))
}
