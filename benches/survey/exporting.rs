//! Writing each export, and running the one in C.

use std::process::Command;

use shallownet::prelude::*;

use crate::harness::Survey;
use crate::running::configured;

/// Makes as many predictions as its argument says.
const C_LOOP: &str = r#"
#include <stdlib.h>
#include "model.h"
int main(int count, char **words) {
    static double x[MODEL_INPUTS], y[MODEL_OUTPUTS];
    for (long k = atol(words[1]); k > 0; k--) {
        x[k % MODEL_INPUTS] = (k % 64) / 64.0;
        model_predict(x, y);
    }
}
"#;

pub fn rows(survey: &Survey) {
    use Format::*;
    let groups: [(_, &[_], _); 4] = [
        ("the six text formats", &[C, Rust, Python, Matlab, Equation, Weights], 200_000),
        ("ONNX", &[Onnx], 1_000_000),
        ("xlsx", &[Xlsx], 200_000),
        ("FMU", &[Fmu], 100_000),
    ];
    for (name, formats, most) in groups {
        survey.row(&format!("Export {name}, 97-n-2: weights"), [500, most / 10, most], |weights| {
            let net = configured(&[97, weights / 100, 2]);
            let export = move |&to: &Format| net.export_files(to, "model").expect("it exports");
            move || formats.iter().map(&export).for_each(drop)
        });
    }

    survey.row_of_units("Exported C at `-O2`, one sample, 7-n-2: units", [5, 50, 500], |units| {
        let folder = tempfile::tempdir().expect("a temporary folder");
        configured(&[7, units, 2]).export(C, folder.path()).expect("it exports");
        std::fs::write(folder.path().join("main.c"), C_LOOP).expect("the folder is writable");
        let line = "-O2 main.c model.c -lm -o main".split(' ');
        assert!(
            Command::new("cc")
                .args(line)
                .current_dir(&folder)
                .status()
                .is_ok_and(|cc| cc.success())
        );
        // Enough that starting the process does not count.
        let calls = 10_000_000 / units;
        move || {
            let run = Command::new(folder.path().join("main")).arg(calls.to_string()).status();
            assert!(run.is_ok_and(|run| run.success()));
            calls
        }
    });
}
