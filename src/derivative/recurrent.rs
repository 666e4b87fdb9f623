//! The objective of a network that reads its own past.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut1};

use super::Objective;
use super::adjoints::Adjoints;
use super::criterion::{Criterion, Errors};
use super::system::{GaussNewton, Precision};
use super::tangents::Tangents;
use crate::data::Set;
use crate::error::Result;
use crate::graph::{Engine, Plan, Tape};
use crate::kernel::simd::{Aligned, LANES};
use crate::kernel::{add_scaled, dot};

/// Rows of J that are gathered before they are multiplied out.
const GATHERED: usize = 192;

/// Scaled recordings, laid end to end with one row for each step.
pub(crate) struct Sequence {
    /// The given slots after the constant.
    pub inputs: Array2<f64>,
    /// What the output should be at each step, or NaN.
    pub targets: Array2<f64>,
    pub weights: Option<Array2<f64>>,
    pub sets: Vec<Option<Set>>,
    /// Whether a run starts with the targets as its past outputs, as a closed loop does.
    pub starts_from_targets: bool,
}

impl Sequence {
    /// Fills the tape's history for a run that begins at `row`.
    pub fn start(&self, plan: &Plan, tape: &mut Tape, row: usize) {
        for delay in 1..=plan.depth {
            let past = tape.past_mut(delay);
            past[1..plan.given].copy_from_slice(row_of(&self.inputs, row - delay));
            past[plan.given..].fill(0.0);
        }
        if self.starts_from_targets {
            for (slot, targets) in plan.output().outputs().zip(self.targets.columns()) {
                let mut history = targets.slice(ndarray::s![row - plan.depth..row]).to_owned();
                hold_missing(history.view_mut());
                for (delay, target) in (1..=plan.depth).rev().zip(history) {
                    tape.past_mut(delay)[slot] = target;
                }
            }
        }
    }

    /// Runs over `rows` from the tape's state. `visit` sees each row as the tape's present step.
    #[inline(always)]
    pub fn run(
        &self,
        (plan, engine, tape): (&Plan, &mut Engine, &mut Tape),
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &Engine, &Tape),
    ) {
        for row in rows {
            tape.past_mut(0)[1..plan.given].copy_from_slice(row_of(&self.inputs, row));
            engine.step(plan, tape);
            visit(row, engine, tape);
            tape.advance();
        }
    }

    /// The output, target and weight of each target of `set` at `row`.
    #[inline(always)]
    fn scored(&self, set: Set, row: usize) -> impl Iterator<Item = (usize, f64, f64)> {
        let count = if self.sets[row] == Some(set) { self.targets.ncols() } else { 0 };
        let weight = move |o| self.weights.as_ref().map_or(1.0, |weights| weights[[row, o]]);
        let target = move |o| (o, self.targets[[row, o]], weight(o));
        (0..count).map(target).filter(|(_, target, weight)| !target.is_nan() && *weight > 0.0)
    }
}

/// Fills in a scaled history: a missing value repeats the one before it, or else the first that is
/// known, or else lies in the middle of the usual range.
pub(crate) fn hold_missing(mut history: ArrayViewMut1<f64>) {
    let mut held = history.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
    for value in &mut history {
        held = if value.is_nan() { held } else { *value };
        *value = held;
    }
}

#[inline(always)]
fn row_of(table: &Array2<f64>, row: usize) -> &[f64] {
    let values = table.as_slice().expect("a sequence is stored row by row");
    &values[row * table.ncols()..][..table.ncols()]
}

/// The error on one set's targets, over runs that each start from the measured past.
pub(crate) struct Recurrent<'a> {
    plan: &'a Plan,
    sequence: &'a Sequence,
    set: Set,
    runs: Vec<Range<usize>>,
    criterion: Criterion,
    engine: Engine,
    /// The steps that the tape holds, and so the length of a stretch of backpropagation.
    stretch: usize,
    tape: Tape,
    /// The factor on wᵀw that the error in training units includes.
    pub decay: f64,
    /// Stands in for the number of targets where their errors are correlated.
    pub independent_targets: Option<usize>,
}

impl<'a> Recurrent<'a> {
    pub fn new(
        plan: &'a Plan,
        sequence: &'a Sequence,
        set: Set,
        runs: &[Range<usize>],
        criterion: Criterion,
    ) -> Self {
        // Nothing after a run's last scored step can change the error.
        let trimmed = |run: &Range<usize>| {
            let last = run.clone().rfind(|&row| sequence.scored(set, row).next().is_some())?;
            Some(run.start..last + 1)
        };
        let runs: Vec<_> = runs.iter().filter_map(trimmed).collect();
        let longest = runs.iter().map(Range::len).max().unwrap_or(0);
        let stretch = longest.min(1024.max(4 * plan.depth)).max(1);
        let engine = Engine::new(plan, &vec![0.0; plan.weights]);
        Self {
            plan,
            sequence,
            set,
            runs,
            criterion,
            engine,
            stretch,
            tape: Tape::new(plan, stretch + 1),
            decay: 0.0,
            independent_targets: None,
        }
    }

    /// The correlation between each output's error and its previous one.
    pub fn error_correlation(&mut self, weights: &[f64]) -> f64 {
        self.engine.load(self.plan, weights);
        let (mut previous, mut products, mut squares) =
            (vec![0.0; self.plan.output().units], 0.0, f64::MIN_POSITIVE);
        for run in &self.runs {
            self.sequence.start(self.plan, &mut self.tape, run.start);
            let machine = (self.plan, &mut self.engine, &mut self.tape);
            self.sequence.run(machine, run.clone(), |row, _, tape| {
                let outputs = tape.outputs(self.plan);
                for (o, target, weight) in self.sequence.scored(self.set, row) {
                    let error = self.criterion.root_and_residual(o, weight, outputs[o], target).1;
                    products += error * std::mem::replace(&mut previous[o], error);
                    squares += error * error;
                }
            });
        }
        products / squares
    }

    fn scored_targets(&self) -> usize {
        let rows = self.runs.iter().cloned().flatten();
        rows.map(|row| self.sequence.scored(self.set, row).count()).sum()
    }

    fn errors(&self, sums: &[f64], weights: &[f64]) -> Errors {
        let mut errors = self.criterion.errors(sums);
        errors.training += if self.decay > 0.0 { self.decay * dot(weights, weights) } else { 0.0 };
        errors
    }

    /// Runs over `rows` from the tape's state, adding each output's loss to `sums`.
    fn forward(&mut self, rows: Range<usize>, sums: &mut [f64]) {
        self.sequence.run((self.plan, &mut self.engine, &mut self.tape), rows, |row, _, tape| {
            let outputs = tape.outputs(self.plan);
            for (o, target, weight) in self.sequence.scored(self.set, row) {
                sums[o] += weight * self.criterion.losses[o].value(outputs[o], target);
            }
        });
    }

    /// Backpropagates through one run, a stretch at a time from its end. Only the state at the start
    /// of each stretch is stored; the stretch is computed again when its turn comes.
    fn backward(&mut self, run: Range<usize>, sums: &mut [f64], adjoints: &mut Adjoints) {
        let stretch = self.stretch;
        let stretches =
            || run.clone().step_by(stretch).map(|start| start..run.end.min(start + stretch));
        self.sequence.start(self.plan, &mut self.tape, run.start);
        let mut states = Vec::new();
        for rows in stretches() {
            states.push(self.tape.history().to_vec());
            self.tape.restore(&states[states.len() - 1]);
            self.forward(rows, sums);
        }

        adjoints.begin_run();
        for (rows, state) in stretches().zip(&states).rev() {
            if rows.end < run.end {
                self.tape.restore(state);
                self.forward(rows.clone(), &mut vec![0.0; sums.len()]);
            }
            adjoints.begin_stretch(self.plan, rows.len());
            for row in rows.rev() {
                self.tape.retreat();
                let outputs = self.tape.outputs(self.plan);
                let seeds = self.sequence.scored(self.set, row).map(|(o, target, weight)| {
                    let descent = self.criterion.losses[o].descent(outputs[o], target);
                    (o, -2.0 * weight * self.criterion.training[o] * descent)
                });
                adjoints.step_back(self.plan, &self.engine, &self.tape, seeds);
            }
        }
    }

    /// Calls `visit` with the factor, the unscaled row of J and the residual of each scored target.
    fn for_each_row(&mut self, weights: &[f64], mut visit: impl FnMut(f64, &Tangents, usize, f64)) {
        self.engine.load(self.plan, weights);
        let mut tangents = Tangents::new(self.plan, &self.engine);
        for run in &self.runs {
            self.sequence.start(self.plan, &mut self.tape, run.start);
            tangents.begin_run();
            let machine = (self.plan, &mut self.engine, &mut self.tape);
            self.sequence.run(machine, run.clone(), |row, engine, tape| {
                tangents.step((self.plan, engine, tape), weights);
                let outputs = tape.outputs(self.plan);
                for (o, target, weight) in self.sequence.scored(self.set, row) {
                    let (root, residual) =
                        self.criterion.root_and_residual(o, weight, outputs[o], target);
                    visit(root, &tangents, o, residual);
                }
            });
        }
    }
}

impl Objective for Recurrent<'_> {
    fn targets(&self) -> usize {
        self.independent_targets.unwrap_or_else(|| self.scored_targets())
    }

    fn error(&mut self, weights: &[f64]) -> Errors {
        self.engine.load(self.plan, weights);
        let mut sums = vec![0.0; self.plan.output().units];
        for run in self.runs.clone() {
            self.sequence.start(self.plan, &mut self.tape, run.start);
            self.forward(run, &mut sums);
        }
        self.errors(&sums, weights)
    }

    fn gradient(&mut self, weights: &[f64], gradient: &mut [f64]) -> Errors {
        self.engine.load(self.plan, weights);
        let mut sums = vec![0.0; self.plan.output().units];
        let mut adjoints = Adjoints::new(self.plan, &self.engine, self.stretch);
        for run in self.runs.clone() {
            self.backward(run, &mut sums, &mut adjoints);
        }
        adjoints.write_gradient(0, gradient);
        add_scaled(gradient, 2.0 * self.decay, weights);
        self.errors(&sums, weights)
    }

    fn system(&self, memory_limit: u64) -> Result<GaussNewton> {
        let groups = [(1, self.plan.weights)];
        GaussNewton::new(self.scored_targets(), &groups, Tangents::values(self.plan), memory_limit)
    }

    /// Always in double precision: derivatives through time span too many orders of magnitude.
    fn linearize(&mut self, weights: &[f64], _: Precision, system: &mut GaussNewton) {
        system.own_decay = self.decay;
        let (plan, mut count) = (self.plan, 0);
        if let Some(dual) = &mut system.dual {
            let mut row = vec![0.0; plan.weights];
            self.for_each_row(weights, |root, tangents, output, residual| {
                tangents.write_row(plan, output, root, &mut row);
                for (weight, &entry) in row.iter().enumerate() {
                    dual.jacobian[0].slow_mut(weight)[count] = entry;
                }
                dual.residuals[count] = residual;
                count += 1;
            });
            dual.jacobian[0].fast_mut(0).fill(1.0);
            return system.finish_dual();
        }

        let stride = plan.weights.next_multiple_of(LANES).max(1);
        let mut rows = Aligned::zeros(GATHERED * stride);
        system.matrix.clear();
        self.for_each_row(weights, |root, tangents, output, _| {
            if count == GATHERED {
                system.matrix.outer_product(&rows, stride, true);
                count = 0;
            }
            tangents.write_row(plan, output, root, &mut rows[count * stride..][..plan.weights]);
            count += 1;
        });
        system.matrix.outer_product(&rows[..count * stride], stride, true);
    }
}
