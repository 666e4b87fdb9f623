//! `preparets`, loops and shifted delays.

use shallownet::prelude::*;

use crate::support::*;

#[test]
fn an_elman_network_has_matlabs_weight_counts() {
    let (x, t) = datasets::simpleseries();
    let mut net = elmannet(1..=2, [10]);
    assert_eq!(net.num_weights(), 210);
    net.configure(&x, &t).unwrap();
    assert_eq!(net.num_weights(), 231);
}

#[test]
fn preparets_has_matlabs_shapes() {
    let (x, t) = datasets::simpleseries();
    let narx = narxnet(1..=2, 1..=2, [10]);
    // The steps and columns of Xs, the steps of Xi, and the steps of each layer's Ai.
    let cases = [
        (timedelaynet(1..=2, [10]), (98, 1), 2, 0),
        (distdelaynet([1..=2, 1..=2], [10]), (98, 1), 2, 2),
        (elmannet(1..=2, [10]), (98, 1), 0, 2),
        (narx.closeloop().unwrap(), (98, 1), 2, 2),
        (narx.removedelay(1).unwrap(), (99, 2), 1, 0),
        (narx, (98, 2), 2, 0),
    ];
    for (net, xs, xi, ai) in cases {
        let data = preparets(&net, &x, &t).unwrap();
        assert_eq!(
            (data.xs().dim(), data.xi().nrows(), data.shift()),
            (xs, xi, 100 - xs.0),
            "{net}"
        );
        assert_eq!(Vec::from_iter(data.ai().iter().map(Array2::dim)), [(ai, 10), (ai, 1)]);
        assert_eq!(data.ts().slice(s![..98, ..]), t.slice(s![2.., ..]));
    }
    let nar = narnet(1..=2, [10]);
    assert_eq!(preparets(&nar, (), &t).unwrap().xs(), t.slice(s![2.., ..]));
    assert_eq!(preparets(&nar.closeloop().unwrap(), (), &t).unwrap().xs().dim(), (98, 0));
}

#[test]
fn the_first_closed_loop_output_is_the_first_open_loop_one() {
    for (net, (x, t)) in crate::every_kind() {
        let data = preparets(&net, &x, &t).unwrap();
        let [open, closed] = [net.openloop(), net.closeloop()].map(Result::unwrap);
        let [one_step, free] = [&open, &closed].map(|net| net.sim_series(&data).unwrap());
        assert_close(free.y.row(0), one_step.y.row(0), 1e-13);
        assert_eq!(closed.openloop().unwrap().getwb(), open.getwb());
    }
}

#[test]
fn removing_a_delay_gives_the_same_outputs_one_step_sooner() {
    let (x, t) = datasets::simpleseries();
    let mut net = narxnet(1..=2, 1..=2, [3]).seed(1);
    net.configure(&x, &t).unwrap();
    let run = |net: &Network| net.sim_series(&preparets(net, &x, &t).unwrap()).unwrap();
    let early = net.removedelay(1).unwrap();
    assert_eq!((run(&net).time, run(&early).time), (2..100, 2..101));
    assert_close(run(&early).y.slice(s![..98, ..]), run(&net).y, 1e-13);
    assert_eq!(early.adddelay(1).unwrap(), net);
    let free_run = |net: &Network| {
        net.score_series(preparets(net, &x, &t).unwrap()).unwrap().free_run.unwrap().n
    };
    assert_eq!((free_run(&net), free_run(&early)), (98, 97));
}

#[test]
fn a_pulse_is_answered_at_the_right_time() {
    let (x, t) = awkward("pulses", 1);
    let mut net = timedelaynet(1..=2, [10]).seed(1);
    let data = preparets(&net, &x, &t).unwrap();
    let tr = net.train_series(&data).unwrap();
    assert!(scored(&tr) == 398 && test_r2(&tr) > 0.95, "{tr}");
    let run = net.sim_series(&data).unwrap();
    let answered = run.time.zip(run.y).find(|(_, y)| y.abs() > 0.1);
    assert_eq!(answered.unwrap().0, 11);
}

#[test]
fn a_time_delay_network_trains_as_a_static_one_on_lagged_columns() {
    let (x, t) = smooth(1300, 2, 1);
    let delays = [0, 1, 5];
    let lagged = Array2::from_shape_fn((1295, 6), |(k, j)| x[[k + 5 - delays[j / 2], j % 2]]);
    let trainers: [Trainer; 3] = [trainlm().into(), trainscg().into(), trainadam().into()];
    for trainer in trainers {
        for rule in [divideblock(0.7, 0.15, 0.15), dividerand(0.7, 0.15, 0.15)] {
            let plain = |net: Network| {
                net.input_processing([]).trainer(trainer.epochs(3)).divide(rule.clone()).seed(1)
            };
            let (mut dynamic, mut fit) = (plain(timedelaynet(delays, [4])), plain(fitnet([4])));
            dynamic.configure(&x, &t).unwrap();
            fit.configure_with(
                [Scaler::fit(&[], &lagged).unwrap()],
                dynamic.output_scaler().unwrap().clone(),
            )
            .unwrap();
            let start = 0.5 * uniform((fit.num_weights(), 1), 5);
            dynamic.setwb(start.column(0)).unwrap();
            fit.setwb(start.column(0)).unwrap();

            dynamic.train_series(preparets(&dynamic, &x, &t).unwrap()).unwrap();
            fit.train(&lagged, t.slice(s![5.., ..])).unwrap();
            // Only the padding of the last block differs, and that has no weight.
            assert_eq!(dynamic.getwb(), fit.getwb(), "{}, {rule}", trainer.method);
            assert_ne!(fit.getwb(), start.column(0));
        }
    }
}
