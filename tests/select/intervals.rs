use shallownet::prelude::*;

use crate::quick;
use crate::support::{Pair, assert_error, smooth, uniform};

/// The noise is a sum of three uniforms, whose standard deviation is `noise(x)`.
fn uneven(samples: usize, seed: u64) -> Pair {
    let x = uniform((samples, 2), seed);
    let draws = uniform((samples, 3), seed + 1).sum_axis(Axis(1));
    let t = x.column(0).mapv(|x| (3.0 * x).sin()) + draws * x.column(1).mapv(noise);
    (x, t.insert_axis(Axis(1)))
}

fn noise(x: f64) -> f64 {
    0.05 + 0.2 * (x + 1.0)
}

/// The share of the targets that the intervals hold, and their mean width.
fn measure(model: &Ensemble, (x, t): &Pair, level: f64, keep: impl Fn(f64) -> bool) -> (f64, f64) {
    let Interval { lower, upper, .. } = model.interval(x, level).unwrap();
    let rows: Vec<_> = (0..x.nrows()).filter(|&row| keep(x[[row, 1]])).collect();
    let inside =
        rows.iter().filter(|&&row| (lower[[row, 0]]..=upper[[row, 0]]).contains(&t[[row, 0]]));
    let width = (upper.clone() - &lower).select(Axis(0), &rows).mean().unwrap();
    (inside.count() as f64 / rows.len() as f64, width)
}

#[test]
fn intervals_follow_noise_that_varies_with_an_input() {
    let ((x, t), fresh) = (uneven(1200, 1), uneven(6000, 10));
    let model = quick(fitnet([])).run(&x, &t).unwrap().model;
    let (covered, width) = measure(&model, &fresh, 0.95, |_| true);
    assert!((0.92..0.98).contains(&covered), "{covered}");
    // With the true function and noise, the mean width is 2 x 1.94 x 0.25.
    assert!(width < 1.15 * 0.97, "{width}");
    let (calm, wild) =
        (measure(&model, &fresh, 0.95, |x| x < -0.5), measure(&model, &fresh, 0.95, |x| x > 0.5));
    assert!(calm.0 > 0.9 && wild.0 > 0.9 && wild.1 > 2.5 * calm.1, "{calm:?} {wild:?}");
    assert!((0.45..0.55).contains(&measure(&model, &fresh, 0.5, |_| true).0));

    let reloaded = Ensemble::from_json(&model.to_json().unwrap()).unwrap();
    assert_eq!(reloaded.interval(&x, 0.9).unwrap(), model.interval(&x, 0.9).unwrap());
}

#[test]
fn a_single_network_gets_the_conformal_quantile_of_its_errors() {
    let (x, t) = smooth(200, 2, 1);
    let mut net = fitnet([4]).seed(1);
    let record = net.train(&x, &t).unwrap();
    let mut model = Ensemble::from(net);
    assert_error(model.interval(&x, 0.9), &["calibrate"]);
    model.calibrate_after(&record, &x, &t).unwrap();
    let errors =
        (&t - model.sim(&x).unwrap()).select(Axis(0), &record.split.indices(Set::Validation));
    let errors = crate::support::sorted(errors.abs());
    let half = |level| {
        let bounds = model.interval([[0.0, 0.0]], level).unwrap();
        bounds.upper[[0, 0]] - bounds.y[[0, 0]]
    };
    // Of 30 errors, the ⌈0.9 x 31⌉-th.
    assert!((half(0.9) / errors[27] - 1.0).abs() < 1e-9);
    assert!(half(0.999) > errors[29]);
    assert_error(model.interval(&x, 95.0), &["level", "0.95"]);
    assert!(model.interval([[f64::NAN, 0.0]], 0.9).unwrap().upper[[0, 0]].is_nan());
    assert_error(model.clone().calibrate([[0.0, 0.0]], [1.0]), &["four"]);

    let mut file: serde_json::Value = serde_json::from_str(&model.to_json().unwrap()).unwrap();
    file["calibration"]["outputs"][0]["scores"] = serde_json::json!([]);
    assert_error(
        Ensemble::from_json(&file.to_string()),
        &["not a valid model file", "calibration"],
    );
}

#[test]
fn training_errors_stand_in_only_for_a_restrained_network() {
    let ((x, t), fresh) = (uneven(600, 1), uneven(4000, 10));
    let mut net = fitnet([5]).trainer(trainbr().epochs(40)).seed(1);
    let record = net.train(&x, &t).unwrap();
    let mut model = Ensemble::from(net);
    model.calibrate_after(&record, &x, &t).unwrap();
    assert!((0.92..0.98).contains(&measure(&model, &fresh, 0.95, |_| true).0));

    let (x, t) = uneven(20, 1);
    let mut net = fitnet([5]).divide(dividetrain()).trainer(trainlm().epochs(5)).seed(1);
    let record = net.train(&x, &t).unwrap();
    assert_error(Ensemble::from(net).calibrate_after(&record, &x, &t), &["validation"]);
}

#[test]
fn rows_outside_the_range_of_all_the_training_samples_are_flagged() {
    let (x, t) = smooth(100, 2, 1);
    let model = quick(fitnet([]).divide(dividetrain())).run(&x, &t).unwrap().model;
    assert!(!model.outside_range(&x).unwrap().contains(&true));
    let flags = model.outside_range([[0.0, 1.001], [0.0, f64::NAN], [-5.0, 0.0]]).unwrap();
    assert_eq!(flags, [true, false, true]);
}

#[test]
fn a_loaded_network_keeps_its_calibration_until_it_changes() {
    let (x, t) = smooth(100, 2, 1);
    let mut net = fitnet([3]).seed(1);
    let record = net.train(&x, &t).unwrap();
    let mut model = Ensemble::from(net);
    model.calibrate_after(&record, &x, &t).unwrap();
    let text = model.to_json().unwrap();

    let mut loaded = Network::from_json(&text).unwrap();
    assert_eq!(loaded.to_json().unwrap(), text);
    assert_eq!(
        Ensemble::from(loaded.clone().threads(1)).interval(&x, 0.9).ok(),
        model.interval(&x, 0.9).ok()
    );
    assert!(!Ensemble::new([loaded.clone(), loaded.clone()]).unwrap().is_calibrated());
    loaded.setwb(&(loaded.getwb() * 2.0)).unwrap();
    assert!(!Ensemble::from_json(&loaded.to_json().unwrap()).unwrap().is_calibrated());
}
