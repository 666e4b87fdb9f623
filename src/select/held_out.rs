//! From held-out errors to intervals: normalised conformal prediction (Papadopoulos, Gammerman and
//! Vovk, 2008), with a small network for the size of the noise.

use ndarray::{Array1, Array2, Axis};

use super::task::in_parallel;
use crate::data::samples::has_nan;
use crate::error::Result;
use crate::model::{Band, Calibration, Network, Part, Prior, fitnet};

/// Fewer held-out errors say nothing of an interval.
pub(super) const FEWEST_ERRORS: usize = 4;
/// With fewer errors, or more outputs, the noise is taken to be even.
const FEWEST_FOR_NOISE: usize = 80;
const MOST_OUTPUTS: usize = 20;
/// With more inputs, the noise is a function of the output alone.
const MOST_INPUTS: usize = 50;
const MOST_ERRORS: usize = 5000;
const MOST_SCORES: usize = 999;
const FOLDS: usize = 4;
/// A larger error is an overflow. A smaller scale would make the scores one.
pub(super) const LARGEST_ERROR: f64 = 1e140;
pub(super) const SMALLEST_SCALE: f64 = 1e-150;

/// A model's outputs on samples that it was not trained on.
pub(super) struct HeldOut {
    pub x: Array2<f64>,
    pub t: Array2<f64>,
    pub y: Array2<f64>,
    /// The standard deviation of its members.
    pub deviation: Array2<f64>,
}

impl HeldOut {
    pub fn select(&self, rows: &[usize]) -> Self {
        let [x, t, y, deviation] =
            [&self.x, &self.t, &self.y, &self.deviation].map(|table| table.select(Axis(0), rows));
        Self { x, t, y, deviation }
    }

    /// For a model whose first member is `net`, unless some output has too few errors.
    pub fn calibration(
        &self,
        net: &Network,
        free_run: Option<Vec<Band>>,
    ) -> Result<Option<Calibration>> {
        let bands = (0..self.t.ncols()).map(|output| self.band(output, net));
        let bands = bands.collect::<Result<Option<Vec<_>>>>()?;
        let feedback = net.graph().output_feedback();
        Ok(bands.map(|outputs| Calibration { feedback, outputs, free_run }))
    }

    fn band(&self, output: usize, net: &Network) -> Result<Option<Band>> {
        let [t, y, deviation] =
            [&self.t, &self.y, &self.deviation].map(|table| table.column(output));
        let known =
            Vec::from_iter((0..t.len()).filter(|&row| (t[row] - y[row]).abs() < LARGEST_ERROR));
        if known.len() < FEWEST_ERRORS {
            return Ok(None);
        }
        let rows = evenly(&known, MOST_ERRORS);
        let [t, y, deviation] = [t, y, deviation].map(|column| column.select(Axis(0), &rows));
        let errors = (&t - &y).abs();
        // The offset keeps an error that happens to be near 0 from weighing heavily.
        let offset = (0.1 * errors.sum() / rows.len() as f64).max(SMALLEST_SCALE);
        let logarithms = errors.mapv(|error| (error + offset).ln());
        let scored = |noise, predicted: &Array1<f64>| {
            let mut sorted = predicted.to_vec();
            sorted.sort_by(f64::total_cmp);
            let bounds = [sorted[sorted.len() / 50], sorted[sorted.len() - 1 - sorted.len() / 50]];
            let scale = |row| Band::scale(bounds, predicted[row], deviation[row]);
            let scales = Array1::from_shape_fn(rows.len(), scale);
            let scores = &errors / &scales;
            // Minus the log-likelihood of Laplace errors that are in proportion to the scales.
            let misfit = scales.ln().sum() / rows.len() as f64 + scores.sum().ln();
            (misfit, Band { noise, growth: None, bounds, scores: quantiles(scores.to_vec()) })
        };
        let even = Array1::from_elem(rows.len(), logarithms.sum() / rows.len() as f64);
        let (mut lowest, mut best) = scored(None, &even);
        if rows.len() < FEWEST_FOR_NOISE || self.t.ncols() > MOST_OUTPUTS {
            return Ok(Some(best));
        }

        let x = self.x.select(Axis(0), &rows);
        let reads_inputs =
            !net.graph().is_dynamic() && x.ncols() <= MOST_INPUTS && !has_nan(x.view());
        let features = Band::features(reads_inputs.then(|| x.view()), y.view());
        for hidden in [&[][..], &[3]] {
            // Where nothing varies, there is no noise to learn.
            let Ok((noise, predicted)) = cross_fit(hidden, &features, &logarithms, net) else {
                break;
            };
            let (misfit, band) = scored(Some(noise), &predicted);
            if misfit + 0.003 + 2.0 / (rows.len() as f64) < lowest {
                (lowest, best) = (misfit, band);
            }
        }
        Ok(Some(best))
    }
}

/// A network trained on every row, and each row's output from one that was not trained on it.
fn cross_fit(
    hidden: &[usize],
    x: &Array2<f64>,
    t: &Array1<f64>,
    model: &Network,
) -> Result<(Network, Array1<f64>)> {
    // Neighbouring errors of a series are alike, so they stay together.
    let series = model.graph().is_dynamic();
    let fold_of = |row: usize| if series { row * FOLDS / t.len() } else { row % FOLDS };
    let kind = fitnet([]).reshaped(hidden, None)?.threads(1);
    let fits = in_parallel(FOLDS + 1, model.settings().threads, &|fold, _| {
        let rows = Vec::from_iter((0..t.len()).filter(|&row| fold_of(row) != fold));
        let (x, t) = (x.select(Axis(0), &rows), t.select(Axis(0), &rows).insert_axis(Axis(1)));
        kind.afresh(0, fold as u32).fit_bayesian(
            &Part { x, t, recordings: Vec::new() },
            Prior::Cautious,
            40,
        )
    });
    let mut nets = fits.into_iter().map(|fit| Ok(fit?.net)).collect::<Result<Vec<_>>>()?;
    let outputs = nets[..FOLDS].iter().map(|net| net.sim(x)).collect::<Result<Vec<_>>>()?;
    let predicted = Array1::from_shape_fn(t.len(), |row| outputs[fold_of(row)][[row, 0]]);
    Ok((nets.remove(FOLDS), predicted))
}

/// The scores in order, or fewer that give the same conformal quantiles.
pub(super) fn quantiles(mut scores: Vec<f64>) -> Vec<f64> {
    scores.sort_by(f64::total_cmp);
    let (count, kept) = (scores.len(), scores.len().min(MOST_SCORES));
    (1..=kept).map(|k| scores[(k * (count + 1)).div_ceil(kept + 1) - 1].min(1e99)).collect()
}

/// At most so many of the `items`, evenly spaced.
pub(super) fn evenly<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|k| items[k * items.len() / count].clone()).collect()
}
