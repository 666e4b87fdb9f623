//! The report, read back through an XML parser.

use roxmltree::Document;
use shallownet::plot::{Figure, Plot};
use shallownet::prelude::*;
use shallownet::{Error, Result};

use crate::gallery::{MARKUP, keep, noise};
use crate::reader::{Page, read_number};

struct Sheet {
    tags: Vec<String>,
    text: String,
    /// The heading of each table, and the cells of its body.
    tables: Vec<(String, Vec<Vec<String>>)>,
}

impl Sheet {
    fn of(name: &str, report: &Report) -> Self {
        let html = report.to_html().unwrap();
        keep(&format!("{name}.html"), html.as_bytes());
        let body = html[html.find("<body>").unwrap()..html.find("</html>").unwrap()]
            .replace("<details open>", "<details>");
        let document = Document::parse(&body).unwrap();
        let table = |details: roxmltree::Node| {
            let body = details.descendants().find(|node| node.has_tag_name("tbody")).unwrap();
            let rows = body.children().filter(|node| node.is_element());
            let rows =
                rows.map(|row| row.children().map(|c| c.text().unwrap_or("").into()).collect());
            (details.first_child().unwrap().text().unwrap().into(), rows.collect())
        };
        let nodes = || document.descendants();
        Self {
            tags: nodes().map(|node| node.tag_name().name().into()).collect(),
            text: nodes().filter(|node| node.is_text()).filter_map(|node| node.text()).collect(),
            tables: nodes().filter(|node| node.has_tag_name("details")).map(table).collect(),
        }
    }

    fn rows(&self, heading: &str) -> &[Vec<String>] {
        &self.tables.iter().find(|table| table.0 == heading).expect(heading).1
    }
}

/// The columns of a table of sets.
const COUNT: usize = 1;
const MSE: usize = 2;
const LINEAR_RMSE: usize = 6;
const REPEAT_RMSE: usize = 8;

/// Figures are printed to four digits.
#[track_caller]
fn assert_shows(cell: &str, expected: f64) {
    let found = read_number(cell).unwrap();
    assert!((found - expected).abs() <= 5e-4 * expected.abs(), "{cell} is not {expected}");
}

fn names(report: &Report) -> Vec<String> {
    report.figures().unwrap().into_iter().map(|figure| figure.name).collect()
}

pub fn samples(count: usize, inputs: usize, outputs: usize) -> (Array2<f64>, Array2<f64>) {
    let x = noise(count * inputs, 1).into_shape_with_order((count, inputs)).unwrap();
    let e = noise(count * outputs, 2);
    let target = |(row, j): (usize, usize)| {
        x[[row, j % inputs]].sin() + 0.5 * x[[row, 0]] + 0.1 * e[row * outputs + j]
    };
    let t = Array2::from_shape_fn((count, outputs), target);
    (x, t)
}

/// y(k) = 0.8 y(k−1) + u(k−2), which a linear model with those delays reproduces exactly.
fn linear_plant(steps: usize, seed: u64) -> (Array1<f64>, Array1<f64>) {
    let (u, mut y) = (noise(steps, seed), Array1::from_elem(steps, seed as f64));
    (2..steps).for_each(|k| y[k] = 0.8 * y[k - 1] + u[k - 2]);
    (u, y)
}

#[test]
fn each_set_is_scored_beside_a_line_fitted_on_the_training_set() -> Result<()> {
    let (mut x, t) = samples(200, 1, 1);
    x[[5, 0]] = f64::NAN;
    let mut net = fitnet([4]).seed(1);
    let tr = net.train(&x, &t)?;
    let report = Report::new(&net, &x, &t)?.record(&tr);
    let sheet = Sheet::of("static", &report);

    let line = regression(&x * &tr.split.mask(Set::Train), &t)?[0].unwrap();
    for (set, row) in Set::ALL.into_iter().zip(sheet.rows("Each set")) {
        let recorded = tr.scores[set].as_ref().unwrap();
        assert_eq!(row[COUNT], recorded.n.to_string());
        assert_shows(&row[MSE], recorded.mse);
        let linear = scores(&t * &tr.split.mask(set), line.slope * &x + line.offset)?;
        assert_shows(&row[LINEAR_RMSE], linear.rmse());
    }
    assert!(sheet.text.contains(&tr.stop.to_string()));
    assert!(sheet.text.contains("1 sample(s) have no output"));
    assert_eq!(names(&report), ["view", "regression", "errhist", "fit", "perform", "trainstate"]);
    Ok(())
}

#[test]
fn without_a_record_all_samples_are_a_test_with_no_baseline() -> Result<()> {
    let (x, t) = samples(60, 2, 1);
    let mut net = fitnet([3]).seed(1);
    net.train(&x, &t)?;
    let (report, y) = (Report::new(&net, &x, &t)?, net.sim(&x)?);
    let sheet = Sheet::of("untrained", &report);
    let [row] = sheet.rows("Each set") else { panic!("there is one set") };
    assert_eq!((&row[0][..], &row[COUNT][..], row.len()), ("Test", "60", LINEAR_RMSE));
    assert_shows(&row[MSE], scores(&t, &y)?.mse);
    assert_eq!(names(&report), ["view", "regression", "errhist", "fit"]);

    let extra = Figure::new(Plot::new("x", "y"));
    let report = Report::of_outputs(&x, &t, &y)?.figure("Search", extra);
    assert_eq!(Sheet::of("outputs", &report).rows("Each set"), sheet.rows("Each set"));
    assert_eq!(names(&report), ["regression", "errhist", "extra-1"]);
    Ok(())
}

#[test]
fn recordings_are_scored_both_ways_and_no_lag_crosses_a_join() -> Result<()> {
    let (mut first, second) = (linear_plant(300, 3), linear_plant(170, 9));
    first.0[50] = f64::NAN;
    let open = narxnet(1..=2, 1, [3]).trainer(trainlm().epochs(8)).seed(1);
    for (name, mut net) in
        [("open", open.clone()), ("closed", open.closeloop()?), ("led", open.removedelay(1)?)]
    {
        let data = [preparets(&net, &first.0, &first.1)?, preparets(&net, &second.0, &second.1)?];
        let tr = net.train_series(&data)?;
        let sheet = Sheet::of(name, &Report::of_series(&net, &data)?.record(&tr));
        for (index, set) in Set::ALL.into_iter().enumerate() {
            let recorded = &tr.series.as_ref().unwrap()[set];
            let one_step = &sheet.rows("Each set: one step ahead")[index];
            let free_run = &sheet.rows("Each set: free run")[index];
            assert_shows(&one_step[MSE], recorded.one_step.as_ref().unwrap().mse);
            if name != "led" {
                assert_shows(&free_run[MSE], recorded.free_run.as_ref().unwrap().mse);
                assert_shows(&one_step[REPEAT_RMSE], recorded.persistence.as_ref().unwrap().rmse());
            }
            for row in [one_step, free_run] {
                assert!(read_number(&row[LINEAR_RMSE]).unwrap() < 1e-12, "{name}: {row:?}");
            }
        }
        assert!(sheet.text.contains("470 in 2 recordings"));
    }
    Ok(())
}

#[test]
fn a_network_without_inputs_has_no_input_plots() -> Result<()> {
    let (_, t) = linear_plant(150, 4);
    let mut net = narnet(1..=2, [2]).seed(1);
    let tr = net.train_series(preparets(&net, (), &t)?)?;
    let report = Report::new(&net, &(), &t)?.record(&tr);
    assert!(Sheet::of("nar", &report).text.contains("reads the targets at delays"));
    let expected =
        "view response-one-step response-free-run regression errhist errcorr perform trainstate";
    assert_eq!(names(&report).join(" "), expected);
    Ok(())
}

#[test]
fn an_overflowing_free_run_is_a_note() -> Result<()> {
    let (u, t) = linear_plant(2000, 4);
    let mut net = narxnet(1, 1, []);
    net.configure(&u, &t)?;
    net.setwb(&Array1::from_elem(net.num_weights(), 3.0))?;
    for net in [net.closeloop()?, net] {
        let sheet = Sheet::of("overflow", &Report::new(&net, &u, &t)?);
        assert!(sheet.text.contains("the run overflowed at step"));
        assert_eq!(sheet.rows("Each set: one step ahead").len(), 1);
    }
    Ok(())
}

#[test]
fn users_text_stays_text() -> Result<()> {
    let (mut x, t) = samples(80, 3, 2);
    for mut row in x.rows_mut() {
        (row[1], row[2]) = (f64::from(row[1] > 0.0), f64::from(row[1] <= 0.0));
    }
    let mut schema = Schema::from_names([MARKUP], [MARKUP, "b"]);
    schema.inputs.push(Column::categorical("alloy", ["brass", MARKUP]));
    let mut net = fitnet([3]).columns(schema).seed(1);
    let tr = net.train(&x, &t)?;
    let report = Report::new(&net, &x, &t)?.record(&tr).title(MARKUP).fact(MARKUP, MARKUP);
    let report = report.notes([MARKUP, "\0\x1b"]).left_out([MARKUP]);
    let sheet = Sheet::of("markup", &report);
    assert!(!report.to_html()?.contains("<script") && !sheet.tags.contains(&"script".into()));
    assert_eq!(sheet.rows("Inputs")[0][0], MARKUP);
    assert_eq!(sheet.rows("Each output")[0][0], MARKUP);
    Ok(())
}

#[test]
fn many_inputs_and_outputs_give_a_small_page() -> Result<()> {
    let (x, t) = samples(400, 320, 120);
    let mut net = fitnet([3]).trainer(trainscg().epochs(3)).seed(1);
    let tr = net.train(&x, &t)?;
    let report = Report::new(&net, &x, &t)?.record(&tr);
    let sheet = Sheet::of("wide", &report);
    assert!(sheet.text.contains("6 of 120 outputs") && sheet.text.contains("And 20 more."));
    assert!(report.to_html()?.len() < 1_000_000);
    Ok(())
}

#[test]
fn a_record_of_other_data_is_refused() -> Result<()> {
    let (x, t) = samples(60, 2, 1);
    let mut net = fitnet([2]).seed(1);
    let tr = net.train(x.slice(s![..50, ..]), t.slice(s![..50, ..]))?;
    let error = Report::new(&net, &x, &t)?.record(&tr).to_html().unwrap_err();
    assert_eq!(error.to_string(), "cannot plot 60 samples against 50 in the split");
    assert!(matches!(Report::new(&net, &x, &x), Err(Error::Shape { .. })));
    assert!(matches!(Report::new(&fitnet([2]), &x, &t), Err(Error::NotConfigured)));
    Ok(())
}

#[test]
fn a_classifier_is_scored_by_its_classes() -> Result<()> {
    let (x, t) = samples(300, 2, 1);
    let labels = t.column(0).map(|&t| {
        if t.abs() < 0.6 {
            "middle"
        } else if t < 0.0 {
            "low"
        } else {
            MARKUP
        }
    });
    let mut net = patternnet([5]).seed(1);
    let tr = net.train_labels(&x, &labels)?;
    let t = net.classes().unwrap().encode(&labels)?;
    let report = Report::new(&net, &x, &t)?.record(&tr);
    let (sheet, predicted) = (Sheet::of("classes", &report), net.classify(&x)?);
    let (training, test) = (tr.split.indices(Set::Train), tr.split.indices(Set::Test));
    let accuracy = |right: &dyn Fn(usize) -> bool| {
        format!(
            "{:.1}%",
            100.0 * test.iter().filter(|&&row| right(row)).count() as f64 / test.len() as f64
        )
    };
    let row = &sheet.rows("Each set")[2];
    assert_eq!(row[2], accuracy(&|row| predicted[row].as_deref() == Some(labels[row])));
    let line = linear_regression(x.select(Axis(0), &training), t.select(Axis(0), &training))?;
    let (linear, actual) = (vec2ind(line.predict(&x)?), vec2ind(&t));
    assert_eq!(row[4], accuracy(&|row| linear[row] == actual[row]));
    let count = |label: &&str| training.iter().filter(|&&row| labels[row] == *label).count();
    let commonest = ["middle", "low", MARKUP].into_iter().max_by_key(count).unwrap();
    assert_eq!(row[6], accuracy(&|row| labels[row] == commonest));
    assert_eq!(sheet.rows("Each class").len(), 9);
    assert_eq!(names(&report), ["view", "confusion", "roc", "perform", "trainstate"]);
    Ok(())
}

#[test]
fn one_column_is_two_classes_and_several_labels_have_no_confusion() -> Result<()> {
    for (outputs, table, plots) in
        [(1, "Each class", "view confusion roc"), (2, "Each output", "view roc")]
    {
        let (x, t) = samples(100, 2, outputs);
        let t = t.mapv(|t| f64::from(t > 0.0));
        let mut net = patternnet([3]).output_transfer(Transfer::Logsig).seed(1);
        net.train(&x, &t)?;
        let report = Report::new(&net, &x, &t)?;
        assert_eq!(Sheet::of("labels", &report).rows(table).len(), 2);
        assert_eq!(names(&report).join(" "), plots);
    }
    Ok(())
}

#[test]
fn sparse_targets_get_a_baseline_on_the_inputs_alone() -> Result<()> {
    let (u, mut t) = linear_plant(600, 2);
    t.indexed_iter_mut().filter(|(k, _)| k % 5 != 0).for_each(|(_, t)| *t = f64::NAN);
    let mut net = narxnet(1..=2, 1..=2, [2]).trainer(trainlm().epochs(20)).seed(1);
    let data = preparets(&net, &u, &t)?;
    let tr = net.train_closed_loop(&data)?;
    let sheet = Sheet::of("sparse", &Report::of_series(&net, &data)?.record(&tr));
    assert!(sheet.text.contains("reads the inputs at delays 1:2, and is fitted"));
    assert!(!sheet.text.contains("one step ahead"));
    let test = &sheet.rows("Each set: free run")[2];
    assert_shows(&test[MSE], tr.scores.test.unwrap().mse);
    assert!(read_number(&test[LINEAR_RMSE]).is_some());
    Ok(())
}

#[test]
fn any_number_of_classes_can_be_drawn() -> Result<()> {
    for classes in [7, 20, 120] {
        let t = ind2vec((0..1200).map(|row| row % classes), classes)?;
        let y = &t + 0.4 * noise(t.len(), 3).into_shape_with_order(t.dim()).unwrap();
        let labels = (0..classes).map(|class| format!("grade {class}"));
        let schema =
            Schema { inputs: Vec::new(), targets: vec![Column::categorical("grade", labels)] };
        let split = Split::try_from("1".repeat(800) + &"3".repeat(400)).unwrap();
        let report = Report::of_outputs(&(), &t, &y)?.columns(&schema).sets(&split);
        let sheet = Sheet::of(&format!("classes-{classes}"), &report);
        assert_eq!(sheet.rows("Each class").len(), 2 * classes);
        let texts = Page::of(&report.figures()?[0].figure).texts().len();
        assert_eq!(texts > 3 * classes * classes, classes <= 20, "the cells show their counts");
    }
    Ok(())
}
