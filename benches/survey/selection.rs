//! Searches, ensembles, intervals, derivatives and scores.

use shallownet::prelude::*;

use crate::harness::{Sizes, Survey};
use crate::workloads::{lagged_product, workload};

const ROWS: Sizes = [100, 100_000, 1_000_000];

pub fn rows(survey: &Survey) {
    searches(survey);
    models(survey);
    analyses(survey);
}

fn searches(survey: &Survey) {
    let auto = |samples, inputs, outputs| {
        let (x, t) = workload(samples, &[inputs, outputs]);
        move || Search::auto(fitnet([]).seed(1)).run(&x, &t).expect("it finds a model")
    };
    survey.row("`autofit`, 3 inputs: samples", [30, 300, 3000], |samples| auto(samples, 3, 1));
    survey.row("`autofit`, 80 samples: inputs", [1, 50, 500], |inputs| auto(80, inputs, 1));
    survey.row("`autofit`, 80 samples of 2 inputs: outputs", [1, 4, 40], |n| auto(80, 2, n));
    survey.row("`Search::auto`, closed NARX: steps", [50, 150, 1500], |steps| {
        let (u, y) = lagged_product(steps);
        let kind = narxnet(1, 1, []).closeloop().expect("it closes").seed(1);
        move || Search::auto(kind.clone()).run(&u, &y).expect("it finds a model")
    });
    let name = "`Search::among` 4, 8 and 16 units, 5 folds, 10 epochs, 7 inputs: samples";
    survey.row(name, [200, 2000, 20_000], |samples| {
        let (x, t) = workload(samples, &[7, 1]);
        let net = |size| fitnet([size]).trainer(trainlm().epochs(10)).divide(dividetrain()).seed(1);
        move || Search::among([4, 8, 16].map(net)).restarts(1).run(&x, &t).expect("it chooses")
    });
}

fn models(survey: &Survey) {
    let inputs = |samples| workload(samples, &[7, 1]).0;
    survey.row("`Ensemble::sim`, 10 of 7-17-2: samples", ROWS, |samples| {
        let (model, x) = (ensemble(10, [7, 17, 2]), inputs(samples));
        move || model.sim(&x).expect("it runs")
    });
    survey.row("`interval`, 10 of 7-17-2: samples", ROWS, |samples| {
        let (mut model, (x, t)) = (ensemble(10, [7, 17, 2]), workload(500, &[7, 2]));
        model.calibrate(x, t).expect("there are enough samples");
        let x = inputs(samples);
        move || model.interval(&x, 0.95).expect("it is calibrated")
    });
    survey.row("`jacobian`, 7-17-2: samples", ROWS, |samples| {
        let (model, x) = (ensemble(1, [7, 17, 2]), inputs(samples));
        move || model.jacobian(&x).expect("it runs")
    });
    survey.row("`jacobian`, 500-8-40: samples", [1, 100, 1000], |samples| {
        let (model, x) = (ensemble(1, [500, 8, 40]), workload(samples, &[500, 1]).0);
        move || model.jacobian(&x).expect("it runs")
    });
    survey.row("`importance`, 4000 samples, n-8-2: inputs", [2, 20, 200], |inputs| {
        let (model, x) = (ensemble(1, [inputs, 8, 2]), workload(4000, &[inputs, 1]).0);
        move || model.importance(&x).expect("it runs")
    });
}

fn analyses(survey: &Survey) {
    let classified = |samples| {
        let (y, scores) = workload(samples, &[4, 4]);
        (ind2vec(vec2ind(scores).into_iter().flatten(), 4).expect("four classes"), y)
    };
    survey.row("`confusion`, 4 classes: samples", ROWS, |samples| {
        let (t, y) = classified(samples);
        move || confusion(&t, &y).expect("the shapes agree")
    });
    survey.row("`roc`, 4 classes: samples", ROWS, |samples| {
        let (t, y) = classified(samples);
        move || roc(&t, &y).expect("the shapes agree")
    });
    let correlate = |steps, max_lag| {
        let (u, y) = lagged_product(steps);
        move || nncorr(&u, &y, max_lag, Normalization::Coefficient).expect("they vary")
    };
    survey.row("`nncorr`, lags to 40: steps", ROWS, |steps| correlate(steps, 40));
    survey.row("`nncorr`, every lag: steps", ROWS, |steps| correlate(steps, steps - 1));
}

/// Its weights are the first ones, which take as long to run as any.
fn ensemble(members: u64, [inputs, units, outputs]: [usize; 3]) -> Ensemble {
    let (x, t) = workload(20, &[inputs, outputs]);
    let member = |seed| {
        let mut net = fitnet([units]).seed(seed);
        net.configure(&x, &t).expect("the data is valid");
        net
    };
    Ensemble::new((0..members).map(member)).expect("the members are alike")
}
