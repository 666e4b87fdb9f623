//! The readers of tables and of MATLAB's networks. `peers/survey/reading.py` writes their files.

use std::path::Path;

use shallownet::matlab::import;
use shallownet::table::{ReadOptions, Selection, Table};

use crate::harness::{Sizes, Survey};
use crate::workloads::arguments;

const TABLES: [(&str, &str, Sizes); 8] = [
    ("Read CSV, 11 columns: rows", "plain.csv", [100, 50_000, 500_000]),
    ("Read CSV, 1,500 columns, decimal commas: rows", "wide.csv", [10, 300, 3000]),
    ("Read CSV, a date, a category and 5 numbers: rows", "mixed.csv", [100, 30_000, 300_000]),
    ("Read xlsx, 11 columns: rows", "table.xlsx", [100, 5000, 50_000]),
    ("Read ods, 11 columns: rows", "table.ods", [100, 3000, 30_000]),
    ("Read `.npy`, 500 columns: rows", "table.npy", [10, 2000, 20_000]),
    ("Read `.mat` 7, 11 columns: rows", "v7.mat", [100, 20_000, 200_000]),
    ("Read `.mat` 7.3, 11 columns: rows", "v73.mat", [100, 20_000, 200_000]),
];

const NETWORKS: [(&str, &str, Sizes); 3] = [
    ("`import` from a `.mat` 7 struct: other numbers", "struct.mat", [100, 200_000, 2_000_000]),
    ("`import` from `.mat` 7.3, beside a series: cells", "cells.mat", [10, 500, 5000]),
    ("`import` of a generated function: weights", "function.m", [500, 50_000, 500_000]),
];

pub fn rows(survey: &Survey) {
    let is_listing = arguments().iter().any(|word| word == "--list");
    let is_ready = |&(_, file, sizes): &(&str, &str, Sizes)| {
        is_listing || Path::new(&format!("{}-{file}", sizes[0])).exists()
    };
    for (name, file, sizes) in TABLES.into_iter().filter(is_ready) {
        survey.row(name, sizes, |size| {
            move || {
                let table = Table::read(format!("{size}-{file}"), &ReadOptions::default());
                let table = table.expect("it reads");
                table.select(&Selection::targets([table.columns().len()])).expect("it has numbers")
            }
        });
    }
    for (name, file, sizes) in NETWORKS.into_iter().filter(is_ready) {
        survey.row(name, sizes, |size| {
            move || import(format!("{size}-{file}"), None).expect("it holds a network")
        });
    }
}
