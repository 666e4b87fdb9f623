//! A deep network as an ONNX graph.

use std::path::Path;

use super::onnx_graph::{Attribute, Element, OnnxGraph};
use crate::deep::forward::EPSILON;
use crate::deep::layer::Kind;
use crate::deep::network::DeepNetwork;
use crate::deep::plan::Placed;
use crate::deep::state::State;
use crate::error::Result;
use crate::file::write_atomically;

/// # Export
impl DeepNetwork {
    /// Writes an ONNX file, in single precision and with the scaling built in.
    ///
    /// Its input `x` is samples × [`input_size`](Self::input_size), so images have their channels
    /// last. Its output `y` is samples × [`output_size`](Self::output_size).
    #[doc(alias = "exportONNXNetwork")]
    pub fn export_onnx(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, &self.to_onnx()?)
    }

    /// The bytes that [`export_onnx`](Self::export_onnx) writes.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let (plan, state) = (&*self.plan, self.trained()?);
        let mut graph = OnnxGraph::new(Element::Float);
        let tensor = graph.input("x", &self.input_size());
        let mut chain = Chain { graph, tensor };

        chain.by_channel("Sub", &state.input.centres);
        chain.by_channel("Div", &state.input.units);
        if plan.input().spatial {
            chain.apply("Transpose", &[], &[("perm", Attribute::Ints(&[0, 3, 1, 2]))]);
        }
        plan.layers.iter().for_each(|layer| chain.layer(layer, state));
        if plan.output().spatial {
            chain.apply("Transpose", &[], &[("perm", Attribute::Ints(&[0, 2, 3, 1]))]);
        }
        chain.by_channel("Mul", &state.response.units);
        chain.by_channel("Add", &state.response.centres);

        chain.graph.output("y", &self.output_size(), &chain.tensor);
        chain.graph.finish("network", &self.to_string())
    }
}

/// A graph in which each operator takes the result of the last.
struct Chain {
    graph: OnnxGraph,
    tensor: String,
}

impl Chain {
    /// Each of the `constants` is a shape and its values.
    fn apply(
        &mut self,
        op: &str,
        constants: &[(&[usize], &[f32])],
        settings: &[(&str, Attribute)],
    ) {
        let mut inputs = vec![self.tensor.clone()];
        for (shape, values) in constants {
            inputs.push(self.graph.constant(shape, values.iter().map(|&value| value.into())));
        }
        let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
        self.tensor = self.graph.node(op, &inputs, settings);
    }

    fn by_channel(&mut self, op: &str, values: &[f32]) {
        self.apply(op, &[(&[values.len()], values)], &[]);
    }

    fn layer(&mut self, layer: &Placed, state: &State) {
        let Placed { input, output, window, .. } = *layer;
        let learnables = Vec::from_iter(layer.places().into_iter().map(|at| state.stored[at]));
        let (weights, biases) =
            learnables.split_at(learnables.len().saturating_sub(output.channels));
        let each = [output.channels];
        let [size, stride, before, after] =
            [window.size, window.stride, window.before, window.after].map(|p| p.map(|n| n as i64));
        let pads = [before, after].concat();
        let sliding = [
            ("kernel_shape", Attribute::Ints(&size)),
            ("strides", Attribute::Ints(&stride)),
            ("pads", Attribute::Ints(&pads)),
            ("count_include_pad", Attribute::Int(1)),
        ];
        match layer.layer.kind {
            Kind::ImageInput { .. } | Kind::FeatureInput { .. } | Kind::Dropout { .. } => {}
            Kind::Convolution { .. } => {
                let shape = [output.channels, input.channels, window.size[0], window.size[1]];
                self.apply("Conv", &[(&shape, weights), (&each, biases)], &sliding[..3]);
            }
            Kind::FullyConnected { .. } => {
                let shape = [output.channels, input.values()];
                self.apply("Flatten", &[], &[]);
                self.apply(
                    "Gemm",
                    &[(&shape, weights), (&each, biases)],
                    &[("transB", Attribute::Int(1))],
                );
            }
            Kind::BatchNormalization => {
                let statistics = &state.statistics[layer.statistics..][..output.channels];
                let [means, variances] =
                    [0, 1].map(|k| Vec::from_iter(statistics.iter().map(|s| s[k])));
                let constants =
                    [weights, biases, &means, &variances].map(|values| (&each[..], values));
                let epsilon = [("epsilon", Attribute::Float(EPSILON as f32))];
                self.apply("BatchNormalization", &constants, &epsilon);
            }
            Kind::AveragePooling(_) => self.apply("AveragePool", &[], &sliding),
            Kind::MaxPooling(_) => self.apply("MaxPool", &[], &sliding[..3]),
            Kind::Relu => self.apply("Relu", &[], &[]),
            Kind::Tanh => self.apply("Tanh", &[], &[]),
            Kind::Sigmoid => self.apply("Sigmoid", &[], &[]),
            Kind::Softmax => self.apply("Softmax", &[], &[("axis", Attribute::Int(1))]),
        }
    }
}
