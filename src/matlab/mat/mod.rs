//! MAT-files: a list of variables, each read only when it is asked for.

mod decode;
mod hdf5;
mod header;
mod limits;
mod path;
mod stream;
mod v5;
mod v73;
mod value;

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use crate::error::list;
use crate::{Error, MatlabError, Result};
#[cfg(feature = "table")]
pub(crate) use decode::{ByteOrder, Storage};
use header::Format;
use path::{ValuePath, Want};
pub use value::Value;

/// Where the bytes of a file come from.
trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// A `.mat` file of version 5, 6, 7 or 7.3.
///
/// Opening reads only the name, class and size of each variable.
pub struct MatFile {
    variables: Vec<Variable>,
    reader: Reader,
}

enum Reader {
    V5(v5::Reader),
    V73(v73::Reader),
}

/// What MATLAB's `whos` tells of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// The name it was saved under.
    pub name: String,
    /// As [`Value::class`].
    pub class: String,
    /// As [`Value::dims`].
    pub dims: Vec<usize>,
}

impl Variable {
    fn new(name: String, value: Value) -> Self {
        Self { name, class: value.class.into_owned(), dims: value.dims }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, value::describe(&self.dims, &self.class))
    }
}

impl fmt::Debug for MatFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatFile").field("variables", &self.variables).finish_non_exhaustive()
    }
}

impl MatFile {
    /// Opens a file and lists its variables.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |source| Error::Read { path: path.into(), source };
        let mut file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut start = Vec::new();
        (&mut file).take(header::PROBE as u64).read_to_end(&mut start).map_err(unreadable)?;
        Self::new(header::identify(&start)?, Box::new(file), length)
    }

    /// Opens a file that is already in memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        let format = header::identify(&bytes[..bytes.len().min(header::PROBE)])?;
        let length = bytes.len() as u64;
        Self::new(format, Box::new(Cursor::new(bytes)), length)
    }

    fn new(format: Format, source: Box<dyn Source>, length: u64) -> Result<Self> {
        Ok(match format {
            Format::V5(order) => {
                let (reader, variables) = v5::Reader::open(source, length, order)?;
                Self { variables, reader: Reader::V5(reader) }
            }
            Format::V73 => {
                let (reader, variables) = v73::Reader::open(source, length)?;
                Self { variables, reader: Reader::V73(reader) }
            }
        })
    }

    /// The variables, in the order of the file (by name in version 7.3).
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Reads the value at a path written as in MATLAB: `x`, `results.net`, `nets{2}`, `s(2).x` or
    /// `net.IW{1,1}`. Nothing beside the path is kept in memory.
    pub fn get(&self, path: &str) -> Result<Value> {
        let parsed = ValuePath::parse(path)?;
        let not_found = |cause| MatlabError::NotFound { path: path.into(), cause };
        // As in MATLAB's `load`, the last of two variables with one name wins.
        let Some(index) = self.variables.iter().rposition(|v| v.name == parsed.variable) else {
            return Err(not_found(format!("the file holds {}", list(&self.variables))).into());
        };
        let root = self.read(index, Want::Path(&parsed.steps))?;
        Ok(parsed.follow(root).map_err(not_found)?)
    }

    /// The path of every `network` in the file, however it is nested, and of every struct that
    /// was made from one.
    pub fn networks(&self) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            if variable.class == value::NETWORK {
                paths.push(variable.name.clone());
            } else if !value::is_plain_array(&variable.class) {
                let outline = self.read(index, Want::Containers)?;
                path::find_networks(&outline, &mut variable.name.clone(), &mut paths);
            }
        }
        Ok(paths)
    }

    /// The one network at or below `path`, or in the whole file, and the path to it.
    pub(super) fn only_network(&self, path: Option<&str>) -> Result<(String, Value)> {
        let mut paths = Vec::new();
        // Kept from the search, so that a large compressed struct is inflated only once.
        let mut holder = None;
        if let Some(path) = path {
            let value = self.get(path)?;
            path::find_networks(&value, &mut path.trim().into(), &mut paths);
            if paths.is_empty() {
                return Err(value.is_not("a network").into());
            } else if value.is_network() {
                return Ok((paths.remove(0), value));
            }
        } else {
            for (index, variable) in self.variables.iter().enumerate() {
                if variable.class == value::NETWORK {
                    paths.push(variable.name.clone());
                } else if !value::is_plain_array(&variable.class) {
                    let (outline, before) = (self.read(index, Want::Networks)?, paths.len());
                    path::find_networks(&outline, &mut variable.name.clone(), &mut paths);
                    if paths.len() > before {
                        holder = Some(outline);
                    }
                }
            }
        }
        let path = match <[_; 1]>::try_from(paths) {
            Ok([path]) => path,
            Err(paths) if paths.is_empty() => {
                let variables = list(&self.variables);
                return Err(MatlabError::NoNetwork { variables }.into());
            }
            Err(paths) => return Err(MatlabError::SeveralNetworks { paths }.into()),
        };
        let parsed = ValuePath::parse(&path)?;
        let held = holder.and_then(|outline| parsed.follow(outline).ok());
        // The numbers of a plain struct were skipped before it could be recognised as a network.
        let object = held.filter(|value| value.class == value::NETWORK);
        let value = object.map_or_else(|| self.get(&path), Ok)?;
        Ok((path, value))
    }

    fn read(&self, index: usize, want: Want<'_>) -> Result<Value, MatlabError> {
        let value = match &self.reader {
            Reader::V5(reader) => reader.read(index, want),
            Reader::V73(reader) => reader.read(index, want),
        };
        value.map_err(|error| match error {
            MatlabError::Corrupt { cause } => {
                MatlabError::corrupt(format!("in `{}`, {cause}", self.variables[index].name))
            }
            other => other,
        })
    }
}

/// Lengths are checked against the file's before reading, so a failed read means bad contents.
fn damaged(error: io::Error) -> MatlabError {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => MatlabError::corrupt("the data ends too early"),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            MatlabError::corrupt("the compressed data is damaged")
        }
        _ => MatlabError::corrupt(error),
    }
}
