//! Transfer functions: their values, slopes and ranges.

use std::fmt;

use pulp::Simd;
use serde::{Deserialize, Serialize};

use crate::kernel::elementary::{clamp, exp, tanh};
use crate::kernel::simd::{LANES, Real};
use crate::kernel::{Row, add_scaled};

/// The function that turns a unit's net input n into its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Transfer {
    /// tanh n
    #[doc(alias = "tanh")]
    Tansig,
    /// 1 / (1 + e⁻ⁿ)
    #[doc(alias = "sigmoid")]
    Logsig,
    /// max(0, n)
    #[doc(alias = "relu")]
    Poslin,
    /// n
    Purelin,
    /// n, limited to [0, 1]
    Satlin,
    /// n, limited to [−1, 1]
    Satlins,
    /// exp(−n²)
    Radbas,
    /// n / (1 + |n|)
    Elliotsig,
    /// eⁿ divided by its sum over the layer. For the output layer only.
    Softmax,
}

/// A probability's distance from 1 is taken to be at least this, so it can be divided by.
pub(crate) const SMALLEST_COMPLEMENT: f64 = f64::EPSILON;

impl Transfer {
    /// The interval that the outputs usually span. It is [−1, 1] where there is no bound.
    pub(crate) fn output_range(self) -> [f64; 2] {
        match self {
            Self::Tansig | Self::Purelin | Self::Satlins | Self::Elliotsig => [-1.0, 1.0],
            Self::Logsig | Self::Poslin | Self::Satlin | Self::Radbas | Self::Softmax => [0.0, 1.0],
        }
    }

    /// The net inputs over which the output changes appreciably, if they are bounded.
    pub(crate) fn active_range(self) -> Option<[f64; 2]> {
        match self {
            Self::Tansig | Self::Radbas | Self::Elliotsig => Some([-2.0, 2.0]),
            Self::Logsig => Some([-4.0, 4.0]),
            Self::Satlin => Some([0.0, 1.0]),
            Self::Satlins => Some([-1.0, 1.0]),
            Self::Poslin | Self::Purelin | Self::Softmax => None,
        }
    }

    /// Whether the slope needs the net input, because the output does not determine it.
    pub(crate) fn keeps_net_input(self) -> bool {
        self == Self::Radbas
    }

    /// Turns one sample's net inputs into outputs. `values` is padded to whole vectors.
    #[inline(always)]
    pub(crate) fn apply_to_sample<S: Simd>(self, simd: S, values: &mut [f64], units: usize) {
        debug_assert_eq!(values.len() % LANES, 0);
        if self != Self::Softmax {
            return self.apply_to_each(simd, values);
        }
        let largest = values[..units].iter().copied().fold(f64::NEG_INFINITY, f64::max);
        values.iter_mut().for_each(|n| *n -= largest);
        self.apply_to_each(simd, values);
        let sum: f64 = values[..units].iter().sum();
        values.iter_mut().for_each(|a| *a /= sum);
    }

    /// Turns the net inputs of a block of samples into outputs.
    #[inline(always)]
    pub(crate) fn apply_to_block<S: Simd>(self, simd: S, units: &mut [Row], len: usize) {
        if self == Self::Softmax {
            against_all_units(units, len, f64::NEG_INFINITY, f64::max, |n, largest| n - largest);
        }
        for unit in units.iter_mut() {
            self.apply_to_each(simd, &mut unit[..len]);
        }
        if self == Self::Softmax {
            against_all_units(units, len, 0.0, |sum, a| sum + a, |a, sum| a / sum);
        }
    }

    /// The function on each value alone, which for softmax is the exponential.
    #[inline(always)]
    fn apply_to_each<S: Simd>(self, simd: S, values: &mut [f64]) {
        let one = simd.splat_f64s(1.0);
        // A closure would be compiled without the vector instructions unless it were inlined.
        macro_rules! each {
            ($n:ident => $output:expr) => {
                for value in f64::vectors_mut::<S>(values) {
                    let $n = *value;
                    *value = $output;
                }
            };
        }
        match self {
            Self::Tansig => each!(n => tanh(simd, n)),
            Self::Logsig => {
                each!(n => simd.div_f64s(one, simd.add_f64s(one, exp(simd, simd.neg_f64s(n)))))
            }
            Self::Poslin => each!(n => clamp(simd, n, 0.0, f64::INFINITY)),
            Self::Purelin => {}
            Self::Satlin => each!(n => clamp(simd, n, 0.0, 1.0)),
            Self::Satlins => each!(n => clamp(simd, n, -1.0, 1.0)),
            Self::Radbas => each!(n => exp(simd, simd.neg_f64s(simd.mul_f64s(n, n)))),
            Self::Elliotsig => each!(n => simd.div_f64s(n, simd.add_f64s(one, simd.abs_f64s(n)))),
            Self::Softmax => each!(n => exp(simd, n)),
        }
    }

    /// Turns derivatives with respect to one sample's `outputs` into those for its `net` inputs.
    #[inline(always)]
    pub(crate) fn pull_back(self, deltas: &mut [f64], outputs: &[f64], net: &[f64]) {
        self.scale_by_slope(deltas, outputs, net);
        if self == Self::Softmax {
            let sum: f64 = deltas.iter().sum();
            add_scaled(deltas, -sum, outputs);
        }
    }

    /// Multiplies each of `values` by the slope at the matching `outputs` and `net` inputs.
    ///
    /// The Jacobian of softmax is diag(a) − aaᵀ. This applies diag(a); the caller does the rest.
    #[inline(always)]
    pub(crate) fn scale_by_slope(self, values: &mut [f64], outputs: &[f64], net: &[f64]) {
        #[inline(always)]
        fn scale(values: &mut [f64], outputs: &[f64], slope: impl Fn(f64) -> f64) {
            values.iter_mut().zip(outputs).for_each(|(value, &a)| *value *= slope(a));
        }
        match self {
            Self::Tansig => scale(values, outputs, |a| 1.0 - a * a),
            Self::Logsig => scale(values, outputs, |a| a * (1.0 - a).max(SMALLEST_COMPLEMENT)),
            Self::Poslin => scale(values, outputs, |a| f64::from(a > 0.0)),
            Self::Purelin => {}
            Self::Satlin => scale(values, outputs, |a| f64::from((a > 0.0) & (a < 1.0))),
            Self::Satlins => scale(values, outputs, |a| f64::from(a.abs() < 1.0)),
            Self::Radbas => {
                scale(values, outputs, |a| a);
                scale(values, net, |n| -2.0 * n);
            }
            Self::Elliotsig => scale(values, outputs, |a| (1.0 - a.abs()) * (1.0 - a.abs())),
            Self::Softmax => scale(values, outputs, |a| a),
        }
    }
}

/// Folds each sample's values over the units, then updates every value with its sample's result.
#[inline(always)]
fn against_all_units(
    units: &mut [Row],
    len: usize,
    start: f64,
    fold: impl Fn(f64, f64) -> f64,
    update: impl Fn(f64, f64) -> f64,
) {
    let mut folded = Row([start; _]);
    for unit in units.iter() {
        folded
            .iter_mut()
            .zip(&unit[..len])
            .for_each(|(total, &value)| *total = fold(*total, value));
    }
    for unit in units {
        unit.iter_mut()
            .zip(&folded[..len])
            .for_each(|(value, &total)| *value = update(*value, total));
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
