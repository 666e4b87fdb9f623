use shallownet::prelude::*;

use crate::{Folder, Run, assert_near, column};

#[test]
fn a_bundled_set_gives_the_librarys_own_result() {
    let folder = Folder::with(&[]);
    let result = folder.json("fit bodyfat --seed 1 --out m.json");
    let ((x, t), mut net) = (datasets::bodyfat(), fitnet([10]).seed(1));
    let tr = net.train(&x, &t).unwrap();
    assert_eq!(folder.model("m.json").getwb(), net.getwb());
    let counts =
        ["weights", "seed", "epochs", "best_epoch"].map(|key| result[key].as_u64().unwrap());
    assert_eq!(counts, [151, 1, tr.num_epochs() as u64, tr.best_epoch as u64]);
    assert_eq!(result["stop"], "validation");
    assert_eq!(["train", "validation", "test"].map(|set| &result[set]["n"]), [176, 38, 38]);
    assert_eq!(result["test"]["mse"], tr.scores.test.unwrap().mse);
    assert_eq!(result["test"]["outputs"][0]["name"], "bodyfat");
    assert!(result["train_seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn every_bundled_set_and_every_kind_of_network_fits_and_reloads() {
    let folder = Folder::with(&["pulses.csv"]);
    let sets = shallownet_cli::bundled_names().into_iter().map(|set| (set, String::new()));
    let kinds = shallownet_cli::Kind::ALL.map(|kind| match kind {
        shallownet_cli::Kind::Patternnet => ("iris", "--net patternnet".into()),
        kind => ("pulses.csv", format!("--target y --net {}", kind.name())),
    });
    for (data, options) in sets.chain(kinds) {
        folder.ok(&format!("fit {data} {options} --epochs 3 --seed 1 --out m.json"));
        let name = folder.model("m.json").name().to_owned();
        assert!(options.is_empty() || options.ends_with(&name));
        assert!(folder.ok("view m.json").out.starts_with(&name));
        assert!(folder.json(&format!("test m.json {data}"))["test"]["mse"].is_f64());
        assert!(folder.ok(&format!("predict m.json {data}")).out.lines().count() > 90);
    }
}

#[test]
fn the_seed_that_is_shown_repeats_the_run_on_any_number_of_threads() {
    let folder = Folder::with(&[]);
    let first = folder.json("fit peaks --hidden 30 --epochs 3 --out a.json");
    let seed = &first["seed"];
    folder.ok(&format!("fit peaks --hidden 30 --epochs 3 --seed {seed} --threads 1 --out b.json"));
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
}

#[test]
fn targets_may_come_from_a_second_file_and_samples_from_several() {
    let folder = Folder::with(&["clean.csv"]);
    let text = folder.read("clean.csv");
    let lines: Vec<_> = text.lines().collect();
    let (x, t): (Vec<_>, Vec<_>) = lines.iter().map(|line| line.rsplit_once(',').unwrap()).unzip();
    folder.write("x.csv", x.join("\n"));
    folder.write("t.csv", t.join("\n"));
    folder.write("a.csv", lines[..50].join("\n"));
    folder.write("b.csv", [&lines[..1], &lines[50..]].concat().join("\n"));

    let whole = folder.json("fit clean.csv --target strength --seed 1 --out m.json");
    assert_eq!(folder.json("fit x.csv --targets t.csv --seed 1")["test"], whole["test"]);
    assert_eq!(folder.json("fit a.csv b.csv --target 4 --seed 1")["test"], whole["test"]);
    assert_eq!(
        folder.json("test m.json x.csv --targets t.csv")["test"],
        folder.json("test m.json clean.csv")["test"]
    );
    let file = std::fs::File::open(folder.path("clean.csv")).unwrap();
    let piped = Run::of(folder.command("fit - --target strength --seed 1 --json").stdin(file));
    assert_eq!(piped.json()["test"], whole["test"]);
    folder.refuses("fit x.csv --targets ./x.csv", 2, &["--targets-var"]);
}

#[test]
fn training_goes_on_from_a_model_whatever_the_order_of_the_columns() {
    let folder = Folder::with(&["clean.csv"]);
    let reverse = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    folder.write("reversed.csv", folder.read("clean.csv").lines().map(reverse).collect::<String>());
    let first = folder.json("fit clean.csv --target strength --seed 1 --epochs 2 --out a.json");
    let kept = folder.json("fit reversed.csv --target strength --from a.json --epochs 0");
    assert_eq!(kept["test"], first["test"]);
    let more = folder.json("fit reversed.csv --from a.json --epochs 20");
    assert!(more["train"]["mse"].as_f64() < first["train"]["mse"].as_f64());
    folder.ok("fit clean.csv --from a.json --seed 2").says(&["new split"]);
    folder.refuses("fit clean.csv --from a.json --hidden 3", 2, &["--from", "--hidden"]);
    folder.refuses("fit clean.csv --from a.json --target temp", 1, &["reads as an input"]);
}

#[test]
fn test_scores_the_predictions() {
    let folder = Folder::with(&["clean.csv"]);
    folder.ok("fit clean.csv --target strength --seed 1 --out m.json");
    let (t, y) =
        (column(&folder.read("clean.csv"), 3), folder.ok("predict m.json clean.csv").column(0));
    let mean = vec![t.iter().sum::<f64>() / 160.0; 160];
    let test = &folder.json("test m.json clean.csv")["test"];
    assert_eq!(test["n"], 160);
    assert_near(&test["mse"], crate::mse(&t, &y));
    assert_near(&test["r2"], 1.0 - crate::mse(&t, &y) / crate::mse(&t, &mean));
    folder.write("new.csv", "temp,pressure,speed\n1,2,3\n");
    folder.refuses("test m.json new.csv", 1, &["new.csv", "strength"]);
}

#[test]
fn a_malformed_command_is_status_2_and_a_wrong_file_is_status_1() {
    let folder = Folder::with(&["clean.csv", "rare_class.csv"]);
    folder.refuses("", 2, &["usage"]);
    folder.refuses("fit clean.csv", 2, &["--target", "temp, pressure, speed, strength"]);
    for (options, part) in [
        ("--hiden 3", "--hidden"),
        ("--hidden 5,0", "at least one unit"),
        ("--hidden 2.5", "whole number"),
        ("--ratios 70,30", "70,15,15"),
        ("--ratios 0,50,50", "divide"),
        ("--delays 2:1", "no delays"),
        ("--net fitnet --delays 1", "has no delays"),
        ("--net narxnet --feedback-delays 0:1", "delay"),
        ("--trainer newton", "choose from lm"),
        ("--threads 0", "--threads"),
        ("--set max_fail", "KEY=VALUE"),
    ] {
        folder.refuses(&format!("fit clean.csv --target strength {options}"), 2, &[part]);
    }
    folder.refuses("fit clean.csv --target strenght", 1, &["did you mean \"strength\""]);
    folder.refuses("fit absent.csv --target y", 1, &["cannot read absent.csv"]);
    folder.refuses("fit bodyfta", 1, &["did you mean bodyfat"]);
    folder.refuses("fit rare_class.csv --target state,1", 1, &["state", "only target"]);
    folder.refuses("predict clean.csv m.json", 1, &["the model comes first"]);
}

#[test]
fn settings_survive_json() {
    let text = r#"{"data": {"sources": ["a.csv"], "target": "y", "read": {"decimal": "comma"}},
        "net": "narxnet", "delays": [[1, 2]], "loop": "open", "set": [["mu", "0.5"]]}"#;
    let settings: shallownet_cli::FitSettings = serde_json::from_str(text).unwrap();
    assert_eq!((settings.feedback, settings.epochs), (Some(Loop::Open), None));
    assert_eq!(settings, serde_json::from_value(serde_json::to_value(&settings).unwrap()).unwrap());
}
