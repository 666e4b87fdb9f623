//! Exact derivatives of outputs with respect to inputs, in the user's units.

mod samples;
mod steps;

use super::fitted::Fitted;
use crate::data::{Scaler, Step, Unknown};
use crate::error::{Error, Result};

/// The most derivatives in one result, which is 8 GB of them.
const MOST_DERIVATIVES: f64 = 1e9;

fn check_size(values: f64) -> Result<()> {
    let reason = || format!("it would hold over {MOST_DERIVATIVES:e} values; give it fewer rows");
    if values > MOST_DERIVATIVES { Err(Error::option("jacobian", reason())) } else { Ok(()) }
}

/// Slots, each with its derivative with respect to one column.
type Terms = Vec<(usize, f64)>;

/// The derivatives of a network's scaling.
struct Scaling {
    /// For each of the user's input columns.
    inputs: Vec<Terms>,
    /// Each output unit's column, and the derivative of that with respect to the unit.
    outputs: Vec<(usize, f64)>,
}

impl Scaling {
    fn of(fitted: &Fitted) -> Self {
        let mut slots = 1..;
        let mut inputs = Vec::new();
        for scaler in &fitted.inputs {
            let own = slots.by_ref().take(scaler.scaled_columns());
            inputs.extend(pull_back(scaler, own.map(|slot| vec![(slot, 1.0)]).collect()));
        }
        let slopes = fitted.output.gains().unwrap_or_default().into_iter().map(f64::recip);
        Self {
            inputs,
            outputs: fitted.output.origins().into_iter().flatten().zip(slopes).collect(),
        }
    }
}

/// Turns the terms of the processed columns into those of the user's.
fn pull_back(scaler: &Scaler, mut columns: Vec<Terms>) -> Vec<Terms> {
    for step in scaler.steps().iter().rev() {
        match step {
            Step::Keep { constants } => {
                let dropped = (0..constants.len()).filter(|&j| constants[j].is_some());
                dropped.for_each(|j| columns.insert(j, Vec::new()));
            }
            Step::Affine { gain, .. } => {
                for (terms, gain) in columns.iter_mut().zip(gain) {
                    terms.iter_mut().for_each(|(_, slope)| *slope *= gain);
                }
            }
            Step::Fill { unknowns } => {
                for j in (0..unknowns.len()).filter(|&j| matches!(unknowns[j], Unknown::Flagged(_)))
                {
                    columns.remove(j + 1);
                }
            }
            Step::Project { axes } => {
                let column = |j: usize| {
                    let each = axes.iter().zip(&columns).flat_map(|(axis, terms)| {
                        terms.iter().map(move |&(slot, slope)| (slot, slope * axis[j]))
                    });
                    each.collect()
                };
                columns = (0..axes[0].len()).map(column).collect();
            }
        }
    }
    columns
}
