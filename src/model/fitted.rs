//! What a network gains from data: its scaling, its sizes and its weights.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2, s};

use crate::data::Scaler;
use crate::data::random::Random;
use crate::data::samples::{check_columns, rows_without_nan};
use crate::error::{Error, Result};
use crate::graph::{Graph, Init, Loop, Plan, Shape, first_weights};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fitted {
    pub inputs: Vec<Scaler>,
    /// It serves the targets, the outputs and the fed-back output alike.
    pub output: Scaler,
    pub plan: Plan,
    pub weights: Vec<f64>,
    /// The weights are as `init` drew them, so nothing is lost by drawing them again.
    pub untouched: bool,
    /// Measured targets are among the given signals.
    pub open_loop: bool,
}

/// The signals that a network is given, in the user's units, with a row for each sample or step.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub x: ArrayView2<'a, f64>,
    /// The targets as they were measured. Only an open loop reads them.
    pub measured: ArrayView2<'a, f64>,
}

impl Fitted {
    /// With every weight 0.
    pub fn new(graph: &Graph, inputs: Vec<Scaler>, output: Scaler) -> Result<Self> {
        let widths: Vec<_> = inputs.iter().map(Scaler::columns).collect();
        if widths.len() != graph.input_count()
            || graph.input_columns.as_ref().is_some_and(|own| *own != widths)
        {
            return Err(Error::network(format!("its scaling is for inputs of {widths:?} columns")));
        }
        if output.gains().is_none() {
            return Err(Error::network(
                "the processing of its targets mixes columns or fills in NaN",
            ));
        }
        let shape = Shape {
            inputs: inputs.iter().map(Scaler::origins).collect(),
            output: output.origins(),
        };
        shape.check_delays(graph, &widths, output.columns())?;
        let plan = Plan::new(graph, &shape)?;
        let open_loop = graph.output_feedback() == Some(Loop::Open);
        Ok(Self {
            inputs,
            output,
            weights: vec![0.0; plan.weights],
            plan,
            untouched: true,
            open_loop,
        })
    }

    /// The same weights on a graph with the same connections, which may lie in another order.
    pub fn rewired(&self, graph: &Graph) -> Result<Self> {
        let mut new = Self::new(graph, self.inputs.clone(), self.output.clone())?;
        new.weights.clone_from(&self.weights);
        new.untouched = self.untouched;
        for (old_layer, layer) in self.plan.layers.iter().zip(&new.plan.layers) {
            for (source, feeds) in &layer.links {
                let old = old_layer.feeds_from(*source).map(|feeds| old_layer.weights_of(feeds));
                new.weights[layer.weights_of(feeds.clone())]
                    .copy_from_slice(&self.weights[old.unwrap_or_default()]);
            }
        }
        Ok(new)
    }

    pub fn first_weights(&self, init: Init, random: &mut Random) -> Vec<f64> {
        let ranges: Vec<_> =
            self.given_scalers().flat_map(Scaler::scaled_ranges).copied().collect();
        first_weights(&self.plan, init, &ranges, random)
    }

    /// The columns of all inputs together.
    pub fn input_columns(&self) -> usize {
        self.inputs.iter().map(Scaler::columns).sum()
    }

    pub fn check_widths(&self, x: ArrayView2<f64>, t: ArrayView2<f64>) -> Result<()> {
        check_columns("inputs", x, self.input_columns())?;
        check_columns("targets", t, self.output.columns())
    }

    /// Whether a NaN in each input column is filled in by the processing.
    pub fn absorbs_nan(&self) -> Vec<bool> {
        self.inputs.iter().flat_map(Scaler::absorbs_nan).collect()
    }

    /// Whether each row is free of any NaN that would reach the layers.
    pub fn complete_rows(&self, x: ArrayView2<f64>) -> Vec<bool> {
        rows_without_nan(x, &self.absorbs_nan())
    }

    /// The scaler of each given signal, in the order of their slots: the inputs, then open feedback.
    pub fn given_scalers(&self) -> impl Iterator<Item = &Scaler> {
        self.inputs.iter().chain(self.open_loop.then_some(&self.output))
    }

    /// Each input's columns in the data.
    pub fn input_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        side_by_side(self.inputs.iter().map(Scaler::columns))
    }

    /// The scaler and the table of each given signal, and its slots after the constant.
    pub(super) fn given_tables<'a>(
        &self,
        given: Given<'a>,
    ) -> impl Iterator<Item = (&Scaler, ArrayView2<'a, f64>, Range<usize>)> {
        let inputs = self.input_ranges().map(move |columns| given.x.slice_move(s![.., columns]));
        let slots = side_by_side(self.given_scalers().map(Scaler::scaled_columns));
        let signals = self.given_scalers().zip(inputs.chain([given.measured])).zip(slots);
        signals.map(|((scaler, table), slots)| (scaler, table, slots))
    }

    /// Writes every given signal, scaled, with a row for each step.
    pub(super) fn scale_given(&self, given: Given, mut scaled: ArrayViewMut2<f64>) {
        for (scaler, table, slots) in self.given_tables(given) {
            scaler.apply_into(table, scaled.slice_mut(s![.., slots]));
        }
    }
}

/// The places of consecutive groups of these widths.
pub(crate) fn side_by_side(
    widths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Range<usize>> {
    widths.scan(0_usize, |end, width| {
        let start = std::mem::replace(end, end.saturating_add(width));
        Some(start..*end)
    })
}
