//! The gradient on any few samples of a set.

use super::{Blocks, Criterion, Feedforward, Objective, Stored};
use crate::graph::Plan;

/// A copy of a set with each sample's values side by side, from which batches are gathered.
pub(crate) struct Batches<'a> {
    stored: Stored,
    table: Vec<f64>,
    size: usize,
    /// For a whole batch, and for the samples that are left over.
    objectives: [Feedforward<'a>; 2],
}

impl<'a> Batches<'a> {
    pub fn new(
        plan: &'a Plan,
        set: &Blocks,
        criterion: &Criterion,
        size: usize,
        threads: Option<usize>,
    ) -> Self {
        let objectives = [size, set.samples % size].map(|samples| {
            let blocks =
                Blocks::new(plan, set.stored.part(0..samples), set.weighted, false, |_| {});
            Feedforward::new(plan, blocks, criterion.clone(), 0, threads)
        });
        Self { stored: set.stored.clone(), table: set.table(plan), size, objectives }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The share of the set's error that the `picked` samples have, and the gradient of that.
    /// They are a whole batch or else what is left over.
    pub fn gradient(&mut self, picked: &[usize], weights: &[f64], gradient: &mut [f64]) -> f64 {
        let objective = &mut self.objectives[usize::from(picked.len() < self.size)];
        objective.blocks_mut().gather((&self.stored, &self.table), picked);
        objective.gradient(weights, gradient).training
    }
}
