//! Where the weights of a layer lie.

use super::transpose::transpose_square;

/// The filters whose weights are interleaved: a cache line, and whole vectors on any processor.
pub const PANEL: usize = 16;

/// Panels of [`PANEL`] filters, each taps × channels × `PANEL` weights and then `PANEL` biases. The
/// last panel is filled up with zeros. Gradients lie in the same order.
#[derive(Clone, Copy, Debug)]
pub struct Panels {
    pub taps: usize,
    pub channels: usize,
    pub filters: usize,
}

impl Panels {
    pub fn fan_in(self) -> usize {
        self.taps * self.channels
    }

    pub fn panel_len(self) -> usize {
        (self.fan_in() + 1) * PANEL
    }

    pub fn len(self) -> usize {
        self.filters.div_ceil(PANEL) * self.panel_len()
    }

    pub fn weight(self, filter: usize, tap: usize, channel: usize) -> usize {
        filter / PANEL * self.panel_len() + (tap * self.channels + channel) * PANEL + filter % PANEL
    }

    pub fn bias(self, filter: usize) -> usize {
        self.weight(filter, self.taps, 0)
    }

    /// With the channels as filters and the filters as channels.
    pub fn transposed(self) -> Self {
        Self { taps: self.taps, channels: self.filters, filters: self.channels }
    }

    /// Lays the weights out as [`transposed`](Self::transposed), in squares of `width` lanes.
    pub fn transpose(self, width: usize, weights: &[f32], to: &mut [f32]) {
        for tap in 0..self.taps {
            for filter in (0..self.filters).step_by(width) {
                for channel in (0..self.channels).step_by(width) {
                    let from = &weights[self.weight(filter, tap, channel)..];
                    let to = &mut to[self.transposed().weight(channel, tap, filter)..];
                    transpose_square(
                        (from, PANEL, self.channels - channel),
                        (to, PANEL, self.filters - filter),
                    );
                }
            }
        }
    }
}
