//! How much each input matters to a model.

use std::fmt;

use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, s};

use super::held_out::evenly;
use crate::data::random::{Purpose, Random};
use crate::data::samples::{check_columns, check_values, rows_without_nan};
use crate::data::{Samples, Schema};
use crate::error::{Error, Result};
use crate::model::{Ensemble, Network, Part, Series, mean, mean_outputs, preparets, side_by_side};

/// The samples that a share is estimated on, which leaves it about 5% of itself in doubt.
const SAMPLES: usize = 4000;
/// A very wide model gets fewer, to stay near this many multiply-adds.
const MOST_WORK: f64 = 1e10;

/// For each input, the share of each output's variance that depends on it, alone or with others:
/// the total effect of Sobol, by Jansen's (1999) estimate E(y − y′)² / (2 var y), where y′ is the
/// output with that input taken from another sample.
///
/// It describes the model, not the world. Shares sum to about 1 for independent inputs whose effects
/// add. Interactions raise the sum, and so do correlated inputs whose effects cancel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// The name of each input. A categorical column counts as one.
    pub names: Vec<String>,
    /// A row for each input, and a column for each output.
    pub shares: Array2<f64>,
}

impl Importance {
    /// The inputs' rows with their mean share over the outputs, the largest first.
    pub fn ranked(&self) -> Vec<(usize, f64)> {
        let means = self.shares.rows().into_iter().map(|row| row.mean().unwrap_or(0.0));
        let mut ranked = Vec::from_iter(means.enumerate());
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

impl fmt::Display for Importance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.names.iter().map(|name| name.chars().count()).fold(5, usize::max);
        write!(f, "{:<width$}  share of variance", "input")?;
        let line = |(input, share): (usize, f64)| {
            write!(f, "\n{:<width$}  {:>6.1}%", self.names[input], 100.0 * share)
        };
        self.ranked().into_iter().try_for_each(line)
    }
}

/// # Importance
impl Network {
    /// The [`Importance`] of each input over the samples `x`.
    pub fn importance(&self, x: impl Samples) -> Result<Importance> {
        importance_of_samples(std::slice::from_ref(self), self.schema(), x.samples())
    }

    /// The same over recordings. Each input in turn is moved round in time, which keeps its own
    /// dynamics. A network with output feedback runs in its present loop.
    pub fn importance_series(&self, data: impl AsRef<[Series]>) -> Result<Importance> {
        let data = Vec::from_iter(data.as_ref().iter().map(Series::recording));
        importance_of_series(std::slice::from_ref(self), self.schema(), &data)
    }
}

/// # Importance
impl Ensemble {
    /// [`Network::importance`] for the mean of the members.
    pub fn importance(&self, x: impl Samples) -> Result<Importance> {
        importance_of_samples(self.members(), self.schema(), x.samples())
    }

    /// [`Network::importance_series`] for the mean of the members.
    pub fn importance_series(&self, data: impl AsRef<[Series]>) -> Result<Importance> {
        let data = Vec::from_iter(data.as_ref().iter().map(Series::recording));
        importance_of_series(self.members(), self.schema(), &data)
    }
}

pub(crate) fn importance_of_samples(
    members: &[Network],
    schema: Option<&Schema>,
    x: ArrayView2<f64>,
) -> Result<Importance> {
    let fitted = members[0].ready()?;
    check_columns("inputs", x, fitted.input_columns())?;
    check_values("inputs", x)?;
    let (complete, count) =
        (rows_without_nan(x, &fitted.absorbs_nan()), samples(members, x.ncols()));
    let rows = evenly(&Vec::from_iter((0..x.nrows()).filter(|&row| complete[row])), count);
    let rows = Vec::from_iter(rows.iter().copied().cycle().take(count));
    let mut others = rows.clone();
    Random::new(0, Purpose::Shuffle, 0).shuffle(&mut others);
    let outputs = |x: &Array2<f64>| mean_outputs(members, x.view());
    // By columns, which are what gets replaced, and what a network reads fastest.
    let own = Array2::from_shape_fn((rows.len(), x.ncols()).f(), |(row, j)| x[[rows[row], j]]);
    total_effects(schema, own, &x.select(Axis(0), &others), &outputs)
}

pub(crate) fn importance_of_series(
    members: &[Network],
    schema: Option<&Schema>,
    data: &[(ArrayView2<f64>, ArrayView2<f64>)],
) -> Result<Importance> {
    let (all, first) = (Part::joined(data, true)?, &members[0]);
    let (depth, total) = (first.graph().depth(), all.t.nrows());
    let end = total.min(samples(members, all.x.ncols()) + depth);
    // The golden section is as far as a shift can be from any period.
    let others = Vec::from_iter((0..end).map(|row| (row + total * 382 / 1000) % total));
    let outputs = |x: &Array2<f64>| {
        let within = all.recordings.iter().map(|rows| rows.start..rows.end.min(end));
        let series = within
            .filter(|rows| rows.len() > depth)
            .map(|rows| preparets(first, x.slice(s![rows.clone(), ..]), all.t.slice(s![rows, ..])));
        let series = series.collect::<Result<Vec<_>>>()?;
        mean(members.iter().map(|net| net.outputs_at_rows(&series)))
    };
    let x = all.x.slice(s![..end, ..]).to_owned();
    total_effects(schema, x, &all.x.select(Axis(0), &others), &outputs)
}

fn samples(members: &[Network], inputs: usize) -> usize {
    // Reading and scaling an input takes about as long as this many multiply-adds.
    const READING: usize = 40;
    let work: usize = members.iter().map(|net| net.num_weights() + READING * inputs).sum();
    ((MOST_WORK / (work as f64 * inputs as f64)) as usize).clamp(64, SAMPLES)
}

/// Replaces each input of `x` in turn by that of `others`.
fn total_effects(
    schema: Option<&Schema>,
    mut x: Array2<f64>,
    others: &Array2<f64>,
    outputs: &dyn Fn(&Array2<f64>) -> Result<Array2<f64>>,
) -> Result<Importance> {
    if x.nrows() == 0 {
        return Err(Error::Empty { what: "samples with all their inputs" });
    }
    let columns = schema.map_or_else(|| Schema::unnamed(x.ncols(), 0).inputs, |s| s.inputs.clone());
    let finite = |values: ndarray::ArrayView1<f64>| {
        Array1::from_iter(values.iter().copied().filter(|value| value.is_finite()))
    };
    let y = outputs(&x)?;
    let known = y.columns().into_iter().map(finite);
    let variances = Vec::from_iter(known.map(|y| if y.is_empty() { 0.0 } else { y.var(0.0) }));
    let mut shares = Array2::zeros((columns.len(), y.ncols()));
    for (input, place) in side_by_side(columns.iter().map(|column| column.width())).enumerate() {
        let place = s![.., place];
        let own = x.slice(place).to_owned();
        x.slice_mut(place).assign(&others.slice(place));
        let squares = (outputs(&x)? - &y).pow2();
        x.slice_mut(place).assign(&own);
        for (output, squares) in squares.columns().into_iter().enumerate() {
            let share = finite(squares).mean().unwrap_or(0.0) / (2.0 * variances[output]);
            shares[[input, output]] = if share.is_finite() { share } else { 0.0 };
        }
    }
    let name = |(index, column): (usize, crate::data::Column)| {
        column.name.unwrap_or_else(|| format!("x{}", index + 1))
    };
    Ok(Importance { names: columns.into_iter().enumerate().map(name).collect(), shares })
}
