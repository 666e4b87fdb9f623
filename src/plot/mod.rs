//! Plots as SVG and PNG, with no system fonts or libraries.
//!
//! MATLAB's plots are functions such as [`plotperform`] and [`plotregression`], and a [`Report`]
//! puts all that apply on one HTML page. The rest of this module draws any other figure.
//!
//! A [`Figure`] holds one or more panels: a [`Plot`] of [`Mark`]s, a [`Plot3`], a grid of
//! [`Cells`], a [`Tile`] of images or a block [`Diagram`]. Building never fails; everything is
//! checked when the figure is drawn.
//!
//! ```
//! use shallownet::plot::{Axis, Color, Figure, Mark, Plot};
//!
//! let errors = [40.0, 9.0, 2.5, 1.1, 0.9];
//! let plot = Plot::new(Axis::new("Epoch").integer(), Axis::new("MSE").log())
//!     .mark(Mark::line(0..5, errors).name("Training").color(Color::TRAINING))
//!     .mark(Mark::horizontal(1.0).name("Goal"));
//! let svg = Figure::new(plot).title("Training").to_svg()?;
//! assert!(svg.contains(">Goal<"));
//! # Ok::<(), shallownet::Error>(())
//! ```

mod axis;
mod cells;
mod color;
mod depth;
mod diagram;
mod figure;
mod font;
mod header;
mod histogram;
mod image;
mod mark;
mod named;
mod number;
mod paint;
mod panel;
mod plot2;
mod plot3;
#[cfg(feature = "deep")]
mod progress;
mod raster;
mod render;
mod report;
mod scene;
mod search;
mod sketch;
mod text;
mod tile;
mod values;

pub use axis::Axis;
pub use cells::Cells;
pub use color::Color;
pub use diagram::{Block, Diagram};
pub use figure::Figure;
pub use mark::Mark;
pub use named::{
    Chart, plotconfusion, ploterrcorr, ploterrhist, plotfit, plotinerrcorr, plotperform,
    plotregression, plotresponse, plotroc, plottrainstate, view,
};
pub use number::short_number;
pub use panel::Panel;
pub use plot2::Plot;
pub use plot3::Plot3;
#[cfg(feature = "deep")]
pub use progress::plotprogress;
pub use report::{Report, TitledFigure};
pub use scene::Mark3;
pub use search::plotsearch;
pub use tile::Tile;
pub use values::{Number, Values};

/// The manual's examples run as tests.
#[cfg(all(doctest, feature = "datasets"))]
#[doc = include_str!("../../docs/plots.md")]
struct Manual;
