//! How large a model's errors were on samples that it had not seen.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::graph::Loop;
use crate::model::Network;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    /// The loop in which the errors of `outputs` were measured.
    pub feedback: Option<Loop>,
    pub outputs: Vec<Band>,
    /// With output feedback, each output's errors by the steps since the targets were last measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub free_run: Option<Vec<Band>>,
}

/// The interval of one output is y ± q √(s² + v), where s is the size of a typical error there,
/// v is the members' variance, and q is a quantile of the `scores`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Band {
    /// Gives ln s from the output, after the inputs if it reads them.
    pub noise: Option<Network>,
    /// Or else gives it from the steps of a free run. With neither, s is constant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The lowest and highest ln s.
    pub bounds: [f64; 2],
    /// Held-out values of |t − y| / √(s² + v), in increasing order.
    pub scores: Vec<f64>,
}

/// Points (ln steps, ln s) that are joined by straight lines. The last line goes on without end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Growth(pub Vec<[f64; 2]>);

impl Growth {
    /// ln s after so many `steps`, from 1 up.
    pub fn at(&self, steps: usize) -> f64 {
        let (points, place) = (&self.0, (steps as f64).ln());
        let next = points.partition_point(|point| point[0] < place).clamp(1, points.len() - 1);
        let ([x0, y0], [x1, y1]) = (points[next - 1], points[next]);
        y0 + (y1 - y0) * (place - x0).max(0.0) / (x1 - x0)
    }

    fn is_valid(&self) -> bool {
        self.0.len() >= 2 && self.0.is_sorted_by(|a, b| a[0] < b[0])
    }
}

impl Band {
    /// ln s never goes past this, so that s is finite.
    pub const HIGHEST: f64 = 399.0;

    /// What the noise network reads.
    pub fn features(x: Option<ArrayView2<f64>>, y: ArrayView1<f64>) -> Array2<f64> {
        let y = y.insert_axis(Axis(1));
        x.map_or_else(|| y.to_owned(), |x| concatenate![Axis(1), x, y])
    }

    /// ln s for each of the outputs `y`. `steps` gives how long each row has run freely.
    pub fn logarithms(
        &self,
        x: Option<ArrayView2<f64>>,
        y: ArrayView1<f64>,
        steps: &dyn Fn(usize) -> usize,
    ) -> Result<Array1<f64>> {
        Ok(match (&self.noise, &self.growth) {
            (Some(noise), _) => {
                let reads_inputs = noise.ready()?.input_columns() > 1;
                noise.sim(Self::features(x.filter(|_| reads_inputs), y))?.remove_axis(Axis(1))
            }
            (None, Some(growth)) => Array1::from_shape_fn(y.len(), |row| growth.at(steps(row))),
            (None, None) => Array1::zeros(y.len()),
        })
    }

    /// √(s² + v). Where ln s is unknown, it is taken at its highest.
    pub fn scale([low, high]: [f64; 2], logarithm: f64, deviation: f64) -> f64 {
        logarithm.min(high).max(low).exp().hypot(deviation)
    }

    /// The conformal quantile: of n scores, the ⌈level · (n + 1)⌉-th (Vovk, Gammerman and Shafer,
    /// 2005). Past the last, it grows as an exponential tail does.
    pub fn quantile(&self, level: f64) -> f64 {
        let places = self.scores.len() as f64 + 1.0;
        let rank = (level * places - 1e-9).ceil().max(1.0) as usize;
        let beyond = || self.scores[self.scores.len() - 1] * -(1.0 - level).ln() / places.ln();
        self.scores.get(rank - 1).copied().unwrap_or_else(beyond)
    }

    fn is_valid(&self, inputs: usize) -> bool {
        let suits = |noise: &Network| {
            !noise.graph.is_dynamic()
                && noise.ready().is_ok_and(|own| {
                    [1, inputs + 1].contains(&own.input_columns()) && own.output.columns() == 1
                })
        };
        self.noise.iter().all(suits)
            && self.growth.iter().all(Growth::is_valid)
            && self.bounds.is_sorted()
            && self.bounds[1] <= Self::HIGHEST
            && self.scores.is_sorted()
            && self.scores.first() >= Some(&0.0)
            && self.scores.last() < Some(&1e100)
    }
}

impl Calibration {
    /// Checks what a file holds against the model's first member.
    pub fn check(&self, net: &Network) -> Result<()> {
        let fitted = net.ready()?;
        let inputs = if net.graph.is_dynamic() { 0 } else { fitted.input_columns() };
        let valid = |bands: &Vec<Band>| {
            bands.len() == fitted.output.columns() && bands.iter().all(|band| band.is_valid(inputs))
        };
        if valid(&self.outputs) && self.free_run.iter().all(valid) {
            return Ok(());
        }
        Err(Error::option("calibration", "it needs increasing scores and bounds for each output"))
    }
}

/// The calibration that a lone network's file held, with the network as it was then.
#[derive(Clone, Debug, Default)]
pub(in crate::model) struct KeptCalibration(Option<Arc<(Network, Calibration)>>);

/// It is no part of the network's value, as no call of a network can show it.
impl PartialEq for KeptCalibration {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Network {
    pub(in crate::model) fn keeping(self, calibration: Option<Calibration>) -> Self {
        let kept = calibration.map(|calibration| Arc::new((self.clone(), calibration)));
        Self { kept: KeptCalibration(kept), ..self }
    }

    /// The calibration that it was loaded with, if it still gives the outputs that it gave then.
    pub(in crate::model) fn kept_calibration(&self) -> Option<Calibration> {
        let (then, calibration) = self.kept.0.as_deref()?;
        let now =
            if then.graph.feedback == Loop::Open { self.openloop() } else { self.closeloop() };
        let same = now.is_ok_and(|now| now.graph == then.graph && now.fitted == then.fitted);
        same.then(|| calibration.clone())
    }
}
