//! Every plot, each drawn both as SVG and as PNG, and the report.

use shallownet::plot::{Cells, Figure, Mark3, Plot3, Tile};
use shallownet::prelude::*;

use crate::harness::{Sizes, Survey};
use crate::workloads::{lagged_product, workload};

const POINTS: Sizes = [100, 50_000, 500_000];

pub fn rows(survey: &Survey) {
    survey.row("`plotregression`, `ploterrhist`, `plotfit`: samples", POINTS, |samples| {
        let (x, t) = workload(samples, &[1, 1]);
        let (net, tr) = trained(fitnet([9]), &x, &t, 3);
        let y = net.sim(&x).expect("it runs");
        move || {
            let charts = [plotregression(&t, &y), ploterrhist(&t - &y), plotfit(&net, &x, &t)];
            charts.map(|chart| both(chart.sets(&tr.split).figure().expect("the data is valid")))
        }
    });
    survey.row("`plotresponse`, `ploterrcorr`, `plotinerrcorr`: steps", POINTS, |steps| {
        let (u, t) = lagged_product(steps);
        let (y, e) = (u.mapv(f64::tanh), &t - u.mapv(f64::tanh));
        move || {
            let charts = [plotresponse(&t, &y), ploterrcorr(&e), plotinerrcorr(&u, &e)];
            charts.map(|chart| both(chart.figure().expect("the data is valid")))
        }
    });
    survey.row("`plotconfusion`, `plotroc`, 5 classes: samples", POINTS, |samples| {
        let t = ind2vec((0..samples).map(|row| row % 5), 5).expect("there are 5 classes");
        let y = &t + workload(samples, &[5, 1]).0;
        move || {
            let charts = [plotconfusion(&t, &y), plotroc(&t, &y)];
            charts.map(|chart| both(chart.figure().expect("the data is valid")))
        }
    });
    survey.row("`plotperform`, `plottrainstate`, `view`: epochs", [30, 3000, 30_000], |epochs| {
        let (x, t) = workload(40, &[2, 1]);
        let (net, tr) = trained(fitnet([3; 4]), &x, &t, epochs);
        move || [plotperform(&tr), plottrainstate(&tr), view(&net)].map(both)
    });
    survey.row(
        "Surface, 3-D scatter, cells, image tile: points",
        [400, 40_000, 400_000],
        |points| {
            let (side, cloud) = (points.isqrt() / 4 * 4, workload(points, &[3, 1]).0);
            let wave = |(row, column)| ((7 * row + 3 * column) as f64 / side as f64).sin();
            let z = Array2::from_shape_fn((side, side), wave);
            move || {
                let solid = |mark| Figure::new(Plot3::new("x", "y", "z").mark(mark));
                let images = z.to_shape((16, side / 4, side / 4, 1)).expect("the side is even");
                let figures = [
                    solid(Mark3::surface(0..side, 0..side, &z)),
                    solid(Mark3::scatter(cloud.column(0), cloud.column(1), cloud.column(2))),
                    Figure::new(Cells::new(&z, "z")),
                    Figure::new(Tile::new(&images)),
                ];
                figures.map(both)
            }
        },
    );

    for (shape, sizes) in [([7, 17, 2], POINTS), ([500, 8, 40], [100, 2000, 20_000])] {
        let [inputs, units, outputs] = shape;
        survey.row(&format!("Report, {inputs}-{units}-{outputs}: samples"), sizes, |samples| {
            let (x, t) = workload(samples, &shape);
            let (net, tr) = trained(fitnet([units]), &x, &t, 1);
            move || report(&net, &x, &t, &tr)
        });
    }
    survey.row("Report, NARX, 200 delays, 3 units: steps", [1000, 5000, 50_000], |steps| {
        let (u, y) = lagged_product(steps);
        let mut net = narxnet(1..=200, 1..=2, [3]).trainer(trainscg().epochs(1)).seed(1);
        let tr = preparets(&net, &u, &y).and_then(|data| net.train_series(data));
        let tr = tr.expect("it trains");
        move || report(&net, &u, &y, &tr)
    });
}

fn trained(net: Network, x: &Array2<f64>, t: &Array2<f64>, epochs: usize) -> (Network, Record) {
    let mut net = net.trainer(traingd().epochs(epochs).max_fail(1_000_000)).seed(1);
    let tr = net.train(x, t).expect("it trains");
    (net, tr)
}

fn both(figure: Figure) -> (String, Vec<u8>) {
    (figure.to_svg().expect("it draws"), figure.to_png().expect("it draws"))
}

fn report(net: &Network, x: &impl Samples, t: &impl Samples, tr: &Record) -> String {
    Report::new(net, x, t).and_then(|report| report.record(tr).to_html()).expect("it is written")
}
