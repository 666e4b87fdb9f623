//! Everything that training sets.

use super::compute::{PANEL, add_decay};
use super::observations::Scaling;
use super::plan::Plan;
use crate::data::random::{Purpose, Random};
use crate::kernel::simd::Aligned;

#[derive(Clone)]
pub(crate) struct State {
    /// The learnables, in the order that the kernels read.
    pub stored: Aligned<f32>,
    /// The mean and variance of each channel of each batch normalisation.
    pub statistics: Vec<[f32; 2]>,
    pub input: Scaling,
    pub response: Scaling,
}

impl State {
    /// Zero learnables, and no scaling.
    pub fn blank(plan: &Plan) -> Self {
        Self {
            stored: Aligned::zeros(plan.stored),
            statistics: vec![[0.0, 1.0]; plan.statistics],
            input: Scaling::none(plan.input().output.channels),
            response: Scaling::none(plan.output().output.channels),
        }
    }

    /// Uniform weights within ±√(6 / (fan in + fan out)) (Glorot and Bengio, 2010), and unit scales.
    pub fn initial(plan: &Plan, seed: u64) -> Self {
        let (mut state, mut random) = (Self::blank(plan), Random::new(seed, Purpose::Weights, 0));
        for layer in &plan.layers {
            state.stored[layer.start..][..layer.normalised()].fill(1.0);
            if let Some(panels) = layer.panels() {
                let fan_out = panels.filters * if layer.spatial { panels.taps } else { 1 };
                let bound = (6.0 / (panels.fan_in() + fan_out) as f64).sqrt();
                for &place in &layer.places()[..panels.filters * panels.fan_in()] {
                    state.stored[place] = random.uniform(-bound, bound) as f32;
                }
            }
        }
        state
    }

    /// Adds `l2` times each learnable but the biases to its `gradient`, and returns the length of that.
    pub fn penalise(&self, plan: &Plan, l2: f32, gradient: &mut [f32]) -> f64 {
        let (mut squares, mut done) = (0.0, 0);
        let mut up_to = |end: usize, factor: f32| {
            let range = std::mem::replace(&mut done, end)..end;
            squares +=
                f64::from(add_decay(factor, &self.stored[range.clone()], &mut gradient[range]));
        };
        for layer in &plan.layers {
            let Some(panels) = layer.panels() else { continue };
            for filter in (0..panels.filters).step_by(PANEL) {
                up_to(layer.start + panels.bias(filter), l2);
                up_to(layer.start + panels.bias(filter) + PANEL, 0.0);
            }
        }
        up_to(plan.stored, l2);
        squares.sqrt()
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (&*self.stored, &self.statistics, &self.input, &self.response)
            == (&*other.stored, &other.statistics, &other.input, &other.response)
    }
}
