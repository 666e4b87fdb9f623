//! The derivatives of a static network, by backpropagation on a block of samples at a time.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, Array3, ArrayView2, Axis, aview1, s};

use super::{Scaling, check_size};
use crate::data::Samples;
use crate::data::samples::has_nan;
use crate::derivative::Deltas;
use crate::error::Result;
use crate::graph::PlanLayer;
use crate::kernel::{BLOCK, Row, padded};
use crate::model::feeder::Feeder;
use crate::model::fitted::{Fitted, Given, side_by_side};
use crate::model::{Ensemble, Network, mean};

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
        let (inputs, outputs) = (x.ncols(), y.ncols());
        check_size(y.len() as f64 * inputs as f64)?;
        let reads_inputs =
            |layer: &&PlanLayer| layer.picks.iter().any(|slot| (1..plan.given).contains(slot));
        let readers = Vec::from_iter(plan.layers.iter().filter(reads_inputs));
        let direct = direct_slopes(fitted, &readers, &scaling);

        // With δ = ∂y/∂n for the units of those layers, ∂y/∂x = δ · ∂n/∂x.
        let feeder = Feeder::new(fitted, Given { x: x.view(), measured: x.view() });
        let (mut slots, mut scratch) = (vec![Row([1.0; BLOCK]); plan.slots], Vec::new());
        let (mut deltas, mut slopes) = (Deltas::new(plan), Array2::zeros((y.len(), inputs)));
        let mut table = Array2::zeros((direct.nrows(), x.nrows().min(BLOCK) * outputs));
        let blocks = slopes.axis_chunks_iter_mut(Axis(0), BLOCK * outputs);
        for (first, mut slopes) in (0..).step_by(BLOCK).zip(blocks) {
            let picked = Vec::from_iter(first..x.nrows().min(first + BLOCK));
            let len = padded(picked.len());
            feeder.load(&picked, &mut slots[1..plan.given], &mut scratch);
            plan.forward(&fitted.weights, &mut slots, len);
            for (unit, &(output, slope)) in scaling.outputs.iter().enumerate() {
                deltas.of_unit((plan, &fitted.weights), (unit, slope), &slots, len);
                let rows = readers.iter().flat_map(|layer| deltas.of(layer));
                for (mut places, row) in table.rows_mut().into_iter().zip(rows) {
                    (0..picked.len()).for_each(|n| places[n * outputs + output] = row[n]);
                }
            }
            let table = table.slice(s![.., ..slopes.nrows()]);
            general_mat_mul(1.0, &table.t(), &direct, 0.0, &mut slopes);
        }

        let slopes = slopes.into_shape_with_order((x.nrows(), outputs, inputs));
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

/// ∂n/∂x for the net input n of each unit of the `readers`, through its weights on the inputs.
fn direct_slopes(fitted: &Fitted, readers: &[&PlanLayer], scaling: &Scaling) -> Array2<f64> {
    let units = readers.iter().map(|layer| layer.units);
    let mut of_slots = Array2::zeros((fitted.plan.given, units.clone().sum()));
    for (layer, units) in readers.iter().zip(side_by_side(units)) {
        let columns = fitted.weights[layer.weights()].chunks(layer.units.max(1));
        for (&slot, column) in
            layer.picks.iter().zip(columns).take(layer.first_layer_feed(fitted.plan.given))
        {
            of_slots.slice_mut(s![slot, units.clone()]).assign(&aview1(column));
        }
    }
    let mut of_inputs = Array2::zeros((scaling.inputs.len(), of_slots.ncols()));
    for (mut row, terms) in of_inputs.rows_mut().into_iter().zip(&scaling.inputs) {
        terms.iter().for_each(|&(slot, factor)| row.scaled_add(factor, &of_slots.row(slot)));
    }
    of_inputs.reversed_axes()
}
