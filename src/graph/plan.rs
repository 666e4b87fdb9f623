//! A graph with its sizes known, lowered to numbered signals and one flat weight vector.

use std::ops::Range;

use super::delays::Delays;
use super::topology::{Graph, Layer, Link, Loop, Source};
use super::transfer::Transfer;
use crate::error::{Error, Result};
use crate::kernel::simd::with_simd;
use crate::kernel::{Row, Weights, combine};

/// The most weights in a network, and the most values in its delay lines.
const MOST_VALUES: f64 = 1e8;
/// The most units and tapped signals, each of which takes a row in a block of samples.
const MOST_SIGNALS: f64 = 1e6;

/// The processed columns of each input and of the output, each given by the user's column that it
/// comes from, unless it mixes several.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub inputs: Vec<Vec<Option<usize>>>,
    pub output: Vec<Option<usize>>,
}

/// One value that a layer reads: the signal in `slot`, `delay` steps ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feed {
    pub delay: usize,
    pub slot: usize,
}

/// Every signal has a slot: 0 holds the constant 1 that biases multiply, then come the processed
/// inputs, the measured feedback of an open loop, and the layers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub layers: Vec<PlanLayer>,
    /// The slots before the first layer's, the constant included.
    pub given: usize,
    pub slots: usize,
    pub weights: usize,
    /// The longest delay of any feed.
    pub depth: usize,
}

/// The weight of feed r into unit u is at `offset + r · units + u`. With feeds in the order bias,
/// inputs, layers, and tap by tap within each, that is the order of MATLAB's `getwb`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlanLayer {
    pub units: usize,
    pub transfer: Transfer,
    pub offset: usize,
    /// The slot of the first unit's output.
    pub slot: usize,
    /// The slot of its net input: the same one, unless the slope needs it kept.
    pub net_slot: usize,
    pub feeds: Vec<Feed>,
    /// The slot of each feed.
    pub picks: Vec<usize>,
    /// The feeds of each connection.
    pub links: Vec<(Source, Range<usize>)>,
}

impl PlanLayer {
    pub fn outputs(&self) -> Range<usize> {
        self.slot..self.slot + self.units
    }

    /// The weights of these feeds.
    pub fn weights_of(&self, feeds: Range<usize>) -> Range<usize> {
        self.offset + feeds.start * self.units..self.offset + feeds.end * self.units
    }

    pub fn weights(&self) -> Range<usize> {
        self.weights_of(0..self.feeds.len())
    }

    /// The first feed that reads a layer, in a plan with this many `given` slots. All later ones do too.
    pub fn first_layer_feed(&self, given: usize) -> usize {
        self.picks.partition_point(|&slot| slot < given)
    }

    pub fn feeds_from(&self, source: Source) -> Option<Range<usize>> {
        self.links.iter().find(|(own, _)| *own == source).map(|(_, feeds)| feeds.clone())
    }
}

impl Shape {
    fn units(&self, layer: &Layer) -> usize {
        layer.size.unwrap_or(self.output.len())
    }

    /// The number of values that `link` reads. Sizes are floats here, which cannot overflow.
    fn feed_count(&self, graph: &Graph, link: &Link) -> f64 {
        let columns = match link.source {
            Source::Input(input) => self.inputs.get(input).map_or(&[][..], Vec::as_slice),
            Source::Feedback => &self.output,
            Source::Layer(layer) => {
                let units = graph.layers.get(layer).map_or(0, |layer| self.units(layer));
                return units as f64 * link.delays.of(None).len() as f64;
            }
        };
        columns.iter().map(|&column| link.delays.of(column).len() as f64).sum()
    }

    /// The units and the feeds of each layer.
    fn sizes(&self, graph: &Graph) -> impl Iterator<Item = (f64, f64)> {
        graph.layers.iter().map(|layer| {
            let feeds: f64 = layer.links.iter().map(|link| self.feed_count(graph, link)).sum();
            (self.units(layer) as f64, feeds + f64::from(layer.bias))
        })
    }

    pub fn weight_count(&self, graph: &Graph) -> f64 {
        self.sizes(graph).map(|(units, feeds)| units * feeds).sum()
    }

    /// Checks delays given for each column against the user's columns of the inputs and the target.
    pub fn check_delays(&self, graph: &Graph, inputs: &[usize], targets: usize) -> Result<()> {
        for link in graph.links() {
            let Delays::PerColumn(lists) = &link.delays else { continue };
            let (expected, origins) = match link.source {
                Source::Input(input) if input < inputs.len() => {
                    (inputs[input], &self.inputs[input])
                }
                _ => (targets, &self.output),
            };
            if lists.len() != expected {
                return Err(Error::Count {
                    what: "lists of delays, one for each column",
                    expected,
                    found: lists.len(),
                });
            }
            if origins.contains(&None) {
                return Err(Error::option(
                    "delays",
                    "`processpca` mixes the columns, so they cannot each have their own",
                ));
            }
        }
        Ok(())
    }

    fn check_limits(&self, graph: &Graph) -> Result<()> {
        let columns = (self.inputs.iter().map(Vec::len).sum::<usize>() + self.output.len()) as f64;
        let (units, feeds) = self.sizes(graph).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let depth = graph.depth() as f64;
        let sizes = [
            ("weights", self.weight_count(graph), MOST_VALUES),
            ("units and tapped signals", units + feeds, MOST_SIGNALS),
            ("values in its delay lines", depth * (columns + units), MOST_VALUES),
        ];
        let excess = sizes.into_iter().find(|(_, found, limit)| found > limit);
        excess.map_or(Ok(()), |(what, found, limit)| Err(Error::TooLarge { what, found, limit }))
    }
}

impl Plan {
    pub fn new(graph: &Graph, shape: &Shape) -> Result<Self> {
        graph.check()?;
        shape.check_limits(graph)?;

        let mut slots = 1;
        let mut take = |count: usize| {
            slots += count;
            slots - count
        };
        let input_slots: Vec<_> = shape.inputs.iter().map(|input| take(input.len())).collect();
        let measured = graph.output_feedback() == Some(Loop::Open);
        let feedback_slot = take(if measured { shape.output.len() } else { 0 });
        let given = take(0);
        let layer_slots: Vec<_> = (graph.layers.iter())
            .map(|layer| {
                let net = take(shape.units(layer));
                (net, if layer.transfer.keeps_net_input() { take(shape.units(layer)) } else { net })
            })
            .collect();

        let feeds_of = |link: &Link| {
            let (source, extra) = graph.resolve(link.source);
            let first = match source {
                Source::Input(input) => input_slots[input],
                Source::Feedback => feedback_slot,
                Source::Layer(layer) => layer_slots[layer].1,
            };
            let columns = match link.source {
                Source::Input(input) => shape.inputs[input].clone(),
                Source::Feedback => shape.output.clone(),
                Source::Layer(layer) => vec![None; shape.units(&graph.layers[layer])],
            };
            let mut feeds = Vec::new();
            for (slot, column) in (first..).zip(columns) {
                let delays = link.delays.of(column).iter();
                feeds.extend(delays.map(|d| Feed { slot, delay: d.saturating_add_signed(extra) }));
            }
            feeds.sort_unstable();
            feeds
        };

        let (mut layers, mut weights) = (Vec::new(), 0);
        for (layer, &(net_slot, slot)) in graph.layers.iter().zip(&layer_slots) {
            let mut ordered: Vec<_> = layer.links.iter().collect();
            ordered.sort_by_key(|link| graph.resolve(link.source).0);
            let mut feeds = Vec::from_iter(layer.bias.then_some(Feed { slot: 0, delay: 0 }));
            let mut links = Vec::new();
            for link in ordered {
                let start = feeds.len();
                feeds.extend(feeds_of(link));
                links.push((link.source, start..feeds.len()));
            }
            let (units, transfer, offset) = (shape.units(layer), layer.transfer, weights);
            weights += units * feeds.len();
            let picks = feeds.iter().map(|feed| feed.slot).collect();
            layers.push(PlanLayer { units, transfer, offset, slot, net_slot, feeds, picks, links });
        }
        let depth = graph.depth();
        Ok(Self { layers, given, slots, weights, depth })
    }

    pub fn output(&self) -> &PlanLayer {
        &self.layers[self.layers.len() - 1]
    }

    pub fn feeds(&self) -> impl Iterator<Item = Feed> {
        self.layers.iter().flat_map(|layer| layer.feeds.iter().copied())
    }

    /// The rough cost of one sample's forward pass, in `f32` multiply-adds.
    pub fn work(&self) -> usize {
        2 * self.weights + 60 * self.slots
    }

    /// Where `feed` lies among the slots of the `depth` past steps and the present, end to end.
    pub fn place(&self, feed: Feed) -> usize {
        (self.depth - feed.delay) * self.slots + feed.slot
    }

    /// Whether some layer reads the past of a layer, so that steps depend on each other.
    pub fn is_recurrent(&self) -> bool {
        self.feeds().any(|feed| feed.slot >= self.given && feed.delay > 0)
    }

    /// The same network as a static one, whose given signals are the returned lagged columns.
    pub fn on_lagged_columns(&self) -> (Self, Vec<Feed>) {
        debug_assert!(!self.is_recurrent());
        let mut lagged: Vec<_> =
            self.feeds().filter(|feed| (1..self.given).contains(&feed.slot)).collect();
        lagged.sort_unstable();
        lagged.dedup();

        let given = 1 + lagged.len();
        let moved = |slot: usize| slot - self.given + given;
        let mut plan = Self { given, slots: moved(self.slots), depth: 0, ..self.clone() };
        for layer in &mut plan.layers {
            (layer.slot, layer.net_slot) = (moved(layer.slot), moved(layer.net_slot));
            for (feed, pick) in layer.feeds.iter_mut().zip(&mut layer.picks) {
                *pick = match lagged.binary_search(feed) {
                    Ok(column) => 1 + column,
                    Err(_) if feed.slot == 0 => 0,
                    Err(_) => moved(feed.slot),
                };
                *feed = Feed { slot: *pick, delay: 0 };
            }
        }
        (plan, lagged)
    }

    /// Computes every layer of a static network on a block whose given rows are filled.
    pub fn forward(&self, weights: &[f64], rows: &mut [Row], len: usize) {
        for layer in &self.layers {
            let (earlier, own) = rows.split_at_mut(layer.net_slot);
            let (net, kept) = own.split_at_mut(layer.units);
            let weights = Weights { values: &weights[layer.weights()], strides: (1, layer.units) };
            combine(net, weights, earlier, &layer.picks, len, false);
            let outputs = if layer.transfer.keeps_net_input() {
                kept[..layer.units].clone_from_slice(net);
                &mut kept[..layer.units]
            } else {
                net
            };
            with_simd!(|simd| layer.transfer.apply_to_block(simd, outputs, len));
        }
    }
}
