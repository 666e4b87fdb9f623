//! The figures of docs/trainers.md and docs/classification.md.
//!
//!     cargo bench --bench first_order              every trainer on four problems
//!     cargo bench --bench first_order -- adam rp   some of them
//!
//! `peers/first_order.py` runs `--peaks` and `--classes`, which print JSON.

#[path = "support/workloads.rs"]
mod workloads;

use serde_json::{Value, json};
use shallownet::prelude::*;
use workloads::{arguments, median, workload};

const SEEDS: std::ops::RangeInclusive<u64> = 1..=20;

fn main() {
    let arguments = arguments();
    match arguments.first().map(String::as_str) {
        Some("--peaks") => println!("{}", peaks()),
        Some("--classes") => println!("{}", classes()),
        None => compare(Trainer::all()),
        // `cargo bench FILTER` passes its filter to every benchmark.
        Some(_) => compare(arguments.iter().filter_map(|name| name.parse().ok())),
    }
}

fn published_peaks() -> Network {
    let net = fitnet([20, 5]).hidden_transfer(Transfer::Poslin).initializer(Init::Glorot);
    let net = net.input_processing([]).output_processing([]).error_units(ErrorUnits::User);
    net.divide(dividetrain()).trainer(trainadam().full_batch().lr(0.08).epochs(2001))
}

/// For each seed, the published recipe's last and lowest error, and that of tanh and `trainlm`.
fn peaks() -> Value {
    let (x, t) = datasets::peaks();
    let run = |seed| {
        let adam = published_peaks().seed(seed).train(&x, &t).expect("it trains");
        let lm = fitnet([20, 5]).divide(dividetrain()).seed(seed).train(&x, &t).expect("it trains");
        [adam.epochs[adam.num_epochs()].train, adam.best().train, lm.best().train]
    };
    json!(Vec::from_iter(SEEDS.map(run)))
}

/// For each set and seed, the split and the default classifier's test accuracy and time.
fn classes() -> Value {
    let runs = |(x, t): (Array2<f64>, Array2<f64>)| {
        Vec::from_iter(SEEDS.map(|seed| {
            let tr = patternnet([10]).seed(seed).train(&x, &t).expect("it trains");
            json!([tr.split, tr.accuracy(Set::Test), tr.seconds])
        }))
    };
    let [iris, wine, cancer] = [datasets::iris(), datasets::wine(), datasets::cancer()].map(runs);
    json!({ "iris": iris, "wine": wine, "cancer": cancer })
}

/// Each trainer's median test score and time with its default options, on one thread.
fn compare(trainers: impl Iterator<Item = Trainer>) {
    let problems = [
        (fitnet([10]), datasets::bodyfat(), 20),
        (fitnet([20, 5]), datasets::peaks(), 9),
        (fitnet([20]), workload(10_000, &[8, 1]), 3),
        (patternnet([10]), datasets::cancer(), 20),
    ];
    println!("| Trainer | Body fat | ms | Peaks | ms | 10,000 samples | ms | Cancer | ms |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for trainer in trainers {
        print!("| `{}` |", trainer.method);
        for (net, (x, t), seeds) in &problems {
            let net = net.clone().trainer(trainer).threads(1);
            let train = |seed| net.clone().seed(seed).train(x, t).expect("it trains");
            let runs = Vec::from_iter((1..=*seeds).map(train));
            let middle = |figure: fn(&Record) -> Option<f64>| {
                Some(median(runs.iter().map(figure).collect::<Option<_>>()?))
            };
            let rmse = middle(|tr| Some(tr.scores.test.as_ref()?.rmse())).unwrap_or(f64::NAN);
            match middle(|tr| tr.accuracy(Set::Test)) {
                Some(accuracy) => print!(" {:.1}% |", 100.0 * accuracy),
                None => print!(" {rmse:.*} |", (2.0 - rmse.log10().floor()) as usize),
            }
            let ms = 1e3 * median(runs.iter().map(|tr| tr.seconds).collect());
            print!(" {ms:.*} |", usize::from(ms < 10.0));
        }
        println!();
    }
}
