//! Division, the record and the options of training.

use std::ops::ControlFlow;

use shallownet::prelude::*;

use crate::support::*;

#[test]
fn each_rule_divides_as_documented() {
    let split = |rule: Divide, samples| rule.split(samples, 1).unwrap();
    let counts = |rule| Set::ALL.map(|set| split(Divide::clone(&rule), 252).count(set));
    for rule in [dividerand, divideblock, divideint] {
        assert_eq!(counts(rule(0.7, 0.15, 0.15)), [176, 38, 38]);
        assert_eq!(counts(rule(70.0, 15.0, 15.0)), [176, 38, 38]);
    }
    assert_eq!(counts(dividetrain()), [252, 0, 0]);
    assert_eq!(split(divideblock(0.6, 0.2, 0.2), 10).indices(Set::Validation), [6, 7]);
    let interleaved = split(divideint(0.6, 0.2, 0.2), 100).indices(Set::Test);
    assert!(interleaved.windows(2).all(|pair| pair[1] - pair[0] == 5), "{interleaved:?}");
    let chosen = split(divideind([3, 0], [1], []), 4);
    assert_eq!(chosen.sets(), [Some(Set::Train), Some(Set::Validation), None, Some(Set::Train)]);
}

#[test]
fn the_record_describes_the_weights_that_are_kept() {
    let (x, t) = datasets::bodyfat();
    let mut net = fitnet([10]).seed(1);
    let tr = net.train(&x, &t).unwrap();
    assert_eq!(tr.stop, Stop::Validation { checks: 6, best_epoch: tr.num_epochs() - 6 });

    let (y, best) = (net.sim(&x).unwrap(), tr.best());
    let recorded = [Some(best.train), best.validation, best.test];
    for (set, recorded) in Set::ALL.into_iter().zip(recorded) {
        let masked = net.perform(&t * &tr.split.mask(set), &y).unwrap();
        let scored = tr.scores[set].as_ref().unwrap().mse;
        assert_close([recorded.unwrap(), scored], [masked; 2], 1e-12);
    }
    let text = tr.to_string();
    assert!(
        ["validation       38", "R²", "seed 1"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn an_observer_sees_every_epoch_and_can_cancel() {
    let (x, t) = smooth(100, 2, 1);
    let mut seen = Vec::new();
    let options = TrainOptions::new().observer(|epoch| {
        seen.push(*epoch);
        if epoch.index == 4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let tr = fitnet([4]).seed(1).train_with(&x, &t, options).unwrap();
    assert_eq!((tr.stop, seen.len(), &tr.epochs), (Stop::Cancelled, 5, &seen));
}

#[test]
fn error_weights_give_the_weighted_mean() {
    let (x, t, weights) = ([0.0, 0.0, 1.0, 1.0], [0.0, 4.0, 1.0, 2.0], [3.0, 1.0, 1.0, 0.0]);
    for trainer in [<Trainer>::from(trainlm()), trainscg().into()] {
        let mut net = fitnet([]).trainer(trainer).seed(1);
        net.train_with(x, t, TrainOptions::new().error_weights(&weights)).unwrap();
        assert_close(net.sim([0.0, 1.0]).unwrap(), [1.0, 1.0], 1e-5);
    }
}

#[test]
fn regularisation_gives_the_ridge_solution() {
    // ½ mean (t − w x − b)² + ½ mean(w², b²) is least at b = 0 and w = 2 / (1 + ½).
    for trainer in [<Trainer>::from(trainlm()), trainscg().into()] {
        let net = fitnet([]).output_processing([]).error_units(ErrorUnits::User);
        let mut net = net.regularization(0.5).trainer(trainer).seed(1);
        net.train([-1.0, 1.0], [-2.0, 2.0]).unwrap();
        assert_close(net.getwb(), [0.0, 4.0 / 3.0], 1e-5);
    }
}

#[test]
fn matlab_defaults_do_not_depend_on_the_order_of_the_calls() {
    let (x, t) = smooth(100, 2, 1);
    let trainer = trainlm().epochs(5);
    let mut first = fitnet([4]).matlab_defaults().trainer(trainer).seed(1);
    let mut last = fitnet([4]).seed(1).trainer(trainer).matlab_defaults();
    let tr = first.train(&x, &t).unwrap();
    last.train(&x, &t).unwrap();
    assert_eq!((first.getwb(), tr.epochs[0].mu), (last.getwb(), Some(0.001)));
    assert_ne!(first.train(&x, &t).unwrap().split, tr.split);
}

#[test]
fn a_second_training_keeps_the_split_and_notes_a_changed_count() {
    let (x, t) = smooth(100, 2, 1);
    let mut net = fitnet([4]).trainer(trainlm().epochs(2)).seed(1);
    let (first, second) = (net.train(&x, &t).unwrap(), net.train(&x, &t).unwrap());
    assert_eq!((&first.split, first.best().train), (&second.split, second.epochs[0].train));
    let shorter = net.train(x.slice(s![..90, ..]), t.slice(s![..90, ..])).unwrap();
    assert!(shorter.notes.contains(&Note::SampleCountChanged { before: 100, now: 90 }));
}

#[test]
fn samples_that_were_trained_on_stay_out_of_the_test_set_when_more_arrive() {
    let (x, t) = smooth(200, 2, 1);
    let classes = t.mapv(|t| f64::from(t > 0.0));
    for (net, t) in [(fitnet([4]), &t), (patternnet([4]), &classes)] {
        let (mut net, mut earlier) = (net.trainer(trainlm().epochs(2)).seed(1), Vec::new());
        for samples in [8, 100, 101, 200, 200] {
            let tr = net.train(x.slice(s![..samples, ..]), t.slice(s![..samples, ..])).unwrap();
            assert!(tr.split.sets().starts_with(&earlier), "{samples} samples");
            let added = Note::SamplesAdded { before: earlier.len(), now: samples };
            assert_eq!(tr.notes.contains(&added), (1..samples).contains(&earlier.len()));
            earlier = tr.split.sets().to_vec();
            let file = net.to_json().unwrap();
            assert!(file.contains(if samples == 8 { "\"version\": 1" } else { "\"version\": 2" }));
            net = Network::from_json(&file).unwrap();
        }
        // 15% of the 192 that came after the first few.
        assert!((28..=30).contains(&net.split().unwrap().count(Set::Test)));
    }
}
