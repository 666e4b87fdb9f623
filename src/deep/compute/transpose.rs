//! Exchanging the lanes and the vectors of a square.

use pulp::{Simd, bytemuck};

use super::{MOST_LANES, Shape, vector, vector_mut, vectors, vectors_mut};
use crate::kernel::simd::with_simd;

/// Each side is its values, the step from one vector to the next, and the most vectors that it has.
/// Those that `from` lacks count as zeros.
pub fn transpose_square(from: (&[f32], usize, usize), to: (&mut [f32], usize, usize)) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, from: (&[f32], usize, usize), to: (&mut [f32], usize, usize)) {
        let mut square = [simd.splat_f32s(0.0); MOST_LANES];
        for (i, row) in square[..S::F32_LANES].iter_mut().enumerate() {
            if i < from.2 {
                *row = vector::<S>(from.0, i * from.1);
            }
        }
        for (i, &row) in transpose(simd, square)[..S::F32_LANES].iter().enumerate() {
            if i < to.2 {
                *vector_mut::<S>(to.0, i * to.1) = row;
            }
        }
    }
    with_simd!(|simd| run(simd, from, to));
}

/// Makes a block with samples in its lanes of `rows`, one for each lane, whose channels run fastest.
/// Each channel has its centre taken off and is multiplied by its factor.
pub fn interleave(shape: Shape, rows: &[&[f32]], scaling: [&[f32]; 2], block: &mut [f32]) {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        shape: Shape,
        rows: &[&[f32]],
        [centres, factors]: [&[f32]; 2],
        block: &mut [f32],
    ) {
        let (lanes, block) = (S::F32_LANES, vectors_mut::<S>(block));
        let (mut pixel, mut channel) = (0, 0);
        for start in (0..shape.values()).step_by(lanes) {
            let mut square = [simd.splat_f32s(0.0); MOST_LANES];
            for (vector, row) in square.iter_mut().zip(&rows[..lanes]) {
                *vector = match vectors::<S>(&row[start..]) {
                    [whole, ..] => *whole,
                    [] => simd.partial_load_f32s(&row[start..]),
                };
            }
            for &values in &transpose(simd, square)[..lanes.min(shape.values() - start)] {
                let centred = simd.sub_f32s(values, simd.splat_f32s(centres[channel]));
                block[channel * shape.plane() + pixel] =
                    simd.mul_f32s(centred, simd.splat_f32s(factors[channel]));
                channel += 1;
                if channel == shape.channels {
                    (pixel, channel) = (pixel + 1, 0);
                }
            }
        }
    }
    with_simd!(|simd| run(simd, shape, rows, scaling, block));
}

/// Each round puts the even values of the square before the odd ones, which turns their indices
/// round by one bit.
#[inline(always)]
fn transpose<S: Simd>(simd: S, mut square: [S::f32s; MOST_LANES]) -> [S::f32s; MOST_LANES] {
    let half = S::F32_LANES / 2;
    for _ in 0..S::F32_LANES.ilog2() {
        let before = square;
        for i in 0..half {
            [square[i], square[half + i]] = unzip(simd, [before[2 * i], before[2 * i + 1]]);
        }
    }
    square
}

/// The even lanes and the odd lanes of the pair laid end to end.
#[inline(always)]
fn unzip<S: Simd>(_simd: S, pair: [S::f32s; 2]) -> [S::f32s; 2] {
    // The compiler does not find these shuffles by itself. The tests are settled at compile time.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        use bytemuck::cast;
        use pulp::x86::{V3, V4};

        let simd: &dyn std::any::Any = &_simd;
        if let Some(V4 { avx512f, .. }) = simd.downcast_ref() {
            let even = cast([0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30_i32]);
            let odd = cast([1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31_i32]);
            let [a, b] = cast(pair);
            return [
                cast(avx512f._mm512_permutex2var_ps(a, even, b)),
                cast(avx512f._mm512_permutex2var_ps(a, odd, b)),
            ];
        }
        if let Some(V3 { avx, avx2, .. }) = simd.downcast_ref() {
            // These pick within each half of the register, so the middle quarters then change places.
            let [a, b] = cast(pair);
            let even = cast(avx._mm256_shuffle_ps::<0b10_00_10_00>(a, b));
            let odd = cast(avx._mm256_shuffle_ps::<0b11_01_11_01>(a, b));
            return [
                cast(avx2._mm256_permute4x64_pd::<0b11_01_10_00>(even)),
                cast(avx2._mm256_permute4x64_pd::<0b11_01_10_00>(odd)),
            ];
        }
    }
    let mut halves = pair;
    let unzipped: &mut [f32] = bytemuck::cast_slice_mut(&mut halves);
    for (i, &lane) in bytemuck::cast_slice::<_, f32>(&pair).iter().enumerate() {
        unzipped[i % 2 * S::F32_LANES + i / 2] = lane;
    }
    halves
}
