//! Choosing what the lanes hold, by a rough count of cycles.

use super::compute::{Convolution, Lanes, Layout};
use super::plan::{Operation, Step};

/// The cycles of one block's prediction, with samples and with channels in the lanes.
#[derive(Debug)]
pub(super) struct Costs([(Layout, f64); 2]);

impl Costs {
    pub fn new(steps: &[Step]) -> Self {
        let cost = |layout| (layout, steps.iter().map(|step| cycles(layout, step)).sum());
        Self([Lanes::Samples, Lanes::Channels].map(Layout::new).map(cost))
    }

    /// The layout in which this many `samples` take least time.
    pub fn cheaper(&self, samples: usize) -> Layout {
        let [(first, a), (second, b)] = self.0;
        if a * samples.div_ceil(first.samples()) as f64 <= b * samples as f64 {
            first
        } else {
            second
        }
    }
}

fn cycles(layout: Layout, step: &Step) -> f64 {
    const CALL: f64 = 200.0;
    let values = (layout.len(step.first.input) + layout.len(step.output)) as f64;
    // From the core's own cache, from the shared one, and from memory.
    let bytes_a_cycle = match 4.0 * values {
        ..1e6 => 48.0,
        ..4e6 => 16.0,
        _ => 8.0,
    };
    let products = match step.operation {
        Operation::Linear { filters, .. } => Convolution::cycles(layout, filters),
        _ => 0.0,
    };
    CALL + products + 4.0 * values / bytes_a_cycle
}
