//! The arithmetic of the layers, on blocks of samples.
//!
//! A block is planes × height × width × lanes, and its [`Layout`] says what the lanes hold. A kernel is
//! the scalar algorithm run on vectors, so one serves both layouts. Going forward, each value comes
//! from the same operations in the same order in either, and so has the same bits.

mod convolution;
mod direct;
mod finish;
mod geometry;
mod layout;
mod panels;
mod parts;
mod pointwise;
mod product;
mod sums;
mod transform;
mod transpose;
mod winograd;

pub(super) use convolution::{Adjoint, Convolution};
pub(super) use finish::{Channel, Finish, Pooling, moments};
pub(super) use geometry::{Filters, Shape, Window};
pub(super) use layout::{Lanes, Layout, Places};
pub(super) use panels::{PANEL, Panels};
pub(super) use pointwise::{Squash, add_decay, all_finite, drop_out, pass_positive};
pub(super) use sums::Operands;
pub(super) use transpose::interleave;

use pulp::{Simd, bytemuck};

/// The most lanes of any instruction set.
pub(super) const MOST_LANES: usize = 16;

#[inline(always)]
fn vectors<S: Simd>(values: &[f32]) -> &[S::f32s] {
    S::as_simd_f32s(values).0
}

#[inline(always)]
fn vectors_mut<S: Simd>(values: &mut [f32]) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(values).0
}

/// The vector that starts at the value `at`.
#[inline(always)]
fn vector<S: Simd>(values: &[f32], at: usize) -> S::f32s {
    bytemuck::cast_slice(&values[at..at + S::F32_LANES])[0]
}

#[inline(always)]
fn vector_mut<S: Simd>(values: &mut [f32], at: usize) -> &mut S::f32s {
    &mut bytemuck::cast_slice_mut(&mut values[at..at + S::F32_LANES])[0]
}

#[inline(always)]
fn lanes_of<V: bytemuck::Pod>(vector: &V) -> &[f32] {
    bytemuck::cast_slice(std::slice::from_ref(vector))
}

#[inline(always)]
fn lanes_of_mut<V: bytemuck::Pod>(vector: &mut V) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(vector))
}

/// The bound that [`larger`] keeps values above: 0 for ReLU, and else −∞.
fn floor(relu: bool) -> f32 {
    if relu { 0.0 } else { f32::NEG_INFINITY }
}

/// The larger of the two, or `value` if it is NaN.
#[inline(always)]
fn larger<S: Simd>(simd: S, bound: S::f32s, value: S::f32s) -> S::f32s {
    simd.select_f32s(simd.less_than_f32s(value, bound), bound, value)
}
