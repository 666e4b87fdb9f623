//! Correlation across time, for choosing delays and for checking residuals.

use ndarray::{Array1, ArrayView2};

use super::lagged_sums::lagged_sums;
use crate::data::Samples;
use crate::data::samples::{check_columns, check_shape, check_values};
use crate::error::{Error, Result};
use crate::kernel::dot;

/// What [`nncorr`] divides its sums by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalization {
    /// Nothing.
    None,
    /// The number of steps.
    Biased,
    /// The number of steps less the lag.
    Unbiased,
    /// √(Σa² · Σb²), so that an autocorrelation is 1 at lag 0.
    Coefficient,
}

/// Correlations at consecutive lags, and the limit that chance alone stays within.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correlogram {
    /// The lags, in increasing order.
    pub lags: Vec<isize>,
    /// The correlation at each.
    pub values: Vec<f64>,
    /// If either series is white noise, 95% of the values lie within ± this.
    pub limit: f64,
}

impl Correlogram {
    /// The value at `lag`, if it was computed.
    pub fn at(&self, lag: isize) -> Option<f64> {
        self.lags.binary_search(&lag).ok().map(|index| self.values[index])
    }

    /// The lags of at least `shortest` whose value is past the limit: candidates for delays.
    /// Use 1 for feedback delays and 0 for input delays.
    pub fn significant_lags(&self, shortest: usize) -> Vec<usize> {
        let significant =
            self.lags.iter().zip(&self.values).filter(|(_, value)| value.abs() > self.limit);
        significant
            .filter_map(|(&lag, _)| lag.try_into().ok())
            .filter(|&lag| lag >= shortest)
            .collect()
    }
}

/// Σₖ a(k + lag) · b(k) for lags from −`max_lag` to `max_lag`, as MATLAB's `nncorr` gives it.
///
/// Each series is one column. The means are not removed, and pairs with a NaN are skipped.
pub fn nncorr(
    a: impl Samples,
    b: impl Samples,
    max_lag: usize,
    normalization: Normalization,
) -> Result<Correlogram> {
    let (a, b) = (a.samples(), b.samples());
    check_shape("the second series", b, a.dim())?;
    let ((a, a_known), (b, b_known)) = (known_values(a)?, known_values(b)?);
    let steps = a.len();
    if max_lag >= steps {
        return Err(Error::option(
            "max_lag",
            format!("it must be below the {steps} steps of the series, not {max_lag}"),
        ));
    }
    let (known, size) = (a_known.min(b_known) as f64, dot(&a, &a).sqrt() * dot(&b, &b).sqrt());
    if size == 0.0 && normalization == Normalization::Coefficient {
        return Err(Error::option("series", "a constant one has no correlation coefficient"));
    }
    let divisor = |lag: usize| match normalization {
        Normalization::None => 1.0,
        Normalization::Biased => known,
        Normalization::Unbiased => known * (1.0 - lag as f64 / steps as f64),
        Normalization::Coefficient => size,
    };
    let lags: Vec<_> = (-(max_lag as isize)..=max_lag as isize).collect();
    let sums = lagged_sums(&a, &b, max_lag).into_iter().zip(&lags);
    Ok(Correlogram {
        values: sums.map(|(sum, lag)| sum / divisor(lag.unsigned_abs())).collect(),
        lags,
        limit: 1.96 / known.sqrt() * size / divisor(0),
    })
}

/// The correlation coefficient of a series with its own past, about its mean.
pub fn autocorrelation(series: impl Samples, max_lag: usize) -> Result<Correlogram> {
    crosscorrelation(&series, &series, max_lag)
}

/// The correlation coefficient of `target` at step k with `input` at step k − lag, about their
/// means. A peak at a positive lag suggests that input delay.
pub fn crosscorrelation(
    input: impl Samples,
    target: impl Samples,
    max_lag: usize,
) -> Result<Correlogram> {
    nncorr(
        centred(target.samples())?,
        centred(input.samples())?,
        max_lag,
        Normalization::Coefficient,
    )
}

/// What each lag from 1 on adds to all shorter ones in predicting the series linearly.
///
/// It is the better guide to feedback delays, as a smooth series correlates with all its recent past.
///
/// ```
/// use shallownet::prelude::*;
///
/// let delays = partial_autocorrelation(datasets::sunspots(), 15)?.significant_lags(1);
/// assert!(delays.starts_with(&[1, 2]) && delays.contains(&9));
/// let net = narnet(delays, [4]);
/// # Ok::<(), shallownet::Error>(())
/// ```
pub fn partial_autocorrelation(series: impl Samples, max_lag: usize) -> Result<Correlogram> {
    let Correlogram { values: both_sides, limit, .. } = autocorrelation(series, max_lag)?;
    // The Durbin-Levinson recursion on the best linear predictor of each order.
    let (r, mut predictor, mut unexplained, mut values) =
        (&both_sides[max_lag..], Vec::new(), 1.0, Vec::new());
    for order in 1..=max_lag {
        let predicted: f64 =
            predictor.iter().zip(r[1..order].iter().rev()).map(|(p, r)| p * r).sum();
        let partial = if unexplained > 1e-14 { (r[order] - predicted) / unexplained } else { 0.0 };
        let corrected = predictor
            .iter()
            .zip(predictor.iter().rev())
            .map(|(p, mirrored)| p - partial * mirrored);
        predictor = corrected.chain([partial]).collect();
        unexplained *= 1.0 - partial * partial;
        values.push(partial);
    }
    Ok(Correlogram { lags: (1..=max_lag as isize).collect(), values, limit })
}

/// The series with 0 for NaN, and the number of other values.
fn known_values(series: ArrayView2<f64>) -> Result<(Vec<f64>, usize)> {
    check_columns("a series", series, 1)?;
    check_values("the series", series)?;
    match series.iter().filter(|value| !value.is_nan()).count() {
        0 => Err(Error::Empty { what: "known values in the series" }),
        known => Ok((
            series.iter().map(|&value| if value.is_nan() { 0.0 } else { value }).collect(),
            known,
        )),
    }
}

fn centred(series: ArrayView2<f64>) -> Result<Array1<f64>> {
    let (_, known) = known_values(series)?;
    // Measured from the first value, a constant series becomes exactly 0.
    let first = series.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
    let shifted = series.column(0).mapv(|value| value - first);
    let mean = shifted.iter().filter(|value| !value.is_nan()).sum::<f64>() / known as f64;
    Ok(shifted - mean)
}
