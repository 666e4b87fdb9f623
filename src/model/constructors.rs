//! The kinds of network. Each only draws a graph.

use super::network::Network;
use super::performance::Performance;
use super::settings::Settings;
use crate::graph::{Delays, Graph, Layer, Link, Source, Transfer};
use crate::train::trainscg;

/// A network with any graph, as MATLAB's `network(...)` makes.
pub fn network(graph: Graph) -> Network {
    Network::new("network", graph)
}

/// A chain of `tansig` layers of these sizes, and a linear output layer, for fitting a function.
///
/// With no hidden sizes it is a linear model.
pub fn fitnet(hidden: impl AsRef<[usize]>) -> Network {
    Network::new("fitnet", chain(hidden.as_ref(), |_, layer| layer))
}

/// The same network as [`fitnet`].
pub fn feedforwardnet(hidden: impl AsRef<[usize]>) -> Network {
    Network { name: "feedforwardnet".into(), ..fitnet(hidden) }
}

/// A classifier: a chain of `tansig` layers and a softmax output, trained on cross-entropy.
///
/// The targets have a one-hot row for each sample, or see [`Network::train_labels`]. One column of
/// 0 and 1 gets a logistic output. For samples with several labels each, set
/// `output_transfer(Transfer::Logsig)`.
///
/// The trainer is [`trainscg`]. Unlike MATLAB's, it starts from Glorot weights and divides each
/// class on its own.
///
/// ```
/// use shallownet::prelude::*;
///
/// let (x, t) = datasets::iris();
/// let mut net = patternnet([10]).columns(datasets::iris_schema()).seed(1);
/// let tr = net.train(&x, &t)?;
/// assert!(tr.accuracy(Set::Test) > Some(0.85));
/// # Ok::<(), shallownet::Error>(())
/// ```
pub fn patternnet(hidden: impl AsRef<[usize]>) -> Network {
    let mut net = Network { name: "patternnet".into(), ..fitnet(hidden) };
    net.settings.classifier = true;
    net.output_transfer(Transfer::Softmax)
        .performance(Performance::CrossEntropy)
        .trainer(trainscg())
}

/// Like [`fitnet`], but every layer reads the input and all earlier layers.
pub fn cascadeforwardnet(hidden: impl AsRef<[usize]>) -> Network {
    let skips = |index: usize, layer: Layer| {
        let sources = std::iter::once(Source::Input(0)).chain((0..).map(Source::Layer));
        sources.take(index).fold(layer, |layer, source| layer.reads(source, 0))
    };
    Network::new("cascadeforwardnet", chain(hidden.as_ref(), skips))
}

/// A network that reads its input at these `delays`: MATLAB's focused time-delay network.
pub fn timedelaynet(delays: impl Into<Delays>, hidden: impl AsRef<[usize]>) -> Network {
    let mut graph = chain(hidden.as_ref(), |_, layer| layer);
    graph.layers[0].links[0].delays = delays.into();
    Network::new("timedelaynet", graph)
}

/// A network in which every layer reads the one before at its own delays: one list for each hidden
/// layer, and one for the output layer.
pub fn distdelaynet(
    delays: impl IntoIterator<Item: Into<Delays>>,
    hidden: impl AsRef<[usize]>,
) -> Network {
    let (mut graph, delays) = (chain(hidden.as_ref(), |_, layer| layer), Vec::from_iter(delays));
    let (layers, lists) = (graph.layers.len(), delays.len());
    for (layer, delays) in graph.layers.iter_mut().zip(delays) {
        layer.links[0].delays = delays.into();
    }
    let reason = || {
        format!("give one list for each of the {layers} layers, the output included, not {lists}")
    };
    Network {
        misuse: (layers != lists).then(|| ("delays", reason())),
        ..Network::new("distdelaynet", graph)
    }
}

/// A network whose hidden layers each read their own past at these `delays`.
pub fn layrecnet(delays: impl Into<Delays>, hidden: impl AsRef<[usize]>) -> Network {
    let (delays, hidden) = (delays.into(), hidden.as_ref());
    let recurrent = |index: usize, layer: Layer| {
        // With no hidden layer, the output layer is the one that remembers.
        if index < hidden.len().max(1) {
            layer.reads(Source::Layer(index), delays.clone())
        } else {
            layer
        }
    };
    Network::new("layrecnet", chain(hidden, recurrent))
}

/// Elman's network. It is the same as [`layrecnet`], and so has exact derivatives through time,
/// which MATLAB's `elmannet` drops.
pub fn elmannet(delays: impl Into<Delays>, hidden: impl AsRef<[usize]>) -> Network {
    Network { name: "elmannet".into(), ..layrecnet(delays, hidden) }
}

/// A network that predicts its target from past inputs and past targets. It starts in open loop.
pub fn narxnet(
    input_delays: impl Into<Delays>,
    feedback_delays: impl Into<Delays>,
    hidden: impl AsRef<[usize]>,
) -> Network {
    let mut graph = timedelaynet(input_delays, hidden).graph;
    graph.layers[0].links.push(Link { source: Source::Feedback, delays: feedback_delays.into() });
    Network::new("narxnet", graph)
}

/// A network that predicts a series from its own past alone. Where inputs are asked for, pass `()`.
pub fn narnet(feedback_delays: impl Into<Delays>, hidden: impl AsRef<[usize]>) -> Network {
    let mut graph = timedelaynet(feedback_delays, hidden).graph.inputs([]);
    graph.layers[0].links[0].source = Source::Feedback;
    Network::new("narnet", graph)
}

/// Layers that each read the one before, or the input, as changed by `adapt`.
fn chain(hidden: &[usize], adapt: impl Fn(usize, Layer) -> Layer) -> Graph {
    let layers = hidden.iter().map(|&size| Layer::hidden(size, Transfer::Tansig));
    Graph::new(layers.chain([Layer::output(Transfer::Purelin)]).enumerate().map(
        |(index, layer)| {
            adapt(
                index,
                layer.reads(index.checked_sub(1).map_or(Source::Input(0), Source::Layer), 0),
            )
        },
    ))
}

impl Network {
    pub(crate) fn new(name: &str, graph: Graph) -> Self {
        Self {
            name: name.into(),
            graph,
            settings: Settings::default(),
            schema: None,
            seed: None,
            restarts: 0,
            trainings: 0,
            split: None,
            earlier_counts: Vec::new(),
            fitted: None,
            kept: Default::default(),
            misuse: None,
        }
    }
}
