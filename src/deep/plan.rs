//! Checking a list of layers, and turning it into the steps that compute it.

use super::compute::{Filters, PANEL, Panels, Pooling, Shape, Squash, Window};
use super::cost::Costs;
use super::layer::{DeepLayer, InputScaling, Kind};
use crate::error::{Error, Result};

/// The most values of one sample in all layers, and the most weights.
const MOST_VALUES: f64 = 1e8;
/// The most entries in the tables of one layer's kernels.
const MOST_TERMS: f64 = 2e8;

/// A layer in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub layer: DeepLayer,
    pub input: Shape,
    pub output: Shape,
    /// One pixel, for a layer that has none.
    pub window: Window,
    /// Whether the output is an image and not a list of features.
    pub spatial: bool,
    /// Where its learnables start among the stored ones.
    pub start: usize,
    /// Where its means and variances start.
    pub statistics: usize,
}

impl Placed {
    fn filters(&self) -> Option<Filters> {
        let Self { input, output, window, .. } = *self;
        matches!(self.layer.kind, Kind::Convolution { .. } | Kind::FullyConnected { .. })
            .then_some(Filters { input, output, window })
    }

    pub fn panels(&self) -> Option<Panels> {
        self.filters().map(|filters| filters.panels())
    }

    /// The channels that it normalises.
    pub fn normalised(&self) -> usize {
        if self.layer.kind == Kind::BatchNormalization { self.input.channels } else { 0 }
    }

    pub fn learnables(&self) -> usize {
        self.panels().map_or(2 * self.normalised(), |panels| (panels.fan_in() + 1) * panels.filters)
    }

    /// Whole cache lines, so that every panel starts on one.
    fn stored(&self) -> usize {
        self.panels().map_or((2 * self.normalised()).next_multiple_of(PANEL), Panels::len)
    }

    /// Where each learnable is stored, in the order of `DeepNetwork::learnables`.
    pub fn places(&self) -> Vec<usize> {
        let Some(panels) = self.panels() else {
            return (self.start..self.start + self.learnables()).collect();
        };
        let mut places = Vec::with_capacity(self.learnables());
        for filter in 0..self.output.channels {
            for channel in 0..self.input.channels {
                let taps = 0..self.window.taps();
                places.extend(taps.map(|tap| self.start + panels.weight(filter, tap, channel)));
            }
        }
        places.extend((0..self.output.channels).map(|filter| self.start + panels.bias(filter)));
        places
    }

    /// The sizes of one sample of its output, as the user's arrays have them.
    pub fn dims(&self) -> Vec<usize> {
        let Shape { height, width, channels } = self.output;
        if self.spatial { vec![height, width, channels] } else { vec![channels] }
    }
}

/// One pass over a block: a layer, or several that are fused.
#[derive(Debug)]
pub(super) struct Step {
    pub operation: Operation,
    /// The first of its layers.
    pub first: Placed,
    pub output: Shape,
}

#[derive(Debug)]
pub(super) enum Operation {
    Linear {
        filters: Filters,
        relu: bool,
    },
    /// Batch normalisation, ReLU and pooling, or some of them.
    Finish {
        relu: bool,
        pool: Option<(Pooling, Window)>,
    },
    Squash(Squash),
    Dropout(f32),
}

impl Step {
    pub fn normalises(&self) -> bool {
        self.first.normalised() > 0
    }

    /// Whether the gradient of its input is needed.
    pub fn follows_learnables(&self) -> bool {
        self.first.start > 0
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub layers: Vec<Placed>,
    /// The input layer and softmax have none: they are applied as samples enter and leave a block.
    pub(super) steps: Vec<Step>,
    pub scaling: InputScaling,
    pub stored: usize,
    pub statistics: usize,
    /// About how many multiply-adds one sample's prediction takes.
    pub(super) work: usize,
    pub(super) costs: Costs,
}

impl Plan {
    pub fn new(layers: &[DeepLayer]) -> Result<Self> {
        let (mut placed, mut values) = (Vec::<Placed>::new(), 0.0);
        for (index, &layer) in layers.iter().enumerate() {
            let fault = |reason| Error::network(format!("layer {} ({layer}): {reason}", index + 1));
            let next = place(layer, placed.last()).map_err(fault)?;
            if layer.kind == Kind::Softmax && index + 1 < layers.len() {
                return Err(fault("it must be the last layer".into()));
            }
            let Shape { height, width, channels } = next.output;
            values += product(&[height, width, channels]);
            check_size(&next, values).map_err(fault)?;
            placed.push(next);
        }
        let (Some(first), Some(last)) = (placed.first(), placed.last()) else {
            return Err(Error::Empty { what: "layers" });
        };
        let (Kind::ImageInput { scaling, .. } | Kind::FeatureInput { scaling, .. }) =
            first.layer.kind
        else {
            unreachable!("`place` starts with an input layer")
        };
        if last.start + last.stored() == 0 {
            return Err(Error::network("no layer has anything to learn"));
        }
        let stored = last.start + last.stored();
        let statistics = last.statistics + last.normalised();
        let work = |layer: &Placed| {
            layer.output.values().saturating_mul(layer.panels().map_or(4, Panels::fan_in))
        };
        let (work, steps) =
            (placed.iter().map(work).fold(0, usize::saturating_add), fuse(&placed[1..]));
        Ok(Self {
            costs: Costs::new(&steps),
            steps,
            layers: placed,
            scaling,
            stored,
            statistics,
            work,
        })
    }

    pub fn input(&self) -> &Placed {
        &self.layers[0]
    }

    pub fn output(&self) -> &Placed {
        &self.layers[self.layers.len() - 1]
    }

    pub fn ends_in_softmax(&self) -> bool {
        self.output().layer.kind == Kind::Softmax
    }
}

fn product(sizes: &[usize]) -> f64 {
    sizes.iter().map(|&size| size as f64).product()
}

/// Works out what `layer` makes of the output of the one before it.
fn place(layer: DeepLayer, before: Option<&Placed>) -> Result<Placed, String> {
    if let Some(setting) = layer.misplaced {
        return Err(format!("it has no `{setting}`"));
    }
    let features = |channels| Shape { height: 1, width: 1, channels };
    let mut window = Window::unpadded([1; 2]);
    let (input, mut spatial) = match (layer.kind, before) {
        (Kind::ImageInput { size: [height, width, channels], .. }, None) => {
            (Shape { height, width, channels }, true)
        }
        (Kind::FeatureInput { features: count, .. }, None) => (features(count), false),
        (Kind::ImageInput { .. } | Kind::FeatureInput { .. }, Some(_)) => {
            return Err("only the first layer can be an input layer".into());
        }
        (_, None) => return Err("the first layer must be an image or a feature input".into()),
        (_, Some(before)) => (before.output, before.spatial),
    };
    let mut output = input;
    match layer.kind {
        Kind::Convolution { .. } | Kind::AveragePooling(_) | Kind::MaxPooling(_) if !spatial => {
            return Err(format!("it needs an image, but its input is {} features", input.channels));
        }
        Kind::Convolution { filters, window: sliding } => {
            (window, output) = sliding.place(input)?;
            output.channels = filters;
        }
        Kind::AveragePooling(sliding) | Kind::MaxPooling(sliding) => {
            (window, output) = sliding.place(input)?;
            if (0..2).any(|axis| window.before[axis].max(window.after[axis]) >= window.size[axis]) {
                return Err("its padding must be smaller than its window".into());
            }
        }
        Kind::FullyConnected { outputs } => {
            (window, output, spatial) = (Window::unpadded(input.sides()), features(outputs), false);
        }
        Kind::Dropout { probability } if !(0.0..1.0).contains(&probability) => {
            return Err("its probability must be from 0 to below 1".into());
        }
        Kind::Softmax if input.channels < 2 => {
            return Err("it needs at least 2 classes, but its input has 1 channel".into());
        }
        _ => {}
    }
    if [output.height, output.width, output.channels].contains(&0) {
        return Err("its sizes must be at least 1".into());
    }
    let start = before.map_or(0, |before| before.start + before.stored());
    let statistics = before.map_or(0, |before| before.statistics + before.normalised());
    Ok(Placed { layer, input, output, window, spatial, start, statistics })
}

/// Refuses a layer before any of its sizes are multiplied as integers.
fn check_size(layer: &Placed, values: f64) -> Result<(), String> {
    let Placed { input, output, window, .. } = *layer;
    let taps = product(&window.size);
    let (mut weights, mut terms) = (0.0, taps * product(&output.sides()));
    if layer.filters().is_some() {
        weights = taps * product(&[input.channels, output.channels]);
        // Each way in which the window meets the padding has its own list of terms.
        let ways = |axis: usize| output.sides()[axis].min(window.size[axis] + 1);
        terms += product(&[ways(0), ways(1), input.channels.max(output.channels)]) * taps;
    }
    let limits = [
        ("values for each sample", values, MOST_VALUES),
        ("weights", weights + layer.start as f64, MOST_VALUES),
        ("places of this window's pixels", terms, MOST_TERMS),
    ];
    match limits.into_iter().find(|&(_, found, limit)| found > limit) {
        Some((what, found, limit)) => {
            Err(format!("it brings the {what} to {found:.1e}, past the limit of {limit:e}"))
        }
        None => Ok(()),
    }
}

fn fuse(mut layers: &[Placed]) -> Vec<Step> {
    let is_relu = |layer: &Placed| layer.layer.kind == Kind::Relu;
    let mut steps = Vec::new();
    while let [first, rest @ ..] = layers {
        let (operation, count) = match (first.filters(), first.layer.kind) {
            (Some(filters), _) => {
                // Pooling applies ReLU at no cost, and to fewer gradients.
                let relu =
                    rest.first().is_some_and(is_relu) && rest.get(1).and_then(pooling).is_none();
                (Operation::Linear { filters, relu }, 1 + usize::from(relu))
            }
            (_, Kind::Tanh) => (Operation::Squash(Squash::Tanh), 1),
            (_, Kind::Sigmoid) => (Operation::Squash(Squash::Sigmoid), 1),
            (_, Kind::Dropout { probability }) => (Operation::Dropout(probability), 1),
            (_, Kind::Softmax) => break,
            _ => {
                let normalised = usize::from(first.normalised() > 0);
                let relu = layers.get(normalised).is_some_and(is_relu);
                let count = normalised + usize::from(relu);
                let pool = layers.get(count).and_then(pooling);
                (Operation::Finish { relu, pool }, count + usize::from(pool.is_some()))
            }
        };
        steps.push(Step { operation, first: *first, output: layers[count - 1].output });
        layers = &layers[count..];
    }
    steps
}

fn pooling(layer: &Placed) -> Option<(Pooling, Window)> {
    match layer.layer.kind {
        Kind::AveragePooling(_) => Some((Pooling::Average, layer.window)),
        Kind::MaxPooling(_) => Some((Pooling::Max, layer.window)),
        _ => None,
    }
}
