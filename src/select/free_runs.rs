//! How the error of a free run grows with the steps since the targets were last measured.
//!
//! The horizons are taken in octaves: 1, 2 to 3, 4 to 7 and so on. In each, every held-out step is
//! predicted once, by a run that starts that long before it.

use std::ops::Range;

use ndarray::{Array2, Axis};

use super::held_out::{FEWEST_ERRORS, LARGEST_ERROR, SMALLEST_SCALE, evenly, quantiles};
use crate::error::Result;
use crate::model::{Band, Growth, Network, Part, mean_and_deviation};

/// The most runs in an octave, and the most steps that are scored in it, unless one run has more.
const MOST_RUNS: usize = 1000;
const MOST_STEPS: usize = 20_000;
/// An octave's scale is the error that this share of its steps stays within.
const SHARE: f64 = 0.9;
/// With fewer runs than this, an octave's error is not believed to be below the last one's.
const ENOUGH_RUNS: usize = 16;

/// Networks, and the rows that they were not trained on.
pub(super) struct Trial<'a> {
    pub members: Vec<Network>,
    pub held: &'a [usize],
}

/// The scored steps of one octave, run after run.
struct Octave {
    runs: usize,
    horizons: Vec<usize>,
    errors: Array2<f64>,
    deviations: Array2<f64>,
}

/// Each output's band for a free run of a model like `net`, with its errors times `inflation`.
/// There is none if it has no such run, or an output has too few errors.
pub(super) fn bands(
    net: &Network,
    data: &Part,
    trials: &[Trial],
    inflation: f64,
) -> Result<Option<Vec<Band>>> {
    if net.graph().output_feedback().is_none() || net.graph().lead != 0 || net.closeloop().is_err()
    {
        return Ok(None);
    }
    let mut octaves = Vec::new();
    loop {
        let octave = Octave::run(net, data, trials, 1 << octaves.len())?;
        if octave.horizons.len() < FEWEST_ERRORS {
            return Ok((0..data.t.ncols()).map(|j| band(&octaves, j, inflation)).collect());
        }
        octaves.push(octave);
    }
}

impl Octave {
    /// The horizons from `shortest` to below twice that.
    fn run(net: &Network, data: &Part, trials: &[Trial], shortest: usize) -> Result<Self> {
        let empty = Array2::zeros((0, data.t.ncols()));
        let mut octave =
            Self { runs: 0, horizons: Vec::new(), errors: empty.clone(), deviations: empty };
        // The rows of a run before the first that is scored.
        let lead_in = net.graph().depth() + shortest - 1;
        let most = (MOST_STEPS / shortest).min(MOST_RUNS).div_ceil(trials.len().max(1)).max(1);
        for Trial { members, held } in trials.iter().filter(|trial| !trial.members.is_empty()) {
            let blocks = evenly(&blocks(held, data, shortest, lead_in), most);
            let (mut runs, mut scored, mut end) = (Vec::new(), Vec::new(), 0);
            for block in &blocks {
                runs.push(data.recording(net, block.start - lead_in..block.end)?);
                end += lead_in + block.len();
                scored.extend(end - block.len()..end);
                octave.horizons.extend(shortest..shortest + block.len());
            }
            if runs.is_empty() {
                continue;
            }
            let run = |net: &Network| {
                Ok(net.closeloop()?.outputs_at_rows(&runs)?.select(Axis(0), &scored))
            };
            let [y, deviations] = mean_and_deviation(&mut members.iter().map(run))?;
            let errors = data.t.select(Axis(0), &Vec::from_iter(blocks.into_iter().flatten())) - y;
            octave.errors.append(Axis(0), errors.view()).expect("it has the targets' columns");
            octave.deviations.append(Axis(0), deviations.view()).expect("it has them too");
            octave.runs += runs.len();
        }
        Ok(octave)
    }
}

/// The `held` rows that have `lead_in` rows of their recording before them, in consecutive blocks
/// of at most this `length`.
fn blocks(held: &[usize], data: &Part, length: usize, lead_in: usize) -> Vec<Range<usize>> {
    let of_stretch = |stretch: Range<usize>| {
        let first = stretch.start.max(data.start_of_recording(stretch.start) + lead_in);
        (first..stretch.end).step_by(length).map(move |row| row..stretch.end.min(row + length))
    };
    data.stretches(held).into_iter().flat_map(of_stretch).collect()
}

fn band(octaves: &[Octave], output: usize, inflation: f64) -> Option<Band> {
    let (mut points, mut scores) = (Vec::<[f64; 2]>::new(), Vec::new());
    let mut floor = SMALLEST_SCALE;
    for octave in octaves {
        let [errors, deviations] =
            [&octave.errors, &octave.deviations].map(|all| all.column(output));
        let known = Vec::from_iter((0..errors.len()).filter(|&k| errors[k].abs() < LARGEST_ERROR));
        if known.len() < FEWEST_ERRORS {
            continue;
        }
        let errors = Vec::from_iter(known.iter().map(|&k| inflation * errors[k]));
        let mut sizes = Vec::from_iter(errors.iter().map(|error| error.abs()));
        let rank = (SHARE * sizes.len() as f64) as usize;
        let own = sizes.select_nth_unstable_by(rank, f64::total_cmp).1.max(SMALLEST_SCALE);
        let score = |(error, &k): (&f64, &usize)| error.abs() / own.hypot(deviations[k]);
        scores.extend(evenly(&Vec::from_iter(errors.iter().zip(&known).map(score)), MOST_RUNS));

        floor = if octave.runs < ENOUGH_RUNS { own.max(floor) } else { own };
        let place = known.iter().map(|&k| (octave.horizons[k] as f64).ln()).sum::<f64>();
        points.push([place / known.len() as f64, (floor * doubt(&errors)).ln()]);
    }
    // Past the longest run it goes on as over the last three octaves, but no faster than a drift.
    let (last, earlier) = (*points.last()?, points[points.len().saturating_sub(4)]);
    let slope = if last == earlier { 1.0 } else { (last[1] - earlier[1]) / (last[0] - earlier[0]) };
    points.push([last[0] + 1.0, last[1] + slope.clamp(0.0, 1.0)]);
    Some(Band {
        noise: None,
        growth: Some(Growth(points)),
        bounds: [SMALLEST_SCALE.ln(), Band::HIGHEST],
        scores: quantiles(scores),
    })
}

/// The factor by which Student's 95% interval exceeds the normal one, for as many independent values
/// as the `errors` are worth. With a correlation ρ between neighbours, n squares
/// are worth n (1 − ρ²) / (1 + ρ²).
fn doubt(errors: &[f64]) -> f64 {
    let squares: f64 = errors.iter().map(|error| error * error).sum();
    let changes: f64 = errors.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let rho = (1.0 - 0.5 * changes / squares.max(f64::MIN_POSITIVE)).max(0.0);
    let worth = errors.len() as f64 * (1.0 - rho * rho) / (1.0 + rho * rho);
    let degrees = worth.max(2.0);
    1.0 + 1.21 / degrees + 1.44 / (degrees * degrees)
}
