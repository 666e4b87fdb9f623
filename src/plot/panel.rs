//! What a figure needs from each kind of panel.

use std::fmt::Debug;
use std::sync::Arc;

use super::header::Entry;
use super::sketch::{Rect, Sketch};
use crate::error::PlotError;

/// Any one part of a figure. Convert with `.into()` to put different kinds side by side.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(super) title: String,
    pub(super) content: Arc<dyn Content>,
}

pub(super) trait Content: Debug + Send + Sync {
    /// Checks the data, and works out all that does not depend on the size.
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Company {
    Alone,
    Stacked,
    Beside,
}

pub(super) trait Drawing {
    /// The width and height that suit this panel, with its axes but not its title or legend.
    fn size(&self, company: Company) -> [f64; 2];

    fn legend(&self) -> Vec<Entry> {
        Vec::new()
    }

    /// Draws the axes of `frame`. Their text may lie outside it: the figure tries this out to find
    /// the margins. `gutter` is the final left margin, for lining up the labels of stacked panels.
    fn draw_axes(&self, _sketch: &mut Sketch, _frame: Rect, _gutter: f64) {}

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect);
}

/// Gives a kind of panel its `title` method and its conversion.
macro_rules! panel {
    ($kind:ty) => {
        impl $kind {
            /// Sets the title of this panel.
            pub fn title(self, title: impl Into<String>) -> Self {
                Self { title: title.into(), ..self }
            }
        }

        impl From<$kind> for $crate::plot::Panel {
            fn from(kind: $kind) -> Self {
                Self { title: kind.title.clone(), content: std::sync::Arc::new(kind) }
            }
        }
    };
}
pub(super) use panel;
