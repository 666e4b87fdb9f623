//! What an exported model takes and gives, and how that is put in words.

use super::text::one_line;
use crate::data::{Column, Scaler, Schema};
use crate::error::{Error, Result};
use crate::graph::Loop;
use crate::model::Network;

/// Every file that we write says this in its first lines.
pub(super) const SIGNATURE: &str = "exported by shallownet";

pub(super) struct Interface {
    /// The input columns before text is encoded. Each has a name.
    pub columns: Vec<Column>,
    /// The inputs after encoding. In open loop the measured targets come last.
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// A classifier's labels. With one output there are two.
    pub classes: Option<Vec<String>>,
    /// The outputs at step k predict the targets at step k + `lead`.
    pub lead: isize,
    /// The rows of a history that only fill the delay lines.
    pub depth: usize,
    /// Whether the outputs depend on the inputs of the same step.
    pub feedthrough: bool,
    feedback: Option<Loop>,
    /// Such as "A fitnet with 31 weights".
    summary: String,
}

/// One number that goes in or comes out.
pub(super) struct Port {
    pub name: String,
    /// Its extremes in training.
    pub range: Option<[f64; 2]>,
    /// A usual value: the middle of the range, or the encoding of the first category.
    pub start: f64,
    one_hot: bool,
}

impl Interface {
    pub fn of(members: &[Network]) -> Result<Self> {
        let first = members.first().ok_or(Error::Empty { what: "networks" })?;
        let fitted = first.ready()?;
        let unnamed = || Schema::unnamed(fitted.input_columns(), fitted.output.columns());
        let schema = first.schema().cloned().unwrap_or_else(unnamed);
        let classes = first.is_classifier().then(|| schema.class_names());
        let (mut columns, targets) = (named(schema.inputs, 'x'), named(schema.targets, 'y'));
        if fitted.open_loop {
            columns.extend(targets.iter().map(|target| Column {
                name: target.name.as_ref().map(|name| format!("{name} (measured)")),
                ..target.clone()
            }));
        }
        let mut feedthrough = false;
        for member in members {
            feedthrough |= has_feedthrough(member)?;
        }
        let weights: usize = members.iter().map(Network::num_weights).sum();
        let summary = match members.len() {
            1 => format!("A network ({}) with {weights} weights", one_line(first.name())),
            count => format!("The mean of {count} networks with {weights} weights in all"),
        };
        Ok(Self {
            inputs: ports(&columns, fitted.given_scalers()),
            outputs: ports(&targets, [&fitted.output]),
            columns,
            classes,
            lead: first.graph().lead,
            depth: first.graph().depth(),
            feedthrough,
            feedback: first.graph().output_feedback(),
            summary,
        })
    }

    /// What the model is, and how it treats time.
    pub fn overview(&self) -> Vec<String> {
        let mut lines = vec![
            format!("{}, {SIGNATURE} {}.", self.summary, env!("CARGO_PKG_VERSION")),
            "The scaling is included: inputs and outputs are in the units of the data.".into(),
        ];
        lines.extend(self.feedback.map(|feedback| match feedback {
            Loop::Open => {
                "Open loop: the last inputs are the targets measured at that step.".into()
            }
            Loop::Closed => "Closed loop: it runs freely on its own past outputs.".into(),
        }));
        if self.lead != 0 {
            lines.push(format!("The outputs at step k predict the targets at k{:+}.", self.lead));
        }
        lines
    }

    /// The overview, and a line for each port under the `symbol` made from x or y and its index.
    pub fn description(&self, symbol: impl Fn(char, usize) -> String) -> Vec<String> {
        let mut lines = self.overview();
        for (title, letter, ports) in
            [("Inputs", 'x', &self.inputs), ("Outputs", 'y', &self.outputs)]
        {
            if !ports.is_empty() {
                lines.extend([String::new(), format!("{title}:")]);
            }
            lines.extend(ports.iter().enumerate().map(|(index, port)| {
                let remark = port.remark().map_or(String::new(), |remark| format!(" ({remark})"));
                let remark = if letter == 'y' && port.one_hot { "" } else { &remark };
                format!("  {}  \"{}\"{remark}", symbol(letter, index), one_line(&port.name))
            }));
        }
        lines
    }
}

impl Port {
    /// The values that it takes.
    pub fn remark(&self) -> Option<String> {
        if self.one_hot {
            return Some("1 if so, else 0".into());
        }
        let short = |value: f64| format!("{value:.6e}").parse().unwrap_or(value);
        let [low, high] = self.range?;
        let [low, high] =
            if short(low) < short(high) { [low, high].map(short) } else { [low, high] };
        Some(format!("trained on {low:?} to {high:?}"))
    }
}

fn named(mut columns: Vec<Column>, letter: char) -> Vec<Column> {
    for (index, column) in columns.iter_mut().enumerate() {
        column.name.get_or_insert_with(|| format!("{letter}{}", index + 1));
    }
    columns
}

fn ports<'a>(columns: &[Column], scalers: impl IntoIterator<Item = &'a Scaler>) -> Vec<Port> {
    let names = Schema { inputs: columns.to_vec(), targets: Vec::new() }.input_names();
    let categories = columns
        .iter()
        .flat_map(|column| (0..column.width()).map(|index| column.categories().map(|_| index)));
    let ranges = scalers.into_iter().flat_map(Scaler::ranges);
    let port = |((name, category), &range): ((String, Option<usize>), &Option<[f64; 2]>)| {
        let middle = range.map_or(0.0, |[low, high]| low.midpoint(high));
        let start = category.map_or(middle, |index| f64::from(index == 0));
        Port { name, range, start, one_hot: category.is_some() }
    };
    names.into_iter().zip(categories).zip(ranges).map(port).collect()
}

/// Whether a chain of connections without delay leads from a given signal to the output.
fn has_feedthrough(net: &Network) -> Result<bool> {
    let plan = &net.ready()?.plan;
    let mut reached = vec![false; plan.slots];
    reached[1..plan.given].fill(true);
    for layer in &plan.layers {
        let direct = layer.feeds.iter().any(|feed| feed.delay == 0 && reached[feed.slot]);
        reached[layer.outputs()].fill(direct);
    }
    Ok(reached[plan.output().outputs()].contains(&true))
}
