//! Steps on a few samples at a time: SGD with momentum, Adam and RMSProp.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Penalty, Point};
use super::record::Epoch;
use super::stop::Stop;
use super::trainer::Trainer;
use super::update::{RateSchedule, SampleOrder, Shuffle, Solver, UpdateRule, Updater};
use crate::derivative::{Batches, Objective};
use crate::error::{Error, Result, require};
use crate::kernel::add_scaled;
use crate::setters::setters;

/// The options of [`trainadam`], [`trainsgdm`] and [`trainrmsprop`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Minibatch {
    /// The update rule and its constants.
    pub rule: UpdateRule,
    /// The first learning rate.
    pub lr: f64,
    /// The samples in a batch. `None` stands for all of them.
    pub batch_size: Option<usize>,
    /// How the rate changes.
    pub schedule: RateSchedule,
    /// When the samples are shuffled.
    pub shuffle: Shuffle,
}

/// Adam (Kingma and Ba, 2015), on shuffled batches of 32 samples at a rate of 0.01. It suits very
/// many samples, large networks and `poslin` units.
///
/// Every sample is used in every epoch, so the last batch may be smaller. The record's errors are
/// those of the whole sets at the end of each epoch, and its gradient is the mean over the batches.
///
/// A network that reads its own past takes one step an epoch, on all its recordings.
///
/// ```
/// use shallownet::prelude::*;
///
/// let trainer = trainadam().lr(0.02).batch_size(64).schedule(RateSchedule::Cosine).epochs(200);
/// let net = fitnet([20, 5]).hidden_transfer(Transfer::Poslin).trainer(trainer);
/// ```
#[doc(alias = "adam")]
pub fn trainadam() -> Trainer<Minibatch> {
    minibatch(Solver::Adam, 0.01)
}

/// Stochastic gradient descent with a momentum of 0.9, at a rate of 0.01. It is otherwise like
/// [`trainadam`]. `trainsgdm().momentum(0.0).batch_size(1)` is classic online backpropagation.
#[doc(alias = "sgdm", alias = "sgd", alias = "trainr", alias = "trains")]
pub fn trainsgdm() -> Trainer<Minibatch> {
    minibatch(Solver::Sgdm, 0.01)
}

/// RMSProp, at a rate of 0.003. It is otherwise like [`trainadam`].
#[doc(alias = "rmsprop")]
pub fn trainrmsprop() -> Trainer<Minibatch> {
    minibatch(Solver::RmsProp, 0.003)
}

fn minibatch(solver: Solver, lr: f64) -> Trainer<Minibatch> {
    let (schedule, shuffle) = Default::default();
    Trainer::new(Minibatch { rule: solver.into(), lr, batch_size: Some(32), schedule, shuffle })
}

impl Trainer<Minibatch> {
    setters! {
        /// The first learning rate, in training units.
        lr(rate: f64) => method.lr = rate;
        /// The samples in a batch, from 1 up.
        batch_size(samples: usize) => method.batch_size = Some(samples);
        /// Takes one step an epoch, on all the training samples.
        full_batch() => method.batch_size = None;
        /// How the rate changes. By default it is constant.
        schedule(schedule: RateSchedule) => method.schedule = schedule;
        /// When the samples are shuffled. The default is before every epoch.
        shuffle(shuffle: Shuffle) => method.shuffle = shuffle;
        /// See [`UpdateRule::momentum`].
        momentum(share: f64) => method.rule.momentum = share;
        /// See [`UpdateRule::decay`]. [`trainsgdm`] has no use for it.
        decay(share: f64) => method.rule.decay = share;
        /// See [`UpdateRule::epsilon`]. [`trainsgdm`] has no use for it.
        epsilon(epsilon: f64) => method.rule.epsilon = epsilon;
    }
}

impl Minibatch {
    pub(super) fn check(&self) -> Result<()> {
        require("lr", self.lr, self.lr > 0.0, "above 0")?;
        if self.batch_size == Some(0) {
            return Err(Error::option("batch_size", "it must be at least 1"));
        }
        self.rule.check()?;
        self.schedule.check()
    }
}

pub(super) struct MinibatchState<'a> {
    options: Minibatch,
    penalty: Penalty,
    updater: Updater<f64>,
    /// Without them, the one batch is the whole training set.
    batches: Option<(Batches<'a>, SampleOrder)>,
    done: usize,
    epochs: usize,
}

impl<'a> MinibatchState<'a> {
    pub fn new(
        (options, epochs): (Minibatch, usize),
        penalty: Penalty,
        batches: Option<(Batches<'a>, SampleOrder)>,
        start: &Point,
    ) -> Self {
        let updater = Updater::new(options.rule, start.weights.len());
        Self { options, penalty, updater, batches, done: 0, epochs }
    }

    fn rate(&self) -> f64 {
        self.options.schedule.rate(self.options.lr, self.done, self.epochs)
    }
}

impl Algorithm for MinibatchState<'_> {
    fn step(&mut self, objective: &mut dyn Objective, point: &mut Point) -> Result<(), Stop> {
        let (rate, Penalty { alpha, beta }) = (self.rate(), self.penalty);
        let mut update = |weights: &mut [f64], gradient: &mut [f64], scale: f64| {
            for (g, w) in gradient.iter_mut().zip(&*weights) {
                *g = scale * beta * *g + 2.0 * alpha * w;
            }
            self.updater.apply(weights, gradient, rate);
        };
        if let Some((batches, order)) = &mut self.batches {
            let (order, mut gradient) = (order.next_epoch(), vec![0.0; point.weights.len()]);
            // The batches' gradients add up to the one that is recorded, which saves a pass.
            point.gradient.fill(0.0);
            for picked in order.chunks(batches.size()) {
                if !batches.gradient(picked, &point.weights, &mut gradient).is_finite() {
                    return Err(Stop::Diverged { epoch: self.done + 1 });
                }
                add_scaled(&mut point.gradient, 1.0, &gradient);
                // The batch stands for the whole set.
                update(&mut point.weights, &mut gradient, order.len() as f64 / picked.len() as f64);
            }
            point.errors = objective.error(&point.weights);
        } else {
            update(&mut point.weights, &mut point.gradient, 1.0);
            point.evaluate(objective);
        }
        self.done += 1;
        Ok(())
    }

    fn annotate(&self, epoch: &mut Epoch) {
        epoch.rate = Some(self.rate());
    }
}
