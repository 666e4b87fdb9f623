use shallownet::prelude::*;

use crate::{plant, quick};

#[test]
fn the_dead_time_is_found_in_either_loop_without_the_test_steps() {
    let (x, t) = plant(300);
    let (mut other_x, mut other_t) = (x.clone(), t.clone());
    other_x.slice_mut(s![255.., ..]).fill(0.3);
    other_t.slice_mut(s![255.., ..]).fill(9.0);
    let open = narxnet(1, 1, []);
    for kind in [open.closeloop().unwrap(), open] {
        let search = || quick(kind.clone()).effort(0.2).folds(3);
        let best = search().run(&x, &t).unwrap();
        assert_eq!(best.split.indices(Set::Test), Vec::from_iter(255..300));
        assert!(best.model.first().graph().depth() >= 3, "{best}");
        assert!(best.scores.test.as_ref().unwrap().r2 > Some(0.995), "{best}");
        assert_eq!(search().run(&other_x, &other_t).unwrap().model, best.model);

        let data = preparets(best.model.first(), &x, &t).unwrap();
        let run = best.model.sim_series(&data).unwrap();
        let bounds = best.model.interval_around(&run, 0.95).unwrap();
        let inside =
            |(k, t): &(usize, &f64)| (bounds.lower[[*k, 0]]..bounds.upper[[*k, 0]]).contains(t);
        assert!(data.ts().iter().enumerate().filter(inside).count() > 260);
        assert!((&bounds.upper - &bounds.lower).mean() < Some(0.2));
    }
}

#[test]
fn each_fold_is_predicted_from_the_time_before_it() {
    let (x, t) = plant(100);
    let net = timedelaynet(3, []).divide(dividetrain()).trainer(trainlm().min_grad(1e-12));
    let best = Search::among([net]).folds(2).restarts(1).run(&x, &t).unwrap();
    let squares = |start: usize| {
        let line = linear_regression(x.slice(s![..start - 3, ..]), t.slice(s![3..start, ..]));
        let y = line.unwrap().predict(x.slice(s![start - 3..start + 27, ..])).unwrap();
        (y - t.slice(s![start..start + 30, ..])).pow2().sum()
    };
    assert!((best.error / ((squares(40) + squares(70)) / 60.0) - 1.0).abs() < 1e-6);
}

#[test]
fn whole_recordings_with_gaps_can_be_the_folds() {
    let (mut x, t) = plant(400);
    x[[130, 0]] = f64::NAN;
    let sized = |depth| narxnet(1..=depth, 1, [3]).divide_by(DivideBy::Recording).seed(1);
    let recording = |k: usize| {
        let rows = s![100 * k..100 * (k + 1), ..];
        preparets(&sized(1), x.slice(rows), t.slice(rows)).unwrap()
    };
    let best = Search::among([1, 3].map(sized)).run_series([0, 1, 2, 3].map(recording)).unwrap();
    assert_eq!((best.picked().as_str(), best.folds), ("narxnet(1:3, 1, [3])", 3));
    assert_eq!(best.split.indices(Set::Test), Vec::from_iter(300..400));
}

#[test]
fn a_series_without_inputs_is_continued() {
    let t = Array1::from_shape_fn(160, |k| (0.5 * k as f64).sin());
    let noisy =
        &t.slice(s![..150]) + 0.01 * crate::support::uniform((150, 1), 1).column(0).to_owned();
    let best = quick(narnet(1, []).closeloop().unwrap()).effort(0.1).run((), &noisy).unwrap();
    let ahead = best.model.forecast(((), &noisy), Horizon(10)).unwrap();
    assert!((&ahead.y.column(0) - &t.slice(s![150..])).iter().all(|e| e.abs() < 0.05), "{best}");
}
