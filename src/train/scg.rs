//! Scaled conjugate gradient.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Penalty, Point};
use super::stop::Stop;
use super::trainer::Trainer;
use crate::derivative::Objective;
use crate::error::{Result, require};
use crate::kernel::dot;
use crate::setters::setters;

/// The options that are particular to [`trainscg`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scg {
    /// See [`Trainer::sigma`].
    pub sigma: f64,
    /// See [`Trainer::lambda`].
    pub lambda: f64,
}

/// Scaled conjugate gradient (Møller, 1993). It needs no matrix, so it suits networks with many
/// thousands of weights, but it takes many more epochs than [`trainlm`](super::trainlm).
///
/// `min_grad` is 1e-6. A rejected step uses up an epoch.
pub fn trainscg() -> Trainer<Scg> {
    Trainer::default()
}

impl Default for Scg {
    fn default() -> Self {
        Self { sigma: 5e-5, lambda: 5e-7 }
    }
}

impl Trainer<Scg> {
    setters! {
        /// The length of the probe that measures curvature. The default is 5e-5.
        sigma(sigma: f64) => method.sigma = sigma;
        /// The first damping of that curvature. The default is 5e-7.
        lambda(lambda: f64) => method.lambda = lambda;
    }
}

impl Scg {
    pub(super) fn check(&self) -> Result<()> {
        require("sigma", self.sigma, self.sigma > 0.0, "above 0")?;
        require("lambda", self.lambda, self.lambda > 0.0, "above 0")
    }
}

/// In Møller's symbols: r is the steepest descent, p the direction, and δ the curvature along p.
pub(super) struct ScgState {
    penalty: Penalty,
    sigma: f64,
    lambda: f64,
    r: Vec<f64>,
    p: Vec<f64>,
    /// pᵀHp at the present weights, once it has been measured.
    curvature: Option<f64>,
    epoch: usize,
    trial: Point,
}

impl ScgState {
    pub fn new(options: &Scg, penalty: Penalty, start: &Point) -> Self {
        let r: Vec<_> = penalty.gradient(start).map(|g| -g).collect();
        let Scg { sigma, lambda } = *options;
        Self {
            penalty,
            sigma,
            lambda,
            p: r.clone(),
            r,
            curvature: None,
            epoch: 0,
            trial: start.clone(),
        }
    }

    /// pᵀHp by a forward difference of the gradient.
    fn probe(&mut self, objective: &mut dyn Objective, point: &Point, length: f64) -> f64 {
        let h = self.sigma / length;
        self.trial.place(point, h, &self.p);
        self.trial.evaluate(objective);
        let changes = self.penalty.gradient(&self.trial).zip(&self.r).map(|(g, r)| g + r);
        changes.zip(&self.p).map(|(change, p)| change * p).sum::<f64>() / h
    }

    /// Takes the gradient at the new `point`, and the next conjugate direction.
    fn turn(&mut self, point: &Point, slope: f64) {
        let r: Vec<_> = self.penalty.gradient(point).map(|g| -g).collect();
        // Counting from 0 makes the second step steepest descent too, as it is in MATLAB.
        let restart = self.epoch.is_multiple_of(r.len());
        let beta = if restart { 0.0 } else { (dot(&r, &r) - dot(&r, &self.r)) / slope };
        self.p.iter_mut().zip(&r).for_each(|(p, r)| *p = r + beta * *p);
        (self.r, self.curvature) = (r, None);
    }
}

impl Algorithm for ScgState {
    fn step(&mut self, objective: &mut dyn Objective, point: &mut Point) -> Result<(), Stop> {
        let squared_length = dot(&self.p, &self.p);
        let curvature = match self.curvature {
            Some(curvature) => curvature,
            None => self.probe(objective, point, squared_length.sqrt()),
        };
        self.curvature = Some(curvature);
        let mut delta = curvature + self.lambda * squared_length;
        if delta <= 0.0 {
            // The least damping that makes the curvature positive, doubled.
            (delta, self.lambda) = (-curvature, -2.0 * curvature / squared_length);
        }

        let slope = dot(&self.p, &self.r);
        self.trial.place(point, slope / delta, &self.p);
        if !(slope / delta).is_finite() || self.trial.weights == point.weights {
            return Err(Stop::MinStep);
        }
        self.trial.evaluate(objective);
        let fall = self.penalty.at(point) - self.penalty.at(&self.trial);
        let quality = 2.0 * (delta / slope) * (fall / slope);
        // A trial that cannot be evaluated counts as a very poor one.
        let quality = if quality.is_finite() { quality } else { -1e3 };

        if quality >= 0.0 {
            std::mem::swap(point, &mut self.trial);
            self.turn(point, slope);
        }
        if quality >= 0.75 {
            self.lambda /= 4.0;
        } else if quality < 0.25 {
            self.lambda += delta * (1.0 - quality) / squared_length;
        }
        self.epoch += 1;
        Ok(())
    }
}
