//! Σₖ a(k + lag) · b(k) at many lags: directly for a few, and else by Fourier transform.

use faer::c64;

use crate::kernel::simd::with_simd;
use crate::kernel::{add_scaled, dot};

/// Up to this longest lag, the direct sums are the faster.
const MOST_DIRECT: usize = 400;
/// The steps that stay in the first cache while every lag passes over them.
const BLOCK: usize = 1024;
/// The lags whose sums stay in registers.
const LAGS: usize = 32;

/// The sums for lags from −`max_lag` to `max_lag`, which is below the length of both series.
pub(super) fn lagged_sums(a: &[f64], b: &[f64], max_lag: usize) -> Vec<f64> {
    if max_lag <= MOST_DIRECT { direct(a, b, max_lag) } else { by_transform(a, b, max_lag) }
}

fn direct(a: &[f64], b: &[f64], max_lag: usize) -> Vec<f64> {
    let (lags, mut window) = (2 * max_lag + 1, Vec::new());
    let mut sums = vec![0.0; lags.next_multiple_of(LAGS)];
    for (start, b) in (0..).step_by(BLOCK).zip(b.chunks(BLOCK)) {
        // a from `max_lag` steps before the block on, with zeros beyond its ends.
        let first = start - max_lag.min(start);
        window.clear();
        window.resize(first + max_lag - start, 0.0);
        window.extend_from_slice(&a[first..a.len().min(start + b.len() + max_lag)]);
        window.resize(b.len() + sums.len(), 0.0);
        for (place, sums) in (0..).step_by(LAGS).zip(sums.chunks_mut(LAGS)) {
            with_simd!(|_simd| {
                let mut own = [0.0; LAGS];
                for (&b, a) in b.iter().zip(window[place..].windows(LAGS)) {
                    add_scaled(&mut own, b, a);
                }
                add_scaled(sums, 1.0, &own);
            });
        }
    }
    sums.truncate(lags);
    sums
}

/// The sums are the convolution of a with b reversed, and so half the imaginary part of that of
/// a + i · (b reversed) with itself. Both are given length 1, so that neither drowns the other.
fn by_transform(a: &[f64], b: &[f64], max_lag: usize) -> Vec<f64> {
    let size = (a.len() + max_lag).next_power_of_two();
    let [a_length, b_length] = [a, b].map(|series| dot(series, series).sqrt());
    if a_length == 0.0 || b_length == 0.0 {
        return vec![0.0; 2 * max_lag + 1];
    }
    let pair = |(a, b): (&f64, &f64)| c64::new(a / a_length, b / b_length);
    let (mut values, turns) = (Vec::from_iter(a.iter().zip(b.iter().rev()).map(pair)), turns(size));
    values.resize(size, c64::ZERO);
    convolve_with_itself(&mut values, &turns);
    let (zero, factor) = (a.len() - 1, 0.5 * a_length * b_length / size as f64);
    values[zero - max_lag..=zero + max_lag].iter().map(|sum| sum.im * factor).collect()
}

/// exp(−πi k / h) at h + k, for each power of two h below `size` and each k below h.
fn turns(size: usize) -> Vec<c64> {
    let mut turns = vec![c64::ONE; size];
    for half in (1..size.ilog2()).map(|power| 1 << power) {
        let step = c64::cis(-std::f64::consts::PI / half as f64);
        for k in (half..2 * half).step_by(2) {
            (turns[k], turns[k + 1]) = (turns[k / 2], turns[k / 2] * step);
        }
    }
    turns
}

/// The cyclic convolution, times the length: a radix-2 transform by decimation in frequency, the
/// square of each frequency, and the same steps undone.
fn convolve_with_itself(values: &mut [c64], turns: &[c64]) {
    if let [a, b] = values {
        let (sum, difference) = ((*a + *b) * (*a + *b), (*a - *b) * (*a - *b));
        (*a, *b) = (sum + difference, sum - difference);
        return;
    }
    let (low, high) = values.split_at_mut(values.len() / 2);
    let own = &turns[low.len()..];
    for ((a, b), turn) in low.iter_mut().zip(&mut *high).zip(own) {
        (*a, *b) = (*a + *b, (*a - *b) * turn);
    }
    convolve_with_itself(low, turns);
    convolve_with_itself(high, turns);
    for ((a, b), turn) in low.iter_mut().zip(high).zip(own) {
        let turned = *b * turn.conj();
        (*a, *b) = (*a + turned, *a - turned);
    }
}
