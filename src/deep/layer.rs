//! The layers, as the user lists them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::compute::{Shape, Window};

/// One layer of a [`DeepNetwork`](super::DeepNetwork). [`dlnetwork`](super::dlnetwork) checks it,
/// and refuses a setting that its kind does not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeepLayer {
    pub(crate) kind: Kind,
    /// A setting that was made in vain.
    pub(super) misplaced: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Kind {
    ImageInput { size: [usize; 3], scaling: InputScaling },
    FeatureInput { features: usize, scaling: InputScaling },
    Convolution { filters: usize, window: Sliding },
    BatchNormalization,
    Relu,
    Tanh,
    Sigmoid,
    AveragePooling(Sliding),
    MaxPooling(Sliding),
    Dropout { probability: f32 },
    FullyConnected { outputs: usize },
    Softmax,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sliding {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    pub padding: Padding,
}

/// The zeros around an image. A number stands for that many on every side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Padding {
    /// Enough to make the output ⌈input / stride⌉. An odd extra goes at the bottom and the right.
    Same,
    /// At the top, at the bottom, on the left and on the right.
    Sides([usize; 4]),
}

impl From<usize> for Padding {
    fn from(each: usize) -> Self {
        Self::Sides([each; 4])
    }
}

/// What an input layer does to each channel or feature, by the statistics of the training data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputScaling {
    /// Nothing.
    None,
    /// It subtracts the mean.
    ZeroCenter,
    /// It subtracts the mean and divides by the standard deviation.
    ZScore,
}

/// `[height, width]`, or one number for both.
pub trait Extent {
    /// The height and the width.
    fn sides(self) -> [usize; 2];
}

impl Extent for usize {
    fn sides(self) -> [usize; 2] {
        [self; 2]
    }
}

impl Extent for [usize; 2] {
    fn sides(self) -> [usize; 2] {
        self
    }
}

/// Takes images of `[height, width, channels]`, and standardises each channel, so that the units of
/// the pixels do not matter. MATLAB's only subtracts the mean.
#[doc(alias = "imageInputLayer")]
pub fn image_input_layer(size: [usize; 3]) -> DeepLayer {
    DeepLayer::new(Kind::ImageInput { size, scaling: InputScaling::ZScore })
}

/// Takes rows of features, and standardises each. MATLAB's leaves them as they are.
#[doc(alias = "featureInputLayer")]
pub fn feature_input_layer(features: usize) -> DeepLayer {
    DeepLayer::new(Kind::FeatureInput { features, scaling: InputScaling::ZScore })
}

/// Slides `filters` filters of this `size` over the image, at stride 1 and with no padding.
#[doc(alias = "convolution2dLayer")]
pub fn convolution2d_layer(size: impl Extent, filters: usize) -> DeepLayer {
    DeepLayer::new(Kind::Convolution { filters, window: Sliding::new(size.sides()) })
}

/// Standardises each channel over the batch, then scales and shifts it by two learnables.
/// Prediction uses stored statistics.
#[doc(alias = "batchNormalizationLayer")]
pub fn batch_normalization_layer() -> DeepLayer {
    DeepLayer::new(Kind::BatchNormalization)
}

/// max(x, 0)
#[doc(alias = "reluLayer")]
pub fn relu_layer() -> DeepLayer {
    DeepLayer::new(Kind::Relu)
}

/// tanh x
#[doc(alias = "tanhLayer")]
pub fn tanh_layer() -> DeepLayer {
    DeepLayer::new(Kind::Tanh)
}

/// 1 / (1 + e⁻ˣ)
#[doc(alias = "sigmoidLayer")]
pub fn sigmoid_layer() -> DeepLayer {
    DeepLayer::new(Kind::Sigmoid)
}

/// The mean of each window, in which padding counts as zeros. **The stride is 1**, as in MATLAB.
#[doc(alias = "averagePooling2dLayer")]
pub fn average_pooling2d_layer(size: impl Extent) -> DeepLayer {
    DeepLayer::new(Kind::AveragePooling(Sliding::new(size.sides())))
}

/// The largest value of each window, in which padding takes no part. **The stride is 1**, as in MATLAB.
#[doc(alias = "maxPooling2dLayer")]
pub fn max_pooling2d_layer(size: impl Extent) -> DeepLayer {
    DeepLayer::new(Kind::MaxPooling(Sliding::new(size.sides())))
}

/// In training, zeroes each value with this `probability` and divides the rest by 1 − `probability`.
#[doc(alias = "dropoutLayer")]
pub fn dropout_layer(probability: f32) -> DeepLayer {
    DeepLayer::new(Kind::Dropout { probability })
}

/// Gives `outputs` weighted sums of all its input, each with a bias.
#[doc(alias = "fullyConnectedLayer")]
pub fn fully_connected_layer(outputs: usize) -> DeepLayer {
    DeepLayer::new(Kind::FullyConnected { outputs })
}

/// Turns the channels into probabilities. It must be the last layer.
#[doc(alias = "softmaxLayer")]
pub fn softmax_layer() -> DeepLayer {
    DeepLayer::new(Kind::Softmax)
}

impl DeepLayer {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, misplaced: None }
    }

    /// The step of a convolution or a pooling.
    #[must_use]
    pub fn stride(self, stride: impl Extent) -> Self {
        self.slide("stride", |window| window.stride = stride.sides())
    }

    /// The padding of a convolution or a pooling.
    #[must_use]
    pub fn padding(self, padding: impl Into<Padding>) -> Self {
        self.slide("padding", |window| window.padding = padding.into())
    }

    /// The scaling of an input layer.
    #[must_use]
    pub fn normalization(mut self, normalization: InputScaling) -> Self {
        match &mut self.kind {
            Kind::ImageInput { scaling, .. } | Kind::FeatureInput { scaling, .. } => {
                *scaling = normalization;
            }
            _ => self.misplaced = Some("normalization"),
        }
        self
    }

    fn slide(mut self, setting: &'static str, set: impl FnOnce(&mut Sliding)) -> Self {
        match &mut self.kind {
            Kind::Convolution { window, .. }
            | Kind::AveragePooling(window)
            | Kind::MaxPooling(window) => set(window),
            _ => self.misplaced = Some(setting),
        }
        self
    }
}

impl Sliding {
    fn new(size: [usize; 2]) -> Self {
        Self { size, stride: [1; 2], padding: 0.into() }
    }

    /// The window on `input`, with the shape that it gives, or why there is none.
    pub fn place(&self, input: Shape) -> Result<(Window, Shape), String> {
        const LARGEST: usize = 1 << 16;
        let Self { size, stride, padding } = *self;
        if size.iter().chain(&stride).any(|side| !(1..=LARGEST).contains(side)) {
            return Err(format!("its size and stride must be from 1 to {LARGEST}"));
        }
        let (mut window, mut sides) = (Window { stride, ..Window::unpadded(size) }, [0; 2]);
        for (axis, side) in input.sides().into_iter().enumerate() {
            let [before, after] = match padding {
                Padding::Sides(sides) => [sides[2 * axis], sides[2 * axis + 1]],
                Padding::Same => {
                    let reach = (side - 1) / stride[axis] * stride[axis] + size[axis];
                    let total = reach.saturating_sub(side);
                    [total / 2, total.div_ceil(2)]
                }
            };
            if before.max(after) > LARGEST {
                return Err(format!("its padding must be at most {LARGEST}"));
            }
            let Some(slack) = (side + before + after).checked_sub(size[axis]) else {
                let Shape { height, width, .. } = input;
                return Err(format!("its window does not fit its input of {height} x {width}"));
            };
            (window.before[axis], window.after[axis]) = (before, after);
            sides[axis] = slack / stride[axis] + 1;
        }
        Ok((window, Shape { height: sides[0], width: sides[1], ..input }))
    }
}

impl fmt::Display for Sliding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} x {}", self.size[0], self.size[1])?;
        match self.stride {
            [1, 1] => {}
            [down, across] if down == across => write!(f, ", stride {down}")?,
            stride => write!(f, ", stride {stride:?}")?,
        }
        match self.padding {
            Padding::Same => f.write_str(", same"),
            Padding::Sides([0, 0, 0, 0]) => Ok(()),
            Padding::Sides(sides) if sides == [sides[0]; 4] => write!(f, ", padding {}", sides[0]),
            Padding::Sides(sides) => write!(f, ", padding {sides:?}"),
        }
    }
}

impl fmt::Display for DeepLayer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let input = |what: &str, scaling| match scaling {
            InputScaling::None => format!("{what} input"),
            _ => format!("{what} input, {scaling:?}").to_lowercase(),
        };
        f.pad(&match self.kind {
            Kind::ImageInput { scaling, .. } => input("image", scaling),
            Kind::FeatureInput { scaling, .. } => input("feature", scaling),
            Kind::Convolution { window, .. } => format!("convolution {window}"),
            Kind::BatchNormalization => "batch normalisation".into(),
            Kind::Relu => "ReLU".into(),
            Kind::Tanh => "tanh".into(),
            Kind::Sigmoid => "sigmoid".into(),
            Kind::AveragePooling(window) => format!("average pooling {window}"),
            Kind::MaxPooling(window) => format!("max pooling {window}"),
            Kind::Dropout { probability } => format!("dropout {probability}"),
            Kind::FullyConnected { .. } => "fully connected".into(),
            Kind::Softmax => "softmax".into(),
        })
    }
}
