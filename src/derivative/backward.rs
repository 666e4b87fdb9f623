//! Backpropagation through a static network, on a block of samples.

use super::blocks::Block;
use super::criterion::{Criterion, Loss, specialized};
use crate::graph::{Plan, PlanLayer, Source, Transfer};
use crate::kernel::simd::{LANES, with_simd};
use crate::kernel::{Row, Weights, add_scaled, combine};

/// The derivative of some quantity with respect to every unit's net input.
pub(crate) struct Deltas {
    /// One for each slot after the given ones.
    rows: Vec<Row>,
    given: usize,
    /// 0, 1, 2, …
    in_order: Vec<usize>,
}

impl Deltas {
    pub fn new(plan: &Plan) -> Self {
        let count = plan.slots - plan.given;
        Self { rows: vec![Row::ZERO; count], given: plan.given, in_order: (0..count).collect() }
    }

    #[inline(always)]
    pub fn of(&self, layer: &PlanLayer) -> &[Row] {
        &self.rows[layer.slot - self.given..][..layer.units]
    }

    #[inline(always)]
    fn of_mut(&mut self, layer: &PlanLayer) -> &mut [Row] {
        &mut self.rows[layer.slot - self.given..][..layer.units]
    }

    /// The deltas of −½ the error.
    pub(super) fn of_error(
        &mut self,
        plan: &Plan,
        weights: &[f64],
        criterion: &Criterion,
        block: &Block,
    ) {
        let output = plan.output();
        with_simd!(|_simd| {
            for (o, row) in self.of_mut(output).iter_mut().enumerate() {
                let (y, t, weight) =
                    (&block.slots[output.slot + o], &block.targets[o], block.weights(o));
                let scale = criterion.training[o];
                let loss = criterion.losses[o];
                specialized!(loss => for n in 0..block.len.min(row.len()) {
                    row[n] = scale * weight[n] * loss.descent(y[n], t[n]);
                });
            }
        });
        self.propagate((plan, weights), block.slots, block.len);
    }

    /// The deltas of output `o` alone, each times the root of its target's Gauss-Newton weight.
    /// `scale` stands in for the output's factor in the criterion.
    pub(super) fn of_output(
        &mut self,
        (plan, weights): (&Plan, &[f64]),
        (o, scale): (usize, f64),
        loss: Loss,
        block: &Block,
    ) {
        let rows = self.of_mut(plan.output());
        rows.iter_mut().for_each(|row| row[..block.len].fill(0.0));
        let (y, t, weight) =
            (&block.slots[plan.output().slot + o], &block.targets[o], block.weights(o));
        let (row, root) = (&mut rows[o], scale.sqrt());
        with_simd!(|_simd| {
            if loss == Loss::Squared && std::ptr::eq(weight, &block.slots[0]) {
                // The weights are 0 or 1, and their own roots.
                add_scaled(&mut row[..block.len], root, &weight[..]);
            } else {
                specialized!(loss => for n in 0..block.len.min(row.len()) {
                    row[n] = root * weight[n].sqrt() * loss.curvature(y[n], t[n]).sqrt();
                });
            }
        });
        self.propagate((plan, weights), block.slots, block.len);
    }

    /// Each unit's own slope, and 0 in the padding.
    pub(super) fn of_each_unit(&mut self, plan: &Plan, block: &Block) {
        for layer in &plan.layers {
            self.of_mut(layer).fill(block.slots[0].clone());
            self.through_transfer(layer, block.slots, block.len);
        }
    }

    /// The deltas of `factor` times one output unit, on `slots` with every layer computed.
    pub fn of_unit(
        &mut self,
        at: (&Plan, &[f64]),
        (unit, factor): (usize, f64),
        slots: &[Row],
        len: usize,
    ) {
        let rows = self.of_mut(at.0.output());
        rows.iter_mut().for_each(|row| row[..len].fill(0.0));
        rows[unit].fill(factor);
        self.propagate(at, slots, len);
    }

    /// Carries derivatives with respect to the network's outputs back to every net input.
    fn propagate(&mut self, (plan, weights): (&Plan, &[f64]), slots: &[Row], len: usize) {
        self.through_transfer(plan.output(), slots, len);
        for (index, layer) in plan.layers.iter().enumerate().rev().skip(1) {
            let mut started = false;
            for reader in &plan.layers[index + 1..] {
                let Some(feeds) = reader.feeds_from(Source::Layer(index)) else { continue };
                let (earlier, later) = self.rows.split_at_mut(reader.slot - self.given);
                let transposed = Weights {
                    values: &weights[reader.weights_of(feeds)],
                    strides: (reader.units, 1),
                };
                let own = &mut earlier[layer.slot - self.given..][..layer.units];
                combine(own, transposed, later, &self.in_order[..reader.units], len, started);
                started = true;
            }
            if !started {
                self.of_mut(layer).fill(Row::ZERO);
            }
            self.through_transfer(layer, slots, len);
        }
    }

    fn through_transfer(&mut self, layer: &PlanLayer, slots: &[Row], len: usize) {
        let rows = self.of_mut(layer);
        let (outputs, net) = (&slots[layer.outputs()], &slots[layer.net_slot..]);
        with_simd!(|_simd| {
            for ((row, outputs), net) in rows.iter_mut().zip(outputs).zip(net) {
                layer.transfer.scale_by_slope(&mut row[..len], &outputs[..], &net[..]);
            }
            if layer.transfer == Transfer::Softmax {
                let mut sum = Row::ZERO;
                rows.iter().for_each(|row| add_scaled(&mut sum[..len], 1.0, &row[..]));
                for (row, outputs) in rows.iter_mut().zip(outputs) {
                    for n in 0..len.min(row.len()) {
                        row[n] -= outputs[n] * sum[n];
                    }
                }
            }
        });
    }
}

/// Adds each output's weighted loss on `block` to `sums`.
pub(super) fn add_losses(plan: &Plan, criterion: &Criterion, block: &Block, sums: &mut [f64]) {
    for (o, sum) in sums.iter_mut().enumerate() {
        let (y, t, weight) =
            (&block.slots[plan.output().slot + o], &block.targets[o], block.weights(o));
        let (loss, mut losses, mut lanes) = (criterion.losses[o], Row::ZERO, [0.0; LANES]);
        with_simd!(|_simd| {
            specialized!(loss => for n in 0..block.len.min(losses.len()) {
                losses[n] = weight[n] * loss.value(y[n], t[n]);
            });
            for chunk in losses[..block.len].chunks_exact(LANES) {
                add_scaled(&mut lanes, 1.0, chunk);
            }
        });
        *sum += lanes.iter().sum::<f64>();
    }
}
