//! The rows of a recurrent network's Jacobian, carried forwards in time (De Jesús and Hagan, 2007).

use super::adjoints::Adjoints;
use crate::graph::{Engine, Feed, Plan, PlanLayer, Tape, Transfer};
use crate::kernel::simd::with_simd;
use crate::kernel::{BLOCK, Row, Weights, add_scaled, combine, padded};

/// S = ∂a/∂w, the derivative of units with respect to every weight, over the recent steps.
pub(super) struct Tangents {
    /// For each block of weights, a ring of steps, each with a row for every slot from `first` on,
    /// and then a row of zeros.
    rings: Vec<Vec<Row>>,
    first: usize,
    steps: usize,
    now: usize,
    /// The steps of this run so far. Anything older is the measured past, which has no derivative.
    elapsed: usize,
    /// If only the outputs have rows: the feeds that read their past, and room to backpropagate.
    of_outputs: Option<(Vec<Feed>, Adjoints)>,
    /// Whether some layer reads a later one. If not, none depends on the weights after its own.
    loops_back: bool,
    net: Vec<Row>,
    picks: Vec<usize>,
    slopes: Vec<f64>,
}

impl Tangents {
    pub fn new(plan: &Plan, engine: &Engine) -> Self {
        let (steps, first) = (Self::steps(plan), Self::first_slot(plan));
        let slots = plan.slots - first;
        let reads_later =
            |layer: &PlanLayer| layer.picks.iter().any(|&slot| slot >= layer.outputs().end);
        Self {
            rings: vec![vec![Row::ZERO; steps * slots + 1]; plan.weights.div_ceil(BLOCK)],
            first,
            steps,
            now: 0,
            elapsed: 0,
            of_outputs: (first > plan.given)
                .then(|| (Self::past_feeds(plan), Adjoints::new(plan, engine, 1))),
            loops_back: plan.layers.iter().any(reads_later),
            net: vec![Row::ZERO; slots],
            picks: Vec::new(),
            slopes: Vec::new(),
        }
    }

    /// The number of values that it holds.
    pub fn values(plan: &Plan) -> f64 {
        (Self::steps(plan) * (plan.slots - Self::first_slot(plan))) as f64
            * plan.weights.next_multiple_of(BLOCK) as f64
    }

    fn past_feeds(plan: &Plan) -> Vec<Feed> {
        plan.feeds().filter(|feed| feed.slot >= plan.given && feed.delay > 0).collect()
    }

    fn steps(plan: &Plan) -> usize {
        1 + Self::past_feeds(plan).iter().map(|feed| feed.delay).max().unwrap_or(0)
    }

    /// Hidden units need no rows if only outputs are fed back, which pays unless those are many.
    fn first_slot(plan: &Plan) -> usize {
        // Backpropagating one output takes about as long as adding this many rows.
        const BACKWARDS: usize = 12;
        let (output, past) = (plan.output(), Self::past_feeds(plan));
        let rows = |layer: &PlanLayer| {
            layer.units * (layer.feeds.len() - layer.first_layer_feed(plan.given))
        };
        let pays = output.units * (past.len() + BACKWARDS) < plan.layers.iter().map(rows).sum();
        if pays && past.iter().all(|feed| feed.slot >= output.slot) {
            output.slot
        } else {
            plan.given
        }
    }

    pub fn begin_run(&mut self) {
        self.elapsed = 0;
    }

    fn row(&self, plan: &Plan, slot: usize, delay: usize) -> usize {
        if delay >= self.elapsed {
            return self.steps * (plan.slots - self.first);
        }
        let step = if delay <= self.now { self.now - delay } else { self.now + self.steps - delay };
        step * (plan.slots - self.first) + slot - self.first
    }

    /// Moves on to the tape's present step, which has been computed.
    pub fn step(&mut self, (plan, engine, tape): (&Plan, &Engine, &Tape), weights: &[f64]) {
        self.now = if self.now + 1 == self.steps { 0 } else { self.now + 1 };
        self.elapsed += 1;
        match self.of_outputs.take() {
            Some((past, mut adjoints)) => {
                self.step_outputs((plan, engine, tape), &past, &mut adjoints);
                self.of_outputs = Some((past, adjoints));
            }
            None => self.step_layers(plan, weights, tape),
        }
    }

    /// An output's row is its derivative within this step, plus Σ ∂y/∂feed · S(feed) over the `past`.
    fn step_outputs(
        &mut self,
        at: (&Plan, &Engine, &Tape),
        past: &[Feed],
        adjoints: &mut Adjoints,
    ) {
        let plan = at.0;
        self.pick(plan, past);
        self.slopes.resize(past.len(), 0.0);
        for (output, slot) in plan.output().outputs().enumerate() {
            adjoints.of_output(at, output, past, &mut self.slopes);
            let (own, net) = (self.row(plan, slot, 0), &mut self.net[..1]);
            for (start, ring) in (0..).step_by(BLOCK).zip(&mut self.rings) {
                let len = BLOCK.min(plan.weights - start);
                adjoints.write_gradient(start, &mut net[0][..len]);
                net[0][len..padded(len)].fill(0.0);
                let slopes = Weights { values: &self.slopes, strides: (0, 1) };
                combine(net, slopes, ring, &self.picks, padded(len), true);
                ring[own][..len].copy_from_slice(&net[0][..len]);
            }
        }
    }

    fn pick(&mut self, plan: &Plan, feeds: &[Feed]) {
        self.picks.clear();
        for feed in feeds {
            self.picks.push(self.row(plan, feed.slot, feed.delay));
        }
    }

    /// A layer's rows are its slopes times W · S(feeds) plus the feeds' own values. That is a
    /// weighted sum of rows, like a forward pass with the weights in place of the samples.
    fn step_layers(&mut self, plan: &Plan, weights: &[f64], tape: &Tape) {
        let (window, present) = (tape.window(), tape.past(0));
        for layer in &plan.layers {
            let first = layer.first_layer_feed(plan.given);
            self.pick(plan, &layer.feeds[first..]);
            let outputs = &present[layer.outputs()];
            self.slopes.clear();
            self.slopes.resize(layer.units, 1.0);
            layer.transfer.scale_by_slope(&mut self.slopes, outputs, &present[layer.net_slot..]);

            let own = self.row(plan, layer.slot, 0);
            let values = &weights[layer.weights_of(first..layer.feeds.len())];
            let net = &mut self.net[..layer.units];
            let (mut feed, mut unit) = (0, 0);
            let reach = if self.loops_back { plan.weights } else { layer.weights().end };
            for (start, ring) in (0..reach).step_by(BLOCK).zip(&mut self.rings) {
                let len = padded(BLOCK.min(reach - start));
                combine(
                    net,
                    Weights { values, strides: (1, layer.units) },
                    ring,
                    &self.picks,
                    len,
                    false,
                );

                let (mut weight, end) =
                    (start.max(layer.offset), layer.weights().end.min(start + BLOCK));
                while weight < end {
                    let (value, count) = (
                        window[plan.place(layer.feeds[feed])],
                        (layer.units - unit).min(end - weight),
                    );
                    for (row, at) in net[unit..unit + count].iter_mut().zip(weight - start..) {
                        row[at] += value;
                    }
                    weight += count;
                    (feed, unit) = if unit + count == layer.units {
                        (feed + 1, 0)
                    } else {
                        (feed, unit + count)
                    };
                }

                with_simd!(|_simd| {
                    if layer.transfer == Transfer::Softmax {
                        let mut mean = Row::ZERO;
                        net.iter()
                            .zip(outputs)
                            .for_each(|(row, &a)| add_scaled(&mut mean[..len], a, &row[..]));
                        net.iter_mut().for_each(|row| add_scaled(&mut row[..len], -1.0, &mean[..]));
                    }
                    for ((row, net), slope) in ring[own..].iter_mut().zip(&*net).zip(&self.slopes) {
                        row.iter_mut()
                            .zip(&net[..len])
                            .for_each(|(entry, net)| *entry = slope * net);
                    }
                });
            }
        }
    }

    /// Writes `factor` times the derivatives of one output at the present step.
    pub fn write_row(&self, plan: &Plan, output: usize, factor: f64, out: &mut [f64]) {
        let row = self.row(plan, plan.output().slot + output, 0);
        for (out, ring) in out.chunks_mut(BLOCK).zip(&self.rings) {
            out.iter_mut().zip(ring[row].iter()).for_each(|(out, entry)| *out = factor * entry);
        }
    }
}
