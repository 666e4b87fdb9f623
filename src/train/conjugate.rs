//! Conjugate gradients with a line search.

use serde::{Deserialize, Serialize};

use super::line_search::{Directions, LineSearch, Secant};
use super::trainer::Trainer;
use crate::kernel::{add_scaled, dot};
use crate::setters::setters;

/// The options of [`traincgf`], [`traincgp`] and [`traincgb`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Conjugate {
    /// How much of the last direction is kept.
    pub formula: Conjugacy,
    /// When a search ends.
    pub search: LineSearch,
}

/// The β in p ← −g + β p, where y is the last change in the gradient g.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conjugacy {
    /// gᵀg over its last value.
    FletcherReeves,
    /// gᵀy over the last gᵀg, or 0 if that is negative.
    PolakRibiere,
    /// gᵀy / pᵀy, and a third term along the direction of the last restart (Powell, 1977).
    PowellBeale,
}

/// Conjugate gradients by Fletcher and Reeves's formula, restarted after as many epochs as there
/// are weights. `min_grad` is 1e-10, as it is for the rest of this family.
pub fn traincgf() -> Trainer<Conjugate> {
    conjugate(Conjugacy::FletcherReeves)
}

/// Conjugate gradients by Polak and Ribière's formula.
pub fn traincgp() -> Trainer<Conjugate> {
    conjugate(Conjugacy::PolakRibiere)
}

/// Conjugate gradients with Powell and Beale's restarts, made whenever successive gradients are far
/// from orthogonal.
pub fn traincgb() -> Trainer<Conjugate> {
    conjugate(Conjugacy::PowellBeale)
}

fn conjugate(formula: Conjugacy) -> Trainer<Conjugate> {
    Trainer::new(Conjugate { formula, search: LineSearch::new(0.1) })
}

impl Trainer<Conjugate> {
    setters! {
        /// See [`LineSearch::decrease`].
        decrease(share: f64) => method.search.decrease = share;
        /// See [`LineSearch::curvature`]. The default is 0.1.
        curvature(share: f64) => method.search.curvature = share;
    }
}

impl Conjugate {
    pub(super) fn name(&self) -> &'static str {
        match self.formula {
            Conjugacy::FletcherReeves => "traincgf",
            Conjugacy::PolakRibiere => "traincgp",
            Conjugacy::PowellBeale => "traincgb",
        }
    }

    pub(super) fn directions(&self) -> Box<dyn Directions> {
        Box::new(ConjugateDirections { formula: self.formula, since_restart: 0, anchor: None })
    }
}

struct ConjugateDirections {
    formula: Conjugacy,
    since_restart: usize,
    /// Beale's s and y from the last restart.
    anchor: Option<(Vec<f64>, Vec<f64>)>,
}

impl Directions for ConjugateDirections {
    fn turn(&mut self, Secant { s, y, g }: Secant, direction: &mut [f64]) -> bool {
        let (gg, gy) = (dot(g, g), dot(g, y));
        let last_gg: f64 = g.iter().zip(y).map(|(g, y)| (g - y) * (g - y)).sum();
        let beta = match self.formula {
            Conjugacy::FletcherReeves => gg / last_gg,
            Conjugacy::PolakRibiere => (gy / last_gg).max(0.0),
            Conjugacy::PowellBeale => gy / dot(direction, y),
        };
        direction.iter_mut().zip(g).for_each(|(p, g)| *p = beta * *p - g);
        self.since_restart += 1;
        let due = self.since_restart >= g.len();
        if self.formula != Conjugacy::PowellBeale {
            return !due;
        }

        // gᵀg − gᵀy is the product of this gradient and the last.
        if let Some((s, y)) = self.anchor.as_ref().filter(|_| !due && (gg - gy).abs() < 0.2 * gg) {
            let gamma = dot(g, y) / dot(s, y);
            let descent = -(dot(direction, g) + gamma * dot(s, g)) / gg;
            if (0.8..=1.2).contains(&descent) {
                add_scaled(direction, gamma, s);
                return true;
            }
        }
        (self.since_restart, self.anchor) = (1, Some((s.to_vec(), y.to_vec())));
        true
    }

    fn restart(&mut self) {
        (self.since_restart, self.anchor) = (0, None);
    }

    fn is_scaled(&self) -> bool {
        false
    }
}
