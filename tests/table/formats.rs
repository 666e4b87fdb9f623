//! Workbooks, `.npy` and `.mat` files, as `tests/fixtures/table/generate.py` writes them.

use super::*;

fn read(file: &str) -> Result<Table> {
    open(&format!("table/{file}"), &ReadOptions::default())
}

fn everything(table: Result<Table>) -> String {
    let table = table.unwrap();
    show(&table.select(&Selection::targets(1..=table.columns().len()).series()).unwrap().targets)
}

#[test]
fn every_kind_of_workbook_gives_the_same_table() {
    for file in ["mixed.xlsx", "mixed.xls", "mixed.ods"] {
        let table = read(file).unwrap();
        let samples = table.select(&Selection::targets([6]).series()).unwrap();
        let names = ["temp", "alloy=brass", "alloy=steel", "heated=FALSE", "heated=TRUE"];
        assert_eq!(samples.schema.input_names(), names, "{file}");
        assert_eq!(
            both(&samples),
            "55.1 0 1 0 1; -3.5 1 0 1 0; NaN 0 1 0 1; 20 1 0 0 1 -> 1.5; 2.5; 3.5; 4.5"
        );
        let times = table.select(&Selection::targets(["y"]).inputs(["day", "clock"])).unwrap();
        assert_eq!(times.inputs.row(0).to_vec(), [1_706_659_200.0, 29_700.0], "{file}");
    }
    let samples = select_last(&read("mixed.xls").unwrap()).unwrap();
    let place = samples.input_origin.cell(1, 0).to_string();
    assert_eq!(place, "mixed.xls, sheet \"Data\", cell D5 (\"temp\")");
}

#[test]
fn the_sheet_is_the_first_visible_one_with_data_unless_named() {
    let shown: Vec<_> = read("mixed.xlsx").unwrap().notes().iter().map(|n| n.to_string()).collect();
    assert_eq!(
        shown,
        [
            "mixed.xlsx, sheet \"Data\": only this sheet was read; --sheet also takes \"Notes\"",
            "mixed.xlsx, sheet \"Data\", row 1048576: skipped as text under the table"
        ]
    );
    let sheet = |name: &str| {
        open("table/mixed.xlsx", &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_eq!(sheet("old").unwrap().rows(), 20);
    assert_eq!(sheet("3").unwrap().rows(), 4);
    assert_eq!(
        message(sheet("Run")),
        "mixed.xlsx: there is no sheet \"Run\"; --sheet takes \"Notes\", \"Old\", \"Data\""
    );
}

#[test]
fn a_formula_without_its_value_is_not_a_missing_value() {
    assert_eq!(
        message(select_last(&read("uncalculated.xlsx").unwrap())),
        "uncalculated.xlsx, sheet \"Sheet\", cell B2 (\"twice\"): the formula has no stored value; \
         open the workbook in a spreadsheet and save it"
    );
}

#[test]
fn a_transposed_sheet_names_its_own_cells() {
    let transpose = ReadOptions { transpose: true, ..ReadOptions::default() };
    let table = open("table/sideways.xlsx", &transpose).unwrap();
    assert!(message(select_last(&table)).contains("cell C4 (\"z\"): expected a number"));
    let samples = table.select(&Selection::targets(["y"]).inputs(["x"])).unwrap();
    assert_eq!(both(&samples), "1.5; 2.5; 3.5 -> 7; 9; 8");
}

#[test]
fn npy_files_of_every_real_type_and_order() {
    for code in ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"] {
        let expected =
            if code.starts_with('u') { "1 2; 3 40; 100 6" } else { "-1 -2; -3 -40; -100 -6" };
        for layout in ["", "_big_fortran"] {
            assert_eq!(everything(read(&format!("npy/{code}{layout}.npy"))), expected, "{code}");
        }
    }
    assert_eq!(everything(read("npy/bool.npy")), "0 0; 1 1; 1 1");
    assert_eq!(everything(read("npy/vector.npy")), format!("0.5; NaN; {}", 2_f64.powi(-24)));
    let fields = read("npy/fields.npy").unwrap().select(&Selection::targets(["y"])).unwrap();
    assert_eq!(both(&fields), "7; -9 -> 0.5; 1.5");
    for file in ["npy/cube.npy", "npy/complex.npy"] {
        assert!(message(read(file)).contains("needs real numbers in one or two dimensions"));
    }
}

#[test]
fn mat_variables_are_matrices_or_time_steps() {
    let variable = |path: &str, transpose| {
        let options = ReadOptions { var: Some(path.into()), transpose, ..Default::default() };
        open("table/several.mat", &options)
    };
    assert_eq!(everything(read("one.mat")), "1 2; 3 40; 100 6");
    assert_eq!(everything(variable("x", true)), "1 2; 3 40; 100 6");
    assert_eq!(everything(variable("steps", false)), "1 2; 3 40; 100 6");
    assert_eq!(everything(variable("parallel", false)), "1; 3; 100; NaN; 2; 40; 6");
    assert_eq!(everything(variable("t", true)), "7; 9; 8");
    assert_eq!(everything(variable("t", false)), "7 9 8");
    assert_eq!(
        message(read("several.mat")),
        "several.mat: several variables could be the table; choose with --var from \"x\", \"t\", \
         \"steps\", \"parallel\""
    );
    assert!(message(variable("z", false)).starts_with("several.mat: cannot be read as a table: "));
}

#[test]
fn a_path_is_read_or_named() {
    let options = ReadOptions::default();
    assert_eq!(Table::read(fixture("awkward/clean.csv"), &options).unwrap().rows(), 160);
    assert!(message(Table::read("absent.csv", &options)).starts_with("cannot read absent.csv: "));
}

#[test]
fn an_npy_header_is_read_as_python_would_or_refused() {
    let table = read("npy/names.npy").unwrap();
    let names: Vec<_> = table.columns().filter_map(|(_, name)| name).collect();
    assert_eq!(names, ["it's \\ \"a\"\u{1}: (b, c)", "θ"]);

    let file = include_bytes!("../fixtures/table/npy/names.npy");
    let open = |bytes: &[u8]| {
        shallownet::table::Table::from_bytes(bytes, "a.npy", &ReadOptions::default())
    };
    for at in 6..file.len() {
        assert!(open(&file[..at]).is_err());
        for byte in *b"('\\0]\xff" {
            // Any outcome but a panic will do.
            let _ = open(&[&file[..at], &[byte], &file[at + 1..]].concat());
        }
    }
}
