use crate::{Folder, assert_near};

/// Three classes along x, with these labels as they stand in a CSV file.
fn labelled(target: &str, labels: [&str; 3]) -> String {
    let row = |i: usize| format!("{}.5,{}\n", i * 7 % 90, labels[i * 7 % 90 / 30]);
    format!("x,{target}\n") + &(0..90).map(row).collect::<String>()
}

#[test]
fn a_text_target_makes_a_classifier() {
    let folder = Folder::with(&[]);
    let fit = folder.json("fit iris --seed 1 --out m.json");
    assert_eq!(fit["net"], "patternnet");
    let run = folder.ok("predict m.json iris");
    assert_eq!(
        run.header(),
        "species,species=setosa,species=versicolor,species=virginica,source_row"
    );
    let shares = [1, 2, 3].map(|column| run.column(column));
    assert!((0..150).all(|row| (shares.iter().map(|p| p[row]).sum::<f64>() - 1.0).abs() < 1e-12));

    let truth = |row: usize| shallownet::datasets::IRIS_CLASSES[row / 50];
    let right: Vec<_> = run
        .out
        .lines()
        .skip(1)
        .enumerate()
        .map(|(row, line)| line.starts_with(truth(row)))
        .collect();
    let share = |rows: Vec<usize>| {
        rows.iter().filter(|&&row| right[row]).count() as f64 / rows.len() as f64
    };
    assert_near(&folder.json("test m.json iris")["test"]["accuracy"], share((0..150).collect()));
    for set in shallownet::data::Set::ALL {
        let rows = folder.model("m.json").split().unwrap().indices(set);
        assert_near(&fit[set.to_string()]["accuracy"], share(rows));
    }
    folder.ok("fit iris --set class_weights=given:1,2,0.5 --epochs 1 --out w.json");
    let given = shallownet::ClassWeights::Given(vec![1.0, 2.0, 0.5]);
    assert_eq!(folder.model("w.json").settings().class_weights, Some(given));
    assert!(folder.ok("test m.json iris").out.contains("true \\ predicted"));
}

#[test]
fn numbers_are_classes_for_patternnet_and_an_unseen_label_is_named() {
    let folder = Folder::with(&[]);
    folder.write("d.csv", labelled("grade", ["-1", "2", "10"]));
    folder.ok("fit d.csv --target grade --net patternnet --seed 1 --out m.json");
    folder.write("new.csv", "x,grade\n5,-1\n45,\n80,10\n");
    assert_eq!(folder.ok("predict m.json new.csv").column(0), [-1.0, 2.0, 10.0]);
    folder.write("odd.csv", "x,grade\n5,-1\n45,7\n");
    folder.refuses("test m.json odd.csv", 1, &["line 3", "\"7\""]);
    // A prediction does not depend on the label beside it.
    assert_eq!(folder.ok("predict m.json odd.csv").column(0), [-1.0, 2.0]);
}

#[test]
fn one_hot_columns_are_classes_under_their_names() {
    let folder = Folder::with(&[]);
    folder.write("d.csv", labelled("low,mid,high", ["1,0,0", "0,1,0", "0,0,1"]));
    let fit = folder.json("fit d.csv --target low,mid,high --net patternnet --seed 1 --out m.json");
    assert!(fit["train"]["accuracy"].as_f64().unwrap() > 0.9);
    folder.write("new.csv", "x\n80\n");
    assert!(
        folder.ok("predict m.json new.csv").out.starts_with("class,low,mid,high,source_row\nhigh,")
    );
}

#[test]
fn text_from_the_file_stays_text() {
    let folder = Folder::with(&[]);
    folder.write("d.csv", labelled("@state", ["=SUM(A1)", "\"a,\"\"b\"\"\"", "<script>\u{1b}[2J"]));
    let fit = folder.ok("fit d.csv --target 2 --seed 1 --out m.json --report r.html");
    assert!(!fit.out.contains('\u{1b}') && !folder.ok("view m.json").out.contains('\u{1b}'));
    assert!(
        folder.read("r.html").contains("&lt;script") && !folder.read("r.html").contains("<script")
    );
    folder.write("new.csv", "x\n5\n45\n");
    let run = folder.ok("predict m.json new.csv");
    let starts = ["'@state,'@state=", "'=SUM(A1),", "\"a,\"\"b\"\"\","];
    assert!(
        run.out.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{}",
        run.out
    );
}

#[test]
fn a_class_has_one_label_in_predictions_exports_and_the_library() {
    let folder = Folder::with(&[]);
    let named = labelled("low,mid,high", ["1,0,0", "0,1,0", "0,0,1"]);
    folder.write("named.csv", &named);
    folder.write("bare.csv", named.split_once('\n').unwrap().1);
    folder.write("new.csv", "80\n5\n");
    for (file, labels) in [("named", r#"["low", "mid", "high"]"#), ("bare", r#"["0", "1", "2"]"#)] {
        folder.ok(&format!("fit {file}.csv --target 2,3,4 --net patternnet --seed 1 --out m.json"));
        assert!(folder.ok("export m.json --to rust --out -").out.contains(labels));
    }
    let run = folder.ok("predict m.json new.csv");
    run.says(&["class 0 is the output y1"]);
    assert_eq!(run.column(0), [2.0, 0.0]);
    assert_eq!(folder.model("m.json").classify([80.0]).unwrap(), [Some("2".into())]);
}
