//! Correlations, and the lags that they point to.

use shallownet::prelude::*;

use crate::support::*;

#[test]
fn nncorr_gives_the_sums_of_lagged_products() {
    let (a, b) = ([1.0, 2.0, 3.0], [4.0, 0.0, -1.0]);
    let unbiased = nncorr(a, b, 2, Normalization::Unbiased).unwrap();
    assert_eq!(unbiased.lags, [-2, -1, 0, 1, 2]);
    assert_close(unbiased.values, [-1.0, -1.0, 1.0 / 3.0, 4.0, 12.0], 1e-15);
    assert_close([autocorrelation(a, 1).unwrap().at(0).unwrap()], [1.0], 1e-15);
}

#[test]
fn the_true_lags_stand_out() {
    let (u, mut y) = (uniform((5000, 1), 1), Array2::zeros((5000, 1)));
    let mut autoregressive = u.clone();
    for k in 7..5000 {
        y[[k, 0]] = u[[k - 3, 0]] - 0.5 * u[[k - 7, 0]];
        autoregressive[[k, 0]] +=
            0.6 * autoregressive[[k - 1, 0]] - 0.3 * autoregressive[[k - 2, 0]];
    }
    let cross = crosscorrelation(&u, &y, 10).unwrap();
    assert_close([cross.limit], [1.96 / 5000f64.sqrt()], 1e-4);
    assert!([3, 7].iter().all(|lag| cross.significant_lags(0).contains(lag)));
    assert_close([cross.at(3).unwrap(), cross.at(5).unwrap()], [0.8f64.sqrt(), 0.0], 0.05);

    let partial = partial_autocorrelation(&autoregressive, 4).unwrap();
    assert_close([2, 3].map(|lag| partial.at(lag).unwrap()), [-0.3, 0.0], 0.05);
}

#[test]
fn few_lags_and_every_lag_give_the_plain_sums() {
    let [a, b] =
        [0.37, 1.91].map(|rate| Array1::from_shape_fn(2500, |k| (rate * (k * k) as f64).sin()));
    for max_lag in [0, 30, 2499] {
        let found = nncorr(&a, &b, max_lag, Normalization::None).unwrap();
        for (&lag, value) in found.lags.iter().zip(&found.values).step_by(7) {
            let pair = |k: usize| Some(a.get(k.checked_add_signed(lag)?)? * b[k]);
            // The sums are of 2500 terms below 1.
            assert!((value - (0..2500).filter_map(pair).sum::<f64>()).abs() < 1e-10, "lag {lag}");
        }
    }
}
