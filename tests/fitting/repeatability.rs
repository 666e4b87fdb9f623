//! What must not change a result.

use shallownet::prelude::*;

use crate::support::*;

fn trained(net: &Network, x: impl Samples, t: impl Samples) -> (Vec<u64>, Record) {
    let mut net = net.clone();
    let tr = net.train(x, t).unwrap();
    (bits(&net.getwb()), tr)
}

#[test]
fn one_seed_gives_the_same_bits_on_any_number_of_threads() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let (long, wide) = (smooth(40_000, 10, 2), smooth(700, 30, 1));
    for (trainer, (x, t)) in
        crate::trainers().into_iter().flat_map(|trainer| [(trainer, &long), (trainer, &wide)])
    {
        let net =
            fitnet([20]).divide(dividerand(0.9, 0.05, 0.05)).trainer(trainer.epochs(3)).seed(1);
        let on = |threads| {
            fitnet([2]).train(x.slice(s![..20, ..]), t.slice(s![..20, ..])).unwrap();
            let (weights, tr) = pool.install(|| trained(&net.clone().threads(threads), x, t));
            (weights, tr.split)
        };
        let alone = on(1);
        assert!(on(2) == alone && on(8) == alone, "{}", trainer.method);
    }
}

#[test]
fn the_units_of_the_targets_leave_the_relative_error_as_it_was() {
    let (x, t) = smooth(200, 2, 1);
    for trainer in crate::trainers() {
        let net = fitnet([6]).trainer(trainer.epochs(20)).seed(1);
        let nmse = |factor: f64| 1.0 - test_r2(&trained(&net, &x, &t * factor).1);
        // Scaling rounds differently, and twenty epochs amplify that.
        assert_close([nmse(1e9) / nmse(1.0), nmse(1e-9) / nmse(1.0)], [1.0, 1.0], 1e-4);
    }
}

#[test]
fn strides_change_nothing() {
    let (x, t) = smooth(300, 5, 4);
    let net = fitnet([4]).trainer(trainlm().epochs(5)).seed(1);
    let expected = trained(&net, &x, &t).0;
    let transposed = x.t().as_standard_layout().into_owned();
    let doubled = Array2::from_shape_fn((600, 5), |(row, column)| x[[row / 2, column]]);
    let reversed = x.slice(s![..;-1, ..;-1]).as_standard_layout().into_owned();
    for view in [transposed.t(), doubled.slice(s![..;2, ..]), reversed.slice(s![..;-1, ..;-1])] {
        assert_eq!(trained(&net, view, &t).0, expected);
    }
}

#[test]
fn test_samples_never_shape_the_model() {
    let (x, t) = smooth(200, 3, 1);
    for trainer in crate::trainers() {
        let mut net = fitnet([5]).trainer(trainer.epochs(15)).seed(1);
        let (expected, tr) = trained(&net, &x, &t);
        let (mut x, mut t) = (x.clone(), t.clone());
        for row in tr.split.indices(Set::Test) {
            x.row_mut(row).fill(1e3);
            t.row_mut(row).fill(-1e6);
        }
        assert_eq!(trained(&net, &x, &t).0, expected);
        net.configure(&x, &t).unwrap();
        assert_eq!(trained(&net, &x, &t).0, expected);
    }
}

#[test]
fn a_drawn_seed_repeats_the_run_and_init_keeps_the_split() {
    let (x, t) = smooth(100, 2, 1);
    let net = fitnet([3]).trainer(trainlm().epochs(3));
    let (weights, tr) = trained(&net, &x, &t);
    assert_ne!(trained(&net, &x, &t).0, weights);

    let mut net = net.seed(tr.seed.unwrap());
    net.train(&x, &t).unwrap();
    assert_eq!(bits(&net.getwb()), weights);
    net.init().unwrap();
    let (restarted, again) = trained(&net, &x, &t);
    assert!(restarted != weights && again.split == tr.split);
}

#[test]
fn one_sample_is_predicted_as_it_is_in_a_batch() {
    let (x, t) = smooth(300, 13, 5);
    let nets = [
        fitnet([10]),
        cascadeforwardnet([9, 17]).transfer(0, Transfer::Radbas).transfer(1, Transfer::Logsig),
        fitnet([3]).input_processing([processpca(0.0)]).output_transfer(Transfer::Softmax),
    ];
    for mut net in nets.map(|net| net.seed(1)) {
        net.configure(&x, &t).unwrap();
        let (y, mut predictor) = (net.sim(&x).unwrap(), net.predictor().unwrap());
        for (x, y) in x.rows().into_iter().zip(y.rows()) {
            assert_eq!(bits(predictor.predict(&x.to_vec()).unwrap()), bits(y));
        }
        for rows in 0..20 {
            assert_eq!(net.sim(x.slice(s![..rows, ..])).unwrap(), y.slice(s![..rows, ..]));
        }
    }
}
