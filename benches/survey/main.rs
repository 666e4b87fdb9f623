//! The time and peak memory of every feature, at a small size, a large one and ten times that.
//!
//!     cargo bench --bench survey               every row
//!     cargo bench --bench survey -- trainlm    the rows whose name holds a word
//!
//! `peers/survey/main.py` sets the peers beside these, and prints the table of docs/performance.md.

mod exporting;
mod harness;
mod images;
mod plotting;
mod reading;
mod running;
mod selection;
mod training;
#[path = "../support/workloads.rs"]
mod workloads;

fn main() {
    let survey = harness::Survey::from_arguments();
    training::rows(&survey);
    running::rows(&survey);
    images::rows(&survey);
    reading::rows(&survey);
    plotting::rows(&survey);
    exporting::rows(&survey);
    selection::rows(&survey);
}
