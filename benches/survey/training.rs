//! An epoch of each family of trainers and each kind of network: a whole call over its epochs.

use shallownet::prelude::*;

use crate::harness::{Sizes, Survey};
use crate::workloads::{lagged_product, workload};

const SAMPLES: Sizes = [300, 10_000, 100_000];

pub fn rows(survey: &Survey) {
    let families = ["lm", "br", "rp", "bfg", "lbfgs", "cgb", "gdx", "adam"];
    for trainer in families.map(|name| name.parse::<Trainer>().expect("a trainer")) {
        let name = format!("`{}` epoch, 7-17-2: samples", trainer.method);
        static_epochs(survey, &name, SAMPLES, [7, 2], fitnet([17]).trainer(trainer));
    }
    let (name, scg) = ("`trainscg` epoch, 13-20-1: samples", fitnet([20]).trainer(trainscg()));
    static_epochs(survey, name, [200, 20_000, 200_000], [13, 1], scg);
    let name = "`trainadam` epoch, full batch, 2-20-5-1, `Poslin`: samples";
    let adam = fitnet([20, 5]).hidden_transfer(Transfer::Poslin).trainer(trainadam().full_batch());
    static_epochs(survey, name, [1200, 12_000, 120_000], [2, 1], adam);
    let name = "`trainlm` epoch, 13-20-1: samples";
    static_epochs(survey, name, [2000, 200_000, 2_000_000], [13, 1], fitnet([20]));
    let corners: [(_, _, &[usize], _); 4] = [
        ("1-40-1", [1, 1], &[40], SAMPLES),
        ("500-3-1", [500, 1], &[3], [100, 1000, 10_000]),
        ("6-12-40", [6, 40], &[12], [100, 1000, 10_000]),
        ("4-9-9-9-9-1", [4, 1], &[9; 4], [300, 3000, 30_000]),
    ];
    for (shape, widths, hidden, sizes) in corners {
        let name = format!("`trainlm` epoch, {shape}: samples");
        static_epochs(survey, &name, sizes, widths, fitnet(hidden));
    }
    let name = "`cascadeforwardnet` epoch, 7-9-9-2: samples";
    static_epochs(survey, name, SAMPLES, [7, 2], cascadeforwardnet([9, 9]));

    survey.row_of_units("`trainlm` epoch on a strided view, 7-17-2: samples", SAMPLES, |samples| {
        let (x, t) = workload(2 * samples, &[7, 2]);
        let (x, net) = (x.t().as_standard_layout().into_owned(), for_timing(fitnet([17])));
        move || epochs(net.clone().train(x.slice(s![.., ..;2]).t(), t.slice(s![..;2, ..])))
    });
    survey.row_of_units("`patternnet` epoch, 20-30-6: samples", SAMPLES, |samples| {
        let (x, scores) = workload(samples, &[20, 6]);
        let t = ind2vec(vec2ind(scores).into_iter().flatten(), 6).expect("six classes");
        let net = for_timing(patternnet([30]));
        move || epochs(net.clone().train(&x, &t))
    });
    let name = "`trainadam` epoch, 2048 samples in batches of 256, 9-n-n-1: units";
    survey.row_of_units(name, [16, 160, 500], |units| {
        let (x, t) = workload(2048, &[9, 1]);
        let net = for_timing(fitnet([units; 2]).trainer(trainadam().batch_size(256)));
        move || epochs(net.clone().train(&x, &t))
    });
    dynamic_rows(survey);
}

fn dynamic_rows(survey: &Survey) {
    let closed = |net: Network| net.closeloop().expect("feedback").closed_loop(ClosedLoop::DIRECT);
    let (short, long) = ([300, 3000, 30_000], [500, 3000, 30_000]);
    let networks = [
        ("`narxnet` epoch, open, delays 1:3, 9 units", narxnet(1..=3, 1..=3, [9]), SAMPLES),
        ("`timedelaynet` epoch, 200 delays, 4 units", timedelaynet(1..=200, [4]), long),
        ("`narxnet` epoch, closed, delays 1:3, 9 units", closed(narxnet(1..=3, 1..=3, [9])), short),
        ("`narxnet` epoch, closed, 200 delays, 3 units", closed(narxnet(1, 1..=200, [3])), long),
        ("`distdelaynet` epoch, delays 0:3, 9 units", distdelaynet([0..=3, 0..=3], [9]), short),
        ("`elmannet` epoch, delays 1:2, 10 units", elmannet(1..=2, [10]), [100, 20_000, 200_000]),
        ("`layrecnet` epoch, delay 1, 7 and 7 units", layrecnet(1, [7, 7]), short),
        ("`elmannet` epoch, `trainscg`, 40 units", elmannet(1, [40]).trainer(trainscg()), short),
    ];
    for (name, net, sizes) in networks {
        survey.row_of_units(&format!("{name}: steps"), sizes, |steps| {
            let (net, (u, y)) = (for_timing(net.clone()), lagged_product(steps));
            let data = preparets(&net, u, y).expect("the series is valid");
            move || epochs(net.clone().train_series(&data))
        });
    }
    survey.row("`train_closed_loop`, the whole recipe: steps", [100, 1000, 10_000], |steps| {
        let net = narxnet(1..=3, 1..=3, [9]).trainer(trainlm().epochs(20)).seed(1);
        let (u, y) = lagged_product(steps);
        let data = preparets(&net, u, y).expect("the series is valid");
        move || epochs(net.clone().train_closed_loop(&data))
    });
}

fn static_epochs(survey: &Survey, name: &str, sizes: Sizes, widths: [usize; 2], net: Network) {
    survey.row_of_units(name, sizes, |samples| {
        let (net, (x, t)) = (for_timing(net.clone()), workload(samples, &widths));
        move || epochs(net.clone().train(&x, &t))
    });
}

fn for_timing(net: Network) -> Network {
    let trainer = net.settings().trainer;
    let slow = match trainer.method {
        Method::Minibatch(options) => options.batch_size.is_some(),
        method => matches!(method, Method::Lm(_) | Method::Br(_)),
    };
    net.trainer(trainer.epochs(if slow { 5 } else { 20 })).divide(dividetrain()).seed(1)
}

fn epochs(trained: shallownet::Result<Record>) -> usize {
    trained.expect("it trains").num_epochs()
}
