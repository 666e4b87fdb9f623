//! What treats each value alone: tanh, the sigmoid, dropout and weight decay.

use std::f32::consts::LOG2_E;

use pulp::{Simd, bytemuck};

use super::{vectors, vectors_mut};
use crate::kernel::simd::with_simd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Squash {
    Tanh,
    Sigmoid,
}

impl Squash {
    pub fn forward(self, x: &[f32], y: &mut [f32]) {
        with_simd!(|simd| self.run(simd, x, y));
    }

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, x: &[f32], y: &mut [f32]) {
        let one = simd.splat_f32s(1.0);
        for (&x, y) in vectors::<S>(x).iter().zip(vectors_mut::<S>(y)) {
            *y = if self == Self::Tanh {
                // tanh x = m / (m + 2) with m = expm1(2x), which does not cancel near 0.
                let (scale, p) = split_exp(simd, simd.add_f32s(x, x));
                let m = simd.mul_add_e_f32s(scale, p, simd.sub_f32s(scale, one));
                simd.div_f32s(m, simd.add_f32s(m, simd.splat_f32s(2.0)))
            } else {
                let (scale, p) = split_exp(simd, simd.neg_f32s(x));
                simd.div_f32s(one, simd.add_f32s(one, simd.mul_add_e_f32s(scale, p, scale)))
            };
        }
    }

    /// Turns the gradient of the output `y` into that of the input.
    pub fn backward(self, y: &[f32], slopes: &mut [f32]) {
        // The derivative is (1 − y)(1 + y) or (1 − y) y.
        let shift = if self == Self::Tanh { 1.0 } else { 0.0 };
        with_simd!(|_simd| {
            for (slope, y) in slopes.iter_mut().zip(y) {
                *slope *= (1.0 - y) * (shift + y);
            }
        });
    }
}

/// Splits eˣ = s · (1 + p) as `kernel::elementary` does in double precision. Here Taylor's series to
/// r⁷ is exact to rounding, and x is held within ±40.
#[inline(always)]
fn split_exp<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    const LN2_HIGH: f32 = 355.0 / 512.0;
    const LN2_LOW: f32 = -2.121_944_4e-4;
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;

    let (low, high) = (simd.splat_f32s(-40.0), simd.splat_f32s(40.0));
    let x = simd.select_f32s(simd.less_than_f32s(x, low), low, x);
    let x = simd.select_f32s(simd.less_than_f32s(high, x), high, x);
    let mut scale = simd.mul_add_e_f32s(x, simd.splat_f32s(LOG2_E), simd.splat_f32s(ROUNDER));
    let k = simd.sub_f32s(scale, simd.splat_f32s(ROUNDER));
    for bits in bytemuck::cast_slice_mut::<_, u32>(std::slice::from_mut(&mut scale)) {
        *bits <<= 23;
    }
    let r = simd.mul_add_e_f32s(k, simd.splat_f32s(-LN2_HIGH), x);
    let r = simd.mul_add_e_f32s(k, simd.splat_f32s(-LN2_LOW), r);
    let mut series = simd.splat_f32s(1.0 / 5040.0);
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0] {
        series = simd.mul_add_e_f32s(series, r, simd.splat_f32s(1.0 / factorial));
    }
    (scale, simd.mul_add_e_f32s(series, simd.mul_f32s(r, r), r))
}

/// Zeroes each value with this `probability` and enlarges the rest to make up for it. The same `key`
/// picks the same places, so this is its own backward pass.
pub fn drop_out(probability: f32, key: u64, values: &mut [f32]) {
    let (limit, gain) = ((probability * u32::MAX as f32) as u32, 1.0 / (1.0 - probability));
    with_simd!(|_simd| {
        for (i, value) in values.iter_mut().enumerate() {
            // MurmurHash3's finaliser, with half of the key before each multiplication.
            let mut bits = (i as u32).wrapping_add(key as u32);
            bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B) ^ (key >> 32) as u32;
            bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
            *value *= if bits ^ bits >> 16 < limit { 0.0 } else { gain };
        }
    });
}

/// Turns the gradient of ReLU's output `y` into that of its input.
pub fn pass_positive(y: &[f32], slopes: &mut [f32]) {
    with_simd!(|_simd| {
        for (slope, &y) in slopes.iter_mut().zip(y) {
            *slope = if y > 0.0 { *slope } else { 0.0 };
        }
    });
}

/// Adds `factor` times the `weights` to their `gradient`, and returns the sum of its squares. Both
/// are whole vectors.
pub fn add_decay(factor: f32, weights: &[f32], gradient: &mut [f32]) -> f32 {
    #[inline(always)]
    fn run<S: Simd>(simd: S, factor: f32, weights: &[f32], gradient: &mut [f32]) -> f32 {
        let (factor, mut squares) = (simd.splat_f32s(factor), simd.splat_f32s(0.0));
        for (slope, &weight) in vectors_mut::<S>(gradient).iter_mut().zip(vectors::<S>(weights)) {
            *slope = simd.mul_add_e_f32s(factor, weight, *slope);
            squares = simd.add_f32s(squares, simd.mul_f32s(*slope, *slope));
        }
        simd.reduce_sum_f32s(squares)
    }
    with_simd!(|simd| run(simd, factor, weights, gradient))
}

pub fn all_finite(values: &[f32]) -> bool {
    // Without a branch for each value, the test vectorises.
    let magnitude = |value: &f32| value.abs().to_bits();
    with_simd!(|_simd| values.iter().map(magnitude).fold(0, u32::max)) < f32::INFINITY.to_bits()
}
