use std::ops::ControlFlow;

use shallownet::prelude::*;

use crate::quick;
use crate::support::{assert_error, smooth, uniform};

fn listed(net: &Network) -> Search<'static> {
    let settings = net.settings().clone();
    let sized = |size| fitnet([size]).with_settings(settings.clone()).seed(1);
    Search::among([1, 5].map(|size| sized(size).trainer(trainlm().epochs(30)))).restarts(2)
}

fn test_mse(choice: &Choice) -> f64 {
    choice.scores.test.as_ref().unwrap().mse
}

#[test]
fn test_samples_change_nothing_in_the_chosen_model() {
    let (x, t) = smooth(150, 3, 1);
    let is_test = |row: &usize| row % 5 == 2;
    let rule = divideind((0..150).filter(|row| !is_test(row)), [], (0..150).filter(is_test));
    let (mut other_x, mut other_t) = (x.clone(), t.clone());
    for row in (0..150).filter(is_test) {
        other_x.row_mut(row).fill(50.0 - row as f64);
        other_t[[row, 0]] = if row == 2 { f64::NAN } else { 1e3 };
    }
    let net = fitnet([]).divide(rule);
    for search in [|net: &Network| quick(net.clone()), listed] {
        let own = search(&net).run(&x, &t).unwrap();
        let other = search(&net).run(&other_x, &other_t).unwrap();
        assert_eq!(own.model.to_json().unwrap(), other.model.to_json().unwrap());
        assert_eq!(own.candidates, other.candidates);
        assert!(test_mse(&own) < 0.05 && test_mse(&other) > 1e4);
    }
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let (x, t) = smooth(120, 2, 2);
    for search in [|net: &Network| quick(net.clone()), listed] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| search(&fitnet([])).run(&x, &t).unwrap())
        });
        assert_eq!((one.model, one.candidates), (three.model, three.candidates));
    }
}

#[test]
fn a_linear_problem_gets_one_linear_network_and_a_curved_one_does_not() {
    let x = uniform((200, 4), 1);
    let t = x.dot(&array![[1.0], [-2.0], [0.0], [0.5]]) + 0.3 * uniform((200, 1), 2);
    let best = quick(fitnet([])).run(&x, &t).unwrap();
    assert_eq!((best.picked().as_str(), best.model.num_weights()), ("a linear model", 5));
    let rows = best.split.indices(Set::Train);
    let squares = linear_regression(x.select(Axis(0), &rows), t.select(Axis(0), &rows)).unwrap();
    // The prior pulls the weights in by less than their standard error, which is 0.023.
    let apart = best.model.sim(&x).unwrap() - squares.predict(&x).unwrap();
    assert!(apart.pow2().mean().unwrap().sqrt() < 0.02);

    let (x, t) = smooth(200, 2, 1);
    let best = quick(fitnet([])).members(4).run(&x, &t).unwrap();
    // The noise has a variance of 0.02² / 3.
    assert!(test_mse(&best) < 2.0 * 0.02 * 0.02 / 3.0, "{best}");
    assert_eq!(best.model.members().len(), 4);
    assert_eq!(best.candidates.iter().map(|own| own.members).sum::<usize>(), 4);
}

#[test]
fn the_test_set_is_that_of_a_plain_training_with_the_same_seed() {
    let (x, mut t) = smooth(80, 2, 1);
    t[[5, 0]] = f64::NAN;
    let plain = fitnet([2]).seed(1).train(&x, &t).unwrap();
    let best = listed(&fitnet([])).run(&x, &t).unwrap();
    assert_eq!(best.split.indices(Set::Test), plain.split.indices(Set::Test));
    assert_eq!((best.split.sets()[5], best.picked().as_str()), (None, "fitnet([5])"));
}

#[test]
fn leaving_one_out_gives_the_errors_of_least_squares_refitted_by_hand() {
    let (x, t) = smooth(15, 2, 1);
    let net = fitnet([]).divide(dividetrain()).trainer(trainlm().min_grad(1e-12));
    let best = Search::among([net]).folds(15).restarts(1).run(&x, &t).unwrap();
    let square = |row: usize| {
        let others: Vec<_> = (0..15).filter(|&other| other != row).collect();
        let line = linear_regression(x.select(Axis(0), &others), t.select(Axis(0), &others));
        (line.unwrap().predict(&x).unwrap()[[row, 0]] - t[[row, 0]]).powi(2)
    };
    let expected = (0..15).map(square).sum::<f64>() / 15.0;
    assert!((best.candidates[0].error / expected - 1.0).abs() < 1e-6);
}

#[test]
fn repeats_of_one_specimen_stay_together() {
    // Pure noise, each sample five times: only a fold that has seen a twin can predict it.
    let rows: Vec<_> = (0..100).map(|row| row / 5).collect();
    let [x, t] =
        [(3, 1), (1, 2)].map(|(width, seed)| uniform((20, width), seed).select(Axis(0), &rows));
    let search = || Search::among([fitnet([12]).trainer(trainlm().max_fail(0).epochs(40)).seed(1)]);
    let loose = search().restarts(1).run(&x, &t).unwrap();
    let grouped = search().restarts(1).groups(&rows).run(&x, &t).unwrap();
    assert!(loose.error < 0.1 && grouped.error > 0.3, "{loose}\n{grouped}");
    assert!(grouped.split.sets().chunks(5).all(|sets| sets.iter().all(|set| *set == sets[0])));
    assert_eq!(grouped.split.count(Set::Test), 15);
}

#[test]
fn skewed_inputs_are_warped_inside_an_ordinary_network() {
    let (mut x, own) = (uniform((300, 4), 1), uniform((300, 4), 1));
    x.column_mut(0).fill(2.0);
    x.column_mut(1).mapv_inplace(|x| (4.0 * x).exp());
    x.column_mut(3).mapv_inplace(|x| 9.0 - (3.0 * x).exp());
    let t = own.dot(&array![0.0, 2.0, 1.0, 1.0]).sin() + 0.02 * &uniform((300, 1), 2).column(0);
    let best = quick(fitnet([]).divide(dividetrain())).effort(0.05).run(&x, &t).unwrap();
    assert!(best.picked().contains("deskewed inputs"), "{best}");
    assert!(scores(&t, best.model.sim(&x).unwrap()).unwrap().r2 > Some(0.995), "{best}");
    assert!(!best.model.outside_range(&x).unwrap().contains(&true));
    assert_eq!(best.model.outside_range([[2.0, 60.0, 0.0, 0.0]]).unwrap(), [true]);
    assert_eq!(Ensemble::from_json(&best.model.to_json().unwrap()).unwrap(), best.model);
}

#[test]
fn classes_get_a_classifier() {
    let x = uniform((240, 2), 1);
    let ring = |x: ndarray::ArrayView1<f64>| (x.dot(&x) / 0.45).min(2.0) as usize;
    let t = ind2vec(x.rows().into_iter().map(ring), 3).unwrap();
    let best = quick(patternnet([])).run(&x, &t).unwrap();
    assert!(best.confusion.test.as_ref().unwrap().accuracy() > 0.85, "{best}");
    assert_eq!(best.model.classify([[0.0, 0.0]]).unwrap(), [Some("0".into())]);
    assert_error(best.model.interval(&x, 0.95), &["classifiers"]);

    let x = Array1::linspace(-1.0, 1.0, 12);
    assert!(autofit(&x, x.mapv(|x| f64::from(x > 0.0))).unwrap().model.first().is_classifier());
}

#[test]
fn awkward_data_gives_a_model() {
    let (mut x, mut t) = smooth(60, 3, 3);
    x.column_mut(1).fill(7.0);
    t.column_mut(2).fill(-3.0);
    t.column_mut(1).mapv_inplace(|t| 1e9 * t);
    (x[[4, 0]], t[[9, 1]]) = (f64::NAN, f64::NAN);
    let best = quick(fitnet([])).run(&x, &t).unwrap();
    let bounds = best.model.interval([[0.1, 7.0, 0.2]], 0.9).unwrap();
    assert_eq!((bounds.lower[[0, 2]], bounds.upper[[0, 2]]), (-3.0, -3.0));
    assert!(bounds.lower.iter().all(|y| y.is_finite()));
    assert_eq!(Ensemble::from_json(&best.model.to_json().unwrap()).unwrap(), best.model);

    let line = [1.0, 2.0, 3.0, 4.0, 5.0];
    let exact = quick(fitnet([])).run(line, line.map(|x| 2.0 * x)).unwrap();
    assert!((exact.model.sim([2.5]).unwrap()[[0, 0]] - 5.0).abs() < 1e-6, "{exact}");
    let flat = quick(fitnet([])).run(line, [3.0; 5]).unwrap();
    assert_eq!(flat.model.sim([2.5]).unwrap()[[0, 0]], 3.0);
}

#[test]
fn a_cancelled_search_keeps_the_best_so_far() {
    let (x, t) = smooth(100, 2, 1);
    let best = quick(fitnet([])).observer(|_| ControlFlow::Break(())).run(&x, &t).unwrap();
    assert!(best.cancelled && best.candidates.len() == 2);
}

#[test]
fn a_cancelled_search_is_repeated_from_its_seed_and_its_count_of_candidates() {
    let (x, t) = smooth(100, 2, 1);
    let stop = |own: &Candidate| match own.hidden[..] {
        [5] => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let first = Search::auto(fitnet([])).observer(stop).run(&x, &t).unwrap();
    let again = Search::auto(fitnet([]).seed(first.seed)).stop_after(first.candidates.len());
    let again = again.run(&x, &t).unwrap();
    assert!(first.cancelled && again.cancelled);
    assert_eq!((again.model, again.candidates), (first.model, first.candidates));
}

#[test]
fn bad_requests_name_their_cause() {
    let (x, t) = smooth(30, 2, 1);
    let auto = || quick(fitnet([]));
    assert_error(Search::among([]).run(&x, &t), &["no candidates"]);
    assert_error(auto().folds(1).run(&x, &t), &["folds"]);
    assert_error(auto().effort(f64::NAN).run(&x, &t), &["effort"]);
    assert_error(auto().groups([1, 2]).run(&x, &t), &["30 group labels"]);
    assert_error(auto().groups([1; 30]).run(&x, &t), &["2 groups"]);
    assert_error(auto().run([1.0, 2.0], [1.0, 2.0]), &["4 samples"]);
    assert_error(auto().run(x.t(), &t), &["transposing"]);
    assert_error(auto().run([1.0; 30], &t), &["no input varies"]);
    assert_error(quick(layrecnet(1, [2])).run(&x, &t), &["Search::among"]);
    assert_error(Search::among([fitnet([2]), patternnet([2])]).run(&x, &t), &["agree"]);
    assert_error(auto().run(uniform((3000, 1000), 1), uniform((3000, 20), 2)), &["budget"]);
    let scattered = narnet(1, [2]).divide(dividerand(0.7, 0.15, 0.15));
    assert_error(quick(scattered).run((), &t), &["blocks"]);
}
