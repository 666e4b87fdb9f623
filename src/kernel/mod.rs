//! Arithmetic that knows nothing of networks: vector code, factorisations and threads.

mod cholesky;
mod dots;
pub(crate) mod elementary;
mod kronecker;
mod logarithm;
mod matrix;
mod products;
mod rows;
pub(crate) mod simd;
mod threads;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86;

pub(crate) use cholesky::Cholesky;
pub(crate) use dots::DotTable;
pub(crate) use kronecker::KroneckerRows;
pub(crate) use logarithm::ln;
pub(crate) use matrix::{Square, principal_axes};
pub(crate) use products::{Panel, ProductSums, Products};
pub(crate) use rows::{BLOCK, Row, Weights, combine, padded};
pub(crate) use threads::{available_threads, share_out};

/// Σ aᵢbᵢ, in an order that vectorises and does not depend on the processor.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    debug_assert_eq!(a.len(), b.len());
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// y += factor · x
#[inline(always)]
pub(crate) fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}
