//! Milliseconds for an epoch of `trainlm` and `trainbr`: a whole call of `train` for ten epochs, over ten.
//!
//!     cargo bench --bench trainers                       the workloads of docs/performance.md
//!     cargo bench --bench trainers -- long 900:4-30-2    some of them, or samples:sizes
//!
//! `peers/compare.py` runs `--file CSV SIZES GOAL`, which prints the same figures as JSON.

#[path = "support/workloads.rs"]
mod workloads;

use shallownet::prelude::*;
use workloads::{arguments, best_seconds, median, read_numbers, workload};

const WORKLOADS: [(&str, &str); 7] = [
    ("small", "176:13-10-1"),
    ("medium", "3000:8-10-1"),
    ("two-layer", "1200:2-20-5-1"),
    ("long", "20000:13-20-1"),
    ("wide", "20000:20-50-1"),
    ("multi-output", "5000:10-25-6"),
    ("few-samples", "200:50-30-1"),
];
const COLUMNS: [&str; 6] = ["lm", "lm_f64", "lm_2_threads", "lm_missing", "br", "br_f64"];

fn main() {
    let arguments = arguments();
    if let [flag, path, sizes, goal] = &arguments[..]
        && flag == "--file"
    {
        let (table, sizes) = (read_numbers(path), parse_sizes(sizes));
        let (x, t) = table.view().split_at(Axis(1), sizes[0]);
        let (x, t) = (x.to_owned(), t.to_owned());
        let goal = goal.parse().expect("a number");
        let figures =
            COLUMNS.map(|column| format!("\"{column}\": {}", epoch_ms(column, &x, &t, &sizes)));
        let to_goal = ms_to_goal(&x, &t, &sizes, goal).min(1e300);
        return println!("{{{}, \"to_goal\": {to_goal:e}}}", figures.join(", "));
    }

    let (columns, shapes): (Vec<_>, Vec<_>) =
        arguments.iter().map(String::as_str).partition(|word| COLUMNS.contains(word));
    let columns = if columns.is_empty() { COLUMNS.to_vec() } else { columns };
    println!(
        "{:<22}{}",
        "ms an epoch",
        String::from_iter(columns.iter().map(|column| format!("{column:>13}")))
    );
    for name in if shapes.is_empty() { WORKLOADS.map(|(name, _)| name).to_vec() } else { shapes } {
        let shape = WORKLOADS.iter().find(|(own, _)| *own == name).map_or(name, |(_, shape)| shape);
        // `cargo bench FILTER` passes its filter to every benchmark.
        let Some((samples, sizes)) = shape.split_once(':') else { continue };
        let sizes = parse_sizes(sizes);
        let (x, t) = workload(samples.parse().expect("a number of samples"), &sizes);
        let figures =
            columns.iter().map(|column| format!("{:>13.4}", epoch_ms(column, &x, &t, &sizes)));
        println!("{name:<22}{}", String::from_iter(figures));
    }
}

fn parse_sizes(sizes: &str) -> Vec<usize> {
    sizes.split('-').map(|size| size.parse().expect("sizes such as 13-20-1")).collect()
}

fn untrained(sizes: &[usize]) -> Network {
    fitnet(&sizes[1..sizes.len() - 1]).divide(dividetrain()).threads(1).seed(1)
}

fn epoch_ms(column: &str, x: &Array2<f64>, t: &Array2<f64>, sizes: &[usize]) -> f64 {
    let precision = if column.ends_with("f64") { Precision::Double } else { Precision::Mixed };
    let trainer: Trainer = match &column[..2] {
        "lm" => trainlm().precision(precision).into(),
        _ => trainbr().precision(precision).into(),
    };
    let threads = if column == "lm_2_threads" { 2 } else { 1 };
    let net = untrained(sizes).trainer(trainer.epochs(10)).threads(threads);
    let mut t = t.clone();
    if column == "lm_missing" {
        t.iter_mut().step_by(11).for_each(|target| *target = f64::NAN);
    }
    1e3 * best_seconds(0.5, || net.clone().train(x, &t).expect("it trains").num_epochs())
}

/// The median over five seeds of the time to a training MSE of `goal`, with default options.
fn ms_to_goal(x: &Array2<f64>, t: &Array2<f64>, sizes: &[usize], goal: f64) -> f64 {
    let time = |seed| {
        let net = untrained(sizes).trainer(trainlm().goal(goal).epochs(100)).seed(seed);
        let mut reached = false;
        let seconds = best_seconds(0.1, || {
            reached = net.clone().train(x, t).expect("it trains").stop == Stop::Goal { goal };
            1
        });
        if reached { 1e3 * seconds } else { f64::INFINITY }
    };
    median((1..=5).map(time).collect())
}
