//! Running a network one sample or time step at a time.

use std::ops::Range;

use pulp::Simd;

use super::plan::Plan;
use crate::kernel::simd::{Aligned, LANES, Real, with_simd};

/// Every slot's value at the present step and at the `depth` steps before it, one step after
/// another, so that a feed lies at a fixed distance from the present.
#[derive(Clone, Debug)]
pub(crate) struct Tape {
    values: Vec<f64>,
    slots: usize,
    depth: usize,
    now: usize,
}

impl Tape {
    /// A tape of zeros that runs for `steps` steps before it moves its history back to the start.
    pub fn new(plan: &Plan, steps: usize) -> Self {
        let mut values = vec![0.0; (plan.depth + steps.max(plan.depth).max(1)) * plan.slots];
        values.iter_mut().step_by(plan.slots).for_each(|constant| *constant = 1.0);
        Self { values, slots: plan.slots, depth: plan.depth, now: plan.depth }
    }

    /// The slots `delay` steps before the present.
    #[inline(always)]
    pub fn past(&self, delay: usize) -> &[f64] {
        &self.values[(self.now - delay) * self.slots..][..self.slots]
    }

    #[inline(always)]
    pub fn past_mut(&mut self, delay: usize) -> &mut [f64] {
        &mut self.values[(self.now - delay) * self.slots..][..self.slots]
    }

    /// The output layer at the present step.
    #[inline(always)]
    pub fn outputs(&self, plan: &Plan) -> &[f64] {
        &self.past(0)[plan.output().outputs()]
    }

    /// The history and then the present step.
    #[inline(always)]
    pub fn window(&self) -> &[f64] {
        &self.values[(self.now - self.depth) * self.slots..(self.now + 1) * self.slots]
    }

    /// The `depth` steps before the present.
    pub fn history(&self) -> &[f64] {
        &self.window()[..self.depth * self.slots]
    }

    /// Goes back to the start of the tape, with this history.
    pub fn restore(&mut self, history: &[f64]) {
        self.values[..history.len()].copy_from_slice(history);
        self.now = self.depth;
    }

    /// Makes the previous step the present one. The tape must not have moved its history since.
    #[inline(always)]
    pub fn retreat(&mut self) {
        self.now -= 1;
    }

    /// Makes the next step the present one.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.now += 1;
        if self.now * self.slots == self.values.len() {
            self.values.copy_within((self.now - self.depth) * self.slots.., 0);
            self.now = self.depth;
        }
    }
}

/// A network's weights, arranged so that vectors run across the units of a layer.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    /// For each layer and each group of `LANES` units, the weights of every feed.
    pub packed: Aligned<f64>,
    /// For each layer, where its feeds lie in a tape's window.
    pub places: Vec<Vec<usize>>,
    net: Aligned<f64>,
}

impl Engine {
    pub fn new(plan: &Plan, weights: &[f64]) -> Self {
        let widths = || plan.layers.iter().map(|layer| layer.units.next_multiple_of(LANES));
        let size = widths().zip(&plan.layers).map(|(width, layer)| width * layer.feeds.len()).sum();
        let places = (plan.layers.iter())
            .map(|layer| layer.feeds.iter().map(|&feed| plan.place(feed)).collect())
            .collect();
        let net = Aligned::zeros(widths().max().unwrap_or(0));
        let mut engine = Self { packed: Aligned::zeros(size), places, net };
        engine.load(plan, weights);
        engine
    }

    /// The lanes past a layer's last unit get the weights that follow. Their sums are never used.
    pub fn load(&mut self, plan: &Plan, weights: &[f64]) {
        let mut places = self.packed.as_chunks_mut::<LANES>().0.iter_mut();
        Self::runs(plan).for_each(|run| {
            let place = places.next().expect("each run has a place");
            match weights[run.start..].first_chunk() {
                Some(lanes) => *place = *lanes,
                None => place[..run.len()].copy_from_slice(&weights[run]),
            }
        });
    }

    /// The weights that each group of `LANES` packed values starts with.
    pub fn runs(plan: &Plan) -> impl Iterator<Item = Range<usize>> {
        plan.layers.iter().flat_map(|layer| {
            (0..layer.units).step_by(LANES).flat_map(move |first| {
                let count = LANES.min(layer.units - first);
                layer.weights().step_by(layer.units).map(move |at| at + first..at + first + count)
            })
        })
    }

    /// Computes every layer at the tape's present step, whose given slots are filled.
    pub fn step(&mut self, plan: &Plan, tape: &mut Tape) {
        with_simd!(|simd| self.step_with(simd, plan, tape));
    }

    #[inline(always)]
    fn step_with<S: Simd>(&mut self, simd: S, plan: &Plan, tape: &mut Tape) {
        let vectors = LANES / S::F64_LANES;
        let mut packed = f64::vectors::<S>(&self.packed);
        for (layer, places) in plan.layers.iter().zip(&self.places) {
            let net = &mut self.net[..layer.units.next_multiple_of(LANES)];
            let window = tape.window();
            let mut sums = f64::vectors_mut::<S>(net);
            while !sums.is_empty() {
                let (groups, own, weights);
                groups = if sums.len() > vectors { 2 } else { 1 };
                (own, sums) = sums.split_at_mut(groups * vectors);
                (weights, packed) = packed.split_at(places.len() * own.len());
                match groups {
                    1 => weighted_sums::<S, 1>(simd, own, weights, places, window),
                    _ => weighted_sums::<S, 2>(simd, own, weights, places, window),
                }
            }
            let present = tape.past_mut(0);
            if layer.transfer.keeps_net_input() {
                present[layer.net_slot..layer.slot].copy_from_slice(&net[..layer.units]);
            }
            layer.transfer.apply_to_sample(simd, net, layer.units);
            present[layer.outputs()].copy_from_slice(&net[..layer.units]);
        }
    }
}

/// The net inputs of `GROUPS` groups of units. A sum waits for its last term, so two run together.
#[inline(always)]
fn weighted_sums<S: Simd, const GROUPS: usize>(
    simd: S,
    net: &mut [S::f64s],
    packed: &[S::f64s],
    places: &[usize],
    window: &[f64],
) {
    let vectors = LANES / S::F64_LANES;
    let (first, last) = (packed, &packed[(GROUPS - 1) * places.len() * vectors..]);
    let mut sums = [[simd.splat_f64s(0.0); LANES]; GROUPS];
    for ((&place, first), last) in
        places.iter().zip(first.chunks_exact(vectors)).zip(last.chunks_exact(vectors))
    {
        let value = simd.splat_f64s(window[place]);
        for (sums, weights) in sums.iter_mut().zip([first, last]) {
            for v in 0..vectors {
                sums[v] = simd.mul_add_e_f64s(weights[v], value, sums[v]);
            }
        }
    }
    for group in 0..GROUPS {
        net[group * vectors..][..vectors].copy_from_slice(&sums[group][..vectors]);
    }
}
