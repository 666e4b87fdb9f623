//! Evening out skewed inputs, such as an age in days, before a network reads them.
//!
//! Such an input becomes u / (u + c), where u is its distance from its crowded end and c is the
//! median of that distance. That is an `elliotsig` unit, so a network that was trained on warped
//! inputs turns into an ordinary one with another layer in front.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::network::Network;
use super::part::Part;
use crate::data::{Scaler, Step, mapstd, removeconstantrows};
use crate::error::Result;
use crate::graph::{Layer, Source, Transfer};

/// Columns with a smaller skewness are left as they are.
const SKEWED: f64 = 1.0;

#[derive(Clone, Debug)]
pub(crate) struct Warp(Vec<Skewed>);

#[derive(Clone, Debug)]
struct Skewed {
    column: usize,
    range: [f64; 2],
    /// u / c = (x − origin) · gain
    origin: f64,
    gain: f64,
}

impl Warp {
    /// The warp of the skewed columns of `x`, if it has any and `net` is static and only
    /// standardises its one input.
    pub fn new(net: &Network, x: ArrayView2<f64>) -> Option<Self> {
        let plain = net.settings.input_processing == [removeconstantrows(), mapstd()];
        if !plain || net.graph.is_dynamic() || net.graph.input_columns.is_some() {
            return None;
        }
        let skewed = |column: usize| {
            let x = x.column(column);
            let skewness = ((&x - x.mean()?) / x.std(0.0)).powi(3).mean()?;
            let range = [f64::min, f64::max].map(|extreme| x.fold(x[0], |a, &b| extreme(a, b)));
            let origin = range[usize::from(skewness < 0.0)];
            let mut distances =
                Vec::from_iter(x.iter().map(|x| (x - origin).abs()).filter(|&u| u > 0.0));
            distances.sort_by(f64::total_cmp);
            let median = *distances.get(distances.len() / 2)?;
            let gain = skewness.signum() / median;
            // A column of two values is skewed, but has no shape to even out.
            let wanted = skewness.abs() > SKEWED && 2.0 * median < range[1] - range[0];
            (wanted && gain.abs() < 1e100).then_some(Skewed { column, range, origin, gain })
        };
        let columns = Vec::from_iter((0..x.ncols()).filter_map(skewed));
        (!columns.is_empty()).then_some(Self(columns))
    }

    /// The same warp, for a network that goes on to train on `x`.
    pub fn covering(&self, x: ArrayView2<f64>) -> Self {
        let widened = |own: &Skewed| {
            let range = x.column(own.column).fold(own.range, |[a, b], &x| [a.min(x), b.max(x)]);
            Skewed { range, ..*own }
        };
        Self(self.0.iter().map(widened).collect())
    }

    pub fn apply(&self, part: &Part) -> Part {
        let mut part = part.clone();
        for Skewed { column, origin, gain, .. } in &self.0 {
            part.x.column_mut(*column).mapv_inplace(|x| {
                let net_input = (x - origin) * gain;
                net_input / (1.0 + net_input.abs())
            });
        }
        part
    }

    /// The network that gives on plain inputs what `inner` gives on warped ones.
    pub fn absorb(&self, inner: &Network) -> Result<Network> {
        let fitted = inner.ready()?;
        let (scaler, origins) = (&fitted.inputs[0], fitted.inputs[0].origins());
        let (mut steps, mut ranges) = (scaler.steps().to_vec(), scaler.ranges().to_vec());
        self.0.iter().for_each(|own| ranges[own.column] = Some(own.range));
        // A column that was constant in training has been dropped.
        let place = |own: &Skewed| origins.iter().position(|&origin| origin == Some(own.column));
        let kept = Vec::from_iter(self.0.iter().filter_map(|own| Some((place(own)?, own))));
        let (Some(Step::Affine { offset, gain, base }), false) =
            (steps.last_mut(), kept.is_empty())
        else {
            return Ok(inner.clone());
        };

        let (mut direct, mut biases) = (inner.iw(0, 0)?, inner.b(0)?);
        let mut picks = Array2::zeros((kept.len(), origins.len()));
        let mut through = Array2::zeros((direct.nrows(), kept.len()));
        for (unit, &(j, own)) in kept.iter().enumerate() {
            let weights = direct.column(j).to_owned();
            picks[[unit, j]] = 1.0;
            through.column_mut(unit).assign(&(&weights * gain[j]));
            biases.scaled_add(base[j] - offset[j] * gain[j], &weights);
            direct.column_mut(j).fill(0.0);
            (offset[j], gain[j], base[j]) = (own.origin, own.gain, 0.0);
        }

        let mut net = Network { fitted: None, ..inner.clone() };
        for link in net.graph.layers.iter_mut().flat_map(|layer| &mut layer.links) {
            if let Source::Layer(layer) = &mut link.source {
                *layer += 1;
            }
        }
        net.graph.layers[0] = net.graph.layers[0].clone().reads(Source::Layer(0), 0);
        let front = Layer::hidden(kept.len(), Transfer::Elliotsig).without_bias();
        net.graph.layers.insert(0, front.reads(Source::Input(0), 0));
        net.configure_with([Scaler::from_steps(steps, ranges)?], fitted.output.clone())?;
        let later = &fitted.weights[fitted.plan.layers[0].weights().end..];
        let matrices = [picks, biases.insert_axis(Axis(1)), direct, through];
        let first = matrices.iter().flat_map(|matrix| matrix.t().into_iter());
        net.setwb(&Array1::from_iter(first.chain(later).copied()))?;
        Ok(net)
    }
}
