//! Why a plot could not be drawn.

use std::path::PathBuf;

/// Why a plot could not be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum PlotError {
    #[error("cannot plot {count} {what} against {other_count} {other}")]
    Lengths { what: &'static str, count: usize, other: &'static str, other_count: usize },

    #[error(
        "a surface over {x} x values and {y} y values needs {y} rows and {x} columns of heights, \
         not {rows} rows and {columns} columns"
    )]
    Grid { x: usize, y: usize, rows: usize, columns: usize },

    #[error("a surface needs at least 2 x values and 2 y values, not {x} and {y}")]
    ThinGrid { x: usize, y: usize },

    #[error(
        "images need 1 or 3 channels, not {channels}; \
         the array must be samples x height x width x channels"
    )]
    Channels { channels: usize },

    #[error("the number of {what} must be from 1 to {limit}, not {count}")]
    Count { what: &'static str, count: usize, limit: usize },

    #[error("a link names block {block}, but the diagram has {blocks} blocks, counted from 0")]
    Link { block: usize, blocks: usize },

    #[error("cannot plot output {output}: there are {outputs}, counted from 0")]
    Output { output: usize, outputs: usize },

    #[error("a figure of {width} x {height} pixels has no room for its panels; make it larger")]
    TooSmall { width: u32, height: u32 },

    #[error("a figure of {width} x {height} pixels is past the limit of {limit} pixels in all")]
    TooLarge { width: u32, height: u32, limit: u64 },

    #[error("cannot save a plot as {}: the name must end in .svg or .png", path.display())]
    Format { path: PathBuf },
}

impl PlotError {
    pub(crate) fn check_lengths(
        (count, what): (usize, &'static str),
        (other_count, other): (usize, &'static str),
    ) -> Result<(), Self> {
        if count == other_count {
            return Ok(());
        }
        Err(Self::Lengths { what, count, other, other_count })
    }

    pub(crate) fn check_count(count: usize, what: &'static str, limit: usize) -> Result<(), Self> {
        if (1..=limit).contains(&count) { Ok(()) } else { Err(Self::Count { what, count, limit }) }
    }
}
