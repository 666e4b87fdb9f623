//! Cutting a window of any size and stride into the 3 × 3 parts that Winograd's form takes.
//!
//! The taps of a part lie a stride apart, so each part is a convolution at stride 1. With 3, 2 or 1
//! taps along an axis, it uses only 4, 3 or 2 of the four transformed positions. Four pixels then take
//! 16 products in place of 36 for a 3 × 3 window, and 49 in place of 100 for a 5 × 5 one.

use std::array::from_fn;

use super::transform::{Square, square};
use super::{Filters, Window};

/// Along one axis, the taps of a part. A single one is in the middle.
type Taps = [Option<usize>; 3];

fn cut(window: &Window, axis: usize) -> Vec<Taps> {
    let (size, stride) = (window.size[axis], window.stride[axis]);
    let part = |first| match from_fn(|i| Some(first + i * stride).filter(|&tap| tap < size)) {
        [only, None, _] => [None, only, None],
        taps => taps,
    };
    (0..size).filter(|tap| (tap / stride).is_multiple_of(3)).map(part).collect()
}

/// Whether a part has a transformed weight at position `i`, and so reads pixel `i` of a patch.
fn uses(taps: &Taps, i: usize) -> bool {
    taps[[0, 1, 1, 2][i]].is_some()
}

/// The multiply-adds that one sample is worth in Winograd's form, if the plain sum has clearly more.
pub fn winograd_cost(filters: Filters) -> Option<f64> {
    // The time of the transforms for each channel of a patch, in multiply-adds.
    const INPUT: f64 = 80.0;
    const OUTPUT: f64 = 100.0;
    let Filters { input, output, window } = filters;
    let (mut patches, mut parts, mut slots, mut reads) = (1.0, 1.0, 1.0, 1.0);
    for (axis, side) in output.sides().into_iter().enumerate() {
        let (size, cuts) = (window.size[axis], cut(&window, axis));
        let read = |i: &usize| window.source(input, axis, i / size, i % size).is_some();
        reads *= (0..size * side).filter(read).count() as f64;
        slots *= cuts.iter().flat_map(|taps| (0..4).filter(|&i| uses(taps, i))).count() as f64;
        (patches, parts) = (patches * side.div_ceil(2) as f64, parts * cuts.len() as f64);
    }
    let [channels, filters] = [input.channels, output.channels].map(|count| count as f64);
    let cost = patches * (channels * (slots * filters + INPUT * parts) + OUTPUT * filters);
    // Fewer channels make the sums too short, and leave the lanes of the transforms empty.
    (input.channels >= 8 && cost < 0.9 * reads * channels * filters).then_some(cost)
}

#[derive(Debug)]
struct Part {
    down: Taps,
    across: Taps,
    /// For each of the 16 positions.
    slots: [Option<usize>; 16],
}

/// The parts of a convolution's window. A slot is a position that a part uses.
#[derive(Debug)]
pub struct Parts {
    filters: Filters,
    parts: Vec<Part>,
    /// The position of each slot, in rising order.
    pub positions: Vec<usize>,
}

impl Parts {
    pub fn new(filters: Filters) -> Self {
        let (mut parts, mut positions) = (Vec::new(), Vec::new());
        for down in cut(&filters.window, 0) {
            let part = |across| Part { down, across, slots: [None; 16] };
            parts.extend(cut(&filters.window, 1).into_iter().map(part));
        }
        for position in 0..16 {
            for part in &mut parts {
                if uses(&part.down, position / 4) && uses(&part.across, position % 4) {
                    part.slots[position] = Some(positions.len());
                    positions.push(position);
                }
            }
        }
        Self { filters, parts, positions }
    }

    /// The taps of each part, if they lie `step` apart.
    pub fn taps(&self, step: usize) -> Vec<Square<3>> {
        let width = self.filters.window.size[1];
        let taps =
            |part: &Part| square(|i, j| Some((part.down[i]? * width + part.across[j]?) * step));
        self.parts.iter().map(taps).collect()
    }

    /// The slots of each part, if they lie `step` apart from `start` on.
    pub fn slots(&self, start: usize, step: usize) -> Vec<Square<4>> {
        let slots = |part: &Part| square(|i, j| Some(start + part.slots[4 * i + j]? * step));
        self.parts.iter().map(slots).collect()
    }

    /// For each patch of 2 × 2 pixels of the output, the pixels that each part reads, and those four.
    pub fn pixels(&self) -> (Vec<Square<4>>, Vec<Square<2>>) {
        let Filters { input, output, window } = self.filters;
        // Pixel i of a patch is i − 1 strides past the middle tap of its first window.
        let source = |axis: usize, place: usize, taps: &Taps, i: usize| {
            let tap = (taps[1]? + i * window.stride[axis]).checked_sub(window.stride[axis])?;
            window.source(input, axis, place, tap).filter(|_| uses(taps, i))
        };
        let (mut reads, mut results) = (Vec::new(), Vec::new());
        for top in (0..output.height).step_by(2) {
            for left in (0..output.width).step_by(2) {
                for part in &self.parts {
                    let rows: [_; 4] = from_fn(|i| source(0, top, &part.down, i));
                    let columns: [_; 4] = from_fn(|j| source(1, left, &part.across, j));
                    reads.push(square(|i, j| Some(rows[i]? * input.width + columns[j]?)));
                }
                let inside = |i, j| top + i < output.height && left + j < output.width;
                results
                    .push(square(|i, j| inside(i, j).then(|| (top + i) * output.width + left + j)));
            }
        }
        (reads, results)
    }
}
