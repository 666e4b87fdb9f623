//! A convolution and its gradients in Winograd's form, a run of patches at a time.
//!
//! The input x of a run becomes v, with a vector for each slot of each patch. For each of the 16
//! positions, the sum over its slots and the channels gives m, which becomes the output y. The
//! transformed weights have a tap for each slot. The gradients take the same steps back.

use std::ops::Range;

use super::panels::Panels;
use super::parts::Parts;
use super::product::Pair;
use super::sums::{Class, Sums, pair};
use super::transform::{self, Square, Squares, square};
use super::{Filters, Layout, PANEL, floor};
use crate::kernel::simd::Aligned;

/// The position (1, 1) counts once in each of the four pixels, so the bias is added there.
const BIASED: usize = 5;

/// Where the squares of a transform lie in one array.
#[derive(Debug)]
struct Table<const N: usize> {
    planes: usize,
    /// The vectors from one plane to the next.
    step: usize,
    squares: Vec<Square<N>>,
    /// The squares of one patch.
    each: usize,
}

impl<const N: usize> Table<N> {
    fn all<T>(&self, values: T) -> Squares<'_, T, N> {
        Squares { values, planes: self.planes, step: self.step, squares: &self.squares }
    }

    fn of<T>(&self, patches: &Range<usize>, values: T) -> Squares<'_, T, N> {
        let squares = &self.squares[patches.start * self.each..patches.end * self.each];
        Squares { squares, ..self.all(values) }
    }
}

/// The sums from v to m, or back.
#[derive(Debug)]
struct Direction {
    sums: Sums,
    terms: Vec<Pair>,
    /// Those of a run.
    patches: Vec<Pair>,
}

#[derive(Debug)]
pub struct Winograd {
    width: usize,
    /// Those of the stored weights.
    stored: Panels,
    /// The position of each slot, in rising order.
    positions: Vec<usize>,
    x: Table<4>,
    v: Table<4>,
    m: Table<4>,
    y: Table<2>,
    /// A panel of the stored weights, with a plane for each vector of a tap.
    taps: Table<3>,
    /// The same of the transformed weights.
    slots: Table<4>,
    /// Its terms are the channels of each slot in turn.
    forward: Direction,
    /// Its terms are the filters of one slot of the transposed weights.
    backward: Direction,
}

impl Winograd {
    /// The patches of a run, times the samples of a block, come to at least `terms` if there are so many.
    pub fn new(layout: Layout, filters: Filters, terms: usize) -> Self {
        let (Filters { input, output, .. }, parts) = (filters, Parts::new(filters));
        let (reads, results) = parts.pixels();
        let each = reads.len() / results.len();
        let run =
            terms.div_ceil(layout.samples()).next_multiple_of(layout.pixels()).min(results.len());
        // Odd steps from patch to patch spread the vectors of a slot over the cache sets.
        let (v_step, m_step) = (parts.positions.len() | 1, 17);
        let in_v = (0..run).flat_map(|patch| parts.slots(patch * v_step, 1));
        let in_m = (0..run).map(|patch| square(|i, j| Some(patch * m_step + 4 * i + j)));

        let (v, m) = (layout.spaced(run, v_step), layout.spaced(run, m_step));
        let panels = Panels { taps: parts.positions.len(), ..filters.panels() };
        let term = |i| i / input.channels * layout.width + v.channel(i % input.channels);
        let forward = Direction {
            sums: Sums::new(layout, panels, m),
            terms: (0..panels.fan_in()).map(|i| pair(term(i), i * PANEL)).collect(),
            patches: (0..run).map(|i| pair(v.pixel(i), m.pixel(i))).collect(),
        };
        let backward = Direction {
            sums: Sums::new(layout, panels.transposed(), v),
            terms: (0..output.channels).map(|f| pair(m.channel(f), f * PANEL)).collect(),
            patches: (0..run).map(|i| pair(m.pixel(i), v.pixel(i))).collect(),
        };
        let (inputs, outputs) = (layout.planes(input.channels), layout.planes(output.channels));
        let tap = input.channels * PANEL / layout.width;
        Self {
            width: layout.width,
            stored: filters.panels(),
            x: Table { planes: inputs, step: input.plane(), squares: reads, each },
            v: Table { planes: inputs, step: run * v_step, squares: in_v.collect(), each },
            m: Table { planes: outputs, step: run * m_step, squares: in_m.collect(), each: 1 },
            y: Table { planes: outputs, step: output.plane(), squares: results, each: 1 },
            taps: Table { planes: tap, step: 1, squares: parts.taps(tap), each },
            slots: Table { planes: tap, step: 1, squares: parts.slots(0, tap), each },
            positions: parts.positions,
            forward,
            backward,
        }
    }

    /// Those of the transformed weights.
    pub fn panels(&self) -> Panels {
        self.forward.sums.panels
    }

    /// Turns the stored `weights` into the transformed ones.
    pub fn transform(&self, weights: &[f32], transformed: &mut [f32]) {
        let panels = transformed.chunks_mut(self.panels().panel_len());
        for (from, to) in weights.chunks(self.stored.panel_len()).zip(panels) {
            transform::filter(self.taps.all(from), self.slots.all(to));
            to[self.panels().bias(0)..].copy_from_slice(&from[self.stored.bias(0)..]);
        }
    }

    /// Turns the gradient of one panel of the transformed weights into that of the stored ones.
    pub fn restore(&self, transformed: &[f32], gradient: &mut [f32]) {
        transform::filter_adjoint(self.slots.all(transformed), self.taps.all(gradient));
        gradient[self.stored.bias(0)..].copy_from_slice(&transformed[self.panels().bias(0)..]);
    }

    /// Writes y, kept above `bound`, from the transformed `weights`.
    pub fn apply(
        &self,
        bound: f32,
        weights: &[f32],
        x: &[f32],
        y: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        let (v, m) = self.buffers(scratch);
        for run in self.runs() {
            transform::input(self.x.of(&run, x), self.v.all(v));
            for position in 0..16 {
                let (class, m) =
                    (self.class(position, run.len(), true), &mut m[position * self.width..]);
                self.forward.sums.apply(class, floor(false), weights, v, m);
            }
            transform::output(self.m.all(m), self.y.of(&run, y), bound);
        }
    }

    /// From `dy`, adds to the gradient of the transformed `weights` if given x, and writes that of the
    /// `input` if given those weights transposed.
    pub fn go_back(
        &self,
        dy: &[f32],
        mut weights: Option<(&[f32], &mut [f32])>,
        mut input: Option<(&[f32], &mut [f32])>,
        biases: bool,
        [scratch, more]: &mut [Aligned<f32>; 2],
    ) {
        let (v, m) = self.buffers(scratch);
        input.iter_mut().for_each(|(_, dx)| dx.fill(0.0));
        for run in self.runs() {
            transform::output_adjoint(self.y.of(&run, dy), self.m.all(m));
            let at = |position: usize| &m[position * self.width..];
            if let Some((x, gradient)) = &mut weights {
                transform::input(self.x.of(&run, x), self.v.all(v));
                for position in 0..16 {
                    let (class, filters) =
                        (self.class(position, run.len(), biases), 0..self.stored.filters);
                    self.forward.sums.add_gradient(
                        class,
                        &[[v, at(position)]],
                        (filters, gradient),
                        more,
                    );
                }
            }
            if let Some((transposed, dx)) = &mut input {
                let Direction { sums, terms, patches } = &self.backward;
                let class = Class { terms, pixels: &patches[..run.len()], biased: false };
                for (slot, &position) in self.positions.iter().enumerate() {
                    let weights = &transposed[sums.panels.weight(0, slot, 0)..];
                    sums.apply(
                        class,
                        floor(false),
                        weights,
                        at(position),
                        &mut v[slot * self.width..],
                    );
                }
                transform::input_adjoint(self.v.all(v), self.x.of(&run, dx));
            }
        }
    }

    /// v and m.
    fn buffers<'a>(&self, scratch: &'a mut Aligned<f32>) -> (&'a mut [f32], &'a mut [f32]) {
        let [v, m] = [&self.v, &self.m].map(|table| table.planes * table.step * self.width);
        scratch.reserve(v + m);
        scratch.split_at_mut(v)
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let (count, run) = (self.y.squares.len(), self.forward.patches.len());
        (0..count).step_by(run).map(move |first| first..count.min(first + run))
    }

    fn class(&self, position: usize, patches: usize, biases: bool) -> Class<'_> {
        let term =
            |position| self.positions.partition_point(|&p| p < position) * self.stored.channels;
        Class {
            terms: &self.forward.terms[term(position)..term(position + 1)],
            pixels: &self.forward.patches[..patches],
            biased: biases && position == BIASED,
        }
    }
}
