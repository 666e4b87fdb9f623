//! Running samples through fixed weights.

use std::mem::swap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::forward::{Forward, Kernel};
use super::loss::softmax;
use super::observations::Observations;
use super::plan::Plan;
use super::state::State;
use crate::kernel::simd::Aligned;
use crate::kernel::{available_threads, share_out};

/// One thread's input, output and scratch.
type Buffers = [Aligned<f32>; 3];

/// What the predictions of one plan and state set up, kept for the next: it takes longer to make than
/// one sample takes to run.
#[derive(Default)]
pub(super) struct Predictor {
    /// For each kind of lanes.
    forward: [OnceLock<Forward>; 2],
    spare: Mutex<Vec<Buffers>>,
}

impl Predictor {
    /// The rows of predictions, one after another. The samples are checked as they come into the cache,
    /// and a block with a value that is not finite gives NaN.
    pub fn outputs(
        &self,
        plan: &Plan,
        state: &State,
        x: &Observations,
        threads: Option<usize>,
    ) -> Vec<f32> {
        let threads = available_threads(threads, plan.work.saturating_mul(x.len()) / 4);
        let layout = plan.costs.cheaper(x.len().div_ceil(threads));
        let forward = self.forward[layout.lanes as usize].get_or_init(|| {
            let mut forward = Forward::new(plan, layout, state);
            forward.load(plan, &state.stored);
            for (step, kernel) in plan.steps.iter().zip(&mut forward.kernels) {
                kernel.normalise_by(&step.first, &state.stored, &state.statistics);
            }
            forward
        });
        let (samples, width) = (layout.samples(), forward.outputs.len());
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = |_| spare().pop().unwrap_or_else(|| [0; 3].map(Aligned::zeros));
        let mut workers =
            Vec::from_iter((0..x.len().div_ceil(samples).clamp(1, threads)).map(worker));

        let mut y = vec![0.0; x.len() * width];
        share_out(&mut workers, y.chunks_mut(samples * width).enumerate(), |buffers, (i, y)| {
            let picked = i * samples..x.len().min((i + 1) * samples);
            if x.check(picked.clone()).is_err() {
                return y.fill(f32::NAN);
            }
            let block = run_block(plan, forward, state, (x, picked), buffers);
            for (sample, row) in y.chunks_mut(width).enumerate() {
                row.iter_mut().zip(&forward.outputs).for_each(|(y, at)| *y = block[at + sample]);
            }
            for pixel in y.chunks_mut(state.response.units.len()) {
                if plan.ends_in_softmax() {
                    softmax(pixel);
                }
                let scaling = state.response.centres.iter().zip(&state.response.units);
                pixel
                    .iter_mut()
                    .zip(scaling)
                    .for_each(|(y, (centre, unit))| *y = centre + unit * *y);
            }
        });
        spare().extend(workers);
        y
    }
}

fn run_block<'a>(
    plan: &Plan,
    forward: &Forward,
    state: &State,
    (x, picked): (&Observations, Range<usize>),
    [from, to, scratch]: &'a mut Buffers,
) -> &'a [f32] {
    from.reserve(forward.longest());
    to.reserve(forward.longest());
    let (mut from, mut to) = (&mut from[..], &mut to[..]);
    forward.pack(x, picked, from);
    for ((step, kernel), &len) in plan.steps.iter().zip(&forward.kernels).zip(&forward.lengths[1..])
    {
        if !matches!(kernel, Kernel::Dropout(_)) {
            kernel.apply(step, state, from, &mut to[..len], scratch);
            swap(&mut from, &mut to);
        }
    }
    from
}
