//! BFGS, with the whole inverse Hessian or only the last few steps.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::line_search::{Directions, LineSearch, Secant};
use super::trainer::Trainer;
use crate::error::{Error, Result};
use crate::kernel::simd::with_simd;
use crate::kernel::{add_scaled, dot};
use crate::setters::setters;

/// The options of [`trainbfg`], [`trainlbfgs`] and [`trainoss`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QuasiNewton {
    /// The steps that are remembered. `None` stands for all, as a matrix.
    pub memory: Option<usize>,
    /// When a search ends.
    pub search: LineSearch,
}

/// The BFGS quasi-Newton method. It keeps a matrix of 8 bytes for each squared weight count; for
/// larger networks see [`trainlbfgs`]. `min_grad` is 1e-6.
pub fn trainbfg() -> Trainer<QuasiNewton> {
    Trainer::new(QuasiNewton { memory: None, search: LineSearch::new(0.9) })
}

/// Limited-memory BFGS (Nocedal, 1980), which remembers the last 20 steps. `min_grad` is 1e-6.
pub fn trainlbfgs() -> Trainer<QuasiNewton> {
    trainbfg().memory(20)
}

/// The one-step secant method (Battiti, 1992): BFGS that remembers one step. `min_grad` is 1e-10.
pub fn trainoss() -> Trainer<QuasiNewton> {
    trainbfg().memory(1).curvature(0.1)
}

impl Trainer<QuasiNewton> {
    setters! {
        /// Remembers only this many steps, each of 16 bytes for every weight.
        memory(steps: usize) => method.memory = Some(steps);
        /// See [`LineSearch::decrease`].
        decrease(share: f64) => method.search.decrease = share;
        /// See [`LineSearch::curvature`]. The default is 0.9, and 0.1 for [`trainoss`].
        curvature(share: f64) => method.search.curvature = share;
    }
}

impl QuasiNewton {
    pub(super) fn name(&self) -> &'static str {
        match self.memory {
            None => "trainbfg",
            Some(1) => "trainoss",
            Some(_) => "trainlbfgs",
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.memory == Some(0) {
            return Err(Error::option("memory", "it must be at least 1 step"));
        }
        self.search.check()
    }

    pub(super) fn directions(&self, size: usize, limit: u64) -> Result<Box<dyn Directions>> {
        let needed = 8.0 * (size as f64).powi(2);
        match self.memory {
            Some(memory) => Ok(Box::new(RecentSteps { memory, steps: VecDeque::new() })),
            None if needed > limit as f64 => Err(Error::MemoryLimit { size, needed, limit }),
            None => Ok(Box::new(InverseHessian(Vec::new()))),
        }
    }
}

/// sᵀy, if it is positive enough to keep the matrix positive definite.
fn curvature(&Secant { s, y, .. }: &Secant) -> Option<f64> {
    Some(dot(s, y)).filter(|&sy| sy > 1e-12 * dot(s, s).sqrt() * dot(y, y).sqrt())
}

/// The symmetric matrix H, or nothing before the first step.
struct InverseHessian(Vec<f64>);

impl Directions for InverseHessian {
    /// H ← H + s uᵀ + u sᵀ with u = ½ (1 + yᵀHy / sᵀy) s / sᵀy − Hy / sᵀy, and p = −Hg.
    fn turn(&mut self, last: Secant, direction: &mut [f64]) -> bool {
        let Some(sy) = curvature(&last) else { return false };
        let (Secant { s, y, g }, matrix, size) = (last, &mut self.0, direction.len());
        if matrix.is_empty() {
            // Scaling this by sᵀy / yᵀy would fit the steepest valley, and BFGS is slow to
            // lengthen the steps along the many flat ones.
            matrix.resize(size * size, 0.0);
            let scale = (sy / dot(y, y)).max(1.0);
            matrix.iter_mut().step_by(size + 1).for_each(|entry| *entry = scale);
        }
        let mut u = vec![0.0; size];
        direction.fill(0.0);
        with_simd!(|_simd| {
            for (column, y) in matrix.chunks_exact(size).zip(y) {
                add_scaled(&mut u, -y / sy, column);
            }
            let along = 0.5 * (1.0 - dot(&u, y)) / sy;
            add_scaled(&mut u, along, s);
            for (j, column) in matrix.chunks_exact_mut(size).enumerate() {
                let (sj, uj, gj) = (s[j], u[j], g[j]);
                for (((entry, s), u), p) in column.iter_mut().zip(s).zip(&u).zip(&mut *direction) {
                    *entry += s * uj + u * sj;
                    *p -= gj * *entry;
                }
            }
        });
        true
    }

    fn restart(&mut self) {
        self.0.clear();
    }

    fn is_scaled(&self) -> bool {
        true
    }
}

struct RecentSteps {
    memory: usize,
    /// s, y and sᵀy, newest first.
    steps: VecDeque<(Vec<f64>, Vec<f64>, f64)>,
}

impl Directions for RecentSteps {
    /// The two-loop recursion, from H = I · sᵀy / yᵀy.
    fn turn(&mut self, last: Secant, direction: &mut [f64]) -> bool {
        let Some(sy) = curvature(&last) else { return false };
        self.steps.truncate(self.memory - 1);
        self.steps.push_front((last.s.to_vec(), last.y.to_vec(), sy));

        direction.iter_mut().zip(last.g).for_each(|(p, g)| *p = -g);
        let mut shares = Vec::with_capacity(self.steps.len());
        for (s, y, sy) in &self.steps {
            let share = dot(s, direction) / sy;
            add_scaled(direction, -share, y);
            shares.push(share);
        }
        let scale = sy / dot(last.y, last.y);
        direction.iter_mut().for_each(|p| *p *= scale);
        for ((s, y, sy), share) in self.steps.iter().zip(shares).rev() {
            add_scaled(direction, share - dot(y, direction) / sy, s);
        }
        true
    }

    fn restart(&mut self) {
        self.steps.clear();
    }

    fn is_scaled(&self) -> bool {
        true
    }
}
