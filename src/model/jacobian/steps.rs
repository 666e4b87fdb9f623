//! The derivatives of a stepper's next outputs, by backpropagation through time.

use ndarray::{Array4, ArrayView2, s};

use super::{Scaling, check_size};
use crate::data::Samples;
use crate::data::samples::{check_columns, check_values};
use crate::error::{Error, Result};
use crate::graph::{Plan, Tape};
use crate::kernel::dot;
use crate::model::{EnsembleStepper, Stepper, mean};

impl Stepper {
    /// The derivatives of the next outputs with respect to the next inputs, which are the rows of
    /// `future`, indexed `[output step, output, input step, input]`. The stepper does not move.
    ///
    /// They are exact through the feedback, in the user's units, and 0 for an input that comes too
    /// late to reach the output. They are what a predictive controller optimises with.
    pub fn jacobian(&self, future: impl Samples) -> Result<Array4<f64>> {
        self.jacobian_of_view(future.samples())
    }

    fn jacobian_of_view(&self, future: ArrayView2<f64>) -> Result<Array4<f64>> {
        let (fitted, plan) = (&self.predictor.fitted, &self.predictor.fitted.plan);
        check_columns("inputs", future, self.predictor.columns)?;
        check_values("inputs", future)?;
        self.predictor.require_known(future)?;
        let ((steps, inputs), outputs) = (future.dim(), fitted.output.columns());
        let each_step = (steps as f64 * (outputs * inputs) as f64).max(plan.slots as f64);
        check_size(steps as f64 * each_step)?;

        let (mut predictor, scaling) = (self.predictor.clone(), Scaling::of(fitted));
        predictor.tape = Tape::new(plan, steps + 1);
        predictor.tape.restore(self.predictor.tape.history());
        // The derivative with respect to each value on the tape.
        let (mut adjoints, mut deltas) = (vec![0.0; (plan.depth + steps) * plan.slots], Vec::new());
        let mut slopes = Array4::zeros((steps, outputs, steps, inputs));
        for (last, row) in future.rows().into_iter().enumerate() {
            if !predictor.compute(&row.to_vec()).iter().all(|y| y.is_finite()) {
                return Err(Error::RunOverflows { step: last as isize, left_range: None });
            }
            for (unit, &(output, slope)) in scaling.outputs.iter().enumerate() {
                adjoints.fill(0.0);
                adjoints[(plan.depth + last) * plan.slots + plan.output().slot + unit] = slope;
                for step in (0..=last).rev() {
                    let window = &mut adjoints[step * plan.slots..];
                    let values = predictor.tape.past(last + 1 - step);
                    carry_back(plan, &fitted.weights, values, window, &mut deltas);
                    let own = &window[plan.depth * plan.slots..];
                    for (input, terms) in scaling.inputs.iter().enumerate() {
                        slopes[[last, output, step, input]] =
                            terms.iter().fold(0.0, |sum, &(slot, factor)| sum + factor * own[slot]);
                    }
                }
            }
        }
        for ((step, input), _) in future.indexed_iter().filter(|(_, x)| x.is_nan()) {
            slopes.slice_mut(s![.., .., step, input]).fill(f64::NAN);
        }
        Ok(slopes)
    }
}

impl EnsembleStepper {
    /// The mean of the members' [`jacobian`](Stepper::jacobian).
    pub fn jacobian(&self, future: impl Samples) -> Result<Array4<f64>> {
        mean(self.members().iter().map(|stepper| stepper.jacobian(future.samples())))
    }
}

/// Backpropagates through one step whose slots hold `values`. `window` holds the adjoints of its
/// history and then its own.
fn carry_back(
    plan: &Plan,
    weights: &[f64],
    values: &[f64],
    window: &mut [f64],
    deltas: &mut Vec<f64>,
) {
    for layer in plan.layers.iter().rev().filter(|layer| layer.units > 0) {
        window[plan.depth * plan.slots..][layer.outputs()].clone_into(deltas);
        layer.transfer.pull_back(deltas, &values[layer.outputs()], &values[layer.net_slot..]);
        for (&feed, weights) in layer.feeds.iter().zip(weights[layer.weights()].chunks(layer.units))
        {
            window[plan.place(feed)] += dot(weights, deltas);
        }
    }
}
