//! Batch normalisation, ReLU and pooling in one pass. Any of the three may be absent.
//!
//! Nothing between them is stored: the backward passes work it out again from the input.

use pulp::Simd;

use super::{
    Lanes, Layout, MOST_LANES, Shape, Window, floor, lanes_of, lanes_of_mut, larger, vector,
    vectors, vectors_mut,
};
use crate::kernel::simd::with_simd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    Average,
    Max,
}

/// The constants of one channel, or of each lane of a plane. With d = x − mean, the normalised value
/// is y = scale · d + offset, and its gradient g gives x the gradient scale · g + tilt · d + lift.
#[derive(Clone, Copy, Debug)]
pub struct Channel<T = f32> {
    pub mean: T,
    pub scale: T,
    pub offset: T,
    pub tilt: T,
    pub lift: T,
}

impl Channel {
    pub const UNCHANGED: Self = Self { mean: 0.0, scale: 1.0, offset: 0.0, tilt: 0.0, lift: 0.0 };
}

#[derive(Debug)]
pub struct Finish {
    layout: Layout,
    input: Shape,
    output: Shape,
    floor: f32,
    pooling: Pooling,
    taps: usize,
    /// The pixels of each window in turn. Padding is an index past the plane.
    pixels: Vec<u32>,
    /// Whether each pixel is in exactly one window.
    tiled: bool,
    pub channels: Vec<Channel>,
}

/// Runs the body with the window's size and kind as constants, where they are the usual ones.
macro_rules! specialise {
    ($finish:ident, |$kind:ident| $body:expr) => {
        match ($finish.taps, $finish.pooling) {
            (1, _) => specialise!($kind = (1, false), $body),
            (4, Pooling::Average) => specialise!($kind = (4, false), $body),
            (4, Pooling::Max) => specialise!($kind = (4, true), $body),
            (taps, pooling) => specialise!($kind = (taps, pooling == Pooling::Max), $body),
        }
    };
    ($kind:ident = $value:expr, $body:expr) => {{
        let $kind = $value;
        $body
    }};
}

/// The input, the output and the gradient of the output.
type Operands<'a, T = f32> = [&'a [T]; 3];

impl Finish {
    pub fn new(
        layout: Layout,
        [input, output]: [Shape; 2],
        relu: bool,
        pool: Option<(Pooling, Window)>,
    ) -> Self {
        let (pooling, window) = pool.unwrap_or((Pooling::Average, Window::unpadded([1; 2])));
        let taps = window.taps();
        let pixel = |i| window.pixel(input, output, i / taps, i % taps);
        let pixels = (0..output.area() * taps).map(|i| pixel(i).map_or(u32::MAX, |at| at as u32));
        let tiled = (0..2).all(|axis| {
            (window.stride[axis], window.before[axis]) == (window.size[axis], 0)
                && output.sides()[axis] * window.size[axis] >= input.sides()[axis]
        });
        let (pixels, channels) = (pixels.collect(), vec![Channel::UNCHANGED; input.channels]);
        Self { layout, input, output, floor: floor(relu), pooling, taps, pixels, tiled, channels }
    }

    pub fn forward(&self, x: &[f32], y: &mut [f32]) {
        #[inline(always)]
        fn run<S: Simd>(finish: &Finish, simd: S, x: &[f32], y: &mut [f32]) {
            let planes = vectors::<S>(x).chunks(finish.input.plane());
            let results = vectors_mut::<S>(y).chunks_mut(finish.output.plane());
            for ((channels, x), y) in
                finish.channels.chunks(finish.layout.depth()).zip(planes).zip(results)
            {
                let plane = finish.constants(simd, channels, 0);
                specialise!(finish, |kind| finish.pool(simd, kind, plane, x, y));
            }
        }
        with_simd!(|simd| run(self, simd, x, y));
    }

    /// Writes Σ g and Σ g · d for each channel.
    pub fn sums(&self, operands: Operands, sums: &mut [[f64; 2]]) {
        with_simd!(|simd| self.go_back::<_, false>(simd, 0, operands, &mut [], sums));
    }

    /// Writes the gradient of the input. It is 0 past the `live` samples.
    pub fn backward(&self, live: usize, operands: Operands, dx: &mut [f32]) {
        with_simd!(|simd| self.go_back::<_, true>(simd, live, operands, dx, &mut []));
    }

    /// For the plane of these `channels`. Spare lanes get no tilt and no lift.
    #[inline(always)]
    fn constants<S: Simd>(&self, simd: S, channels: &[Channel], live: usize) -> Channel<S::f32s> {
        let mut all = [simd.splat_f32s(0.0); 5];
        if self.layout.lanes == Lanes::Samples {
            const LIVE: [[f32; MOST_LANES]; 2] = [[1.0; _], [0.0; _]];
            let mask = vector::<S>(LIVE.as_flattened(), MOST_LANES - live);
            let Channel { mean, scale, offset, tilt, lift } = channels[0];
            for (vector, value) in all.iter_mut().zip([mean, scale, offset, tilt, lift]) {
                *vector = simd.splat_f32s(value);
            }
            (all[3], all[4]) = (simd.mul_f32s(all[3], mask), simd.mul_f32s(all[4], mask));
        } else {
            let mut lanes = all;
            for (lane, &Channel { mean, scale, offset, tilt, lift }) in channels.iter().enumerate()
            {
                for (vector, value) in lanes.iter_mut().zip([mean, scale, offset, tilt, lift]) {
                    lanes_of_mut(vector)[lane] = value;
                }
            }
            all = lanes;
        }
        let [mean, scale, offset, tilt, lift] = all;
        Channel { mean, scale, offset, tilt, lift }
    }

    #[inline(always)]
    fn pool<S: Simd>(
        &self,
        simd: S,
        (taps, max): (usize, bool),
        plane: Channel<S::f32s>,
        x: &[S::f32s],
        y: &mut [S::f32s],
    ) {
        let (floor, share) = (simd.splat_f32s(self.floor), simd.splat_f32s(1.0 / taps as f32));
        for (window, y) in self.pixels.chunks_exact(taps).zip(y) {
            let mut pooled = if max { floor } else { simd.splat_f32s(-0.0) };
            for &pixel in window {
                let Some(&x) = x.get(pixel as usize) else { continue };
                let value = normalise(simd, plane, x).1;
                pooled = match max {
                    true => larger(simd, pooled, value),
                    false => simd.add_f32s(pooled, larger(simd, floor, value)),
                };
            }
            *y = if max || taps == 1 { pooled } else { simd.mul_f32s(pooled, share) };
        }
    }

    /// Either writes `dx` or fills `sums`.
    #[inline(always)]
    fn go_back<S: Simd, const WRITE: bool>(
        &self,
        simd: S,
        live: usize,
        [x, y, dy]: Operands,
        dx: &mut [f32],
        sums: &mut [[f64; 2]],
    ) {
        let (len, area, depth) = (self.input.plane(), self.output.area(), self.layout.depth());
        for (index, channels) in self.channels.chunks(depth).enumerate() {
            let x = &vectors::<S>(x)[index * len..][..len];
            let y = &vectors::<S>(y)[index * self.output.plane()..][..area];
            let dy = &vectors::<S>(dy)[index * self.output.plane()..][..area];
            let dx = if WRITE { &mut vectors_mut::<S>(dx)[index * len..][..len] } else { &mut [] };
            let plane = self.constants(simd, channels, live);
            let totals = specialise!(self, |kind| self.spread::<S, WRITE>(
                simd,
                kind,
                plane,
                [x, y, dy],
                dx
            ));
            if !WRITE {
                let (sum, moment) = (lanes_of(&totals[0]), lanes_of(&totals[1]));
                let lanes = sum.iter().zip(moment).map(|(&a, &b)| [a.into(), b.into()]);
                by_channel(self.layout, lanes, &mut sums[index * depth..]);
            }
        }
    }

    /// Hands each window's gradient to its pixels, and either writes `dx` or returns the two sums.
    #[inline(always)]
    fn spread<S: Simd, const WRITE: bool>(
        &self,
        simd: S,
        (taps, max): (usize, bool),
        plane: Channel<S::f32s>,
        [x, y, dy]: Operands<S::f32s>,
        dx: &mut [S::f32s],
    ) -> [S::f32s; 2] {
        let (zero, floor) = (simd.splat_f32s(0.0), simd.splat_f32s(self.floor));
        let (share, tiled) = (simd.splat_f32s(1.0 / taps as f32), self.tiled);
        let Channel { scale, tilt, lift, .. } = plane;
        if !tiled {
            for (dx, &x) in dx.iter_mut().zip(x) {
                *dx = simd.mul_add_e_f32s(tilt, normalise(simd, plane, x).0, lift);
            }
        }
        let mut totals = [zero; 2];
        for ((window, y), &dy) in self.pixels.chunks_exact(taps).zip(y).zip(dy) {
            let mut left = if max || taps == 1 { dy } else { simd.mul_f32s(dy, share) };
            let mut parts = [simd.splat_f32s(-0.0); 2];
            for &pixel in window {
                let Some(&x) = x.get(pixel as usize) else { continue };
                let (d, value) = normalise(simd, plane, x);
                let mut g = simd.select_f32s(simd.less_than_f32s(floor, value), left, zero);
                if max {
                    // Of equal values the first takes the whole gradient.
                    g = simd.select_f32s(simd.equal_f32s(value, *y), g, zero);
                    left = simd.sub_f32s(left, g);
                }
                if WRITE {
                    let dx = &mut dx[pixel as usize];
                    let rest = if tiled { simd.mul_add_e_f32s(tilt, d, lift) } else { *dx };
                    *dx = simd.mul_add_e_f32s(scale, g, rest);
                } else {
                    parts = [simd.add_f32s(parts[0], g), simd.mul_add_e_f32s(g, d, parts[1])];
                }
            }
            totals = [simd.add_f32s(totals[0], parts[0]), simd.add_f32s(totals[1], parts[1])];
        }
        totals
    }
}

/// d and y.
#[inline(always)]
fn normalise<S: Simd>(simd: S, plane: Channel<S::f32s>, x: S::f32s) -> (S::f32s, S::f32s) {
    let d = simd.sub_f32s(x, plane.mean);
    (d, simd.mul_add_e_f32s(d, plane.scale, plane.offset))
}

/// Writes the sums of the `lanes` of a plane to its channels, which are at the front of `sums`.
#[inline(always)]
fn by_channel(layout: Layout, lanes: impl Iterator<Item = [f64; 2]>, sums: &mut [[f64; 2]]) {
    match layout.lanes {
        Lanes::Samples => sums[0] = lanes.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d]),
        Lanes::Channels => sums.iter_mut().zip(lanes).for_each(|(sums, lane)| *sums = lane),
    }
}

/// Writes Σ x and Σ x² over the `live` samples, for each channel of `x`.
pub fn moments(layout: Layout, shape: Shape, live: usize, x: &[f32], sums: &mut [[f64; 2]]) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, x: &[f32], lanes: &mut [[f64; 2]]) {
        // Measured from one of the values, the squares do not cancel in single precision.
        let x = vectors::<S>(x);
        let (pivot, count) = (x[x.len() / 2], x.len() as f64);
        let mut chains = [[simd.splat_f32s(0.0); 2]; 4];
        let (fours, rest) = x.as_chunks::<4>();
        for four in fours {
            for i in 0..4 {
                chains[i] = add_powers(simd, chains[i], four[i], pivot);
            }
        }
        for &x in rest {
            chains[0] = add_powers(simd, chains[0], x, pivot);
        }
        let [a, b, c, d] = chains;
        let first = simd.add_f32s(simd.add_f32s(a[0], b[0]), simd.add_f32s(c[0], d[0]));
        let second = simd.add_f32s(simd.add_f32s(a[1], b[1]), simd.add_f32s(c[1], d[1]));
        for (i, lane) in lanes[..S::F32_LANES].iter_mut().enumerate() {
            let (pivot, first) = (f64::from(lanes_of(&pivot)[i]), f64::from(lanes_of(&first)[i]));
            let sum = first + count * pivot;
            *lane = [sum, f64::from(lanes_of(&second)[i]) + pivot * (first + sum)];
        }
    }
    let mut lanes = [[0.0; 2]; MOST_LANES];
    for (x, sums) in x.chunks(shape.plane() * layout.width).zip(sums.chunks_mut(layout.depth())) {
        with_simd!(|simd| run(simd, &x[..shape.area() * layout.width], &mut lanes));
        by_channel(layout, lanes[..live * layout.depth()].iter().copied(), sums);
    }
}

#[inline(always)]
fn add_powers<S: Simd>(simd: S, sums: [S::f32s; 2], x: S::f32s, pivot: S::f32s) -> [S::f32s; 2] {
    let d = simd.sub_f32s(x, pivot);
    [simd.add_f32s(sums[0], d), simd.mul_add_e_f32s(d, d, sums[1])]
}
