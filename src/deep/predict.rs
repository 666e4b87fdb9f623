//! Predicting and testing.

use ndarray::{Array1, Array2, ArrayRef, ArrayViewD, Axis, Dimension};

use super::loss::{Loss, Metric};
use super::network::DeepNetwork;
use super::observations::{Labelled, Observations};
use crate::error::{Error, Result};

/// A row of predictions for each sample of `x`, in the units of the targets.
///
/// A row does not depend on the other samples, to the bit. An output that is an image is flattened,
/// with its channels running fastest. The work is shared among the threads of rayon's pool.
///
/// The network keeps the tables and buffers of its first prediction for the next.
pub fn minibatchpredict(
    net: &DeepNetwork,
    x: &ArrayRef<f32, impl Dimension>,
) -> Result<Array2<f32>> {
    net.predict_all(x.view().into_dyn())
}

/// The prediction for one sample, which has no axis of samples.
///
/// It has the same bits as that sample's row of [`minibatchpredict`], and runs on one thread.
pub fn predict(net: &DeepNetwork, sample: &ArrayRef<f32, impl Dimension>) -> Result<Array1<f32>> {
    Ok(net.predict_all(sample.view().into_dyn().insert_axis(Axis(0)))?.remove_axis(Axis(0)))
}

/// The `metric` of the predictions for `x` against the targets `t`.
pub fn testnet(
    net: &DeepNetwork,
    x: &ArrayRef<f32, impl Dimension>,
    t: &ArrayRef<f32, impl Dimension>,
    metric: Metric,
) -> Result<f64> {
    net.test(&Labelled::new(&net.plan, x.view().into_dyn(), t.view().into_dyn())?, metric)
}

impl DeepNetwork {
    fn predict_all(&self, x: ArrayViewD<f32>) -> Result<Array2<f32>> {
        let x = Observations::new("inputs", x, self.plan.input())?;
        let shape = (x.len(), self.plan.output().output.values());
        Ok(Array2::from_shape_vec(shape, self.finite_outputs(&x)?).expect("each sample has a row"))
    }

    fn test(&self, data: &Labelled, metric: Metric) -> Result<f64> {
        let channels = self.plan.output().output.channels;
        if metric == Metric::CrossEntropy {
            Loss::CrossEntropy.check(&self.plan, data)?;
        }
        if metric == Metric::Accuracy && channels < 2 {
            return Err(Error::option("metric", "accuracy needs an output for each class"));
        }
        Ok(metric.measure(&self.finite_outputs(&data.x)?, data.t.values(), channels))
    }

    fn finite_outputs(&self, x: &Observations) -> Result<Vec<f32>> {
        let y = self.predictor.outputs(&self.plan, self.trained()?, x, None);
        let Some(at) = y.iter().position(|y| !y.is_finite()) else { return Ok(y) };
        x.check(0..x.len())?;
        Err(Error::Overflow { row: at / self.plan.output().output.values() })
    }
}
