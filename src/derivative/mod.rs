//! A network's error on a set of samples, its gradient and its Gauss-Newton matrix.
//!
//! Throughout, e = t − y holds the errors and J = ∂y/∂w, both with the square roots of all weights
//! and scale factors folded in. So a squared error is E = eᵀe, with gradient −2Jᵀe.

mod adjoints;
mod backward;
mod batches;
mod blocks;
mod criterion;
mod feedforward;
mod pairs;
mod recurrent;
mod rescaled;
mod sensitivities;
mod system;
mod tangents;
#[cfg(test)]
mod tests;

pub(crate) use backward::Deltas;
pub(crate) use batches::Batches;
pub(crate) use blocks::{BlockMut, Blocks, Stored};
pub(crate) use criterion::{Criterion, Errors, Loss};
pub(crate) use feedforward::Feedforward;
pub(crate) use recurrent::{Recurrent, Sequence, hold_missing};
pub(crate) use rescaled::Rescaled;
pub(crate) use system::GaussNewton;
pub use system::Precision;

use crate::error::Result;

/// An error to minimise, as a function of one flat weight vector.
pub(crate) trait Objective {
    /// The number of known targets that the error covers.
    fn targets(&self) -> usize;

    fn error(&mut self, weights: &[f64]) -> Errors;

    /// Also writes the gradient of the error in training units.
    fn gradient(&mut self, weights: &[f64], gradient: &mut [f64]) -> Errors;

    /// Room for the Gauss-Newton system, unless it needs more than `memory_limit` bytes.
    fn system(&self, memory_limit: u64) -> Result<GaussNewton>;

    /// Fills `system` at `weights`, at least as precisely as asked.
    fn linearize(&mut self, weights: &[f64], precision: Precision, system: &mut GaussNewton);
}
