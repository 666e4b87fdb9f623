//! A trained model as C, Rust, Python, MATLAB, a workbook, ONNX, an FMU or equations.
//!
//! Every export holds the scaling, so it takes and gives values in the units of the data.
//!
//! ```
//! use shallownet::prelude::*;
//!
//! let x = Array1::linspace(0.0, 6.0, 100);
//! let mut net = fitnet([8]).seed(1);
//! net.train(&x, x.mapv(f64::sin))?;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = folder.path();
//! net.export(Format::C.float(), folder.join("sine.c"))?; // and sine.h
//! let export = net.export_files(Format::Python, "sine")?; // in memory
//! assert_eq!(export.files[0].0, "sine.py");
//! # Ok::<(), shallownet::Error>(())
//! ```

mod archive;
mod c;
#[cfg(feature = "deep")]
mod deep;
mod equation;
mod fmu;
mod folded;
mod format;
mod interface;
mod lower;
mod matlab;
mod onnx;
pub(crate) mod onnx_graph;
mod program;
mod python;
mod rust;
mod save;
mod source;
mod text;
mod workbook;
mod xlsx;

use std::path::Path;

pub use folded::{Folded, FoldedLayer, Signal, Term};
pub use format::{Format, Options};

use crate::error::{ExportError, Result};
use crate::model::{Ensemble, Network};
use interface::Interface;

/// As text, this many take some 500 MB.
const MOST_WEIGHTS: usize = 20_000_000;

/// The result of exporting a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The name and contents of each file: a source and a header for C, and otherwise one.
    /// Files that were written are named by their paths.
    pub files: Vec<(String, Vec<u8>)>,
    /// What the user should be told, such as that no compiler was found for an FMU.
    pub notes: Vec<String>,
}

/// # Export
impl Network {
    /// Writes the network, with its scaling and in its present loop, to `path`.
    ///
    /// The file's name also names the functions in it. C's header goes beside the source. In a
    /// folder the name is `model`. After an error nothing has been written.
    #[doc(alias = "genFunction", alias = "gensim")]
    pub fn export(&self, options: impl Into<Options>, path: impl AsRef<Path>) -> Result<Export> {
        save::save(std::slice::from_ref(self), options.into(), path.as_ref())
    }

    /// The files of [`export`](Self::export) in memory. `name` has no folder and no extension.
    pub fn export_files(&self, options: impl Into<Options>, name: &str) -> Result<Export> {
        files(std::slice::from_ref(self), options.into(), name)
    }
}

/// # Export
impl Ensemble {
    /// Writes the mean of the members as one model, as [`Network::export`] does.
    pub fn export(&self, options: impl Into<Options>, path: impl AsRef<Path>) -> Result<Export> {
        save::save(self.members(), options.into(), path.as_ref())
    }

    /// The same files in memory, as [`Network::export_files`] gives them.
    pub fn export_files(&self, options: impl Into<Options>, name: &str) -> Result<Export> {
        files(self.members(), options.into(), name)
    }
}

/// Exports the mean of `members`, which take the same inputs and predict the same targets.
fn files(members: &[Network], options: Options, name: &str) -> Result<Export> {
    options.check()?;
    if name.is_empty() || name.contains(std::path::is_separator) {
        let reason = "it must be the name of a file, without a folder";
        return Err(ExportError::Name { name: name.into(), reason }.into());
    }
    let weights = members.iter().map(Network::num_weights).sum();
    ExportError::check_size("weights", weights, MOST_WEIGHTS)?;

    let Options { format, float, sample_time } = options;
    let folded = || members.iter().map(Network::folded).collect::<Result<Vec<_>>>();
    let program = || -> Result<_> {
        let program = lower::lower(members)?;
        program.check_precision(float)?;
        Ok(program)
    };
    let mut notes = Vec::new();
    let bytes = match format {
        Format::C => return Ok(Export { files: c::files(&program()?, name, name, float)?, notes }),
        Format::Rust => rust::module(&program()?, float),
        Format::Python => python::module(&program()?),
        Format::Matlab => matlab::function(&program()?, name)?,
        Format::Onnx => onnx::model(&program()?, name, float)?,
        Format::Xlsx => xlsx::book(&program()?)?,
        Format::Equation => equation::equations(&Interface::of(members)?, &folded()?),
        Format::Weights => equation::weights(&folded()?),
        Format::Fmu => {
            let (bytes, note) = fmu::unit(&program()?, name, sample_time.unwrap_or(1.0))?;
            notes.extend(note);
            bytes
        }
    };
    Ok(Export { files: vec![(format!("{name}.{}", format.extension()), bytes)], notes })
}

/// The manual's examples run as tests.
#[cfg(all(doctest, feature = "datasets"))]
#[doc = include_str!("../../docs/export.md")]
struct Manual;
