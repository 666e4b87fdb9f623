//! Moving a block of samples into the network, through its steps and out again.

use super::compute::{
    Channel, Convolution, Finish, Lanes, Layout, MOST_LANES, Places, Shape, Squash, interleave,
};
use super::observations::Observations;
use super::plan::{Operation, Placed, Plan, Step};
use super::state::State;
use crate::kernel::simd::Aligned;

/// The ε under the square root of batch normalisation.
pub(crate) const EPSILON: f64 = 1e-5;

/// A step with its tables, and with what it has worked out from the learnables.
pub(super) enum Kernel {
    Linear(Convolution),
    Finish(Finish),
    Squash(Squash),
    Dropout(f32),
}

impl Kernel {
    /// Applies `step` as in prediction, where dropout changes nothing.
    pub fn apply(
        &self,
        step: &Step,
        state: &State,
        x: &[f32],
        y: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        match self {
            Self::Linear(linear) => linear.apply(&state.stored[step.first.start..], x, y, scratch),
            Self::Finish(finish) => finish.forward(x, y),
            Self::Squash(squash) => squash.forward(x, y),
            Self::Dropout(_) => y.copy_from_slice(&x[..y.len()]),
        }
    }

    /// Sets up the normalisation of `layer`, if it is one, from the `statistics` of all the layers.
    pub fn normalise_by(&mut self, layer: &Placed, stored: &[f32], statistics: &[[f32; 2]]) {
        let Self::Finish(finish) = self else { return };
        let (scales, offsets) = stored[layer.start..].split_at(layer.normalised());
        for (c, channel) in finish.channels.iter_mut().enumerate().take(scales.len()) {
            let [mean, variance] = statistics[layer.statistics + c];
            let scale = (f64::from(scales[c]) / (f64::from(variance) + EPSILON).sqrt()) as f32;
            *channel = Channel { mean, scale, offset: offsets[c], ..Channel::UNCHANGED };
        }
    }
}

/// The steps of a plan in one layout.
pub(super) struct Forward {
    pub layout: Layout,
    pub kernels: Vec<Kernel>,
    /// The length of the input of each step, and of the output of the last.
    pub lengths: Vec<usize>,
    /// Where each output of a block's first sample lies, in the user's order.
    pub outputs: Vec<usize>,
    input: (Shape, Places),
    /// The centres and the inverse units of the input, repeated for enough pixels to vectorise over.
    scaling: [Vec<f32>; 2],
}

impl Forward {
    pub fn new(plan: &Plan, layout: Layout, state: &State) -> Self {
        let kernel = |(index, step): (usize, &Step)| match step.operation {
            Operation::Linear { filters, relu } => {
                Kernel::Linear(Convolution::new(layout, filters, relu, index == 0))
            }
            Operation::Finish { relu, pool } => {
                Kernel::Finish(Finish::new(layout, [step.first.input, step.output], relu, pool))
            }
            Operation::Squash(squash) => Kernel::Squash(squash),
            Operation::Dropout(probability) => Kernel::Dropout(probability),
        };
        let kernels = Vec::from_iter(plan.steps.iter().enumerate().map(kernel));

        let (input, output) = (plan.input().output, plan.output().output);
        let (places, len) = match &kernels[0] {
            Kernel::Linear(linear) => (linear.input, linear.input.len(input)),
            _ => (layout.places(input.plane()), layout.len(input)),
        };
        let lengths =
            [len].into_iter().chain(plan.steps.iter().map(|step| layout.len(step.output)));
        let last = layout.places(output.plane());
        let place = |i| last.pixel(i / output.channels) + last.channel(i % output.channels);
        let factors = Vec::from_iter(state.input.units.iter().map(|unit| unit.recip()));
        let repeats = 256_usize.div_ceil(input.channels);
        Self {
            layout,
            kernels,
            lengths: lengths.collect(),
            outputs: (0..output.values()).map(place).collect(),
            input: (input, places),
            scaling: [&state.input.centres, &factors].map(|each| each.repeat(repeats)),
        }
    }

    /// Takes in new weights.
    pub fn load(&mut self, plan: &Plan, stored: &[f32]) {
        for (step, kernel) in plan.steps.iter().zip(&mut self.kernels) {
            if let Kernel::Linear(linear) = kernel {
                linear.load(&stored[step.first.start..]);
            }
        }
    }

    /// The length of the largest block.
    pub fn longest(&self) -> usize {
        self.lengths.iter().copied().fold(0, usize::max)
    }

    /// Scales the `picked` samples into a block. Spare lanes repeat the first, and so stay finite.
    pub fn pack(&self, x: &Observations, picked: impl Iterator<Item = usize>, block: &mut [f32]) {
        let ((shape, places), [centres, factors]) = (self.input, &self.scaling);
        let mut picked = picked.map(|sample| x.row(sample));
        let row = picked.next().expect("a block has a sample");
        if self.layout.lanes == Lanes::Samples {
            let mut rows = [row; MOST_LANES];
            rows[1..].iter_mut().zip(picked).for_each(|(place, row)| *place = row);
            return interleave(shape, &rows, [centres, factors], block);
        }
        let scale = |from: &[f32], channel: usize, to: &mut [f32]| {
            let scaling = centres[channel..].iter().zip(&factors[channel..]);
            for ((to, value), (centre, factor)) in to.iter_mut().zip(from).zip(scaling) {
                *to = (value - centre) * factor;
            }
        };
        if places.depth == shape.channels {
            let runs = row.chunks(centres.len()).zip(block.chunks_mut(centres.len()));
            return runs.for_each(|(from, to)| scale(from, 0, to));
        }
        for channel in (0..shape.channels).step_by(places.depth) {
            let plane = block[places.channel(channel)..].chunks_mut(places.depth);
            row.chunks(shape.channels)
                .zip(plane)
                .for_each(|(from, to)| scale(&from[channel..], channel, to));
        }
    }
}
