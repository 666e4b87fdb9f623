//! The passes of one block of a batch.

use std::mem::swap;
use std::ops::Range;

use super::buffers::{Lengths, Worker, buffers};
use crate::deep::compute::{Adjoint, Operands, drop_out, moments, pass_positive};
use crate::deep::forward::{Forward, Kernel};
use crate::deep::loss::{Loss, Losses};
use crate::deep::observations::Labelled;
use crate::deep::plan::{Operation, Plan, Step};
use crate::deep::state::State;
use crate::kernel::simd::Aligned;

/// What a block reads during one pass.
pub(super) struct Job<'a, 'b> {
    pub plan: &'a Plan,
    pub forward: &'a Forward,
    pub adjoints: &'a [Option<Adjoint>],
    pub state: &'a State,
    pub data: &'a Labelled<'b>,
    pub picked: &'a [usize],
}

pub(super) struct Block {
    /// The input of each step, and the output of the last.
    pub values: Vec<Aligned<f32>>,
    /// The gradient of the output of each step that normalises or is deferred.
    kept: Vec<Aligned<f32>>,
    /// For each channel of the normalisation at which the last pass ended, its two sums.
    pub sums: Vec<[f64; 2]>,
    /// Summed over the samples.
    pub losses: Losses,
    /// What dropout draws from, unless it is off.
    pub key: Option<u64>,
    /// Whether `values` starts with the present batch.
    pub packed: bool,
}

impl Block {
    pub fn new(lengths: &Lengths) -> Self {
        let (values, kept) = (buffers(&lengths.values), buffers(&lengths.kept));
        Self { values, kept, sums: Vec::new(), losses: Losses::default(), key: None, packed: false }
    }

    /// For a deferred step.
    pub fn operands(&self, index: usize) -> Operands<'_> {
        [&self.values[index], &self.kept[index]]
    }

    /// Applies `steps`. If a step follows, it normalises, and `sums` gets the moments of its input.
    pub fn forward(&mut self, job: &Job, steps: Range<usize>, worker: &mut Worker) {
        let Job { plan, forward, state, picked, .. } = *job;
        if !std::mem::replace(&mut self.packed, true) {
            forward.pack(&job.data.x, picked.iter().copied(), &mut self.values[0]);
        }
        for index in steps.clone() {
            let [x, y] = &mut self.values[index..index + 2] else { unreachable!("there are two") };
            let kernel = &forward.kernels[index];
            kernel.apply(&plan.steps[index], state, x, y, &mut worker.scratch[0]);
            if let Kernel::Dropout(probability) = *kernel {
                drop_at(index, probability, self.key, y);
            }
        }
        if let Some(Step { first, .. }) = plan.steps.get(steps.end) {
            self.sums.resize(first.normalised(), [0.0; 2]);
            moments(
                forward.layout,
                first.input,
                picked.len(),
                &self.values[steps.end],
                &mut self.sums,
            );
        }
    }

    /// Finds the `losses`, and gives the worker `weight` times their gradient.
    pub fn score(&mut self, job: &Job, loss: Loss, weight: f64, worker: &mut Worker) {
        let (outputs, network) = (&job.forward.outputs, (job.plan, &job.state.response));
        let (block, mut row) = (&self.values[self.values.len() - 1], Vec::new());
        self.losses = Losses::default();
        worker.slopes[..block.len()].fill(0.0);
        for (lane, &sample) in job.picked.iter().enumerate() {
            row.clear();
            row.extend(outputs.iter().map(|at| block[at + lane]));
            self.losses
                .add(loss.differentiate(network, &mut row, job.data.t.row(sample), weight), 1.0);
            outputs.iter().zip(&row).for_each(|(at, &slope)| worker.slopes[at + lane] = slope);
        }
    }

    /// Goes back through `steps`, adding to their `partial` gradients. If a step comes before them, it
    /// normalises, and gets its `sums`.
    pub fn backward(
        &mut self,
        job: &Job,
        steps: Range<usize>,
        partial: &mut [Aligned<f32>],
        worker: &mut Worker,
    ) {
        let Worker { slopes, next, scratch, .. } = worker;
        for index in steps.clone().rev() {
            let step = &job.plan.steps[index];
            let (x, y, kept) =
                (&self.values[index], &self.values[index + 1], &mut self.kept[index]);
            let (dy, dx) = (&mut slopes[..y.len()], &mut next[..x.len()]);
            match (&job.forward.kernels[index], &job.adjoints[index]) {
                (_, Some(adjoint)) => {
                    if matches!(step.operation, Operation::Linear { relu: true, .. }) {
                        pass_positive(y, dy);
                    }
                    if adjoint.deferred {
                        kept.copy_from_slice(dy);
                    }
                    adjoint.apply([x, dy], &mut partial[index], dx, scratch);
                    swap(slopes, next);
                }
                _ if !step.follows_learnables() => return,
                (Kernel::Finish(finish), _) => {
                    let dy = if step.normalises() { &kept[..] } else { dy };
                    finish.backward(job.picked.len(), [x, y, dy], dx);
                    swap(slopes, next);
                }
                (Kernel::Squash(squash), _) => squash.backward(y, dy),
                (Kernel::Dropout(probability), _) => drop_at(index, *probability, self.key, dy),
                (Kernel::Linear(_), None) => unreachable!("it has its adjoint"),
            }
        }
        if let Some(index) = steps.start.checked_sub(1)
            && let Kernel::Finish(finish) = &job.forward.kernels[index]
        {
            let (x, y, dy) = (&self.values[index], &self.values[index + 1], &mut self.kept[index]);
            dy.copy_from_slice(&slopes[..y.len()]);
            self.sums.resize(finish.channels.len(), [0.0; 2]);
            finish.sums([x, y, dy], &mut self.sums);
        }
    }
}

/// An odd multiple of the block's key gives each step its own.
fn drop_at(step: usize, probability: f32, key: Option<u64>, values: &mut [f32]) {
    if let Some(key) = key {
        drop_out(probability, key.wrapping_mul(2 * step as u64 + 1), values);
    }
}
