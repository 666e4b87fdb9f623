//! Prediction, model files and the preparation of data.

use std::hint::black_box;

use shallownet::prelude::*;

use crate::harness::{Sizes, Survey};
use crate::workloads::{lagged_product, workload};

const ROWS: Sizes = [100, 100_000, 1_000_000];
const UNITS: Sizes = [10, 50, 500];

pub fn rows(survey: &Survey) {
    survey.row("`sim`, 7-17-2: samples", ROWS, |samples| {
        let (net, x) = (configured(&[7, 17, 2]), workload(samples, &[7, 1]).0);
        move || net.sim(&x).expect("it runs")
    });
    survey.row("`sim` on MATLAB's layout, 500-8-40: samples", [10, 2000, 20_000], |samples| {
        let (net, x) = (configured(&[500, 8, 40]), workload(500, &[samples, 1]).0);
        move || net.sim(x.t()).expect("it runs")
    });
    survey.row("`sim`, one sample, 13-n-1: units", UNITS, |units| {
        let net = configured(&[13, units, 1]);
        move || net.sim([[0.3; 13]]).expect("it runs")
    });
    survey.row_of_units("`Predictor::predict`, 13-n-1: units", UNITS, |units| {
        let mut predictor = configured(&[13, units, 1]).predictor().expect("it is configured");
        move || (0..1000).map(|_| black_box(predictor.predict(&[0.3; 13]).is_ok())).count()
    });
    survey.row_of_units("`Stepper::step`, NARX, 9 units: delays", [2, 20, 200], |delays| {
        let (net, u, y) = plant(delays, 1000);
        let mut stepper = net.stepper((&u, &y)).expect("it has a history");
        move || u.iter().map(|&u| black_box(stepper.step(&[u]).is_ok())).count()
    });
    survey.row("`sim_series`, closed NARX, delays 1:3, 9 units: steps", ROWS, |steps| {
        let (net, u, y) = plant(3, steps);
        let data = preparets(&net, u, y).expect("the series is valid");
        move || net.sim_series(&data).expect("it runs")
    });
    survey.row("`forecast`, 20 steps after a history: steps", ROWS, |steps| {
        let (net, u, y) = plant(3, steps);
        move || net.forecast((&u, &y), [0.5; 20]).expect("it runs")
    });

    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = &folder.path().join("model.json");
    survey.row("`save`, 97-n-2: weights", [500, 100_000, 1_000_000], |weights| {
        let net = configured(&[97, weights / 100, 2]);
        move || net.save(path).expect("it saves")
    });
    survey.row("`load`, 97-n-2: weights", [500, 100_000, 1_000_000], |weights| {
        configured(&[97, weights / 100, 2]).save(path).expect("it saves");
        move || Network::load(path).expect("it loads")
    });

    for (name, process) in [("mapminmax", mapminmax()), ("processpca", processpca(0.01))] {
        let name = format!("`{name}`, fit and apply, 30 columns: samples");
        survey.row(&name, [100, 30_000, 300_000], |samples| {
            let (process, x) = (process.clone(), workload(samples, &[30, 1]).0);
            move || process.clone().fit(&x).and_then(|scaler| scaler.apply(&x)).expect("it fits")
        });
    }
    survey.row("`dividerand`: samples", ROWS, |samples| {
        move || dividerand(0.7, 0.15, 0.15).split(samples, 1).expect("it divides")
    });
}

pub fn configured(sizes: &[usize]) -> Network {
    let (mut net, (x, t)) = (fitnet(&sizes[1..sizes.len() - 1]).seed(1), workload(50, sizes));
    net.configure(&x, &t).expect("the data is valid");
    net
}

/// A closed loop, and a recording for it.
fn plant(delays: usize, steps: usize) -> (Network, Array1<f64>, Array1<f64>) {
    let (mut net, (u, y)) = (narxnet(1..=delays, 1..=delays, [9]).seed(1), lagged_product(steps));
    net.configure(&u, &y).expect("the data is valid");
    (net.closeloop().expect("it has feedback"), u, y)
}
