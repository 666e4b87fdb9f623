use shallownet::prelude::*;

use crate::Folder;

fn fitted() -> Folder {
    let folder = Folder::with(&["clean.csv", "no_header.csv", "offset.xlsx"]);
    folder.ok("fit clean.csv --target strength --seed 1 --out m.json");
    folder
}

#[test]
fn each_row_gets_the_librarys_bits_or_an_empty_cell() {
    let folder = fitted();
    folder.write(
        "new.csv",
        "Monday\nspeed,who,Temp,pressure\n900,a,40,2\n\n950,b,,3\n1000,c,50,2.5\n",
    );
    let run = folder.ok("predict m.json new.csv");
    let y = folder.model("m.json").sim([[40.0, 2.0, 900.0], [50.0, 2.5, 1000.0]]).unwrap();
    assert_eq!(run.out, format!("strength,source_row\n{:?},3\n,5\n{:?},6\n", y[[0, 0]], y[[1, 0]]));
    run.says(&["1 row(s) have no prediction", "line 5", "Temp"]);
    assert_eq!(folder.ok("predict m.json new.csv --out y.csv").out, "");
    assert_eq!(folder.read("y.csv"), run.out);
    folder.write("none.csv", "speed,temp,pressure\n900,,2\n");
    folder.refuses("predict m.json none.csv", 1, &["no row has a prediction", "temp"]);
}

#[test]
fn columns_are_found_by_name_by_position_or_as_listed() {
    let folder = fitted();
    let expected = folder.ok("predict m.json clean.csv").column(0);
    assert_eq!(folder.ok("predict m.json offset.xlsx").column(0), expected);
    assert_eq!(
        folder.ok("predict m.json no_header.csv").says(&["by position"]).column(0),
        expected
    );
    folder.write("renamed.csv", folder.read("clean.csv").replace("temp,", "T1,"));
    folder.refuses("predict m.json renamed.csv", 1, &["renamed.csv", "\"temp\""]);
    for line in ["renamed.csv --inputs T1,2,speed", "clean.csv --inputs speed,temp,pressure"] {
        assert_eq!(folder.ok(&format!("predict m.json {line}")).column(0), expected);
    }
    folder.refuses("predict m.json clean.csv --inputs temp", 1, &["the model has 3"]);
    folder.refuses("predict m.json clean.csv --horizon 3", 2, &["delays"]);
}

#[test]
fn extrapolation_is_noted() {
    let folder = fitted();
    let model = folder.model("m.json");
    let ranges = model.input_scalers().unwrap()[0].ranges();
    let row = |share: f64| {
        let cells =
            ranges.iter().flatten().map(|[low, high]| format!("{:e}", low + share * (high - low)));
        format!(
            "{}\n{}\n",
            model.schema().unwrap().input_names().join(","),
            Vec::from_iter(cells).join(",")
        )
    };
    folder.write("inside.csv", row(0.5));
    assert_eq!(folder.ok("predict m.json inside.csv").err, "");
    folder.write("near.csv", row(1.01));
    folder.ok("predict m.json near.csv").says(&["1 row(s) have a value just outside", "line 2"]);
    folder.write("far.csv", folder.read("clean.csv") + "5000,2,900,\n");
    folder.ok("predict m.json far.csv").says(&[
        "1 row(s)",
        "outside the training range",
        "line 162",
    ]);
}

#[test]
fn many_rows_stay_in_order() {
    let folder = Folder::with(&[]);
    folder.ok("fit simplefit --seed 1 --epochs 5 --out m.json");
    let x = Array1::linspace(0.0, 10.0, 50_000);
    folder
        .write("x.csv", "x\n".to_owned() + &x.iter().map(|x| format!("{x}\n")).collect::<String>());
    let run = folder.ok("predict m.json x.csv");
    assert!(run.column(0).iter().eq(&folder.model("m.json").sim(&x).unwrap()));
    assert!(run.column(1).into_iter().eq((2..50_002).map(f64::from)));
}
