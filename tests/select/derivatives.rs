use shallownet::prelude::*;

use crate::support::{assert_error, smooth, uniform};

/// Central differences with this step, in units of an input's size, are good to about 1e-9.
const STEP: f64 = 1e-5;

fn assert_near(exact: f64, difference: f64, what: &dyn std::fmt::Display) {
    assert!((exact - difference).abs() < 1e-6 * (1.0 + exact.abs()), "{exact} {difference} {what}");
}

#[test]
fn static_derivatives_match_central_differences_in_the_users_units() {
    let (mut x, mut t) = smooth(150, 4, 3);
    let sizes = [1.0, 1.0, 300.0, 0.01];
    x = x * ndarray::aview1(&sizes) + 2.0;
    x.column_mut(1).fill(4.0);
    x[[50, 0]] = f64::NAN;
    t.column_mut(0).fill(1.0);
    t.column_mut(2).mapv_inplace(|t| 50.0 * t);
    let classes = ind2vec((0..150).map(|row| row % 3), 3).unwrap();
    let cases = [
        (fitnet([3, 2]), &t),
        (cascadeforwardnet([3, 2]).hidden_transfer(Transfer::Radbas), &t),
        (fitnet([3]).input_processing([fixunknowns(), mapstd(), processpca(0.0)]), &t),
        (patternnet([3]).hidden_transfer(Transfer::Logsig), &classes),
    ];
    for (net, t) in cases {
        let members = [1, 2].map(|seed| {
            let mut net = net.clone().trainer(trainlm().epochs(2)).divide(dividetrain()).seed(seed);
            net.train(&x, t).unwrap();
            net
        });
        let model = Ensemble::new(members).unwrap();
        let slopes = model.jacobian(&x).unwrap();
        assert!(slopes[[50, 1, 0]].is_nan());
        for (input, size) in sizes.into_iter().enumerate() {
            let moved = |step: f64| {
                let mut x = x.slice(s![115.., ..]).to_owned();
                x.column_mut(input).mapv_inplace(|x| x + step * size);
                model.sim(&x).unwrap()
            };
            for ((row, output), change) in (moved(STEP) - moved(-STEP)).indexed_iter() {
                assert_near(slopes[[115 + row, output, input]] * size, change / (2.0 * STEP), &net);
            }
        }
        assert_error(model.jacobian([1.0]), &["4 columns"]);
    }
}

#[test]
fn a_steppers_derivatives_match_central_differences_through_the_feedback() {
    let (x, t) = smooth(60, 2, 2);
    let (x, t) = (5.0 * x + 1.0, 20.0 * t);
    for net in
        [narxnet([0, 2], 1..=2, [3]), layrecnet(1..=2, [3, 2]), distdelaynet([0..=1, 1..=2], [3])]
    {
        let mut net = net.trainer(trainlm().epochs(2)).seed(1);
        net.train_series(preparets(&net, &x, &t).unwrap()).unwrap();
        assert_error(net.jacobian(&x), &["stepper"]);
        let (stepper, future) =
            (Ensemble::from(net.clone()).stepper((&x, &t)).unwrap(), uniform((6, 2), 9));
        let slopes = stepper.jacobian(&future).unwrap();
        assert!(slopes[[5, 0, 3, 0]] != 0.0 && slopes[[2, 0, 3, 0]] == 0.0);
        for ((step, input), _) in future.indexed_iter() {
            let moved = |by: f64| {
                let mut future = future.clone();
                future[[step, input]] += by;
                net.forecast((&x, &t), &future).unwrap().y
            };
            for ((later, output), change) in (moved(STEP) - moved(-STEP)).indexed_iter() {
                assert_near(slopes[[later, output, step, input]], change / (2.0 * STEP), &net);
            }
        }
    }
}

#[test]
fn importance_is_each_inputs_share_of_a_linear_models_variance() {
    let x = uniform((3000, 3), 1);
    let mut net = fitnet([]).columns(Schema::from_names(["a", "b", "c"], ["y"])).seed(1);
    net.train(&x, x.dot(&array![1.0, 0.0, -2.0])).unwrap();
    let importance = net.importance(&x).unwrap();
    // The variances are as 1 : 0 : 4. Sampling leaves about 3% of each in doubt.
    for (found, expected) in importance.shares.iter().zip([0.2, 0.0, 0.8]) {
        assert!((found - expected).abs() <= 0.1 * expected + 1e-9, "{importance}");
    }
    assert_eq!(importance.names[importance.ranked()[0].0], "c");

    let (mut inputs, (own, t)) = (uniform((300, 2), 7), crate::plant(300));
    inputs.column_mut(1).assign(&own.column(0));
    let mut net = narxnet(3, 1, [3]).seed(1);
    let data = preparets(&net, &inputs, &t).unwrap();
    net.train_series(&data).unwrap();
    let shares = net.closeloop().unwrap().importance_series(&data).unwrap().shares;
    assert!(shares[[0, 0]] < 0.01 && shares[[1, 0]] > 0.7, "{shares}");
}
