//! Where the values of a block lie.

use pulp::Simd;

use super::Shape;
use super::product::tile;
use crate::kernel::simd::with_simd;

/// What the lanes of a vector hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// A block has a sample for each lane, and a plane is one channel. This fills the vectors for any
    /// number of channels, and reads each weight once for all the samples.
    Samples,
    /// A block is one sample, and a plane has a channel for each lane. This suits few samples, and
    /// images so large that a block of several would not stay in the cache.
    Channels,
}

/// What the lanes hold, and how many this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub lanes: Lanes,
    pub width: usize,
    /// The rows and the columns of its largest tile of a product.
    pub tile: [usize; 2],
}

impl Layout {
    pub fn new(lanes: Lanes) -> Self {
        fn of<S: Simd>(_: S, lanes: Lanes) -> Layout {
            Layout { lanes, width: S::F32_LANES, tile: tile::<S>() }
        }
        with_simd!(|simd| of(simd, lanes))
    }

    /// The samples in a block.
    pub fn samples(self) -> usize {
        if self.lanes == Lanes::Samples { self.width } else { 1 }
    }

    /// The channels in a plane.
    pub fn depth(self) -> usize {
        if self.lanes == Lanes::Samples { 1 } else { self.width }
    }

    /// The pixels that fill a tile.
    pub fn pixels(self) -> usize {
        self.tile[usize::from(self.lanes == Lanes::Samples)]
    }

    pub fn planes(self, channels: usize) -> usize {
        channels.div_ceil(self.depth())
    }

    /// The length of a block.
    pub fn len(self, shape: Shape) -> usize {
        self.places(shape.plane()).len(shape)
    }

    /// For planes of this many vectors.
    pub fn places(self, plane: usize) -> Places {
        self.spaced(plane, 1)
    }

    /// For planes of this many pixels, which lie `step` vectors apart.
    pub fn spaced(self, pixels: usize, step: usize) -> Places {
        Places { depth: self.depth(), plane: pixels * step * self.width, pixel: step * self.width }
    }
}

/// The first sample's value of a channel at a pixel lies at the sum of the two offsets. Those of the
/// other samples follow it.
#[derive(Clone, Copy, Debug)]
pub struct Places {
    /// The channels in a plane.
    pub depth: usize,
    plane: usize,
    pixel: usize,
}

impl Places {
    /// One sample as the user's arrays hold it.
    pub fn dense(shape: Shape) -> Self {
        Self { depth: shape.channels, plane: shape.values(), pixel: shape.channels }
    }

    /// The length of a block.
    pub fn len(self, shape: Shape) -> usize {
        shape.channels.div_ceil(self.depth) * self.plane
    }

    pub fn channel(self, channel: usize) -> usize {
        channel / self.depth * self.plane + channel % self.depth
    }

    pub fn pixel(self, pixel: usize) -> usize {
        pixel * self.pixel
    }
}
