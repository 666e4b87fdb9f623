//! The automatic search beside scikit-learn, its intervals beside other kinds, and its time.
//!
//! `best_model FOLDER [NAME...]` scores the sets that `peers/best_model.py` wrote to FOLDER.
//! `best_model SAMPLES...` times the search on Friedman's first function of ten inputs.
//! `best_model --horizons` measures the intervals of forecasts.

#[path = "support/horizons.rs"]
mod horizons;
#[path = "support/workloads.rs"]
mod workloads;

use std::path::Path;

use faer::linalg::solvers::Solve;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use shallownet::prelude::*;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PEERS: [&str; 4] = ["linear", "mlp", "boosting", "gp"];
/// The half-width of a normal 95% interval.
const Z: f64 = 1.96;

fn main() -> Result {
    let arguments = workloads::arguments();
    match arguments.first().map(Path::new).filter(|path| path.is_dir()) {
        Some(folder) => compare(folder, &arguments[1..]),
        None if arguments == ["--horizons"] => Ok(horizons::table()?),
        None if arguments.is_empty() => time(1000),
        None => arguments.iter().try_for_each(|samples| time(samples.parse()?)),
    }
}

fn time(samples: usize) -> Result {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let x = Array2::from_shape_simple_fn((samples, 10), || random.random::<f64>());
    let exact = x.map_axis(Axis(1), |x| {
        let wave = 10.0 * (std::f64::consts::PI * x[0] * x[1]).sin();
        wave + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
    });
    // With no noise, larger networks keep helping, and the whole budget is spent.
    for noise in [1.0, 0.0] {
        let t = exact.mapv(|t| t + noise * random.sample::<f64, _>(rand_distr::StandardNormal));
        let best = Search::auto(fitnet([]).seed(1)).run(&x, &t)?;
        let rmse = best.scores.test.as_ref().map_or(f64::NAN, Scores::rmse);
        println!(
            "{samples} samples, noise {noise}: {:.2} s, test RMSE {rmse:.4}, {}",
            best.seconds,
            best.picked()
        );
    }
    Ok(())
}

fn compare(folder: &Path, wanted: &[String]) -> Result {
    let mut names = Vec::from(wanted);
    if names.is_empty() {
        let files = folder
            .read_dir()?
            .flatten()
            .map(|file| file.file_name().to_string_lossy().into_owned());
        names.extend(files.filter_map(|file| Some(file.strip_suffix(".json")?.to_owned())));
        names.sort();
    }
    println!("median test RMSE; then the coverage and mean width of 95% intervals");
    for name in names {
        let table = workloads::read_numbers(folder.join(format!("{name}.csv")));
        let splits: Vec<Value> =
            serde_json::from_slice(&std::fs::read(folder.join(format!("{name}.json")))?)?;
        let runs = (0..)
            .zip(&splits)
            .map(|(seed, split)| run(&table, serde_json::from_value(split["test"].clone())?, seed));
        let runs = runs.collect::<Result<Vec<_>>>()?;

        let ours = median(runs.iter().map(|run| run.rmse));
        let peers = PEERS
            .map(|peer| median(splits.iter().filter_map(|split| split["rmse"][peer].as_f64())));
        print!("{name}: auto {ours:.4}");
        PEERS.iter().zip(peers).for_each(|(peer, rmse)| print!(", {peer} {rmse:.4}"));
        println!(
            ", MATLAB's recipe {:.4}; auto / best peer {:.3}; {:.1} s",
            median(runs.iter().map(|run| run.matlab)),
            ours / peers.into_iter().fold(f64::INFINITY, f64::min),
            median(runs.iter().map(|run| run.seconds)),
        );
        for (index, kind) in ["conformal", "even", "spread", "JtJ"].into_iter().enumerate() {
            let mean = |k: usize| {
                runs.iter().map(|run| run.intervals[index][k]).sum::<f64>() / runs.len() as f64
            };
            print!("    {kind} {:.1}% {:.4}", 100.0 * mean(0), mean(1));
        }
        println!();
    }
    Ok(())
}

struct Run {
    rmse: f64,
    matlab: f64,
    seconds: f64,
    /// The coverage and mean width of each kind of interval.
    intervals: [[f64; 2]; 4],
}

fn run(table: &Array2<f64>, test: Vec<usize>, seed: u64) -> Result<Run> {
    let train = Vec::from_iter((0..table.nrows()).filter(|row| !test.contains(row)));
    let part = |rows: &[usize]| {
        let part = table.select(Axis(0), rows);
        (part.slice(s![.., ..-1]).to_owned(), part.slice(s![.., -1..]).to_owned())
    };
    let ((x, t), (new_x, new_t)) = (part(&train), part(&test));
    let best = Search::auto(fitnet([]).divide(dividetrain()).seed(seed)).run(&x, &t)?;
    let mut matlab = fitnet([10]).matlab_defaults().divide(dividerand(0.7, 0.15, 0.0)).seed(seed);
    matlab.train(&x, &t)?;

    let Interval { y, upper, .. } = best.model.interval(&new_x, 0.95)?;
    let measure = |y: &Array2<f64>, half: Array2<f64>| {
        let inside = (&half - (&new_t - y).abs()).mapv(|room| f64::from(room >= 0.0));
        [inside.sum() / y.len() as f64, 2.0 * half.sum() / y.len() as f64]
    };
    let mut spread = Array2::zeros(y.dim());
    for net in best.model.members() {
        spread += &((net.sim(&new_x)? - &y).pow2() / best.model.members().len() as f64);
    }
    let residual = scores(&t, best.model.sim(&x)?)?.mse;
    let (own, variances) = linearised(best.model.first(), &x, &t, &new_x)?;
    let intervals = [
        measure(&y, upper - &y),
        measure(&y, Array2::from_elem(y.dim(), Z * best.error.sqrt())),
        measure(&y, Z * (spread + residual).sqrt()),
        measure(&own, Z * variances.sqrt()),
    ];
    let (rmse, matlab) = (scores(&new_t, &y)?.rmse(), scores(&new_t, matlab.sim(&new_x)?)?.rmse());
    Ok(Run { rmse, matlab, seconds: best.seconds, intervals })
}

/// One network's outputs at `new_x`, and their variances σ² (1 + jᵀ (JᵀJ + λI)⁻¹ j), with σ² and λ
/// from the evidence.
fn linearised(
    net: &Network,
    x: &Array2<f64>,
    t: &Array2<f64>,
    new_x: &Array2<f64>,
) -> Result<(Array2<f64>, Array2<f64>)> {
    let mut net = net.clone().trainer(trainbr().epochs(10));
    let record = net.train(x, t)?;
    let (weights, gamma) = (net.getwb(), record.effective_parameters().unwrap_or(0.0));
    let noise = record.best().train * x.nrows() as f64 / (x.nrows() as f64 - gamma);
    let jacobian = |x: &Array2<f64>| -> Result<faer::Mat<f64>> {
        let (y, mut moved) = (net.sim(x)?, net.clone());
        let mut slopes = faer::Mat::zeros(weights.len(), x.nrows());
        for k in 0..weights.len() {
            let mut nudged = weights.clone();
            nudged[k] += 1e-6;
            moved.setwb(&nudged)?;
            (moved.sim(x)? - &y)
                .iter()
                .enumerate()
                .for_each(|(n, change)| slopes[(k, n)] = change / 1e-6);
        }
        Ok(slopes)
    };
    let (old, new) = (jacobian(x)?, jacobian(new_x)?);
    let mut normal = &old * old.transpose();
    (0..weights.len()).for_each(|k| normal[(k, k)] += noise * gamma / weights.dot(&weights));
    let solved = normal.partial_piv_lu().solve(&new);
    let variance = |(n, _)| {
        noise * (1.0 + (0..weights.len()).map(|k| new[(k, n)] * solved[(k, n)]).sum::<f64>())
    };
    Ok((net.sim(new_x)?, Array2::from_shape_fn((new_x.nrows(), 1), variance)))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    workloads::median(values.collect())
}
