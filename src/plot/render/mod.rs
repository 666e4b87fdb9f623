//! A finished sketch as the bytes of a file.

mod png;
mod svg;

pub(super) use png::png;
pub(super) use svg::{escape, svg};
