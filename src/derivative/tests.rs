//! Every fast path against a plain dense twin, and the twin against central differences.

use std::ops::Range;

use ndarray::{Array1, Array2, s};

use super::*;
use crate::data::Set;
use crate::data::random::{Purpose, Random};
use crate::graph::{Graph, Layer, Loop, Plan, Shape, Source, Transfer};

const TRANSFERS: [Transfer; 8] = {
    use Transfer::*;
    [Tansig, Logsig, Poslin, Purelin, Satlin, Satlins, Radbas, Elliotsig]
};

/// A network with weights, and data in its own units.
struct Case {
    plan: Plan,
    weights: Vec<f64>,
    sequence: Sequence,
    runs: Vec<Range<usize>>,
    criterion: Criterion,
}

impl Case {
    fn new(
        graph: &Graph,
        (inputs, outputs): (usize, usize),
        rows: usize,
        loss: Loss,
        random: &mut Random,
    ) -> Self {
        let columns = |count: usize| (0..count).map(Some).collect();
        let plan =
            Plan::new(graph, &Shape { inputs: vec![columns(inputs)], output: columns(outputs) })
                .unwrap();
        let mut weights = Vec::new();
        for layer in &plan.layers {
            let bound = 1.2 / (layer.feeds.len() as f64).sqrt();
            weights.extend(layer.weights().map(|_| random.uniform(-bound, bound)));
        }
        let (gaps, weighted, cut) =
            (random.below(3) == 0, random.below(3) == 0, random.below(2) == 0);
        let rows = rows + plan.depth;
        let mut table = |columns, low, high| {
            Array2::from_shape_simple_fn((rows, columns), || random.uniform(low, high))
        };
        let sequence = Sequence {
            inputs: table(plan.given - 1, -1.0, 1.0),
            targets: table(outputs, 0.0, 1.0).mapv(|t| if gaps && t < 0.2 { f64::NAN } else { t }),
            weights: weighted.then(|| table(outputs, -0.2, 2.0).mapv(|weight| weight.max(0.0))),
            sets: vec![Some(Set::Train); rows],
            starts_from_targets: graph.output_feedback() == Some(Loop::Closed),
        };
        let middle = if cut && plan.is_recurrent() { plan.depth.midpoint(rows) } else { rows };
        let runs = vec![plan.depth..middle, middle..rows];
        let training: Vec<_> =
            (0..outputs).map(|_| random.uniform(0.1, 3.0) / rows as f64).collect();
        let criterion =
            Criterion { losses: vec![loss; outputs], user: training.clone(), training, fixed: 0.0 };
        Self { plan, weights, sequence, runs, criterion }
    }

    /// A random graph. With `dynamic`, it has delays with gaps and some kind of feedback.
    fn random(seed: u64, dynamic: bool) -> Self {
        let random = &mut Random::new(seed, Purpose::Data, 0);
        let (inputs, outputs) = ([1, 2, 3, 9, 17][random.below(5)], [1, 1, 2, 5][random.below(4)]);
        let (output, loss) = match random.below(8) {
            0 if outputs > 1 => (Transfer::Softmax, Loss::CrossEntropy),
            1 if outputs > 1 => {
                (Transfer::Softmax, [Loss::Squared, Loss::BinaryCrossEntropy][random.below(2)])
            }
            2 => (Transfer::Logsig, Loss::BinaryCrossEntropy),
            3 => (TRANSFERS[random.below(8)], Loss::Squared),
            4 => (Transfer::Purelin, [Loss::Absolute, Loss::Huber(0.4)][seed as usize % 2]),
            _ => (Transfer::Purelin, Loss::Squared),
        };
        let hidden = [0, 1, 1, 1, 2, 3][random.below(6)];
        let mut layers = Vec::new();
        for index in 0..=hidden {
            let mut layer =
                Layer::hidden([1, 2, 5, 7, 11][random.below(5)], TRANSFERS[random.below(8)]);
            if index == hidden {
                layer = Layer::output(output);
            }
            layer.bias = random.below(6) > 0;
            let sources = [Source::Input(0)].into_iter().chain((0..index).map(Source::Layer));
            for (position, source) in sources.enumerate() {
                if position == index || random.below(3) == 0 {
                    let delays = if dynamic && random.below(2) == 0 { vec![0, 2] } else { vec![0] };
                    layer = layer.reads(source, delays);
                }
            }
            layers.push(layer);
        }
        if dynamic {
            let source = if random.below(2) == 0 {
                Source::Feedback
            } else {
                Source::Layer(random.below(hidden + 1))
            };
            layers[0] = layers[0]
                .clone()
                .reads(source, [vec![1], vec![1, 2], vec![1, 4]][random.below(3)].clone());
        }
        let graph = Graph { feedback: Loop::Closed, ..Graph::new(layers) };
        let rows = [3, 20, 130, 300, 1100][random.below(5)];
        Self::new(&graph, (inputs, outputs), rows, loss, random)
    }

    fn weight(&self, row: usize, output: usize) -> f64 {
        let given = self.sequence.weights.as_ref().map_or(1.0, |weights| weights[[row, output]]);
        if self.sequence.targets[[row, output]].is_nan() { 0.0 } else { given }
    }

    fn objective(&self) -> Box<dyn Objective + '_> {
        let (Self { plan, sequence, .. }, criterion) = (self, self.criterion.clone());
        if plan.is_recurrent() {
            return Box::new(Recurrent::new(plan, sequence, Set::Train, &self.runs, criterion));
        }
        let weighted = sequence.weights.is_some() || sequence.targets.iter().any(|t| t.is_nan());
        let (samples, mut first) = (sequence.inputs.nrows(), 0);
        let blocks = Blocks::new(
            plan,
            super::Stored::Inputs(samples),
            weighted,
            samples % 20 == 0,
            |block| {
                for (n, row) in (first..samples).take(128).enumerate() {
                    block
                        .inputs
                        .iter_mut()
                        .zip(sequence.inputs.row(row))
                        .for_each(|(to, &x)| to[n] = x);
                    block
                        .targets
                        .iter_mut()
                        .zip(sequence.targets.row(row))
                        .for_each(|(to, t)| to[n] = t.max(0.0));
                    block
                        .weights
                        .iter_mut()
                        .enumerate()
                        .for_each(|(o, to)| to[n] = self.weight(row, o));
                }
                first += 128;
            },
        );
        let targets = sequence
            .targets
            .indexed_iter()
            .filter(|&((row, o), _)| self.weight(row, o) > 0.0)
            .count();
        Box::new(Feedforward::new(plan, blocks, criterion, targets, None))
    }

    /// The error, the residuals e and the Jacobian J, by the chain rule one scalar at a time.
    /// Each signal is a vector: its value, then its derivative with respect to each weight.
    fn twin(&self, weights: &[f64], derivatives: bool) -> (f64, Array1<f64>, Array2<f64>) {
        let (plan, width) = (&self.plan, if derivatives { weights.len() } else { 0 });
        let (mut error, mut residuals, mut jacobian) = (0.0, Vec::new(), Vec::new());
        for run in &self.runs {
            let mut tape = crate::graph::Tape::new(plan, 1);
            self.sequence.start(plan, &mut tape, run.start);
            let step = |values: &[f64]| {
                Array2::from_shape_fn((plan.slots, 1 + width), |(slot, k)| {
                    if k == 0 { values[slot] } else { 0.0 }
                })
            };
            let mut past: Vec<_> = (0..=plan.depth).map(|delay| step(tape.past(delay))).collect();
            for row in run.clone() {
                past[0].slice_mut(s![1..plan.given, 0]).assign(&self.sequence.inputs.row(row));
                for layer in &plan.layers {
                    let mut net = Array2::zeros((layer.units, 1 + width));
                    for (k, index) in layer.weights().enumerate() {
                        let (feed, unit) = (layer.feeds[k / layer.units], k % layer.units);
                        net.row_mut(unit)
                            .scaled_add(weights[index], &past[feed.delay].row(feed.slot));
                        if derivatives {
                            net[[unit, 1 + index]] += past[feed.delay][[feed.slot, 0]];
                        }
                    }
                    past[0]
                        .slice_mut(s![layer.outputs(), ..])
                        .assign(&plain_transfer(layer.transfer, net));
                }
                for (o, slot) in
                    plan.output().outputs().enumerate().filter(|&(o, _)| self.weight(row, o) > 0.0)
                {
                    let (y, t) = (past[0][[slot, 0]], self.sequence.targets[[row, o]]);
                    let (loss, descent, curvature) = match self.criterion.losses[o] {
                        Loss::Absolute => {
                            let e: f64 = t - y;
                            (e.abs(), 0.5 * e.signum(), 0.5 / e.abs().max(1e-3))
                        }
                        Loss::Huber(delta) if (t - y).abs() > delta => {
                            let share = delta / (t - y).abs();
                            (2.0 * delta * (t - y).abs() - delta * delta, share * (t - y), share)
                        }
                        Loss::Squared | Loss::Huber(_) => ((t - y).powi(2), t - y, 1.0),
                        Loss::CrossEntropy => (-t * y.ln(), 0.5 * t / y, 0.5 / y),
                        Loss::BinaryCrossEntropy => {
                            let curvature = 0.5 / (y * (1.0 - y));
                            (
                                -t * y.ln() - (1.0 - t) * (1.0 - y).ln(),
                                (t - y) * curvature,
                                curvature,
                            )
                        }
                    };
                    let weight = self.weight(row, o) * self.criterion.training[o];
                    let root = (weight * curvature).sqrt();
                    error += weight * loss;
                    residuals.push(root * descent / curvature);
                    jacobian.extend(past[0].slice(s![slot, 1..]).iter().map(|entry| root * entry));
                }
                past.rotate_right(1);
            }
        }
        let jacobian = Array2::from_shape_vec((residuals.len(), width), jacobian).unwrap();
        (error, residuals.into(), jacobian)
    }

    fn check_against_twin(&self, label: &str) {
        let (weights, mut objective) = (Array1::from(self.weights.clone()), self.objective());
        let (error, residuals, jacobian) = self.twin(&self.weights, true);
        let mut gradient = vec![0.0; weights.len()];
        // Sums of a thousand terms in another order: 1e-11 leaves room for cancellation.
        assert_close(&[objective.error(&self.weights).training], &[error], 1e-11, label);
        assert_close(
            &[objective.gradient(&self.weights, &mut gradient).training],
            &[error],
            1e-11,
            label,
        );
        assert_close(&gradient, &(-2.0 * jacobian.t().dot(&residuals)).to_vec(), 1e-11, label);

        let normal = jacobian.t().dot(&jacobian);
        for (precision, tolerance) in [(Precision::Mixed, 2e-6), (Precision::Double, 1e-11)] {
            let mut system = objective.system(u64::MAX).unwrap();
            objective.linearize(&self.weights, precision, &mut system);
            if system.dual.is_none() {
                let lower = |entry: &dyn Fn(usize, usize) -> f64| {
                    Vec::from_iter(
                        (0..weights.len())
                            .flat_map(|j| (j..weights.len()).map(move |i| entry(i, j))),
                    )
                };
                assert_close(
                    &lower(&|i, j| system.matrix.column(j)[i]),
                    &lower(&|i, j| normal[[i, j]]),
                    tolerance,
                    label,
                );
            }

            // Either form must solve the damped equations.
            let (decay, damping, mut step) = (0.03, 0.02, vec![0.0; weights.len()]);
            assert!(system.solve((&self.weights, &gradient), decay, damping, &mut step), "{label}");
            let step = Array1::from(step);
            let right = jacobian.t().dot(&residuals) - decay * &weights;
            assert_close(
                &(normal.dot(&step) + (decay + damping) * &step).to_vec(),
                &right.to_vec(),
                100.0 * tolerance,
                label,
            );
            if weights.len() < 150 && !weights.is_empty() {
                let eigenvalues = crate::kernel::principal_axes(normal.view()).unwrap().0;
                let gamma: f64 = eigenvalues.iter().map(|value| value / (value + decay)).sum();
                assert_close(
                    &[1.0 + system.effective_parameters(decay).unwrap()],
                    &[1.0 + gamma],
                    100.0 * tolerance,
                    label,
                );
            }
        }
    }

    fn check_against_differences(&self, label: &str) {
        let mut gradient = vec![0.0; self.weights.len()];
        self.objective().gradient(&self.weights, &mut gradient);
        let error = |index: usize, step: f64| {
            let mut weights = self.weights.clone();
            weights[index] += step;
            self.twin(&weights, false).0
        };
        let picked = || (0..gradient.len()).step_by(1 + gradient.len() / 40);
        // A step this short seldom crosses a kink, and leaves a rounding error near 1e-8.
        for index in picked() {
            let difference = (error(index, 1e-7) - error(index, -1e-7)) / 2e-7;
            assert!(
                (gradient[index] - difference).abs() < 1e-6 * (1.0 + difference.abs()),
                "{label}, weight {index}"
            );
        }
    }
}

/// Applies `transfer` to the first column, and the chain rule to the others.
fn plain_transfer(transfer: Transfer, mut net: Array2<f64>) -> Array2<f64> {
    if transfer == Transfer::Softmax {
        let exponentials = net.column(0).mapv(f64::exp);
        let a = &exponentials / exponentials.sum();
        let jacobian =
            Array2::from_shape_fn((a.len(), a.len()), |(i, j)| a[i] * (f64::from(i == j) - a[j]));
        net = jacobian.dot(&net);
        net.column_mut(0).assign(&a);
        return net;
    }
    for mut unit in net.rows_mut() {
        let n = unit[0];
        let (value, slope) = match transfer {
            Transfer::Tansig => (n.tanh(), n.cosh().powi(-2)),
            Transfer::Logsig => (1.0 / (1.0 + (-n).exp()), 0.25 * (n / 2.0).cosh().powi(-2)),
            Transfer::Poslin => (n.max(0.0), f64::from(n > 0.0)),
            Transfer::Satlin => (n.clamp(0.0, 1.0), f64::from(n > 0.0 && n < 1.0)),
            Transfer::Satlins => (n.clamp(-1.0, 1.0), f64::from(n.abs() < 1.0)),
            Transfer::Radbas => ((-n * n).exp(), -2.0 * n * (-n * n).exp()),
            Transfer::Elliotsig => (n / (1.0 + n.abs()), (1.0 + n.abs()).powi(-2)),
            Transfer::Purelin | Transfer::Softmax => (n, 1.0),
        };
        unit *= slope;
        unit[0] = value;
    }
    net
}

/// Compares two vectors relative to the largest expected entry.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, label: &str) {
    let scale = expected.iter().fold(1e-6, |scale: f64, value| scale.max(value.abs()));
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * scale,
            "{label}, entry {index}: {found} against {expected}"
        );
    }
}

#[test]
fn static_networks_match_the_dense_twin() {
    (0..200).for_each(|seed| Case::random(seed, false).check_against_twin(&format!("seed {seed}")));
}

#[test]
fn recurrent_networks_match_the_dense_twin() {
    (0..80).for_each(|seed| Case::random(seed, true).check_against_twin(&format!("seed {seed}")));
}

#[test]
fn static_gradients_match_central_differences() {
    (0..60).for_each(|seed| {
        Case::random(seed, false).check_against_differences(&format!("seed {seed}"))
    });
}

#[test]
fn gradients_through_time_match_central_differences() {
    (0..60).for_each(|seed| {
        Case::random(seed, true).check_against_differences(&format!("seed {seed}"))
    });
}

/// Closed loops with few outputs, whose hidden units have no rows of derivatives.
#[test]
fn wide_closed_loops_match_the_dense_twin() {
    let outputs = [(1, Transfer::Radbas), (2, Transfer::Purelin), (3, Transfer::Softmax)];
    for (outputs, transfer) in outputs {
        let first = Layer::hidden(19, Transfer::Tansig).reads(Source::Input(0), [0, 2]);
        let layers = [
            first.reads(Source::Feedback, [1, 4]),
            Layer::hidden(9, Transfer::Radbas)
                .reads(Source::Layer(0), 0)
                .reads(Source::Feedback, 1),
            Layer::output(transfer).reads(Source::Layer(0), 0).reads(Source::Layer(1), 0),
        ];
        let graph = Graph { feedback: Loop::Closed, ..Graph::new(layers) };
        let random = &mut Random::new(outputs as u64, Purpose::Data, 0);
        Case::new(&graph, (2, outputs), 400, Loss::Squared, random)
            .check_against_twin(&format!("{transfer}"));
    }
}

/// Lists of pairs too long to hold at once, a symmetric list of columns likewise, and many parts.
#[test]
fn large_shapes_match_the_dense_twin() {
    for (inputs, units, rows) in [(23, 23, 700), (260, 1, 600), (2, 3, 9000)] {
        let hidden = Layer::hidden(units, Transfer::Tansig).reads(Source::Input(0), 0);
        let graph =
            Graph::new([hidden, Layer::output(Transfer::Purelin).reads(Source::Layer(0), 0)]);
        let mut case = Case::new(
            &graph,
            (inputs, 1),
            rows,
            Loss::Squared,
            &mut Random::new(1, Purpose::Data, 0),
        );
        case.sequence.weights = None;
        case.sequence.targets.mapv_inplace(|target| target.max(0.1));
        case.check_against_twin(&format!("{inputs}-{units}-1"));
    }
}
