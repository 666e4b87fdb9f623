//! NumPy's `.npy` format, for real numbers, plain or with named fields.

mod header;

use std::io::{self, Read};

use self::header::{Header, Literal};
use crate::matlab::{ByteOrder, Storage};

/// Values are decoded in blocks of about this many, which stay in the cache.
const BLOCK: usize = 8192;

/// An array whose header has been read. Its elements are records, of one value or of each field.
pub(super) struct Npy<'a> {
    pub shape: Vec<usize>,
    /// Such as `<f8`, or `record` if there are fields.
    pub kind: String,
    /// Whether the first index changes fastest.
    pub fortran_order: bool,
    /// The fields, if there are any.
    pub names: Vec<String>,
    elements: Vec<Element>,
    reader: &'a mut dyn Read,
    bytes: Vec<u8>,
}

pub(super) enum Fault {
    Damaged(&'static str),
    /// The array, in words, if it is not of real numbers.
    Unsuitable(String),
}

/// A type such as `<f8`.
#[derive(Clone, Copy)]
struct Element {
    storage: Storage,
    order: ByteOrder,
    /// Whether the 16 bits of the storage are a float.
    is_half: bool,
}

impl<'a> Npy<'a> {
    /// `length` is that of the file, and so limits the size of the array.
    pub fn open(reader: &'a mut dyn Read, length: u64) -> Result<Self, Fault> {
        let Header { descr, fortran_order, shape } =
            Header::read(reader).ok_or(Fault::Damaged("its header cannot be read"))?;
        let kind = descr.text().unwrap_or("record").to_owned();
        let (names, elements) =
            fields(&descr).ok_or_else(|| Fault::Unsuitable(describe(&shape, &kind)))?;
        let record: usize = elements.iter().map(|element| element.storage.width()).sum();
        if shape.iter().fold(record, |bytes, &size| bytes.saturating_mul(size)) as u64 > length {
            return Err(Fault::Damaged("it is cut short"));
        }
        Ok(Self { shape, kind, fortran_order, names, elements, reader, bytes: Vec::new() })
    }

    /// Reads `count` lines of `length` records, and hands on their values a few lines at a time.
    pub fn read(
        &mut self,
        count: usize,
        length: usize,
        take: &mut dyn FnMut(&[f64]),
    ) -> io::Result<()> {
        let record: usize = self.elements.iter().map(|element| element.storage.width()).sum();
        let (lines, mut values) = ((BLOCK / (length * self.elements.len())).max(16), Vec::new());
        for first in (0..count).step_by(lines) {
            self.bytes.resize(lines.min(count - first) * length * record, 0);
            self.reader.read_exact(&mut self.bytes)?;
            values.clear();
            if let [only] = self.elements[..] {
                only.decode(&self.bytes, &mut values);
            } else {
                for mut rest in self.bytes.chunks_exact(record) {
                    for element in &self.elements {
                        let own;
                        (own, rest) = rest.split_at(element.storage.width());
                        element.decode(own, &mut values);
                    }
                }
            }
            take(&values);
        }
        Ok(())
    }
}

pub(super) fn describe(shape: &[usize], kind: &str) -> String {
    format!("an array of shape {shape:?} and type {kind}")
}

/// The names of a structured array's fields, and their types or the array's only one.
fn fields(descr: &Literal) -> Option<(Vec<String>, Vec<Element>)> {
    if let Some(code) = descr.text() {
        return Some((Vec::new(), vec![Element::parse(code)?]));
    }
    let field = |field: &Literal| match field.list()? {
        [name, code] => Some((name.text()?.to_owned(), Element::parse(code.text()?)?)),
        _ => None,
    };
    descr.list().filter(|fields| !fields.is_empty())?.iter().map(field).collect()
}

impl Element {
    fn parse(code: &str) -> Option<Self> {
        let (order, kind) = code.split_at_checked(1)?;
        let storage = match kind {
            "b1" | "u1" => Storage::U8,
            "u2" | "f2" => Storage::U16,
            "u4" => Storage::U32,
            "u8" => Storage::U64,
            "i1" => Storage::I8,
            "i2" => Storage::I16,
            "i4" => Storage::I32,
            "i8" => Storage::I64,
            "f4" => Storage::F32,
            "f8" => Storage::F64,
            _ => return None,
        };
        let order = match order {
            "<" | "|" => ByteOrder::Little,
            ">" => ByteOrder::Big,
            _ => return None,
        };
        Some(Self { storage, order, is_half: kind == "f2" })
    }

    fn decode(self, bytes: &[u8], values: &mut Vec<f64>) {
        let first = values.len();
        self.storage.decode(bytes, self.order, values);
        if self.is_half {
            values[first..].iter_mut().for_each(|value| *value = from_half(*value as u16));
        }
    }
}

/// IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3FF);
    let size = match i32::from(bits >> 10 & 0x1F) {
        0 => fraction * 2_f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
