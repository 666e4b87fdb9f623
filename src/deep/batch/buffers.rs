//! Who holds which values of a batch, and how many.

use crate::deep::compute::Adjoint;
use crate::deep::forward::Forward;
use crate::deep::plan::{Plan, Step};
use crate::kernel::simd::Aligned;

/// The lengths of the buffers of each step. Where its holder has none, it is 0.
pub(super) struct Lengths {
    /// A block's input of each step and output of the last, where a later pass needs them.
    pub values: Vec<usize>,
    /// The others, which it borrows from its worker.
    pub lent: Vec<usize>,
    /// A block's gradient of the output, if the step normalises or is deferred.
    pub kept: Vec<usize>,
    /// A share's sums for the gradient of the weights.
    pub partial: Vec<usize>,
}

impl Lengths {
    pub fn new(plan: &Plan, forward: &Forward, adjoints: &[Option<Adjoint>]) -> Self {
        let deferred = |index: usize| matches!(adjoints.get(index), Some(Some(it)) if it.deferred);
        // Without normalisation a block goes forward and back in one pass.
        let value = |(index, &len)| {
            if plan.statistics > 0 || deferred(index) { (len, 0) } else { (0, len) }
        };
        let (values, lent) = forward.lengths.iter().enumerate().map(value).unzip();
        let kept = |(index, step): (usize, &Step)| {
            if step.normalises() || deferred(index) { forward.lengths[index + 1] } else { 0 }
        };
        Self {
            values,
            lent,
            kept: plan.steps.iter().enumerate().map(kept).collect(),
            partial: adjoints
                .iter()
                .map(|it| it.as_ref().map_or(0, Adjoint::partial_len))
                .collect(),
        }
    }

    /// What so many `blocks` in so many `shares` take on one thread.
    pub fn bytes(&self, blocks: usize, shares: usize) -> f64 {
        let parts = [
            (blocks, &self.values),
            (blocks, &self.kept),
            (shares, &self.partial),
            (1, &self.lent),
        ];
        parts
            .iter()
            .map(|&(count, each)| 4.0 * count as f64 * each.iter().sum::<usize>() as f64)
            .sum()
    }
}

pub(super) fn buffers(lengths: &[usize]) -> Vec<Aligned<f32>> {
    lengths.iter().map(|&len| Aligned::zeros(len)).collect()
}

/// One thread's buffers, which stay in its cache from block to block.
pub(super) struct Worker {
    /// The gradient of the output of the step at hand.
    pub slopes: Aligned<f32>,
    /// That of its input.
    pub next: Aligned<f32>,
    pub scratch: [Aligned<f32>; 2],
    /// Each with its place among a block's values.
    lent: Vec<(usize, Aligned<f32>)>,
}

impl Worker {
    pub fn new(forward: &Forward, lengths: &Lengths) -> Self {
        let [slopes, next] = [forward.longest(); 2].map(Aligned::zeros);
        let lent = buffers(&lengths.lent).into_iter().enumerate().filter(|(_, it)| !it.is_empty());
        Self { slopes, next, scratch: [0; 2].map(Aligned::zeros), lent: lent.collect() }
    }

    /// Lends a block the `values` that it lacks, or takes them back.
    pub fn trade(&mut self, values: &mut [Aligned<f32>]) {
        self.lent.iter_mut().for_each(|(index, own)| std::mem::swap(own, &mut values[*index]));
    }
}
