//! The gradient of one batch, whose blocks are shared among threads.
//!
//! A block runs through the steps on its own until batch normalisation needs sums over all of them.
//! Every sum over blocks is taken in their order, so the threads cannot change the result.

mod block;
mod buffers;

use std::ops::Range;

use self::block::{Block, Job};
use self::buffers::{Lengths, Worker, buffers};
use super::compute::{Adjoint, PANEL};
use super::forward::{EPSILON, Forward, Kernel};
use super::loss::{Loss, Losses};
use super::observations::Labelled;
use super::plan::{Operation, Plan, Step};
use super::state::State;
use crate::data::random::Random;
use crate::error::{DeepError, Error, Result};
use crate::kernel::simd::Aligned;
use crate::kernel::{available_threads, share_out};

/// The buffers for batches of up to one size, and what the last batch gave.
pub(super) struct Batch<'a> {
    plan: &'a Plan,
    forward: Forward,
    /// For each step, its backward pass if it has weights.
    adjoints: Vec<Option<Adjoint>>,
    loss: Loss,
    blocks: Vec<Block>,
    /// The blocks that a thread takes at a time.
    share: usize,
    /// For each share and each step, the sums for the gradient of its weights.
    partial: Vec<Vec<Aligned<f32>>>,
    workers: Vec<Worker>,
    /// The mean and variance of each normalised channel.
    pub statistics: Vec<[f32; 2]>,
    /// In the order of the stored learnables.
    pub gradient: Aligned<f32>,
}

impl<'a> Batch<'a> {
    /// For states with the scaling of this one.
    pub fn new(
        plan: &'a Plan,
        state: &State,
        loss: Loss,
        size: usize,
        threads: Option<usize>,
        memory_limit: u64,
    ) -> Result<Self> {
        if size == 1
            && plan.layers.iter().any(|layer| layer.normalised() > 0 && layer.input.area() == 1)
        {
            let reason = "batch normalisation of features needs at least 2 samples in a batch";
            return Err(Error::option("mini_batch_size", reason));
        }
        let layout = plan.costs.cheaper(size);
        let forward = Forward::new(plan, layout, state);
        let adjoint = |(index, step): (usize, &Step)| {
            let (&Operation::Linear { filters, relu }, Kernel::Linear(linear)) =
                (&step.operation, &forward.kernels[index])
            else {
                return None;
            };
            // Batch normalisation cancels the biases just before it, so their gradient is 0.
            let biases = relu || !plan.steps.get(index + 1).is_some_and(Step::normalises);
            Some(Adjoint::new(layout, filters, linear, step.follows_learnables(), biases))
        };
        let adjoints = Vec::from_iter(plan.steps.iter().enumerate().map(adjoint));
        let (blocks, lengths) =
            (size.div_ceil(layout.samples()), Lengths::new(plan, &forward, &adjoints));
        // Shares must not depend on the threads. Each has up to 16 samples, if that leaves 8 of them.
        let share = (blocks / 8).clamp(1, 16 / layout.samples());
        let shares = blocks.div_ceil(share);
        let needed = lengths.bytes(blocks, shares);
        if needed > memory_limit as f64 {
            return Err(DeepError::Memory { samples: size, needed, limit: memory_limit }.into());
        }
        let threads = available_threads(threads, plan.work.saturating_mul(size) / 2).min(shares);
        Ok(Self {
            blocks: (0..blocks).map(|_| Block::new(&lengths)).collect(),
            share,
            partial: (0..shares).map(|_| buffers(&lengths.partial)).collect(),
            workers: (0..threads).map(|_| Worker::new(&forward, &lengths)).collect(),
            statistics: vec![[0.0; 2]; plan.statistics],
            gradient: Aligned::zeros(plan.stored),
            plan,
            forward,
            adjoints,
            loss,
        })
    }

    /// The blocks that this many `samples` fill.
    fn used(&self, samples: usize) -> Range<usize> {
        0..samples.div_ceil(self.forward.layout.samples())
    }

    /// Finds the loss, the `gradient` and the `statistics` of the `picked` samples.
    pub fn differentiate(
        &mut self,
        state: &State,
        data: &Labelled,
        picked: &[usize],
        random: &mut Random,
    ) -> Losses {
        let (plan, used) = (self.plan, self.used(picked.len()));
        for block in &mut self.blocks[used.clone()] {
            block.key = Some(random.below(usize::MAX) as u64);
        }
        self.forward.load(plan, &state.stored);
        for (index, adjoint) in self.adjoints.iter_mut().enumerate() {
            if let (Some(adjoint), Kernel::Linear(linear)) = (adjoint, &self.forward.kernels[index])
            {
                adjoint.load(linear, &state.stored[plan.steps[index].first.start..]);
            }
        }
        let threaded = self.workers.len() > 1;
        let mut passes = || {
            let (steps, inputs) = (plan.steps.len(), (state, data, picked));
            let (mut ahead, mut top) = (Some(self.normalise(inputs)..steps), steps);
            for index in (0..steps).rev().filter(|&index| plan.steps[index].normalises()) {
                self.run(inputs, ahead.take(), Some(index + 1..top));
                self.differentiate_normalisation(index, picked.len());
                top = index + 1;
            }
            self.run(inputs, ahead, Some(0..top));
            self.add_up_weights(picked.len());
        };
        // A thread of the pool waits for the others without going to sleep.
        if threaded {
            rayon::scope(|_| passes())
        } else {
            passes()
        }

        let mut losses = Losses::default();
        let blocks = &self.blocks[used];
        blocks.iter().for_each(|block| losses.add(block.losses, 1.0 / picked.len() as f64));
        losses
    }

    /// Finds only the `statistics`, without dropout.
    pub fn measure(&mut self, state: &State, data: &Labelled, picked: &[usize]) {
        self.blocks.iter_mut().for_each(|block| block.key = None);
        self.forward.load(self.plan, &state.stored);
        self.normalise((state, data, picked));
    }

    /// Runs forward up to the last normalisation, and returns the step from which to go on.
    fn normalise(&mut self, inputs @ (state, _, picked): Inputs) -> usize {
        self.blocks.iter_mut().for_each(|block| block.packed = false);
        let mut done = 0;
        for (index, step) in self.plan.steps.iter().enumerate() {
            if step.normalises() {
                self.run(inputs, Some(done..index), None);
                let count = (picked.len() * step.first.input.area()) as f64;
                for channel in 0..step.first.normalised() {
                    let [mean, square] = self.total(channel, picked.len()).map(|sum| sum / count);
                    let variance = (square - mean * mean).clamp(0.0, f64::INFINITY);
                    self.statistics[step.first.statistics + channel] =
                        [mean as f32, variance as f32];
                }
                self.forward.kernels[index].normalise_by(
                    &step.first,
                    &state.stored,
                    &self.statistics,
                );
                done = index;
            }
        }
        done
    }

    /// With g the gradient of the output and x̂ the standardised input, the input's gradient is
    /// scale · (g − mean g − x̂ · mean(g x̂)) (Ioffe and Szegedy, 2015).
    fn differentiate_normalisation(&mut self, index: usize, samples: usize) {
        let layer = &self.plan.steps[index].first;
        let (channels, count) = (layer.normalised(), (samples * layer.input.area()) as f64);
        for c in 0..channels {
            let [sum, moment] = self.total(c, samples);
            let variance = f64::from(self.statistics[layer.statistics + c][1]) + EPSILON;
            self.gradient[layer.start + c] = (moment / variance.sqrt()) as f32;
            self.gradient[layer.start + channels + c] = sum as f32;
            let Kernel::Finish(finish) = &mut self.forward.kernels[index] else {
                unreachable!("it normalises")
            };
            let channel = &mut finish.channels[c];
            channel.tilt = -channel.scale * (moment / variance / count) as f32;
            channel.lift = -channel.scale * (sum / count) as f32;
        }
    }

    fn total(&self, channel: usize, samples: usize) -> [f64; 2] {
        let blocks = &self.blocks[self.used(samples)];
        [0, 1].map(|k| blocks.iter().map(|block| block.sums[channel][k]).sum())
    }

    /// Takes every block forward through the steps `ahead`, and then backward through those `back`.
    fn run(
        &mut self,
        (state, data, all): Inputs,
        ahead: Option<Range<usize>>,
        back: Option<Range<usize>>,
    ) {
        let (plan, forward, adjoints) = (self.plan, &self.forward, &self.adjoints[..]);
        let samples = forward.layout.samples();
        let shares = self.blocks.chunks_mut(self.share).zip(all.chunks(self.share * samples));
        share_out(
            &mut self.workers,
            shares.zip(&mut self.partial),
            |worker, ((blocks, picked), partial)| {
                for index in back.clone().unwrap_or_default() {
                    partial[index].fill(0.0);
                }
                for (block, picked) in blocks.iter_mut().zip(picked.chunks(samples)) {
                    let job = Job { plan, forward, adjoints, state, data, picked };
                    worker.trade(&mut block.values);
                    if let Some(steps) = ahead.clone() {
                        block.forward(&job, steps, worker);
                        if back.is_some() {
                            block.score(&job, self.loss, 1.0 / all.len() as f64, worker);
                        }
                    }
                    if let Some(steps) = back.clone() {
                        block.backward(&job, steps, partial, worker);
                    }
                    worker.trade(&mut block.values);
                }
            },
        );
    }

    /// Gathers the gradients of the weights, a few panels of filters at a time.
    fn add_up_weights(&mut self, samples: usize) {
        let blocks = &self.blocks[self.used(samples)];
        let shares = &self.partial[..blocks.len().div_ceil(self.share)];
        let (mut jobs, mut rest, mut done) = (Vec::new(), &mut self.gradient[..], 0);
        for (index, step) in self.plan.steps.iter().enumerate() {
            let Some(adjoint) = &self.adjoints[index] else { continue };
            let panels = adjoint.panels;
            let gradient;
            (gradient, rest) = rest[step.first.start - done..].split_at_mut(panels.len());
            done = step.first.start + panels.len();
            let firsts = (0..panels.filters).step_by(Adjoint::FILTERS);
            let parts =
                firsts.zip(gradient.chunks_mut(Adjoint::FILTERS / PANEL * panels.panel_len()));
            jobs.extend(parts.map(|(first, gradient)| (index, adjoint, first, gradient)));
        }
        share_out(
            &mut self.workers,
            jobs.into_iter(),
            |worker, (index, adjoint, first, gradient)| {
                let scratch = &mut worker.scratch[0];
                if adjoint.deferred {
                    let operands = Vec::from_iter(blocks.iter().map(|block| block.operands(index)));
                    adjoint.find_gradient(&operands, first, gradient, scratch);
                } else {
                    let partial = Vec::from_iter(shares.iter().map(|share| &share[index][..]));
                    adjoint.add_up_gradient(&partial, first, gradient, scratch);
                }
            },
        );
    }
}

type Inputs<'a, 'b> = (&'a State, &'a Labelled<'b>, &'a [usize]);
