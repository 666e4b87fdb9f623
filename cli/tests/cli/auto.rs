//! `fit --auto` and `predict --interval`.

use crate::{Folder, assert_near, column, mse};

const AUTO: &str = "--auto --set effort=0.02 --seed 1";

/// A folder with `data.csv`: a curve with some noise, measured in batches of five.
fn folder() -> Folder {
    let line = |k: usize| {
        let [a, b, noise] = [1.3, 2.9, 77.7].map(|rate: f64| (rate * k as f64).sin());
        format!("{a},{b},lot {},{}\n", k / 5, (2.0 * a).sin() + b + 0.05 * noise)
    };
    let folder = Folder::with(&[]);
    folder.write(
        "data.csv",
        String::from("a,b,lot,wear\n") + &(0..150).map(line).collect::<String>(),
    );
    folder
}

#[test]
fn an_automatic_model_is_saved_tested_viewed_and_run_with_intervals() {
    let folder = folder();
    let fit = format!("fit data.csv --target wear {AUTO} --set groups=lot");
    let results = folder.json(&format!("{fit} --out m.json --report r.html"));
    assert_eq!(results["inputs"], serde_json::json!(["a", "b"]));
    assert!(
        results["test"]["r2"].as_f64() > Some(0.99)
            && results["auto"]["members"].as_u64() > Some(1)
    );
    assert_eq!(results["test"]["n"], 25);
    assert!(folder.read("r.html").contains("Input importance"));
    assert!(
        folder.ok(&format!("{fit} --threads 1 --out one.json")).out.contains("picked the mean")
    );
    assert_eq!(folder.read("one.json"), folder.read("m.json"));
    assert!(folder.ok("view m.json").out.contains("the mean of"));

    let (run, t) =
        (folder.ok("predict m.json data.csv --interval 0.95"), column(&folder.read("data.csv"), 3));
    assert_eq!(run.header(), "wear,wear_lower,wear_upper,source_row");
    let [y, lower, upper] = [0, 1, 2].map(|index| run.column(index));
    assert_near(&folder.json("test m.json data.csv")["test"]["mse"], mse(&y, &t));
    assert!((0..150).filter(|&k| lower[k] < t[k] && t[k] < upper[k]).count() > 135);
    assert!(mse(&lower, &upper).sqrt() < 0.25);

    folder.write("new.csv", "a,b\n0,0\n5,0\n0,-1.01\n0,9\n");
    folder.ok("predict m.json new.csv").says(&["2 row(s) have a value well outside", "1 more"]);
    folder.refuses("fit data.csv --from m.json", 1, &["ensemble", "--auto"]);
}

#[test]
fn a_plain_fit_has_intervals_too_unless_nothing_was_held_out() {
    let folder = folder();
    let fit = "fit data.csv --target wear --inputs a,b --seed 1 --out m.json";
    folder.ok(fit);
    let run = folder.ok("predict m.json data.csv --interval 0.9");
    assert!(run.column(1).iter().zip(run.column(2)).all(|(lower, upper)| *lower < upper));
    folder.refuses("predict m.json data.csv --interval 95", 2, &["0.95"]);
    folder.ok(&format!("{fit} --divide train --hidden 30 --epochs 2"));
    folder.refuses("predict m.json data.csv --interval 0.9", 1, &["--auto", "validation"]);
}

#[test]
fn classes_and_series_are_searched_too() {
    let folder = Folder::with(&[]);
    let results = folder.json(&format!("fit iris {AUTO} --out m.json"));
    assert!(results["validation"]["accuracy"].as_f64() > Some(0.9));
    folder.refuses("predict m.json iris --interval 0.9", 1, &["classifier"]);

    let results = folder.json(&format!("fit sunspots {AUTO} --out m.json"));
    assert!(results["test"]["closed_loop_mse"].is_f64() && results["loop"] == "closed");
    let run = folder.ok("predict m.json sunspots --horizon 3 --interval 0.9");
    assert!(run.column(1)[311] < run.column(2)[311]);
    let width = |run: &crate::Run, row: usize| run.column(2)[row] - run.column(1)[row];
    let one_step = folder.ok("predict m.json sunspots --loop open --interval 0.9");
    assert!(width(&one_step, 300) < width(&run, 300));

    folder.ok(&format!("fit sunspots {AUTO} --loop open --out m.json"));
    let run = folder.ok("predict m.json sunspots --horizon 3 --interval 0.9");
    assert!(width(&run, 311) > width(&run, 309));
}

#[test]
fn options_that_the_search_would_ignore_are_refused() {
    let folder = Folder::with(&[]);
    for option in ["--hidden 5", "--epochs 9", "--matlab", "--set max_fail=3", "--net elmannet"] {
        folder.refuses(&format!("fit bodyfat --auto {option}"), 2, &["--auto"]);
    }
    folder.refuses("fit bodyfat --set effort=2", 2, &["--auto"]);
    folder.refuses("fit bodyfat --auto --set folds=1", 2, &["folds"]);
}
