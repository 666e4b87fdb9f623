//! A layer with weights, by whichever of the plain sum and Winograd's form is faster.

use std::ops::Range;

use super::direct::Direct;
use super::panels::{PANEL, Panels};
use super::parts::winograd_cost;
use super::winograd::Winograd;
use super::{Filters, Lanes, Layout, Operands, Places, floor};
use crate::kernel::simd::Aligned;

/// The forward pass, with the ReLU that follows if there is one.
#[derive(Debug)]
pub struct Convolution {
    method: Method,
    floor: f32,
    /// Where it reads its input.
    pub input: Places,
}

#[derive(Debug)]
enum Method {
    Direct(Direct),
    /// With the transformed weights.
    Winograd(Box<Winograd>, Aligned<f32>),
}

impl Convolution {
    /// The `first` layer may read a sample as the user's arrays hold it, since an image has too few
    /// channels to fill the lanes.
    pub fn new(layout: Layout, filters: Filters, relu: bool, first: bool) -> Self {
        let mut input = layout.places(filters.input.plane());
        let method = if winograd_cost(filters).is_some() {
            let winograd = Winograd::new(layout, filters, 16);
            let weights = Aligned::zeros(winograd.panels().len());
            Method::Winograd(winograd.into(), weights)
        } else {
            if first && layout.lanes == Lanes::Channels {
                input = Places::dense(filters.input);
            }
            Method::Direct(Direct::forward(layout, filters, input))
        };
        Self { method, floor: floor(relu), input }
    }

    /// About how many cycles the products of one block take.
    pub fn cycles(layout: Layout, filters: Filters) -> f64 {
        let (Filters { output, .. }, fan_in) = (filters, filters.panels().fan_in());
        let each =
            winograd_cost(filters).map_or(fan_in as f64, |cost| cost / output.values() as f64);
        let vectors = match layout.lanes {
            Lanes::Samples => output.area() * output.channels.next_multiple_of(4),
            // With very few pixels it waits for the weights.
            Lanes::Channels => output.area().next_multiple_of(4) * layout.planes(output.channels),
        };
        each * vectors as f64 / 2.0
    }

    /// Takes in new weights.
    pub fn load(&mut self, weights: &[f32]) {
        if let Method::Winograd(winograd, transformed) = &mut self.method {
            winograd.transform(weights, transformed);
        }
    }

    pub fn apply(&self, weights: &[f32], x: &[f32], y: &mut [f32], scratch: &mut Aligned<f32>) {
        match &self.method {
            Method::Direct(direct) => {
                direct
                    .classes(true)
                    .for_each(|class| direct.sums.apply(class, self.floor, weights, x, y));
            }
            Method::Winograd(winograd, weights) => {
                winograd.apply(self.floor, weights, x, y, scratch)
            }
        }
    }
}

/// The backward pass of a [`Convolution`].
pub struct Adjoint {
    width: usize,
    pub panels: Panels,
    /// With few pixels, one block has too little to sum for each weight. The weights' gradient then
    /// waits until [`find_gradient`](Self::find_gradient) can find it for all the blocks at once.
    pub deferred: bool,
    biased: bool,
    /// The plain sums, for the gradient of the weights.
    direct: Option<Direct>,
    /// The same for the gradient of the input.
    reverse: Option<Direct>,
    /// It finds those of the two that have no plain sums.
    winograd: Option<Winograd>,
    /// The weights or the transformed ones, if the gradient of the input is needed.
    transposed: Option<Aligned<f32>>,
}

impl Adjoint {
    /// The filters whose gradient fills the tiles of a product.
    pub const FILTERS: usize = 3 * PANEL;

    /// It finds the gradient of the `input` and of the `biases` only if asked.
    pub fn new(
        layout: Layout,
        filters: Filters,
        forward: &Convolution,
        input: bool,
        biases: bool,
    ) -> Self {
        let fast = matches!(forward.method, Method::Winograd(..));
        let deferred = filters.output.area() * layout.samples() <= 128;
        // Longer runs give the gradient longer sums, but leave the cache.
        let terms = if layout.lanes == Lanes::Samples { 96 } else { 32 };
        let winograd = fast.then(|| Winograd::new(layout, filters, terms));
        let panels = winograd.as_ref().map_or(filters.panels(), Winograd::panels);
        Self {
            width: layout.width,
            panels: filters.panels(),
            deferred,
            biased: biases,
            direct: (deferred || !fast).then(|| Direct::forward(layout, filters, forward.input)),
            reverse: (input && !fast).then(|| Direct::backward(layout, filters)),
            winograd,
            transposed: input.then(|| Aligned::zeros(panels.transposed().len())),
        }
    }

    /// Takes in new weights, after `forward` has.
    pub fn load(&mut self, forward: &Convolution, weights: &[f32]) {
        let (panels, weights) = match &forward.method {
            Method::Direct(_) => (self.panels, weights),
            Method::Winograd(winograd, transformed) => (winograd.panels(), &transformed[..]),
        };
        self.transposed.iter_mut().for_each(|to| panels.transpose(self.width, weights, to));
    }

    /// The weights that [`apply`](Self::apply) works with: the stored ones or the transformed ones.
    fn working(&self) -> Panels {
        self.winograd.as_ref().map_or(self.panels, Winograd::panels)
    }

    /// The length of a partial gradient.
    pub fn partial_len(&self) -> usize {
        if self.deferred { 0 } else { self.working().len() }
    }

    /// Adds one block to the `partial` gradient unless it is deferred, and writes `dx` if that is needed.
    pub fn apply(
        &self,
        [x, dy]: Operands,
        partial: &mut [f32],
        dx: &mut [f32],
        scratch: &mut [Aligned<f32>; 2],
    ) {
        if let Some(winograd) = &self.winograd {
            let (weights, input) =
                ((!self.deferred).then_some((x, partial)), self.transposed.as_deref());
            return winograd.go_back(dy, weights, input.zip(Some(dx)), self.biased, scratch);
        }
        if !self.deferred {
            self.add_directly(&[[x, dy]], 0..self.panels.filters, partial, &mut scratch[0]);
        }
        if let (Some(reverse), Some(weights)) = (&self.reverse, &self.transposed) {
            reverse
                .classes(false)
                .for_each(|class| reverse.sums.apply(class, floor(false), weights, dy, dx));
        }
    }

    /// Writes the deferred `gradient` of the [`FILTERS`](Self::FILTERS) from `first` on.
    pub fn find_gradient(
        &self,
        blocks: &[Operands],
        first: usize,
        gradient: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        gradient.fill(0.0);
        self.add_directly(
            blocks,
            first..self.panels.filters.min(first + Self::FILTERS),
            gradient,
            scratch,
        );
    }

    /// The same from the `partial` gradients, where it is not deferred.
    pub fn add_up_gradient(
        &self,
        partial: &[&[f32]],
        first: usize,
        gradient: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        let (start, len) = (self.working().weight(first, 0, 0), self.working().panel_len());
        scratch.reserve(len);
        for (panel, gradient) in gradient.chunks_mut(self.panels.panel_len()).enumerate() {
            let sum = &mut scratch[..len];
            sum.fill(0.0);
            for part in partial {
                sum.iter_mut()
                    .zip(&part[start + panel * len..])
                    .for_each(|(sum, part)| *sum += part);
            }
            match &self.winograd {
                Some(winograd) => winograd.restore(sum, gradient),
                None => gradient.copy_from_slice(sum),
            }
        }
    }

    fn add_directly(
        &self,
        blocks: &[Operands],
        filters: Range<usize>,
        gradient: &mut [f32],
        scratch: &mut Aligned<f32>,
    ) {
        let direct = self.direct.as_ref().expect("it is deferred or has no other way");
        for class in direct.classes(self.biased) {
            direct.sums.add_gradient(class, blocks, (filters.clone(), gradient), scratch);
        }
    }
}
