//! Intervals around forecasts, against the known errors of an autoregression.

use shallownet::prelude::*;

use crate::support::{assert_error, uniform};

const POLE: f64 = 0.9;

/// y(k) = `pole` · y(k − 1) + e(k), where e is nearly normal with a variance of 1.
fn autoregression(pole: f64, steps: usize) -> Array1<f64> {
    let mut y = uniform((steps, 12), 3).sum_axis(Axis(1)) / 2.0;
    (1..steps).for_each(|k| y[k] += pole * y[k - 1]);
    y
}

fn calibrated(mut net: Network, t: &Array1<f64>) -> Ensemble {
    let data = preparets(&net, (), t).unwrap();
    let record = net.train_series(&data).unwrap();
    let mut model = Ensemble::from(net);
    model.calibrate_after_series(&record, &data).unwrap();
    model
}

fn half_widths(model: &Ensemble, past: impl Samples, steps: usize) -> Array1<f64> {
    let run = model.forecast(((), past), Horizon(steps)).unwrap();
    let Interval { y, upper, .. } = model.interval_around(&run, 0.95).unwrap();
    (upper - y).column(0).to_owned()
}

#[test]
fn a_forecast_widens_as_its_error_does_whichever_way_it_was_calibrated() {
    let (t, open) = (autoregression(POLE, 12_000), narnet(1, []).seed(1));
    let closed = open.closeloop().unwrap().closed_loop(ClosedLoop::STAGED.starts(1));
    let searched = Search::among([closed]).restarts(1).run((), &t).unwrap().model;
    for model in [searched, calibrated(open, &t)] {
        let model = Ensemble::from_json(&model.to_json().unwrap()).unwrap();
        let half = half_widths(&model, [0.0], 300);
        for steps in [1, 3, 10, 300] {
            let variance = (1.0 - POLE.powi(2 * steps)) / (1.0 - POLE * POLE);
            let ratio = half[steps as usize - 1] / (1.96 * variance.sqrt());
            // The 1800 validation steps are worth 190 independent ones, or 5% of a width.
            assert!((0.85..1.2).contains(&ratio), "{ratio} after {steps} steps");
        }
    }
}

#[test]
fn the_steps_count_from_the_last_measured_target() {
    let t = autoregression(POLE, 2000);
    let model = calibrated(narnet(1, []).closeloop().unwrap().seed(1), &t);
    let half = half_widths(&model, [0.0], 30);
    assert!((half_widths(&model, [0.0, f64::NAN, f64::NAN], 1)[0] - half[2]).abs() < 1e-12);
    assert!(half_widths(&model, [f64::NAN], 1)[0] > 1.5 * half[0]);

    let open = model.openloop().unwrap();
    let run = open.sim_series(&preparets(open.first(), (), &t).unwrap()).unwrap();
    let Interval { y, upper, .. } = open.interval_around(&run, 0.95).unwrap();
    assert!((upper - y).iter().all(|own| (own - half[0]).abs() < 1e-12));
}

#[test]
fn a_random_walk_goes_on_widening_past_the_length_of_its_recording() {
    let model = calibrated(narnet(1, []).seed(1), &autoregression(1.0, 300));
    let half = half_widths(&model, [0.0], 3000);
    assert!(half[2999] > half[299] && half[299] > 5.0 * half[0], "{half}");

    let mut file: serde_json::Value = serde_json::from_str(&model.to_json().unwrap()).unwrap();
    file["calibration"]["free_run"][0]["growth"] = serde_json::json!([[0.0, 0.0]]);
    assert_error(Ensemble::from_json(&file.to_string()), &["calibration"]);

    // A file of the first format knows only the loop that it was calibrated in.
    file["calibration"].as_object_mut().unwrap().remove("free_run");
    let old = Ensemble::from_json(&file.to_string()).unwrap();
    let run = old.forecast(((), [0.0]), Horizon(2)).unwrap();
    assert_error(old.interval_around(&run, 0.95), &["other loop"]);
}
