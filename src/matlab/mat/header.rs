//! Tells the version of a MAT-file from its first bytes, or says what else the file is.

use super::decode::ByteOrder;
use crate::MatlabError;
use crate::matlab::Result;

/// Bytes in the header of every version from 5 on.
pub(super) const LENGTH: usize = 128;

/// Bytes that [`identify`] looks at.
pub(super) const PROBE: usize = 512;

pub(super) enum Format {
    /// Versions 5, 6 and 7 share one layout.
    V5(ByteOrder),
    V73,
}

pub(super) fn identify(start: &[u8]) -> Result<Format> {
    match start.get(LENGTH - 4..LENGTH) {
        Some(b"\x00\x01IM") => Ok(Format::V5(ByteOrder::Little)),
        Some(b"\x01\x00MI") => Ok(Format::V5(ByteOrder::Big)),
        Some(b"\x00\x02IM" | b"\x02\x00MI") if is_early(start) => Err(MatlabError::EarlyHdf5),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => Ok(Format::V73),
        None if claims_to_be_mat(start) => {
            Err(MatlabError::Truncated { length: start.len() as u64, needed: LENGTH as u64 })
        }
        Some(_) if claims_to_be_mat(start) => {
            Err(MatlabError::corrupt("its header has no valid version and byte order"))
        }
        _ => Err(MatlabError::Foreign { found: describe_foreign(start) }),
    }
}

/// Files from before schema 1.00 have version 2 of HDF5's data layout, which hdf5-reader misreads.
fn is_early(start: &[u8]) -> bool {
    String::from_utf8_lossy(&start[..LENGTH]).contains("HDF5 schema 0.")
}

fn claims_to_be_mat(start: &[u8]) -> bool {
    start.starts_with(b"MATLAB 5.0") || start.starts_with(b"MATLAB 7.")
}

fn describe_foreign(start: &[u8]) -> &'static str {
    const OCTAVE_TEXT: &str = "in Octave's text format; save it again with `save -v7`";
    const SIGNATURES: [(&[u8], &str); 9] = [
        (b"# Created by Octave", OCTAVE_TEXT),
        (b"# name: ", OCTAVE_TEXT),
        (b"Octave-1-", "in Octave's binary format; save it again with `save -v7`"),
        (b"\x89HDF", "a plain HDF5 file; save it again with `save -v7`"),
        (b"\x1f\x8b", "a gzip archive; unpack it first"),
        (b"PK\x03\x04", "a zip archive"),
        (b"\x93NUMPY", "a NumPy array"),
        (b"version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"),
        (b"%PDF", "a PDF document"),
    ];
    if let Some((_, name)) = SIGNATURES.iter().find(|(magic, _)| start.starts_with(magic)) {
        name
    } else if start.is_empty() {
        "empty"
    } else if is_version_4(start) {
        "a version 4 MAT-file; save it again with `save -v7`"
    } else if start.trim_ascii_start().starts_with(b"<") {
        "an HTML or XML page"
    } else if start.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) {
        "plain text"
    } else {
        "of an unknown binary format"
    }
}

/// Version 4 starts with five integers: a type code with the digits MOPT, the rows, the columns,
/// a complex flag and the length of the name.
fn is_version_4(start: &[u8]) -> bool {
    let Some(words) = start.as_chunks::<4>().0.first_chunk::<5>() else { return false };
    [ByteOrder::Little, ByteOrder::Big].into_iter().any(|order| {
        let [code, _, _, complex, name_length] = words.map(|word| order.u32(word));
        code < 5000
            && code % 1000 < 60
            && code % 10 < 3
            && complex < 2
            && (2..=64).contains(&name_length)
    })
}
