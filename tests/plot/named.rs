//! MATLAB's plots: what they say, and where they draw it.

use shallownet::plot::{Chart, Color, Figure};
use shallownet::prelude::*;
use shallownet::{Error, Result};

use crate::gallery::noise;
use crate::reader::{Page, assert_near};
use crate::report::samples;

fn page(chart: Chart) -> Page {
    Page::of(&chart.figure().unwrap())
}

#[track_caller]
fn assert_says(page: &Page, texts: &[&str]) {
    for text in texts {
        assert!(page.texts().contains(text), "{text:?} is not among {:?}", page.texts());
    }
}

fn split(digits: &str) -> Split {
    digits.to_string().try_into().unwrap()
}

/// The plots of real trainings, for the gallery.
pub fn figures() -> Result<Vec<(&'static str, Figure)>> {
    let (x, t) = samples(90, 1, 1);
    let mut net = fitnet([4]).seed(1);
    let tr = net.train(&x, &t)?;
    let (y, sets) = (net.sim(&x)?, &tr.split);
    let errors = &t - &y;
    let classes =
        |table: &Array2<f64>| ind2vec(table.iter().map(|v| (v + 1.5).clamp(0.0, 2.0) as usize), 3);
    let (actual, predicted) = (classes(&t)?, classes(&y)?);
    let graded = &predicted + 0.4 * noise(270, 5).into_shape_with_order((90, 3)).unwrap();
    Ok(vec![
        ("perform", plotperform(&tr)),
        ("trainstate", plottrainstate(&tr)),
        ("errhist", ploterrhist(&errors).sets(sets).figure()?),
        ("regression", plotregression(&t, &y).sets(sets).figure()?),
        ("fit", plotfit(&net, &x, &t).sets(sets).figure()?),
        ("response", plotresponse(&t, &y).sets(sets).figure()?),
        ("errcorr", ploterrcorr(&errors).figure()?),
        ("inerrcorr", plotinerrcorr(&x, &errors).figure()?),
        ("confusion", plotconfusion(&actual, &predicted).sets(sets).figure()?),
        ("roc", plotroc(&actual, &graded).sets(sets).figure()?),
        ("view", view(&narxnet(1..=2, 1..=3, [10, 4]))),
    ])
}

#[test]
fn the_performance_plot_draws_each_epoch_and_rings_the_one_kept() -> Result<()> {
    let (x, t) = samples(90, 2, 1);
    let tr = fitnet([8]).seed(1).train(&x, &t)?;
    let page = Page::of(&plotperform(&tr));
    let at = |epoch: &Epoch| {
        [
            page.locate(0, epoch.index as f64, |x| x),
            page.locate(1, epoch.validation.unwrap(), f64::ln),
        ]
    };
    let line = page.paths("stroke", Color::VALIDATION).pop().unwrap();
    assert_near(&line, &tr.epochs.iter().map(at).collect::<Vec<_>>());
    assert_near(&page.dots()[1..], &[at(tr.best())]);
    assert_says(&page, &["Mean squared error"]);
    Ok(())
}

#[test]
fn the_training_state_has_the_panels_of_its_trainer() -> Result<()> {
    let (x, t) = samples(60, 1, 1);
    let trainers: [(Trainer, _); 3] = [
        (trainlm().epochs(3).into(), "Gradient,Damping,Validation checks"),
        (trainscg().epochs(0).into(), "Gradient,Validation checks"),
        (trainbr().epochs(3).into(), "Gradient,Damping,Effective parameters,Squared weights"),
    ];
    for (trainer, expected) in trainers {
        let page = Page::of(&plottrainstate(&fitnet([2]).trainer(trainer).seed(1).train(&x, &t)?));
        let titles: Vec<_> =
            page.texts().iter().filter_map(|text| Some(text.split_once(':')?.0)).collect();
        assert_eq!(titles.join(","), expected);
    }
    Ok(())
}

#[test]
fn each_set_has_its_own_regression_line() {
    let (t, y) = ([0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 50.0], [1.0, 3.0, 5.0, -1.0, 0.0, -2.0, 0.0]);
    let page = page(plotregression(t, y).sets(&split("1113330")));
    assert_says(&page, &["Training: R = 1.00000", "Output ≈ 2 × target + 1"]);
    assert_says(&page, &["Test: R = −0.500", "Output ≈ −0.5 × target − 0.5"]);
    assert_eq!(page.dots().len(), 12);
}

#[test]
fn a_slice_has_the_slope_of_its_input_and_holds_the_errors() -> Result<()> {
    let x = array![[0.0, 5.0], [1.0, 9.0], [4.0, 6.0]];
    let mut net = fitnet([]).input_processing([]).output_processing([]);
    net.configure(&x, [0.0, 1.0, 2.0])?;
    net.set_iw(0, 0, &array![[2.0, -1.0]])?;
    net.set_b(0, &[0.0])?;
    let page = page(plotfit(&net, &x, [-5.0, -7.0, 3.0]));
    // The medians are 1 and 6, and the errors 0, 0 and 1. After the legend's dot come the two slices.
    let heights = [-6.0, -4.0, 3.0, -3.0, -7.0, -3.0].map(|y| [0.0, page.locate(1, y, |y| y)]);
    assert_near(&page.dots()[1..].iter().map(|dot| [0.0, dot[1]]).collect::<Vec<_>>(), &heights);
    Ok(())
}

#[test]
fn a_response_stands_at_its_own_times() {
    let page = page(plotresponse([1.0, 3.0, 2.0], [1.5, 2.5, 2.0]).time(7..10));
    let across: Vec<_> = page.dots()[1..].iter().map(|dot| [dot[0], 0.0]).collect();
    assert_near(&across, &[7.0, 8.0, 9.0].map(|time| [page.locate(0, time, |x| x), 0.0]));
}

#[test]
fn an_error_that_follows_an_input_peaks_at_that_positive_lag() {
    let (x, _) = samples(300, 15, 1);
    let errors = Array1::from_shape_fn(300, |k| x[[k.saturating_sub(3), 14]]);
    let lone = page(plotinerrcorr(x.column(14), &errors));
    let top = |bar: &Vec<[f64; 2]>| bar[0][1];
    let bars = lone.paths("fill", Color::series(0));
    let tallest = bars.iter().min_by(|a, b| top(a).total_cmp(&top(b))).unwrap();
    assert_near(
        &[[tallest[0][0].midpoint(tallest[1][0]), 0.0]],
        &[[lone.locate(0, 3.0, |x| x), 0.0]],
    );
    assert_says(&page(plotinerrcorr(&x, &errors)), &["12 of 15 pairs", "x15 and error"]);
}

#[test]
fn a_confusion_plot_has_predicted_rows_and_true_columns() {
    let page = page(plotconfusion([0.0, 0.0, 0.0, 1.0], [0.1, 0.9, 0.8, 0.7]));
    let texts = page.texts();
    let cells = "1 25.0% 0 100.0% 2 50.0% 1 25.0% 33.3% 33.3% 100.0% 50.0%";
    assert_eq!(texts[texts.len() - 12..].join(" "), cells);
}

#[test]
fn a_roc_curve_steps_through_the_ranked_samples() {
    let page = page(plotroc([0.0, 0.0, 1.0, 1.0], [0.1, 0.4, 0.35, 0.8]));
    let corners = [(0.0, 0.0), (0.0, 0.5), (0.5, 0.5), (0.5, 1.0), (1.0, 1.0)];
    let curve = page.paths("stroke", Color::series(0)).pop().unwrap();
    assert_near(&curve, &corners.map(|(x, y)| page.at(x, y)));
    assert_says(&page, &["Class 1, area 0.750"]);
}

#[test]
fn the_diagram_follows_the_loop() -> Result<()> {
    let net = narxnet(1..=2, 3, [10]);
    assert_says(
        &Page::of(&view(&net)),
        &["Measured target", "delays 1:2", "delay 3", "10 units", "? units"],
    );
    assert!(!Page::of(&view(&net.closeloop()?)).texts().contains(&"Measured target"));
    Ok(())
}

#[test]
fn awkward_data_is_drawn_or_refused_with_its_cause() {
    for values in [&[2.0][..], &[2.0, 2.0], &[f64::NAN; 3]] {
        let charts =
            [ploterrhist(values), plotregression(values, values), plotresponse(values, values)];
        charts
            .into_iter()
            .chain([ploterrcorr(values), plotinerrcorr(values, values)])
            .for_each(|chart| drop(page(chart)));
    }
    let refusal = |chart: Chart| chart.to_svg().unwrap_err().to_string();
    assert_eq!(
        refusal(ploterrhist([1.0]).sets(&split("12"))),
        "cannot plot 1 samples against 2 in the split"
    );
    assert_eq!(
        refusal(ploterrhist([1.0]).outputs([1])),
        "cannot plot output 1: there are 1, counted from 0"
    );
    assert_eq!(refusal(ploterrcorr(())), "there are no values to plot");
    assert_eq!(
        refusal(plotresponse([1.0], [1.0]).time(0..2)),
        "cannot plot 1 steps against 2 times"
    );
    assert!(matches!(plotregression([1.0], [1.0, 2.0]).figure(), Err(Error::Shape { .. })));
    assert!(refusal(plotfit(&narnet(1, [2]), [1.0], [1.0])).contains("use `plotresponse`"));
}

#[test]
fn among_many_inputs_the_slices_are_along_those_that_move_the_output_most() -> Result<()> {
    let x = Array2::from_shape_fn((3, 1500), |(row, _)| row as f64);
    let mut net = fitnet([]).input_processing([]).output_processing([]);
    net.configure(&x, [0.0, 1.0, 2.0])?;
    // The inputs x81, x171, … have the largest weights, of either sign.
    let weight =
        |(_, i): (usize, usize)| [1.0, -1.0][i / 90 % 2] * if i % 90 == 80 { 9.0 } else { 1.0 };
    net.set_iw(0, 0, &Array2::from_shape_fn((1, 1500), weight))?;
    let page = page(plotfit(&net, &x, [0.0, 1.0, 2.0]));
    let shown = Vec::from_iter(page.texts().into_iter().filter(|text| text.starts_with('x')));
    assert_eq!(shown, Vec::from_iter((0..16).map(|k| format!("x{}", 81 + 90 * k))));

    let report = Report::new(&net, &x, &[0.0, 1.0, 2.0])?.to_html()?;
    assert!(report.contains("The importance of over 1000 inputs takes too long"));
    Ok(())
}
