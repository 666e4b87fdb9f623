//! The derivatives of a static network, by backpropagation on a block of samples at a time.

use ndarray::{Array3, ArrayView2, s};

use super::{Scaling, check_size};
use crate::data::Samples;
use crate::data::samples::has_nan;
use crate::error::Result;
use crate::graph::{Plan, Transfer};
use crate::kernel::simd::with_simd;
use crate::kernel::{BLOCK, Row, Weights, add_scaled, combine, padded};
use crate::model::feeder::Feeder;
use crate::model::fitted::Given;
use crate::model::{Ensemble, Network, mean};

const TILE: usize = 8;

/// # Derivatives
impl Network {
    /// ∂y/∂x at each row of `x`, indexed `[sample, output, input]`, in the user's units.
    ///
    /// It is NaN where the output or that input is. For a dynamic network see
    /// [`Stepper::jacobian`](crate::Stepper::jacobian).
    ///
    /// ```
    /// use shallownet::prelude::*;
    ///
    /// let x = Array1::linspace(0.0, 6.0, 100);
    /// let mut net = fitnet([8]).seed(1);
    /// net.train(&x, x.mapv(f64::sin))?;
    /// assert!((net.jacobian([1.0])?[[0, 0, 0]] - 1f64.cos()).abs() < 0.01);
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    #[doc(alias = "gradient", alias = "derivative")]
    pub fn jacobian(&self, x: impl Samples) -> Result<Array3<f64>> {
        self.jacobian_of_view(x.samples())
    }

    fn jacobian_of_view(&self, x: ArrayView2<f64>) -> Result<Array3<f64>> {
        self.require_static("jacobian")?;
        let (y, fitted) = (self.sim(x)?, self.ready()?);
        let (plan, scaling) = (&fitted.plan, Scaling::of(fitted));
        let (inputs, each_sample) = (x.ncols(), x.ncols() * y.ncols());
        check_size(x.nrows() as f64 * each_sample as f64)?;

        let feeder = Feeder::new(fitted, Given { x: x.view(), measured: x.view() });
        let (mut values, mut scratch) = (vec![Row([1.0; BLOCK]); plan.slots], Vec::new());
        let (mut adjoints, mut slopes) = (values.clone(), vec![0.0; x.nrows() * each_sample]);
        for (first, slopes) in
            (0..).step_by(BLOCK).zip(slopes.chunks_mut(BLOCK * each_sample.max(1)))
        {
            let picked = Vec::from_iter(first..x.nrows().min(first + BLOCK));
            let len = padded(picked.len());
            feeder.load(&picked, &mut values[1..plan.given], &mut scratch);
            plan.forward(&fitted.weights, &mut values, len);
            for (unit, &(output, slope)) in scaling.outputs.iter().enumerate() {
                adjoints.iter_mut().for_each(|row| row[..len].fill(0.0));
                adjoints[plan.output().slot + unit].fill(slope);
                carry_back(plan, &fitted.weights, &values, &mut adjoints, len);
                // A cache line of samples at a time, so that neither side is read across its rows.
                for (tile, slopes) in slopes.chunks_mut(TILE * each_sample.max(1)).enumerate() {
                    for (input, terms) in scaling.inputs.iter().enumerate() {
                        let mut sums = [0.0; TILE];
                        for &(slot, factor) in terms {
                            add_scaled(&mut sums, factor, &adjoints[slot][tile * TILE..][..TILE]);
                        }
                        let places = slopes[output * inputs + input..].iter_mut();
                        places.step_by(each_sample).zip(sums).for_each(|(place, sum)| *place = sum);
                    }
                }
            }
        }

        let slopes = Array3::from_shape_vec((x.nrows(), y.ncols(), inputs), slopes);
        let mut slopes = slopes.expect("it was made for that shape");
        if has_nan(x) {
            for ((row, input), _) in x.indexed_iter().filter(|(_, x)| x.is_nan()) {
                slopes.slice_mut(s![row, .., input]).fill(f64::NAN);
            }
            for row in (0..y.nrows()).filter(|&row| y.row(row).iter().any(|y| y.is_nan())) {
                slopes.slice_mut(s![row, .., ..]).fill(f64::NAN);
            }
        }
        Ok(slopes)
    }
}

/// # Derivatives
impl Ensemble {
    /// The mean of the members' [`jacobian`](Network::jacobian).
    pub fn jacobian(&self, x: impl Samples) -> Result<Array3<f64>> {
        mean(self.members().iter().map(|net| net.jacobian(x.samples())))
    }
}

/// Carries the `adjoints` of the output slots back to every slot, on a block that holds `values`.
fn carry_back(plan: &Plan, weights: &[f64], values: &[Row], adjoints: &mut [Row], len: usize) {
    for layer in plan.layers.iter().rev().filter(|layer| layer.units > 0) {
        let (earlier, deltas) = adjoints[..layer.outputs().end].split_at_mut(layer.slot);
        let (outputs, net) = (&values[layer.outputs()], &values[layer.net_slot..]);
        with_simd!(|_simd| {
            for ((row, outputs), net) in deltas.iter_mut().zip(outputs).zip(net) {
                layer.transfer.scale_by_slope(&mut row[..len], &outputs[..], &net[..]);
            }
        });
        if layer.transfer == Transfer::Softmax {
            let mut sums = Row::ZERO;
            deltas.iter().for_each(|row| add_scaled(&mut sums[..len], 1.0, &row[..]));
            for (row, outputs) in deltas.iter_mut().zip(outputs) {
                (0..len).for_each(|n| row[n] -= outputs[n] * sums[n]);
            }
        }
        let (units, mut feed) = (Vec::from_iter(0..layer.units), 0);
        for slots in layer.picks.chunk_by(|a, b| a + 1 == *b) {
            let values = &weights[layer.weights_of(feed..feed + slots.len())];
            let transposed = Weights { values, strides: (layer.units, 1) };
            combine(&mut earlier[slots[0]..][..slots.len()], transposed, deltas, &units, len, true);
            feed += slots.len();
        }
    }
}
