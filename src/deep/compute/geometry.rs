//! Sizes and sliding windows.

use super::panels::Panels;

/// The size of one sample between two layers. Features are the channels of a single pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub fn sides(self) -> [usize; 2] {
        [self.height, self.width]
    }

    pub fn area(self) -> usize {
        self.height * self.width
    }

    pub fn values(self) -> usize {
        self.area() * self.channels
    }

    /// The vectors from one plane of a block to the next. An odd number keeps the planes of a pixel
    /// in different cache sets.
    pub fn plane(self) -> usize {
        self.area() | 1
    }
}

/// A window that slides over an image. Each pair is vertical, then horizontal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    /// The padding at the top and on the left.
    pub before: [usize; 2],
    pub after: [usize; 2],
}

impl Window {
    pub fn unpadded(size: [usize; 2]) -> Self {
        Self { size, stride: [1; 2], before: [0; 2], after: [0; 2] }
    }

    pub fn taps(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Where `tap` of the window at `place` falls along `axis`, unless that is padding.
    pub fn source(&self, input: Shape, axis: usize, place: usize, tap: usize) -> Option<usize> {
        let at = (place * self.stride[axis] + tap).checked_sub(self.before[axis])?;
        (at < input.sides()[axis]).then_some(at)
    }

    /// [`source`](Self::source) on both axes, with pixels and taps counted along rows.
    pub fn pixel(&self, input: Shape, output: Shape, place: usize, tap: usize) -> Option<usize> {
        let row = self.source(input, 0, place / output.width, tap / self.size[1])?;
        let column = self.source(input, 1, place % output.width, tap % self.size[1])?;
        Some(row * input.width + column)
    }
}

/// A convolution. A fully connected layer is one whose window is its whole input.
#[derive(Clone, Copy, Debug)]
pub struct Filters {
    pub input: Shape,
    pub output: Shape,
    pub window: Window,
}

impl Filters {
    pub fn panels(&self) -> Panels {
        let Self { input, output, window } = *self;
        Panels { taps: window.taps(), channels: input.channels, filters: output.channels }
    }
}
