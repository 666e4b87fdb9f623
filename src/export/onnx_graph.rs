//! Writes an ONNX file of any graph. The field numbers are those of `onnx.proto`.

use crate::error::{ExportError, Result};

/// Operator set 17, and the oldest file version that has it.
const OPSET: i64 = 17;
const IR_VERSION: i64 = 8;

/// The type of a graph's inputs, outputs and weights, numbered as in `TensorProto.DataType`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Element {
    Float = 1,
    Double = 11,
}

/// An operator's setting.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which kinds are used depends on the features")]
pub(crate) enum Attribute<'a> {
    Float(f32),
    Int(i64),
    Ints(&'a [i64]),
}

/// A graph under construction. Tensors are known by their names, which the methods return.
/// Inputs and outputs have a first dimension of any size, the batch, before their given shape.
pub(crate) struct OnnxGraph {
    element: Element,
    graph: Message,
    metadata: Message,
    tensors: usize,
}

impl OnnxGraph {
    pub fn new(element: Element) -> Self {
        Self { element, graph: Message::default(), metadata: Message::default(), tensors: 0 }
    }

    pub fn input(&mut self, name: &str, shape: &[usize]) -> String {
        let info = self.value_info(name, shape);
        self.graph.bytes(11, info);
        name.into()
    }

    /// Gives `tensor` out under `name`.
    pub fn output(&mut self, name: &str, shape: &[usize], tensor: &str) {
        self.add_node("Identity", &[tensor], &[], name);
        let info = self.value_info(name, shape);
        self.graph.bytes(12, info);
    }

    /// Weights, with the last index running fastest.
    pub fn constant(&mut self, shape: &[usize], values: impl IntoIterator<Item = f64>) -> String {
        let values = values.into_iter();
        let raw = match self.element {
            Element::Float => {
                Vec::from_iter(values.map(|v| (v as f32).to_le_bytes())).into_flattened()
            }
            Element::Double => Vec::from_iter(values.map(f64::to_le_bytes)).into_flattened(),
        };
        self.initializer(shape, self.element as i64, &raw)
    }

    /// A list of indices or sizes, as `Slice` and `Reshape` take them.
    pub fn integers(&mut self, values: &[i64]) -> String {
        const INT64: i64 = 7;
        let raw: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.initializer(&[values.len()], INT64, &raw)
    }

    /// Applies an operator that has one result.
    pub fn node(&mut self, op: &str, inputs: &[&str], attributes: &[(&str, Attribute)]) -> String {
        let result = self.fresh_name(&op.to_lowercase());
        self.add_node(op, inputs, attributes, &result);
        result
    }

    pub fn metadata(&mut self, key: &str, value: &str) {
        self.metadata.bytes(14, Message::default().bytes(1, key).bytes(2, value));
    }

    /// The bytes of the file.
    pub fn finish(mut self, name: &str, description: &str) -> Result<Vec<u8>> {
        self.graph.bytes(2, name);
        let mut model = self.metadata;
        model.int(1, IR_VERSION).bytes(2, "shallownet").bytes(3, env!("CARGO_PKG_VERSION"));
        model.bytes(6, description).bytes(7, self.graph).bytes(8, Message::default().int(2, OPSET));
        ExportError::check_size("bytes of ONNX", model.0.len(), i32::MAX as usize)?;
        Ok(model.0)
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.tensors += 1;
        format!("{stem}_{}", self.tensors)
    }

    fn initializer(&mut self, shape: &[usize], data_type: i64, raw: &[u8]) -> String {
        let (name, mut tensor) = (self.fresh_name("constant"), Message::default());
        for &size in shape {
            tensor.int(1, size as i64);
        }
        self.graph.bytes(5, tensor.int(2, data_type).bytes(8, &name).bytes(9, raw));
        name
    }

    fn add_node(&mut self, op: &str, inputs: &[&str], settings: &[(&str, Attribute)], out: &str) {
        let mut node = Message::default();
        for input in inputs {
            node.bytes(1, input);
        }
        node.bytes(2, out).bytes(3, out).bytes(4, op);
        for &(name, setting) in settings {
            let mut attribute = Message::default();
            match setting {
                Attribute::Float(value) => attribute.float(2, value).int(20, 1),
                Attribute::Int(value) => attribute.int(3, value).int(20, 2),
                Attribute::Ints(values) => {
                    values.iter().fold(&mut attribute, |list, &value| list.int(8, value)).int(20, 7)
                }
            };
            node.bytes(5, attribute.bytes(1, name));
        }
        self.graph.bytes(1, node);
    }

    fn value_info(&self, name: &str, shape: &[usize]) -> Message {
        let [mut dimensions, mut tensor, mut info] = <[Message; 3]>::default();
        dimensions.bytes(1, Message::default().bytes(2, "batch"));
        for &size in shape {
            dimensions.bytes(1, Message::default().int(1, size as i64));
        }
        tensor.int(1, self.element as i64).bytes(2, dimensions);
        info.bytes(1, name).bytes(2, Message::default().bytes(1, tensor));
        info
    }
}

/// A protocol buffer. Fields may come in any order.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut value: u64) -> &mut Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    fn int(&mut self, field: u64, value: i64) -> &mut Self {
        self.varint(field << 3).varint(value as u64)
    }

    fn float(&mut self, field: u64, value: f32) -> &mut Self {
        self.varint(field << 3 | 5).0.extend(value.to_le_bytes());
        self
    }

    /// Text, raw data or another message.
    fn bytes(&mut self, field: u64, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.varint(field << 3 | 2).varint(bytes.len() as u64).0.extend(bytes);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
