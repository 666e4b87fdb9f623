//! Backpropagation through time, one step at a time (De Jesús and Hagan, 2007).

use pulp::Simd;

use crate::graph::{Engine, Feed, Plan, Tape};
use crate::kernel::simd::{Aligned, LANES, Real, with_simd};

/// The derivative of the error with respect to every slot over a stretch of time, laid out like
/// a tape, and with respect to the weights, laid out like an engine's.
pub(super) struct Adjoints {
    slots: Vec<f64>,
    /// The steps of the stretch that are still to be gone through.
    left: usize,
    deltas: Aligned<f64>,
    gradient: Aligned<f64>,
    /// Where each weight lies in `gradient`.
    places: Vec<usize>,
}

impl Adjoints {
    pub fn new(plan: &Plan, engine: &Engine, stretch: usize) -> Self {
        let mut places = vec![0; plan.weights];
        for (first, run) in (0..).step_by(LANES).zip(Engine::runs(plan)) {
            places[run].iter_mut().zip(first..).for_each(|(place, packed)| *place = packed);
        }
        Self {
            places,
            slots: vec![0.0; (plan.depth + stretch) * plan.slots],
            left: 0,
            deltas: Aligned::zeros(plan.slots.next_multiple_of(LANES)),
            gradient: Aligned::zeros(engine.packed.len()),
        }
    }

    pub fn begin_run(&mut self) {
        self.slots.fill(0.0);
    }

    /// Starts on the stretch before the last one, whose history is this one's end.
    pub fn begin_stretch(&mut self, plan: &Plan, steps: usize) {
        self.slots.copy_within(..plan.depth * plan.slots, steps * plan.slots);
        self.slots[..steps * plan.slots].fill(0.0);
        self.left = steps;
    }

    /// Goes back through the tape's present step. `seeds` are the error's direct derivatives with
    /// respect to some outputs.
    pub fn step_back(
        &mut self,
        plan: &Plan,
        engine: &Engine,
        tape: &Tape,
        seeds: impl Iterator<Item = (usize, f64)>,
    ) {
        self.left -= 1;
        let outputs = (self.left + plan.depth) * plan.slots + plan.output().slot;
        seeds.for_each(|(o, seed)| self.slots[outputs + o] += seed);
        with_simd!(|simd| self.propagate(simd, plan, engine, tape));
    }

    #[inline(always)]
    fn propagate<S: Simd>(&mut self, simd: S, plan: &Plan, engine: &Engine, tape: &Tape) {
        let (window, present) = (tape.window(), tape.past(0));
        let adjoints = &mut self.slots[self.left * plan.slots..][..window.len()];
        let mut end = engine.packed.len();
        for (layer, places) in plan.layers.iter().zip(&engine.places).rev() {
            let deltas = &mut self.deltas[..layer.units.next_multiple_of(LANES)];
            let (own, padding) = deltas.split_at_mut(layer.units);
            own.copy_from_slice(&adjoints[plan.depth * plan.slots..][layer.outputs()]);
            padding.fill(0.0);
            layer.transfer.pull_back(own, &present[layer.outputs()], &present[layer.net_slot..]);

            let packed = end - deltas.len() * places.len()..end;
            end = packed.start;
            let vectors = LANES / S::F64_LANES;
            let weights = f64::vectors::<S>(&engine.packed[packed.clone()]).chunks_exact(vectors);
            let gradient =
                f64::vectors_mut::<S>(&mut self.gradient[packed]).chunks_exact_mut(vectors);
            let mut columns = weights.zip(gradient);
            let first_layer_feed = layer.first_layer_feed(plan.given);
            for deltas in f64::vectors::<S>(deltas).chunks_exact(vectors) {
                for ((feed, &place), (weights, gradient)) in
                    places.iter().enumerate().zip(&mut columns)
                {
                    let (value, mut reach) = (simd.splat_f64s(window[place]), simd.splat_f64s(0.0));
                    for v in 0..vectors {
                        gradient[v] = simd.mul_add_e_f64s(deltas[v], value, gradient[v]);
                        reach = simd.mul_add_e_f64s(deltas[v], weights[v], reach);
                    }
                    if feed >= first_layer_feed {
                        adjoints[place] += simd.reduce_sum_f64s(reach);
                    }
                }
            }
        }
    }

    /// The derivatives of one output within the tape's present step alone, for a stretch of 1. Those
    /// with respect to the `past` feeds, which must be all that read a layer's past, go to `slopes`.
    pub fn of_output(
        &mut self,
        (plan, engine, tape): (&Plan, &Engine, &Tape),
        output: usize,
        past: &[Feed],
        slopes: &mut [f64],
    ) {
        self.gradient.fill(0.0);
        self.slots[plan.depth * plan.slots..].fill(0.0);
        self.left = 1;
        self.step_back(plan, engine, tape, std::iter::once((output, 1.0)));
        for (slope, &feed) in slopes.iter_mut().zip(past) {
            *slope = std::mem::take(&mut self.slots[plan.place(feed)]);
        }
    }

    /// Writes the derivatives with respect to the weights from `first` on.
    pub fn write_gradient(&self, first: usize, gradient: &mut [f64]) {
        let packed = &self.gradient[..];
        gradient.iter_mut().zip(&self.places[first..]).for_each(|(to, &place)| *to = packed[place]);
    }
}
