//! The share of targets that a forecast's 95% interval holds, by the steps ahead.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use shallownet::Result;
use shallownet::prelude::*;

const TRAINING: usize = 1000;
const HORIZONS: [usize; 5] = [1, 5, 20, 100, 400];
const SEEDS: u64 = 20;
const FORECASTS: usize = 50;

/// From the last two states, the last input and a normal draw: the next state and its measurement
/// error.
type Process = fn([f64; 2], f64, f64) -> (f64, f64);

pub fn table() -> Result<()> {
    let plant = || narxnet(1..=2, 1..=2, [3]);
    let cases: [(&str, Network, Process); 5] = [
        ("Autoregression", narnet(1..=2, []), |[a, b], _, e| (1.5 * a - 0.6 * b + e, 0.0)),
        ("Random walk", narnet(1..=2, []), |[a, _], _, e| (a + e, 0.0)),
        ("Chaotic map", narnet(1..=2, [4]), |[a, _], _, e| (1.0 - 1.9 * a * a, 0.01 * e)),
        ("Disturbed plant", plant(), |[a, _], u, e| (0.9 * a + (2.0 * u).tanh() + 0.1 * e, 0.0)),
        ("Plant with a noisy sensor", plant(), |[a, _], u, e| {
            (0.95 * a + 0.3 * (2.0 * u).tanh(), 0.1 * e)
        }),
    ];
    println!("steps ahead: {HORIZONS:?}");
    for (name, net, process) in cases {
        let mut inside = Array1::zeros(HORIZONS.len());
        for seed in 0..SEEDS {
            inside += &coverage(net.clone().seed(seed), process, seed)?;
        }
        println!("{name}: {:.1}", inside * 100.0 / SEEDS as f64);
    }
    Ok(())
}

/// Each forecast is of another continuation of the one recording that the model was chosen on, and
/// starts a step later than the last, since a chaotic map has only one continuation.
fn coverage(net: Network, process: Process, seed: u64) -> Result<Array1<f64>> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let inputs = usize::from(net.name() == "narxnet");
    let mut record = |steps: usize, (mut states, mut u): ([f64; 2], f64)| {
        let (mut x, mut t) = (Array2::zeros((steps, inputs)), Array1::zeros(steps));
        for step in 0..steps {
            let (state, error) = process(states, u, random.sample(rand_distr::StandardNormal));
            u = if random.random_bool(0.15) { random.random_range(-1.0..1.0) } else { u };
            (states, t[step]) = ([state, states[0]], state + error);
            x.row_mut(step).fill(u);
        }
        (x, t, (states, u))
    };
    let (x, t, end) = record(TRAINING, ([0.3; 2], 0.0));
    let model = Search::among([net]).run(x, t)?.model;
    let mut inside = Array1::zeros(HORIZONS.len());
    for lead_in in 2..2 + FORECASTS {
        let (x, t, _) = record(lead_in + 400, end);
        let past = (x.slice(s![..lead_in, ..]), t.slice(s![..lead_in]));
        let run = model.forecast(past, x.slice(s![lead_in.., ..]))?;
        let Interval { lower, upper, .. } = model.interval_around(&run, 0.95)?;
        let holds = |row: usize| (lower[[row, 0]]..=upper[[row, 0]]).contains(&t[lead_in + row]);
        inside += &Array1::from_iter(HORIZONS.map(|steps| f64::from(holds(steps - 1))));
    }
    Ok(inside / FORECASTS as f64)
}
