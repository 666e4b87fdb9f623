//! A convolution, or the gradient of its input, as plain sums that skip the padding.

use std::collections::BTreeMap;

use super::product::Pair;
use super::sums::{Class, Sums, pair};
use super::{Filters, Layout, Places};

/// One direction of a convolution.
#[derive(Debug)]
pub struct Direct {
    pub sums: Sums,
    /// The terms and the pixels of those whose windows meet the padding and the stride alike.
    classes: Vec<[Vec<Pair>; 2]>,
}

impl Direct {
    /// For an input that lies at these places.
    pub fn forward(layout: Layout, filters: Filters, input: Places) -> Self {
        Self::new(layout, filters, input, false)
    }

    /// From the gradient of the output to that of the input, by the transposed weights.
    pub fn backward(layout: Layout, filters: Filters) -> Self {
        Self::new(layout, filters, layout.places(filters.output.plane()), true)
    }

    fn new(layout: Layout, filters: Filters, x: Places, backward: bool) -> Self {
        let Filters { input, output, window } = filters;
        let (from, to, panels) = match backward {
            true => (output, input, filters.panels().transposed()),
            false => (input, output, filters.panels()),
        };
        let y = layout.places(to.plane());
        let channels = Vec::from_iter((0..from.channels).map(|channel| x.channel(channel)));
        let [rows, columns] = [0, 1].map(|axis| alike(&filters, axis, backward));
        let mut classes = Vec::new();
        for (row_taps, row_places) in &rows {
            for (column_taps, column_places) in &columns {
                let mut terms = Vec::new();
                for [tap, distance] in cross(row_taps, column_taps, [window.size[1], from.width]) {
                    let term = |(c, at)| pair(at + x.pixel(distance), panels.weight(0, tap, c));
                    terms.extend(channels.iter().enumerate().map(term));
                }
                let pixels = cross(row_places, column_places, [from.width, to.width]);
                let pixels = pixels.map(|[first, place]| pair(x.pixel(first), y.pixel(place)));
                classes.push([terms, pixels.collect()]);
            }
        }
        Self { sums: Sums::new(layout, panels, y), classes }
    }

    pub fn classes(&self, biased: bool) -> impl Iterator<Item = Class<'_>> {
        self.classes.iter().map(move |[terms, pixels]| Class { terms, pixels, biased })
    }
}

type Pairs = Vec<[usize; 2]>;

/// Along one axis, each list of (tap, distance) with the (first source, place) of those who share it.
fn alike(filters: &Filters, axis: usize, backward: bool) -> BTreeMap<Pairs, Pairs> {
    let Filters { input, output, window } = *filters;
    let mut reads = vec![Vec::new(); if backward { input } else { output }.sides()[axis]];
    for place in 0..output.sides()[axis] {
        for tap in 0..window.size[axis] {
            match window.source(input, axis, place, tap) {
                Some(at) if backward => reads[at].push([tap, place]),
                Some(at) => reads[place].push([tap, at]),
                None => {}
            }
        }
    }
    let mut classes = BTreeMap::<Pairs, Pairs>::new();
    for (place, mut taps) in reads.into_iter().enumerate() {
        let first = taps.first().map_or(0, |&[_, at]| at);
        taps.iter_mut().for_each(|[_, at]| *at -= first);
        classes.entry(taps).or_default().push([first, place]);
    }
    classes
}

/// Every row with every column, each half of a pair counted along rows of its own width.
fn cross<'a>(
    rows: &'a Pairs,
    columns: &'a Pairs,
    widths: [usize; 2],
) -> impl Iterator<Item = [usize; 2]> + 'a {
    rows.iter().flat_map(move |row| {
        columns.iter().map(move |column| [0, 1].map(|i| row[i] * widths[i] + column[i]))
    })
}
