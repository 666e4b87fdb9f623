//! Resilient backpropagation.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Penalty, Point};
use super::stop::Stop;
use super::trainer::Trainer;
use crate::derivative::Objective;
use crate::error::{Result, require};
use crate::setters::setters;

/// A step size never falls below this, so that it can always grow again.
const SMALLEST_STEP: f64 = 1e-20;

/// The options that are particular to [`trainrp`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the setters of `Trainer<Rprop>` document these")]
pub struct Rprop {
    pub delta0: f64,
    pub delt_inc: f64,
    pub delt_dec: f64,
    pub deltamax: f64,
}

/// Resilient backpropagation (Riedmiller and Braun, 1993), without undoing steps. Each weight has
/// its own step size and follows only the sign of its derivative, so there is no rate to tune.
///
/// `min_grad` is 1e-5.
pub fn trainrp() -> Trainer<Rprop> {
    Trainer::new(Rprop { delta0: 0.07, delt_inc: 1.2, delt_dec: 0.5, deltamax: 50.0 })
}

impl Trainer<Rprop> {
    setters! {
        /// The first step of each weight. The default is 0.07.
        delta0(size: f64) => method.delta0 = size;
        /// Multiplies a step while its derivative keeps its sign. The default is 1.2.
        delt_inc(factor: f64) => method.delt_inc = factor;
        /// Multiplies a step when the sign changes. The default is 0.5.
        delt_dec(factor: f64) => method.delt_dec = factor;
        /// The largest step. The default is 50.
        deltamax(size: f64) => method.deltamax = size;
    }
}

impl Rprop {
    pub(super) fn check(&self) -> Result<()> {
        let Self { delta0, delt_inc, delt_dec, deltamax } = *self;
        require("delta0", delta0, delta0 > 0.0, "above 0")?;
        require("delt_inc", delt_inc, delt_inc >= 1.0, "of at least 1")?;
        require("delt_dec", delt_dec, delt_dec > 0.0 && delt_dec < 1.0, "between 0 and 1")?;
        require("deltamax", deltamax, deltamax >= delta0, "of at least `delta0`")
    }
}

pub(super) struct RpropState {
    options: Rprop,
    penalty: Penalty,
    sizes: Vec<f64>,
    /// The sign of each weight's last derivative: −1, 0 or 1.
    signs: Vec<f64>,
}

impl RpropState {
    pub fn new(options: Rprop, penalty: Penalty, start: &Point) -> Self {
        let weights = start.weights.len();
        Self { options, penalty, sizes: vec![options.delta0; weights], signs: vec![0.0; weights] }
    }
}

impl Algorithm for RpropState {
    fn step(&mut self, objective: &mut dyn Objective, point: &mut Point) -> Result<(), Stop> {
        let Rprop { delt_inc, delt_dec, deltamax, .. } = self.options;
        let states = self.sizes.iter_mut().zip(&mut self.signs);
        for ((size, last), g) in states.zip(self.penalty.gradient(point)) {
            let sign = f64::from(g > 0.0) - f64::from(g < 0.0);
            if sign * *last > 0.0 {
                *size = (*size * delt_inc).min(deltamax);
            } else if sign * *last < 0.0 {
                *size = (*size * delt_dec).max(SMALLEST_STEP);
            }
            *last = sign;
        }
        for ((weight, size), sign) in point.weights.iter_mut().zip(&self.sizes).zip(&self.signs) {
            *weight -= sign * size;
        }
        point.evaluate(objective);
        Ok(())
    }
}
