//! Gradient descent, with or without momentum and an adaptive rate.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Penalty, Point};
use super::record::Epoch;
use super::stop::Stop;
use super::trainer::Trainer;
use crate::derivative::Objective;
use crate::error::{Result, require};
use crate::setters::setters;

/// The options of [`traingd`], [`traingdm`], [`traingda`] and [`traingdx`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the setters of `Trainer<Descent>` document these")]
pub struct Descent {
    pub lr: f64,
    pub mc: f64,
    pub adaptive: bool,
    pub lr_inc: f64,
    pub lr_dec: f64,
    pub max_perf_inc: f64,
}

/// Gradient descent at a fixed rate: step = −lr · g. It is very slow, and here for comparison.
///
/// `min_grad` is 1e-5, as it is for the rest of this family.
pub fn traingd() -> Trainer<Descent> {
    let (lr_inc, lr_dec, max_perf_inc) = (1.05, 0.7, 1.04);
    Trainer::new(Descent { lr: 0.01, mc: 0.0, adaptive: false, lr_inc, lr_dec, max_perf_inc })
}

/// Gradient descent with momentum: step ← mc · step − lr · (1 − mc) · g, with `mc` 0.9.
pub fn traingdm() -> Trainer<Descent> {
    traingd().mc(0.9)
}

/// Gradient descent whose rate grows while the error falls, and shrinks when it rises.
pub fn traingda() -> Trainer<Descent> {
    traingd().adaptive(true)
}

/// Gradient descent with both momentum and an adaptive rate.
pub fn traingdx() -> Trainer<Descent> {
    traingdm().adaptive(true)
}

impl Trainer<Descent> {
    setters! {
        /// The first learning rate, in training units. The default is 0.01.
        lr(rate: f64) => method.lr = rate;
        /// The momentum, from 0 to below 1.
        mc(share: f64) => method.mc = share;
        /// Whether the rate adapts. Only then do the next three options apply.
        adaptive(adaptive: bool) => method.adaptive = adaptive;
        /// Multiplies the rate after a step that lowers the error. The default is 1.05.
        lr_inc(factor: f64) => method.lr_inc = factor;
        /// Multiplies the rate after a discarded step. The default is 0.7.
        lr_dec(factor: f64) => method.lr_dec = factor;
        /// A step that multiplies the error by more is discarded, and the momentum with it. The
        /// default is 1.04.
        max_perf_inc(factor: f64) => method.max_perf_inc = factor;
    }
}

impl Descent {
    pub(super) fn name(&self) -> &'static str {
        match (self.adaptive, self.mc > 0.0) {
            (false, false) => "traingd",
            (false, true) => "traingdm",
            (true, false) => "traingda",
            (true, true) => "traingdx",
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        require("lr", self.lr, self.lr > 0.0, "above 0")?;
        require("mc", self.mc, (0.0..1.0).contains(&self.mc), "from 0 to below 1")?;
        require("lr_inc", self.lr_inc, self.lr_inc >= 1.0, "of at least 1")?;
        require("lr_dec", self.lr_dec, self.lr_dec > 0.0 && self.lr_dec < 1.0, "between 0 and 1")?;
        require("max_perf_inc", self.max_perf_inc, self.max_perf_inc >= 1.0, "of at least 1")
    }
}

pub(super) struct DescentState {
    /// Its `lr` is the present rate.
    options: Descent,
    penalty: Penalty,
    step: Vec<f64>,
    trial: Point,
}

impl DescentState {
    pub fn new(options: Descent, penalty: Penalty, start: &Point) -> Self {
        Self { options, penalty, step: vec![0.0; start.weights.len()], trial: start.clone() }
    }
}

impl Algorithm for DescentState {
    fn step(&mut self, objective: &mut dyn Objective, point: &mut Point) -> Result<(), Stop> {
        let Descent { lr, mc, adaptive, lr_inc, lr_dec, max_perf_inc } = self.options;
        for (step, g) in self.step.iter_mut().zip(self.penalty.gradient(point)) {
            *step = mc * *step - lr * (1.0 - mc) * g;
        }
        self.trial.place(point, 1.0, &self.step);
        self.trial.evaluate(objective);

        let (before, after) = (self.penalty.at(point), self.penalty.at(&self.trial));
        // Written this way round so that a NaN trial error is discarded too.
        if !adaptive || after <= max_perf_inc * before {
            std::mem::swap(point, &mut self.trial);
            if adaptive && after < before {
                self.options.lr = (lr * lr_inc).min(f64::MAX);
            }
        } else {
            self.options.lr *= lr_dec;
            self.step.fill(0.0);
        }
        Ok(())
    }

    fn annotate(&self, epoch: &mut Epoch) {
        epoch.rate = Some(self.options.lr);
    }
}
