//! Scaled samples, stored in the blocks that the kernels work on.

use std::ops::Range;
use std::sync::Arc;

use crate::graph::{Plan, Taps};
use crate::kernel::{BLOCK, Row, padded};

/// Layer outputs are kept between passes up to this many bytes. Past it they are computed again.
const KEPT_BYTES: usize = 32 << 20;

/// A set of samples, cut into parts that depend only on its size. Each part is summed on its own
/// and the parts in order, so no result depends on the number of threads.
pub(crate) struct Blocks {
    pub(super) parts: Vec<Part>,
    pub(super) samples: usize,
    pub(super) stored: Stored,
    pub(super) weighted: bool,
}

/// What is stored of the samples' given signals.
#[derive(Clone)]
pub(crate) enum Stored {
    /// The signals themselves, for this many samples.
    Inputs(usize),
    /// Only each sample's step, at which the taps are read when they are needed.
    Steps(Arc<Taps>, Vec<usize>),
}

impl Stored {
    fn samples(&self) -> usize {
        match self {
            Self::Inputs(samples) => *samples,
            Self::Steps(_, steps) => steps.len(),
        }
    }

    /// The slots that every block holds.
    fn slots(&self, plan: &Plan) -> usize {
        if matches!(self, Self::Inputs(_)) { plan.given } else { 1 }
    }

    pub(super) fn part(&self, samples: Range<usize>) -> Self {
        match self {
            Self::Inputs(_) => Self::Inputs(samples.len()),
            Self::Steps(taps, steps) => Self::Steps(taps.clone(), steps[samples].to_vec()),
        }
    }
}

/// Consecutive blocks. Each holds its targets, their weights if there are any, and its slots.
pub(super) struct Part {
    rows: Vec<Row>,
    samples: usize,
    stored: Stored,
    outputs: usize,
    /// The rows before a block's slots.
    head: usize,
    /// All of a block's rows. They end after the stored slots, unless layer outputs are kept.
    height: usize,
}

/// The rows of a block that come from the data.
pub(crate) struct BlockMut<'a> {
    /// The given slots after the constant, if the block holds them.
    pub inputs: &'a mut [Row],
    pub targets: &'a mut [Row],
    /// Each target's weight, which is 0 if it is missing. Empty unless the set is weighted.
    pub weights: &'a mut [Row],
}

/// A block with every layer computed.
pub(super) struct Block<'a> {
    pub slots: &'a [Row],
    pub targets: &'a [Row],
    weights: &'a [Row],
    pub samples: usize,
    /// `samples`, padded for the kernels.
    pub len: usize,
}

impl Block<'_> {
    /// The weight of each target of `output`. The constant slot serves, as it is 0 in the padding.
    #[inline(always)]
    pub fn weights(&self, output: usize) -> &Row {
        self.weights.get(output).unwrap_or(&self.slots[0])
    }
}

impl Blocks {
    /// Calls `fill` for each block in turn. It writes the next [`BLOCK`] samples, or those that
    /// are left. With `keep`, a later pass at the same weights can reuse the layer outputs.
    pub fn new(
        plan: &Plan,
        stored: Stored,
        weighted: bool,
        keep: bool,
        mut fill: impl FnMut(BlockMut),
    ) -> Self {
        let (outputs, samples) = (plan.output().units, stored.samples());
        let head = outputs * (1 + usize::from(weighted));
        let mut budget = if keep { KEPT_BYTES } else { 0 };

        // Parts end on multiples of four blocks, which fill a panel of the pair products.
        let (panels, count) = (samples.div_ceil(4 * BLOCK), part_count(plan, samples));
        let edge = |part: usize| samples.min(panels * part / count * 4 * BLOCK);
        let part = |part: usize| {
            let stored = stored.part(edge(part)..edge(part + 1));
            let (samples, least) = (stored.samples(), stored.slots(plan));
            let blocks = samples.div_ceil(BLOCK);
            let left = budget.checked_sub(blocks * (plan.slots - least) * size_of::<Row>());
            budget = left.unwrap_or(budget);
            let height = head + if left.is_some() { plan.slots } else { least };

            let mut rows = Vec::with_capacity(blocks * height);
            for block in 0..blocks {
                rows.resize((block + 1) * height, Row::ZERO);
                let (head, slots) = rows[block * height..].split_at_mut(head);
                let (targets, weights) = head.split_at_mut(outputs);
                slots[0][..BLOCK.min(samples - block * BLOCK)].fill(1.0);
                let given = plan.given.min(slots.len());
                fill(BlockMut { inputs: &mut slots[1..given], targets, weights });
            }
            Part { rows, samples, stored, outputs, head, height }
        };
        Self { parts: (0..count).map(part).collect(), samples, stored, weighted }
    }

    /// Each sample's targets, weights and stored slots, side by side.
    pub(super) fn table(&self, plan: &Plan) -> Vec<f64> {
        let width = self.parts[0].head + self.stored.slots(plan);
        let mut table = Vec::with_capacity(self.samples * width);
        for part in &self.parts {
            for sample in 0..part.samples {
                let rows = &part.rows[sample / BLOCK * part.height..][..width];
                table.extend(rows.iter().map(|row| row[sample % BLOCK]));
            }
        }
        table
    }

    /// Replaces the samples by as many `picked` ones of a `set` with this [`table`](Self::table).
    /// These blocks must keep no layer outputs.
    pub(super) fn gather(&mut self, (set, table): (&Stored, &[f64]), picked: &[usize]) {
        debug_assert_eq!(picked.len(), self.samples);
        let mut samples = picked.iter();
        for part in &mut self.parts {
            if let (Stored::Steps(_, own), Stored::Steps(_, steps)) = (&mut part.stored, set) {
                own.iter_mut().zip(&mut samples).for_each(|(own, &sample)| *own = steps[sample]);
            }
        }
        let blocks = self.parts.iter_mut().flat_map(|part| part.rows.chunks_exact_mut(part.height));
        for (rows, picked) in blocks.zip(picked.chunks(BLOCK)) {
            for (n, sample) in (0..BLOCK).zip(picked) {
                let values = &table[sample * rows.len()..][..rows.len()];
                rows.iter_mut().zip(values).for_each(|(row, &value)| row[n] = value);
            }
        }
    }
}

/// A power of two, which suits most thread counts, but few enough that their gradients stay small.
fn part_count(plan: &Plan, samples: usize) -> usize {
    let panels = samples.div_ceil(4 * BLOCK);
    let by_memory = (1 << 22) / plan.weights.max(1);
    1 << (panels / 4).min(by_memory).clamp(2, 64).min(panels.max(1)).ilog2()
}

impl Part {
    /// Visits each block at `weights`. If `current`, kept layer outputs are already at them.
    pub fn visit(
        &mut self,
        (plan, weights, current): (&Plan, &[f64], bool),
        scratch: &mut Vec<Row>,
        mut visit: impl FnMut(&Block),
    ) {
        for (index, rows) in self.rows.chunks_exact_mut(self.height).enumerate() {
            let samples = BLOCK.min(self.samples - index * BLOCK);
            let len = padded(samples);
            let (head, mut slots) = rows.split_at_mut(self.head);
            if slots.len() < plan.slots {
                scratch.resize(plan.slots, Row::ZERO);
                scratch[..slots.len()].clone_from_slice(slots);
                if let Stored::Steps(taps, steps) = &self.stored {
                    taps.load(&steps[index * BLOCK..][..samples], &mut scratch[1..plan.given]);
                }
                slots = scratch;
                plan.forward(weights, slots, len);
            } else if !current {
                plan.forward(weights, slots, len);
            }
            let (targets, weights) = head.split_at(self.outputs);
            visit(&Block { slots, targets, weights, samples, len });
        }
    }
}
