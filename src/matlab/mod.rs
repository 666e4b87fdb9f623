//! MATLAB's files.
//!
//! [`import`] turns a saved `network`, or the file that `genFunction` wrote for it, into an ordinary
//! [`Network`](crate::Network).
//!
//! [`MatFile`] reads `.mat` files of versions 5 to 7.3, as MATLAB, Octave and SciPy write them.
//!
//! ```
//! use shallownet::matlab::MatFile;
//!
//! let file = MatFile::open("tests/fixtures/matlab/values_v7.mat")?;
//! for variable in file.variables() {
//!     println!("{variable}");
//! }
//! let x = file.get("runs(2).x")?.to_matrix()?;
//! assert_eq!(x.dim(), (1, 2));
//! # Ok::<(), shallownet::Error>(())
//! ```
#![allow(unexpected_cfgs, reason = "cargo-fuzz sets `fuzzing`")]

mod convert;
mod description;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod exercise;
mod function;
mod import;
mod mat;
mod object;
#[cfg(test)]
mod tests;

pub use import::{Import, import};
#[cfg(feature = "table")]
pub(crate) use mat::{ByteOrder, Storage};
pub use mat::{MatFile, Value, Variable};

/// The scripts in the guide run as tests.
#[cfg(all(doctest, feature = "datasets"))]
#[doc = concat!(include_str!("../../docs/from-matlab.md"), include_str!("../../docs/matlab-files.md"))]
struct Guide;

type Result<T, E = crate::MatlabError> = std::result::Result<T, E>;

fn unsupported(cause: String) -> crate::MatlabError {
    crate::MatlabError::UnsupportedNetwork { cause }
}
