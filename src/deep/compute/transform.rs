//! The three transforms of Winograd's F(2 × 2, 3 × 3) and their adjoints, on squares of vectors.
//!
//! A 4 × 4 patch d and a filter g give the 2 × 2 pixels Aᵀ[(G g Gᵀ) ∘ (Bᵀ d B)]A (Lavin and Gray, 2016,
//! with the last row of Bᵀ and the last column of Aᵀ negated). This smallest form has only the
//! factors 1 and ½, so it rounds about as the plain sum does.

use std::array::from_fn;
use std::ops::{Add, Sub};

use pulp::Simd;

use super::{larger, vectors, vectors_mut};
use crate::kernel::simd::with_simd;

/// Where the vectors of a square lie, counted from the start of a plane.
pub type Square<const N: usize> = [[u32; N]; N];

/// A vector with no place is read as zero and is not written.
pub fn square<const N: usize>(place: impl Fn(usize, usize) -> Option<usize>) -> Square<N> {
    from_fn(|i| from_fn(|j| place(i, j).map_or(u32::MAX, |at| at as u32)))
}

/// The same `squares` on each of some `planes`, which start `step` vectors apart.
pub struct Squares<'a, T, const N: usize> {
    pub values: T,
    pub planes: usize,
    pub step: usize,
    pub squares: &'a [Square<N>],
}

#[derive(Clone, Copy)]
struct Vector<S: Simd>(S, S::f32s);

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0, self.0.add_f32s(self.1, other.1))
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0, self.0.sub_f32s(self.1, other.1))
    }
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    fn half(self) -> Self {
        Self(self.0, self.0.mul_f32s(self.1, self.0.splat_f32s(0.5)))
    }

    #[inline(always)]
    fn above(self, floor: f32) -> Self {
        Self(self.0, larger(self.0, self.0.splat_f32s(floor), self.1))
    }
}

/// Defines a function that applies a map of `$from` values to the rows and the columns of each square.
/// The second closure makes what is stored, from the result and from what is there.
macro_rules! transform {
    (
        $(#[$doc:meta])* $name:ident($($extra:ident)?): $from:literal => $to:literal,
        |$line:pat_param| $map:expr, |$new:ident, $old:ident| $stored:expr
    ) => {
        $(#[$doc])*
        pub fn $name(
            from: Squares<&[f32], $from>,
            to: Squares<&mut [f32], $to>
            $(, $extra: f32)?
        ) {
            #[inline(always)]
            fn map<S: Simd>($line: [Vector<S>; $from]) -> [Vector<S>; $to] {
                $map
            }
            #[inline(always)]
            #[allow(clippy::needless_range_loop, reason = "squares are read by rows and by columns")]
            fn run<S: Simd>(
                simd: S,
                from: Squares<&[f32], $from>,
                to: Squares<&mut [f32], $to>
                $(, $extra: f32)?
            ) {
                let zero = Vector(simd, simd.splat_f32s(0.0));
                for plane in 0..from.planes {
                    let source = &vectors::<S>(from.values)[plane * from.step..];
                    let target = &mut vectors_mut::<S>(to.values)[plane * to.step..];
                    for (reads, writes) in from.squares.iter().zip(to.squares) {
                        let mut columns = [[zero; $from]; $to];
                        for i in 0..$from {
                            let mut row = [zero; $from];
                            for j in 0..$from {
                                row[j].1 = *source.get(reads[i][j] as usize).unwrap_or(&zero.1);
                            }
                            let row = map(row);
                            for j in 0..$to {
                                columns[j][i] = row[j];
                            }
                        }
                        for j in 0..$to {
                            let column = map(columns[j]);
                            for i in 0..$to {
                                if let Some(place) = target.get_mut(writes[i][j] as usize) {
                                    let ($new, $old) = (column[i], Vector(simd, *place));
                                    *place = $stored.1;
                                }
                            }
                        }
                    }
                }
            }
            with_simd!(|simd| run(simd, from, to $(, $extra)?));
        }
    };
}

transform! {
    /// Bᵀ d B
    input(): 4 => 4, |[a, b, c, d]| [a - c, b + c, c - b, d - b], |new, _old| new
}
transform! {
    /// Adds B m Bᵀ, since patches overlap.
    input_adjoint(): 4 => 4, |[a, b, c, d]| [a, b - c - d, b + c - a, d], |new, old| (old + new)
}
transform! {
    /// Aᵀ m A, kept above `floor`.
    output(floor): 4 => 2, |[a, b, c, d]| [a + b + c, b - c + d], |new, _old| new.above(floor)
}
transform! {
    /// A y Aᵀ
    output_adjoint(): 2 => 4, |[a, b]| [a, a + b, a - b, b], |new, _old| new
}
transform! {
    /// G g Gᵀ
    filter(): 3 => 4, |[a, b, c]| [a, (a + c + b).half(), (a + c - b).half(), c], |new, _old| new
}
transform! {
    /// Gᵀ u G
    filter_adjoint(): 4 => 3,
    |[a, b, c, d]| [a + (b + c).half(), (b - c).half(), d + (b + c).half()], |new, _old| new
}
