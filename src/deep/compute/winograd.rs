//! Convolutions of any size and stride by Winograd's form for 2 × 2 pixels.
//!
//! The window is cut into parts of up to 3 × 3 taps that lie a stride apart. Each part is a 3 × 3
//! convolution at stride 1, so all are summed, with the channels, between the transforms. A part with
//! 3, 2 or 1 taps along an axis uses only 4, 3 or 2 of the four transformed positions. Four pixels then
//! take 16 products in place of 36 for a 3 × 3 window, and 49 in place of 100 for a 5 × 5 one.

use std::array::from_fn;
use std::ops::Range;

use super::panels::Panels;
use super::product::Pair;
use super::sums::{Class, Sums, pair};
use super::transform::{self, ABSENT, Square, Squares};
use super::{Filters, Layout, PANEL, floor};
use crate::kernel::simd::Aligned;

/// The position (1, 1) counts once in each of the four pixels, so the bias is added there.
const BIASED: usize = 5;

/// Along one axis, the taps of a part. A single one is in the middle.
type Part = [Option<usize>; 3];

fn parts(size: usize, stride: usize) -> Vec<Part> {
    let firsts = (0..size).filter(|tap| (tap / stride).is_multiple_of(3));
    let part = |first| match from_fn(|i| Some(first + i * stride).filter(|&tap| tap < size)) {
        [only, None, _] => [None, only, None],
        part => part,
    };
    firsts.map(part).collect()
}

/// Whether a part has a transformed weight at position `i`, and so reads pixel `i` of the patch.
fn uses(part: &Part, i: usize) -> bool {
    part[[0, 1, 1, 2][i]].is_some()
}

fn square<const N: usize>(place: impl Fn(usize, usize) -> Option<usize>) -> Square<N> {
    from_fn(|i| from_fn(|j| place(i, j).map_or(ABSENT, |at| at as u32)))
}

/// The multiply-adds that one sample is worth, if that is clearly less than for the plain sum.
pub fn cost(filters: Filters) -> Option<f64> {
    // The time of the transforms for each channel of a patch, in multiply-adds.
    const INPUT: f64 = 60.0;
    const OUTPUT: f64 = 100.0;
    let Filters { input, output, window } = filters;
    let (mut patches, mut count, mut slots, mut reads) = (1.0, 1.0, 1.0, 1.0);
    for (axis, side) in output.sides().into_iter().enumerate() {
        let (size, parts) = (window.size[axis], parts(window.size[axis], window.stride[axis]));
        let read = |i: &usize| window.source(input, axis, i / size, i % size).is_some();
        reads *= (0..size * side).filter(read).count() as f64;
        slots *= parts.iter().flat_map(|part| (0..4).filter(|&i| uses(part, i))).count() as f64;
        (patches, count) = (patches * side.div_ceil(2) as f64, count * parts.len() as f64);
    }
    let [channels, filters] = [input.channels, output.channels].map(|count| count as f64);
    let cost = patches * (channels * (slots * filters + INPUT * count) + OUTPUT * filters);
    (input.channels >= 8 && cost < 0.9 * reads * channels * filters).then_some(cost)
}

/// The tables of a convolution, for a run of patches at a time.
///
/// A slot is one position of one part. The transformed input v is planes × patches × slots, the
/// transformed output m is planes × patches × 16 positions, and the transformed weights have a tap for
/// each slot.
#[derive(Debug)]
pub struct Winograd {
    layout: Layout,
    filters: Filters,
    /// For each part, its taps among the stored weights and its slots among the transformed ones.
    taps: (Vec<Square<3>>, Vec<Square<4>>),
    /// For each patch, the pixels that each part reads and those that it gives.
    pixels: (Vec<Square<4>>, Vec<Square<2>>),
    /// For each patch of a run, each part in v and the patch in m.
    squares: (Vec<Square<4>>, Vec<Square<4>>),
    /// The offsets of each patch of a run in v and in m, and the same the other way round.
    run: (Vec<Pair>, Vec<Pair>),
    /// The vectors in a plane of v and in one of m.
    steps: (usize, usize),
    /// The position of each slot. They are in order.
    positions: Vec<usize>,
    /// Each channel of each slot, in v and among the weights.
    terms: Vec<Pair>,
    pub sums: Sums,
    /// The same from m to v, for one slot of the transposed weights.
    adjoint: (Vec<Pair>, Sums),
}

impl Winograd {
    /// The patches of a run, times the samples of a block, come to at least `terms` if there are so many.
    pub fn new(layout: Layout, filters: Filters, terms: usize) -> Self {
        let Filters { input, output, window } = filters;
        let [down, across] = [0, 1].map(|axis| parts(window.size[axis], window.stride[axis]));
        let parts = Vec::from_iter(down.iter().flat_map(|a| across.iter().map(move |b| [a, b])));
        let (mut positions, mut slots) = (Vec::new(), vec![[None; 16]; parts.len()]);
        for position in 0..16 {
            for ([a, b], slots) in parts.iter().zip(&mut slots) {
                if uses(a, position / 4) && uses(b, position % 4) {
                    slots[position] = Some(positions.len());
                    positions.push(position);
                }
            }
        }
        let slots_at = |step: usize, start: usize| {
            slots.iter().map(move |slots| square(|i, j| Some(start + slots[4 * i + j]? * step)))
        };
        let tap_step = input.channels * PANEL / layout.width;
        let taps =
            |[a, b]: &[&Part; 2]| square(|i, j| Some((a[i]? * window.size[1] + b[j]?) * tap_step));

        let pixels = patches(filters, &parts);
        let run =
            terms.div_ceil(layout.samples()).next_multiple_of(layout.pixels()).min(pixels.1.len());
        // Odd steps spread the vectors of a slot over the cache sets.
        let steps = (positions.len() | 1, 17);
        let (v, m) = (layout.spaced(run, steps.0), layout.spaced(run, steps.1));
        let in_v = (0..run).flat_map(|patch| slots_at(1, patch * steps.0));
        let in_m = (0..run).map(|patch| square(|i, j| Some(patch * steps.1 + 4 * i + j)));

        let panels = Panels { taps: positions.len(), ..filters.panels() };
        let term =
            |i| pair(i / input.channels * layout.width + v.channel(i % input.channels), i * PANEL);
        let adjoint_terms = (0..output.channels).map(|f| pair(m.channel(f), f * PANEL));
        Self {
            layout,
            filters,
            taps: (parts.iter().map(taps).collect(), slots_at(tap_step, 0).collect()),
            pixels,
            squares: (in_v.collect(), in_m.collect()),
            run: (0..run)
                .map(|i| (pair(v.pixel(i), m.pixel(i)), pair(m.pixel(i), v.pixel(i))))
                .unzip(),
            steps: (run * steps.0, run * steps.1),
            terms: (0..panels.fan_in()).map(term).collect(),
            positions,
            sums: Sums::new(layout, panels, m),
            adjoint: (adjoint_terms.collect(), Sums::new(layout, panels.transposed(), v)),
        }
    }

    /// Turns the stored `weights` into the transformed ones.
    pub fn transform(&self, weights: &[f32], transformed: &mut [f32]) {
        self.each_panel(
            [self.filters.panels(), self.sums.panels],
            weights,
            transformed,
            |planes, from, to| {
                let from = Squares { values: from, step: 1, squares: &self.taps.0 };
                transform::filter(
                    planes,
                    from,
                    Squares { values: to, step: 1, squares: &self.taps.1 },
                );
            },
        );
    }

    /// Turns the gradient of the transformed weights into that of the stored ones.
    pub fn restore(&self, transformed: &[f32], gradient: &mut [f32]) {
        self.each_panel(
            [self.sums.panels, self.filters.panels()],
            transformed,
            gradient,
            |planes, from, to| {
                let from = Squares { values: from, step: 1, squares: &self.taps.1 };
                transform::filter_adjoint(
                    planes,
                    from,
                    Squares { values: to, step: 1, squares: &self.taps.0 },
                );
            },
        );
    }

    /// Converts each panel, with a plane for each vector of a tap, and copies its biases.
    fn each_panel(
        &self,
        [source, target]: [Panels; 2],
        from: &[f32],
        to: &mut [f32],
        convert: impl Fn(usize, &[f32], &mut [f32]),
    ) {
        for (from, to) in from.chunks(source.panel_len()).zip(to.chunks_mut(target.panel_len())) {
            convert(source.channels * PANEL / self.layout.width, from, to);
            to[target.bias(0)..].copy_from_slice(&from[source.bias(0)..]);
        }
    }

    pub fn apply(
        &self,
        floor: f32,
        weights: &[f32],
        x: &[f32],
        y: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        let ((v, m), output) = (self.buffers(scratch), self.filters.output);
        for patches in self.runs() {
            self.spread(patches.clone(), x, v);
            for position in 0..16 {
                let (class, m) = (
                    self.class(position, patches.len(), true),
                    &mut m[position * self.layout.width..],
                );
                self.sums.apply(class, self::floor(false), weights, v, m);
            }
            transform::output(
                self.layout.planes(output.channels),
                Squares { values: m, step: self.steps.1, squares: &self.squares.1 },
                Squares { values: y, step: output.plane(), squares: &self.pixels.1[patches] },
                floor,
            );
        }
    }

    /// From `dy`, adds to the gradient of the transformed weights if given the input x, and writes
    /// the input's gradient if given those weights transposed.
    pub fn backward(
        &self,
        dy: &[f32],
        mut weights: Option<(&[f32], &mut [f32])>,
        mut input: Option<(&[f32], &mut [f32])>,
        biases: bool,
        [scratch, more]: &mut [Aligned<f32>; 2],
    ) {
        let ((v, m), Filters { input: shape, output, .. }) = (self.buffers(scratch), self.filters);
        input.iter_mut().for_each(|(_, dx)| dx.fill(0.0));
        for patches in self.runs() {
            transform::output_adjoint(
                self.layout.planes(output.channels),
                Squares {
                    values: dy,
                    step: output.plane(),
                    squares: &self.pixels.1[patches.clone()],
                },
                Squares { values: m, step: self.steps.1, squares: &self.squares.1 },
            );
            if let Some((x, gradient)) = &mut weights {
                self.spread(patches.clone(), x, v);
                for position in 0..16 {
                    let (class, operands) = (
                        self.class(position, patches.len(), biases),
                        [&*v, &m[position * self.layout.width..]],
                    );
                    self.sums.add_gradient(
                        class,
                        &[operands],
                        (0..output.channels, gradient),
                        more,
                    );
                }
            }
            if let Some((transposed, dx)) = &mut input {
                let (terms, sums) = &self.adjoint;
                let class = Class { terms, pixels: &self.run.1[..patches.len()], biased: false };
                for (slot, &position) in self.positions.iter().enumerate() {
                    let v = &mut v[slot * self.layout.width..];
                    let weights = &transposed[sums.panels.weight(0, slot, 0)..];
                    sums.apply(class, floor(false), weights, &m[position * self.layout.width..], v);
                }
                transform::input_adjoint(
                    self.layout.planes(shape.channels),
                    Squares { values: v, step: self.steps.0, squares: &self.squares.0 },
                    Squares { values: dx, step: shape.plane(), squares: self.reads(patches) },
                );
            }
        }
    }

    /// v and m.
    fn buffers<'a>(&self, scratch: &'a mut Aligned<f32>) -> (&'a mut [f32], &'a mut [f32]) {
        let len = |channels, step| self.layout.planes(channels) * step * self.layout.width;
        let v = len(self.filters.input.channels, self.steps.0);
        scratch.reserve(v + len(self.filters.output.channels, self.steps.1));
        scratch.split_at_mut(v)
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let (count, run) = (self.pixels.1.len(), self.run.0.len());
        (0..count).step_by(run).map(move |first| first..count.min(first + run))
    }

    fn reads(&self, patches: Range<usize>) -> &[Square<4>] {
        let parts = self.taps.0.len();
        &self.pixels.0[patches.start * parts..patches.end * parts]
    }

    fn spread(&self, patches: Range<usize>, x: &[f32], v: &mut [f32]) {
        let input = self.filters.input;
        transform::input(
            self.layout.planes(input.channels),
            Squares { values: x, step: input.plane(), squares: self.reads(patches) },
            Squares { values: v, step: self.steps.0, squares: &self.squares.0 },
        );
    }

    fn class(&self, position: usize, patches: usize, biases: bool) -> Class<'_> {
        let term = |position| {
            self.positions.partition_point(|&p| p < position) * self.filters.input.channels
        };
        let terms = &self.terms[term(position)..term(position + 1)];
        Class { terms, pixels: &self.run.0[..patches], biased: biases && position == BIASED }
    }
}

/// For each patch, the pixels that each of the `parts` reads and those that it gives.
fn patches(filters: Filters, parts: &[[&Part; 2]]) -> (Vec<Square<4>>, Vec<Square<2>>) {
    let Filters { input, output, window } = filters;
    // Pixel i of a patch is i − 1 strides past the middle tap of the first window.
    let source = |axis: usize, place: usize, part: &Part, i: usize| {
        let tap = (part[1]? + i * window.stride[axis]).checked_sub(window.stride[axis])?;
        window.source(input, axis, place, tap).filter(|_| uses(part, i))
    };
    let (mut reads, mut results) = (Vec::new(), Vec::new());
    for top in (0..output.height).step_by(2) {
        for left in (0..output.width).step_by(2) {
            for [a, b] in parts {
                let rows: [_; 4] = from_fn(|i| source(0, top, a, i));
                let columns: [_; 4] = from_fn(|j| source(1, left, b, j));
                reads.push(square(|i, j| Some(rows[i]? * input.width + columns[j]?)));
            }
            let inside = |i, j| top + i < output.height && left + j < output.width;
            results.push(square(|i, j| inside(i, j).then(|| (top + i) * output.width + left + j)));
        }
    }
    (reads, results)
}
