//! The damped Gauss-Newton step that `trainlm` and `trainbr` share.

use serde::{Deserialize, Serialize};

use super::algorithm::{Penalty, Point};
use super::stop::Stop;
use super::trainer::{Defaults, Trainer};
use crate::derivative::{GaussNewton, Objective, Precision};
use crate::error::{Result, require};
use crate::kernel::dot;
use crate::setters::setters;

/// μ never falls below this, so that it can always grow again.
const SMALLEST_MU: f64 = 1e-20;

/// The damping options of [`trainlm`](super::trainlm) and [`trainbr`](super::trainbr).
/// `None` stands for the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Damping {
    /// See [`Trainer::mu`].
    pub mu: Option<f64>,
    /// See [`Trainer::mu_dec`].
    pub mu_dec: Option<f64>,
    /// See [`Trainer::mu_inc`].
    pub mu_inc: Option<f64>,
    /// See [`Trainer::mu_max`].
    pub mu_max: Option<f64>,
    /// See [`Trainer::precision`].
    pub precision: Option<Precision>,
}

impl<M: AsMut<Damping>> Trainer<M> {
    setters! {
        /// The damping of the first step, in training units. It must be above 0.
        mu(mu: f64) => method.as_mut().mu = Some(mu);
        /// Multiplies μ by this after an accepted step, as MATLAB does (by 0.1), in place of the
        /// gain-ratio rule. It must be between 0 and 1.
        mu_dec(factor: f64) => method.as_mut().mu_dec = Some(factor);
        /// Multiplies μ by this after a rejected step, as MATLAB does (by 10), in place of the
        /// gain-ratio rule. It must be at least 1.001.
        mu_inc(factor: f64) => method.as_mut().mu_inc = Some(factor);
        /// Stops when no damping up to this lowers the error. The default is 1e10.
        mu_max(mu_max: f64) => method.as_mut().mu_max = Some(mu_max);
        /// The arithmetic of JᵀJ. The default is `Mixed`, and MATLAB's is `Double`.
        precision(precision: Precision) => method.as_mut().precision = Some(precision);
    }
}

/// How μ follows the outcome of each trial step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub mu: f64,
    mu_max: f64,
    /// MATLAB's (`mu_dec`, `mu_inc`). With `None`, the gain-ratio rule of Nielsen (1999).
    factors: Option<(f64, f64)>,
    /// The gain-ratio rule's next increase, which doubles with each rejection in a row.
    growth: f64,
}

impl Schedule {
    pub fn new(options: &Damping, defaults: Defaults, default_mu: f64) -> Result<Self> {
        let (mu, mu_max) = (options.mu.unwrap_or(default_mu), options.mu_max.unwrap_or(1e10));
        let (dec, inc) = (options.mu_dec.unwrap_or(0.1), options.mu_inc.unwrap_or(10.0));
        require("mu", mu, mu > 0.0, "above 0")?;
        require("mu_max", mu_max, mu_max >= mu, "of at least `mu`")?;
        require("mu_dec", dec, dec > 0.0 && dec < 1.0, "between 0 and 1")?;
        require("mu_inc", inc, inc >= 1.001, "of at least 1.001")?;
        let fixed = defaults == Defaults::Matlab || options.mu_dec.or(options.mu_inc).is_some();
        Ok(Self {
            mu: mu.max(SMALLEST_MU),
            mu_max,
            factors: fixed.then_some((dec, inc)),
            growth: 2.0,
        })
    }

    /// `gain` is the fall in the error over the fall that the linear model predicted.
    pub fn accept(&mut self, gain: f64) {
        // `max` and `min` also turn a gain of NaN into a valid factor.
        let nielsen = (1.0 - (2.0 * gain - 1.0).powi(3)).max(1.0 / 3.0);
        let factor = self.factors.map_or(f64::min(nielsen, 2.0), |(dec, _)| dec);
        (self.mu, self.growth) = ((self.mu * factor).max(SMALLEST_MU), 2.0);
    }

    pub fn reject(&mut self) -> Result<(), Stop> {
        self.mu = (self.mu * self.factors.map_or(self.growth, |(_, inc)| inc)).min(f64::MAX);
        self.growth *= 2.0;
        if self.mu > self.mu_max || self.mu == f64::MAX {
            return Err(Stop::MaxMu { mu: self.mu, mu_max: self.mu_max });
        }
        Ok(())
    }
}

/// Takes steps that lower F = β E + α wᵀw.
pub(super) struct DampedSteps {
    pub schedule: Schedule,
    system: GaussNewton,
    precision: Precision,
    /// Whether `system` is that of the present weights.
    current: bool,
    step: Vec<f64>,
    trial: Point,
}

impl DampedSteps {
    pub fn new(
        options: &Damping,
        defaults: Defaults,
        schedule: Schedule,
        system: GaussNewton,
        start: &Point,
    ) -> Self {
        let precision =
            options.precision.unwrap_or(defaults.pick(Precision::Mixed, Precision::Double));
        Self {
            schedule,
            system,
            precision,
            current: false,
            step: start.weights.clone(),
            trial: start.clone(),
        }
    }

    /// Calls `attempt` on the system at `point`, which it will shift by `shift` times the identity.
    ///
    /// Moves to double precision for good if that shift nears the rounding or the attempt fails.
    fn with_system<T>(
        &mut self,
        objective: &mut dyn Objective,
        point: &Point,
        shift: f64,
        attempt: impl Fn(&mut GaussNewton, &mut [f64]) -> Option<T>,
    ) -> Option<T> {
        if !self.current {
            objective.linearize(&point.weights, self.precision, &mut self.system);
            self.current = true;
        }
        let result =
            (shift >= self.system.rounding).then(|| attempt(&mut self.system, &mut self.step));
        match result.flatten() {
            None if self.precision == Precision::Mixed => {
                (self.precision, self.current) = (Precision::Double, false);
                self.with_system(objective, point, shift, attempt)
            }
            result => result,
        }
    }

    /// Solves (β JᵀJ + (α + μ) I) δ = β Jᵀe − α w, raising μ until w + δ lowers F, and moves there.
    pub fn step(
        &mut self,
        objective: &mut dyn Objective,
        point: &mut Point,
        penalty: Penalty,
    ) -> Result<(), Stop> {
        let before = penalty.at(point);
        loop {
            let mu = self.schedule.mu;
            let (decay, damping) = (penalty.alpha / penalty.beta, mu / penalty.beta);
            let solved = self.with_system(objective, point, decay + damping, |system, step| {
                system.solve((&point.weights, &point.gradient), decay, damping, step).then_some(())
            });
            if solved.is_some() {
                self.trial.place(point, 1.0, &self.step);
                let after = penalty
                    .value(objective.error(&self.trial.weights).training, &self.trial.weights);
                // Written this way round so that a NaN trial error is rejected too.
                if after < before && dot(&self.step, &self.step).is_finite() {
                    // The linear model falls by δᵀ(μδ − ½∇F).
                    let fall = |(slope, step): (f64, &f64)| step * (mu * step - 0.5 * slope);
                    let predicted: f64 = penalty.gradient(point).zip(&self.step).map(fall).sum();
                    self.schedule.accept((before - after) / predicted);
                    self.trial.evaluate(objective);
                    std::mem::swap(point, &mut self.trial);
                    self.current = false;
                    return Ok(());
                }
            }
            self.schedule.reject()?;
        }
    }

    /// γ = P − α tr (β JᵀJ + α I)⁻¹ at `point`, unless rounding hides it.
    pub fn effective_parameters(
        &mut self,
        objective: &mut dyn Objective,
        point: &Point,
        penalty: Penalty,
    ) -> Option<f64> {
        let decay = penalty.alpha / penalty.beta;
        // γ sets the minimum itself and not just a step, so it leaves single precision sooner.
        self.with_system(objective, point, decay / 10.0, |system, _| {
            system.effective_parameters(decay)
        })
    }
}
