//! Bayesian regularisation.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Penalty, Point};
use super::damping::{DampedSteps, Damping, Schedule};
use super::record::Epoch;
use super::stop::Stop;
use super::trainer::{Defaults, Trainer};
use crate::derivative::Objective;
use crate::error::Result;
use crate::kernel::dot;
use crate::setters::setters;

/// The options that are particular to [`trainbr`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Br {
    /// The damping.
    pub damping: Damping,
    /// See [`Trainer::keep`]. `None` stands for the default.
    pub keep: Option<Keep>,
}

/// The epoch whose weights [`trainbr`] returns when there is no validation set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    /// The last, which γ then describes. If the evidence collapses (γ < 1), that of lowest error.
    Last,
    /// That of lowest training error, as in MATLAB.
    LowestError,
}

/// Levenberg-Marquardt with a weight penalty that the data sets by itself (MacKay, 1992; Foresee
/// and Hagan, 1997). It is the best choice for few or noisy samples.
///
/// It needs no validation set, so it trains on that share too, unless `max_fail` is set above 0.
/// [`Record::effective_parameters`](super::Record::effective_parameters) says how many of the
/// weights the data has determined. Fewer than 10 targets say too little about their noise, so they
/// get a fixed, light penalty.
///
/// The options are those of [`trainlm`](super::trainlm), with `mu` 0.005 and `max_fail` 0.
pub fn trainbr() -> Trainer<Br> {
    Trainer::default()
}

impl Trainer<Br> {
    setters! {
        /// Which epoch's weights to return. The default is `Last`, and MATLAB's is `LowestError`.
        keep(keep: Keep) => method.keep = Some(keep);
    }
}

impl AsMut<Damping> for Br {
    fn as_mut(&mut self) -> &mut Damping {
        &mut self.damping
    }
}

impl Br {
    pub(super) fn schedule(&self, defaults: Defaults) -> Result<Schedule> {
        Schedule::new(&self.damping, defaults, 0.005)
    }
}

pub(super) struct BrState {
    steps: DampedSteps,
    penalty: Penalty,
    targets: f64,
    /// The error is a mean log-likelihood, which has no noise level to estimate.
    likelihood: bool,
    /// The targets are too few to tell noise from signal, so a light penalty stays as it is.
    fixed: bool,
    gamma: f64,
    weight_squares: f64,
}

impl BrState {
    pub fn new(
        steps: DampedSteps,
        targets: usize,
        likelihood: bool,
        defaults: Defaults,
        start: &Point,
    ) -> Self {
        let (fixed, targets) = (defaults.pick(targets < 10, false), targets as f64);
        // MATLAB starts from γ = P. With few targets that penalty can wipe out the weights for good.
        let gamma = (start.weights.len() as f64).min(defaults.pick(targets / 4.0, f64::INFINITY));
        let penalty = Penalty { alpha: if fixed { 1e-6 } else { 1.0 }, beta: 1.0 };
        let mut state =
            Self { steps, penalty, targets, likelihood, fixed, gamma, weight_squares: 0.0 };
        state.estimate(start);
        state
    }

    /// α = γ / (2 wᵀw) and β = (n − γ) / (2 E). Where either is not a positive number, as with
    /// no more targets than weights or an exact fit, the last value stays.
    fn estimate(&mut self, point: &Point) {
        self.weight_squares = dot(&point.weights, &point.weights);
        if self.fixed {
            return;
        }
        let or = |value: f64, last: f64| if value > 0.0 && value < 1e250 { value } else { last };
        self.penalty = Penalty {
            alpha: or(self.gamma / (2.0 * self.weight_squares), self.penalty.alpha),
            beta: or(
                (self.targets - self.gamma) / (2.0 * point.errors.training),
                self.penalty.beta,
            ),
        };
        if self.likelihood {
            self.penalty.beta = self.targets;
        }
    }
}

impl Algorithm for BrState {
    fn step(&mut self, objective: &mut dyn Objective, point: &mut Point) -> Result<(), Stop> {
        self.steps.step(objective, point, self.penalty)?;
        self.gamma =
            self.steps.effective_parameters(objective, point, self.penalty).unwrap_or(self.gamma);
        self.estimate(point);
        Ok(())
    }

    fn annotate(&self, epoch: &mut Epoch) {
        epoch.mu = Some(self.steps.schedule.mu);
        epoch.gamma = Some(self.gamma);
        epoch.weight_squares = Some(self.weight_squares);
    }
}
