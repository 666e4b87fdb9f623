//! Requests that cannot be met: each gets an error that names the cause, and changes nothing.

use shallownet::prelude::*;

use crate::support::*;

#[track_caller]
fn assert_refused(net: Network, x: impl Samples, t: impl Samples, parts: &[&str]) {
    let mut used = net.clone();
    assert_error(used.train(x, t), parts);
    // Compared as text, since an option may be NaN.
    assert_eq!(format!("{used:?}"), format!("{net:?}"));
}

#[test]
fn transposed_data_is_never_guessed_at() {
    let (x, t) = smooth(250, 1, 2);
    assert_refused(fitnet([3]), x.t(), &t, &["1 x 250", "250 x 2", ".t()"]);
    let tr = fitnet([3]).seed(1).train(smooth(250, 2, 2).0.t(), t.t()).unwrap();
    assert!(tr.notes.contains(&Note::PerhapsTransposed { samples: 2, inputs: 250 }));
}

#[test]
fn wrong_widths_give_both_figures() {
    let (x, t) = smooth(30, 2, 1);
    let mut net = fitnet([3]).seed(1);
    assert_error(net.sim(&x), &["configure"]);
    net.train(&x, &t).unwrap();
    assert_error(net.sim(uniform((5, 3), 1)), &["2 columns", "5 x 3"]);
    assert_error(net.sim(x.t()), &[".t()"]);
    assert_error(net.setwb(&[0.0; 12]), &["13", "12"]);
    assert_error(net.setwb(&[f64::NAN; 13]), &["NaN"]);
    assert_error(net.predictor().unwrap().predict(&[1.0]), &["expected 2", "found 1"]);
    assert_refused(net, uniform((30, 3), 1), &t, &["2 columns", "30 x 3"]);
}

#[test]
fn unusable_data_is_refused() {
    let cases = [
        ("unbounded", &["inf", "row 136"][..]),
        ("nothing_varies", &["no input varies"]),
        ("rows_0", &["no samples"]),
        ("rows_1", &["no input varies"]),
    ];
    for (name, parts) in cases {
        let (x, t) = awkward(name, 1);
        assert_refused(fitnet([10]), x, t, parts);
    }
    let (mut x, t) = smooth(30, 2, 1);
    assert_refused(fitnet([3]), &x, &t * f64::NAN, &["column 1 of the targets", "NaN"]);
    x.column_mut(1).fill(f64::NAN);
    assert_refused(fitnet([3]), &x, &t, &["column 2 of the inputs", "NaN"]);
}

#[test]
fn impossible_options_are_named() {
    let (x, t) = smooth(30, 2, 1);
    let net = || fitnet([3]);
    let cases = [
        (fitnet([0]), "units"),
        (net().divide(dividerand(-0.1, 0.5, 0.6)), "divide"),
        (net().divide(dividerand(f64::NAN, 0.1, 0.1)), "divide"),
        (net().divide(divideblock(0.0, 0.5, 0.5)), "divide"),
        (net().divide(divideind(0..20, 19..25, 25..30)), "19"),
        (net().divide(divideind(0..20, 20..25, 25..31)), "30"),
        (net().trainer(trainlm().mu(0.0)), "`mu`"),
        (net().trainer(trainbr().mu(f64::NAN)), "`mu`"),
        (net().trainer(trainlm().mu_inc(1.0)), "`mu_inc`"),
        (net().trainer(trainscg().goal(-1.0)), "`goal`"),
        (net().regularization(1.0), "`regularization`"),
        (net().transfer(2, Transfer::Logsig), "no layer 2"),
        (net().threads(0), "`threads`"),
    ];
    for (net, part) in cases {
        assert_refused(net, &x, &t, &[part]);
    }
    let negative = TrainOptions::new().error_weights(&[-1.0]);
    assert_error(net().train_with(&x, &t, negative), &["error weights", "-1"]);
}

#[test]
fn a_system_past_the_memory_limit_is_refused() {
    let (x, t) = smooth(200_000, 2, 1);
    assert_refused(fitnet([400, 400]), &x, &t, &["GB", "trainscg"]);
    let (x, t) = smooth(300, 2, 1);
    assert_refused(fitnet([usize::MAX, usize::MAX]), &x, &t, &["limit"]);
    assert_refused(fitnet([10]).memory_limit(1000), &x, &t, &["memory_limit", "41 x 41"]);
    fitnet([10]).memory_limit(1000).trainer(trainscg().epochs(1)).train(&x, &t).unwrap();
}

#[test]
fn an_infinite_input_is_named_in_a_batch_of_any_size() {
    let (mut x, t) = smooth(300, 5, 1);
    let mut net = fitnet([3]).seed(1);
    net.configure(&x, &t).unwrap();
    // It would only saturate the units, and give a finite output.
    x[[299, 3]] = f64::INFINITY;
    for first in [0, 280, 299] {
        let row = format!("row {}", 300 - first);
        assert_error(net.sim(x.slice(s![first.., ..])), &["inf", &row, "column 4"]);
    }
}
