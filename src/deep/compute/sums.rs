//! Weighted sums over blocks and the gradient of their weights, as products in either layout.

use std::ops::Range;

use pulp::Simd;

use super::panels::Panels;
use super::product::{Outcome, Pair, Product};
use super::transpose::transpose_square;
use super::{Lanes, Layout, Places, vector, vector_mut};
use crate::kernel::simd::{Aligned, with_simd};

/// A block's input x and the gradient of its output y.
pub type Operands<'a> = [&'a [f32]; 2];

/// The terms that a gradient sums at once. Their vectors then stay in the first-level cache.
const BAND: usize = 128;

pub fn pair(first: usize, second: usize) -> Pair {
    [first as u32, second as u32]
}

/// Pixels whose sums have the same terms.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    /// The offsets of each in x and in the weights.
    pub terms: &'a [Pair],
    /// The offsets of each in x and in y.
    pub pixels: &'a [Pair],
    /// Whether the bias is a term too.
    pub biased: bool,
}

/// y\[pixel, filter] = Σ w\[term, filter] · x\[pixel, term]
#[derive(Debug)]
pub struct Sums {
    layout: Layout,
    pub panels: Panels,
    y: Places,
    /// The offsets of each plane of y in the weights and in y.
    planes: Vec<Pair>,
}

impl Sums {
    pub fn new(layout: Layout, panels: Panels, y: Places) -> Self {
        let plane = |filter| pair(panels.weight(filter, 0, 0), y.channel(filter));
        let planes = (0..panels.filters).step_by(layout.depth()).map(plane).collect();
        Self { layout, panels, y, planes }
    }

    /// Writes the sums of a class, kept above `floor`.
    pub fn apply(&self, class: Class, floor: f32, weights: &[f32], x: &[f32], y: &mut [f32]) {
        let Class { terms, pixels, biased } = class;
        let outcome = Outcome::Set { bias: biased.then(|| self.panels.bias(0)), floor };
        let (sources, rows, columns) = (&[[x, weights]], pixels, &self.planes[..]);
        match self.layout.lanes {
            Lanes::Channels => {
                Product { sources, rows, columns, terms, outcome }.of_vector_weights(y)
            }
            Lanes::Samples => {
                Product { sources: &[[weights, x]], rows: columns, columns: rows, terms, outcome }
                    .of_scalar_weights(y);
            }
        }
    }

    /// Adds Σ x\[pixel, term] · dy\[pixel, filter] over a class on these `blocks` to the `gradient` of
    /// the `filters`, which start at a whole panel.
    ///
    /// The vectors of a gradient run along the filters. So with samples in the lanes dy is transposed
    /// first, and each lane of a pixel is a term of its own.
    pub fn add_gradient(
        &self,
        class: Class,
        blocks: &[Operands],
        (filters, gradient): (Range<usize>, &mut [f32]),
        scratch: &mut Aligned<f32>,
    ) {
        let (width, samples) = (self.layout.width, self.layout.samples());
        let together = (BAND / (samples * class.pixels.len())).clamp(1, blocks.len());
        let firsts = Vec::from_iter(filters.clone().step_by(width));
        let place = |first: usize| self.panels.weight(first - filters.start, 0, 0);
        let mut add = |sources: &[Operands], columns: &[Pair], terms: &[Pair]| {
            let product =
                Product { sources, rows: class.terms, columns, terms, outcome: Outcome::Add };
            product.of_vector_weights(gradient);
            if class.biased {
                with_simd!(|simd| add_biases(simd, &product, &mut gradient[self.panels.bias(0)..]));
            }
        };
        let (mut columns, mut terms) = (Vec::new(), Vec::with_capacity(BAND));
        for pixels in class.pixels.chunks(BAND / samples) {
            if self.layout.lanes == Lanes::Channels {
                columns.clear();
                columns
                    .extend(firsts.iter().map(|&first| pair(self.y.channel(first), place(first))));
                blocks.chunks(together).for_each(|blocks| add(blocks, &columns, pixels));
                continue;
            }
            terms.clear();
            for (i, &[at, _]) in pixels.iter().enumerate() {
                terms.extend(
                    (0..width).map(|lane| pair(at as usize + lane, (i * width + lane) * width)),
                );
            }
            let column = terms.len() * width;
            scratch.reserve(together * self.layout.tile[1] * column);
            for firsts in firsts.chunks(self.layout.tile[1]) {
                columns.clear();
                columns.extend((0..).zip(firsts).map(|(i, &first)| pair(i * column, place(first))));
                for blocks in blocks.chunks(together) {
                    let parts = blocks.iter().zip(scratch.chunks_mut(self.layout.tile[1] * column));
                    let sources =
                        parts.map(|(&[x, dy], to)| [x, self.transposed(dy, firsts, pixels, to)]);
                    add(&Vec::from_iter(sources), &columns, &terms);
                }
            }
        }
    }

    /// dy as `firsts` × `pixels` × samples × filters.
    fn transposed<'a>(
        &self,
        dy: &[f32],
        firsts: &[usize],
        pixels: &[Pair],
        to: &'a mut [f32],
    ) -> &'a [f32] {
        let (width, plane) = (self.layout.width, self.y.channel(1));
        let mut squares = to.chunks_mut(width * width);
        for &first in firsts {
            for (&[_, at], square) in pixels.iter().zip(&mut squares) {
                let from = (&dy[first * plane + at as usize..], plane, self.panels.filters - first);
                transpose_square(from, (square, width, width));
            }
        }
        to
    }
}

/// Adds the sum of each column's vectors to `biases`.
#[inline(always)]
fn add_biases<S: Simd>(simd: S, product: &Product, biases: &mut [f32]) {
    for &[from, to] in product.columns {
        let mut sum = simd.splat_f32s(0.0);
        for [_, dy] in product.sources {
            for &[_, at] in product.terms {
                sum = simd.add_f32s(sum, vector::<S>(dy, from as usize + at as usize));
            }
        }
        let bias = vector_mut::<S>(biases, to as usize);
        *bias = simd.add_f32s(*bias, sum);
    }
}
