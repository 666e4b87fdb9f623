//! The one matrix product that every weighted sum comes down to, on operands given by lists of offsets.

use pulp::Simd;

use super::{PANEL, larger, vector, vectors_mut};
use crate::kernel::simd::{vectorize, with_simd};

/// Two offsets, each into an array of `f32`.
pub type Pair = [u32; 2];

/// The rows and the columns of the largest tile of sums that stays in registers.
pub const fn tile<S: Simd>() -> [usize; 2] {
    if S::REGISTER_COUNT >= 32 { [8, 3] } else { [6, 2] }
}

/// For each row r and column c, the vector at r₁ + c₁ of the result is the sum over the `sources`
/// (a, b) and the `terms` t of the scalar a\[r₀ + t₀] times the vector b\[c₀ + t₁].
///
/// The terms are added in their order, whatever the tile.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub sources: &'a [[&'a [f32]; 2]],
    pub rows: &'a [Pair],
    pub columns: &'a [Pair],
    pub terms: &'a [Pair],
    pub outcome: Outcome,
}

/// What becomes of each sum.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// It starts from the weight at the offset `bias`, is kept above `floor`, and replaces the result.
    Set { bias: Option<usize>, floor: f32 },
    /// It is added to the result.
    Add,
}

impl Product<'_> {
    /// For weights as the vectors.
    pub fn of_vector_weights(&self, result: &mut [f32]) {
        with_simd!(|simd| self.tile_out::<_, false>(simd, result));
    }

    /// For weights as the scalars. There is then one source, the rows are the filters from a whole panel
    /// on, and the two offsets of a term change places, so that the weight's is still the second.
    pub fn of_scalar_weights(&self, result: &mut [f32]) {
        with_simd!(|simd| self.tile_out::<_, true>(simd, result));
    }

    /// Covers the rows and columns with the tiles that waste least. Two units that each take four
    /// cycles need eight sums to keep them busy.
    #[inline(always)]
    fn tile_out<S: Simd, const FILTER_ROWS: bool>(&self, simd: S, result: &mut [f32]) {
        let few_rows = !FILTER_ROWS && self.rows.len() <= 2;
        let most = if few_rows { 3 } else { tile::<S>()[1] };
        // A tile of filters stays within a panel.
        let run = if FILTER_ROWS && tile::<S>()[0] == 6 { PANEL } else { usize::MAX };
        let mut rest = self.columns;
        while !rest.is_empty() {
            let count = if rest.len() == 4 { 2 } else { rest.len().min(most) };
            let columns = rest.split_off(..count).expect("there are so many");
            for mut rows in self.rows.chunks(run) {
                // Takes tiles of this size until at most `spare` rows are left for smaller ones.
                macro_rules! tiles {
                    ($rows:literal x $columns:literal, spare $spare:literal) => {
                        if rows.len() > $spare {
                            let end = rows.len().min((rows.len() - $spare).next_multiple_of($rows));
                            let part = rows.split_off(..end).expect("there are so many");
                            strip::<S, $rows, $columns, FILTER_ROWS>(
                                simd, self, part, columns, result,
                            );
                        }
                    };
                }
                if const { !FILTER_ROWS } && few_rows {
                    tiles!(2 x 3, spare 0);
                } else if count == 1 {
                    if const { FILTER_ROWS && tile::<S>()[0] == 8 } {
                        tiles!(16 x 1, spare 8);
                    }
                    tiles!(8 x 1, spare 0);
                } else if const { tile::<S>()[0] == 8 } {
                    if count == 2 {
                        tiles!(8 x 2, spare 4)
                    } else {
                        tiles!(8 x 3, spare 4)
                    }
                    tiles!(4 x 3, spare 0);
                } else {
                    tiles!(6 x 2, spare 4);
                    tiles!(4 x 2, spare 0);
                }
            }
        }
    }
}

/// Works down the `rows` in tiles of R × C. Past the last row or column a tile repeats it, and those
/// sums are dropped. Inlined among its caller's loops, it would spill them.
#[inline(never)]
#[allow(clippy::needless_range_loop, reason = "the loops index several arrays of registers")]
fn strip<S: Simd, const R: usize, const C: usize, const FILTER_ROWS: bool>(
    simd: S,
    product: &Product,
    rows: &[Pair],
    columns: &[Pair],
    result: &mut [f32],
) {
    let Product { sources, terms, outcome, .. } = *product;
    vectorize(
        simd,
        #[inline(always)]
        move || {
            let zero = simd.splat_f32s(0.0);
            let (columns, result) = (filled::<C>(columns), vectors_mut::<S>(result));
            for tile in rows.chunks(R) {
                let mut sums = [[zero; C]; R];
                if FILTER_ROWS {
                    let [a, b] = sources[0];
                    let weights = &a[tile[0][0] as usize..];
                    let vectors = tails(b, columns);
                    if let Outcome::Set { bias: Some(bias), .. } = outcome {
                        for (sums, &bias) in sums.iter_mut().zip(&weights[bias..bias + R]) {
                            *sums = [simd.splat_f32s(bias); C];
                        }
                    }
                    for &[j, i] in terms {
                        let scalars =
                            weights[i as usize..i as usize + R].try_into().expect("there are R");
                        add_term(simd, &mut sums, scalars, vectors, j);
                    }
                } else {
                    if let Outcome::Set { bias: Some(bias), .. } = outcome {
                        for c in 0..C {
                            sums[0][c] = vector::<S>(sources[0][1], columns[c][0] as usize + bias);
                        }
                        sums = [sums[0]; R];
                    }
                    for &[a, b] in sources {
                        let rows = tails(a, filled::<R>(tile));
                        let vectors = tails(b, columns);
                        for &[i, j] in terms {
                            let mut scalars = [0.0; R];
                            for r in 0..R {
                                scalars[r] = rows[r][i as usize];
                            }
                            add_term(simd, &mut sums, &scalars, vectors, j);
                        }
                    }
                }
                store(simd, sums, (tile, columns), outcome, result);
            }
        },
    );
}

/// sums\[r]\[c] += scalars\[r] · the vector of column c that lies `at` this offset
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the loops index several arrays of registers")]
fn add_term<S: Simd, const R: usize, const C: usize>(
    simd: S,
    sums: &mut [[S::f32s; C]; R],
    scalars: &[f32; R],
    columns: [&[f32]; C],
    at: u32,
) {
    let mut values = [simd.splat_f32s(0.0); C];
    for c in 0..C {
        values[c] = vector::<S>(columns[c], at as usize);
    }
    for r in 0..R {
        for c in 0..C {
            sums[r][c] = simd.mul_add_e_f32s(values[c], simd.splat_f32s(scalars[r]), sums[r][c]);
        }
    }
}

/// The pairs, filled up to N with the last.
#[inline(always)]
fn filled<const N: usize>(pairs: &[Pair]) -> [Pair; N] {
    pairs.try_into().unwrap_or_else(|_| std::array::from_fn(|i| pairs[i.min(pairs.len() - 1)]))
}

/// Stores the sums of the `rows` that there are.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the loops index several arrays of registers")]
fn store<S: Simd, const R: usize, const C: usize>(
    simd: S,
    sums: [[S::f32s; C]; R],
    (rows, columns): (&[Pair], [Pair; C]),
    outcome: Outcome,
    result: &mut [S::f32s],
) {
    // Written out, so that the sums are never indexed by a variable, which would put them in memory.
    macro_rules! rows {
        ($($r:literal)*) => {$(
            if const { $r < R } {
                let Some(&[_, row]) = rows.get($r) else { return };
                let (mut values, mut places) = (sums[$r % R], [0; C]);
                for c in 0..C {
                    places[c] = row as usize / S::F32_LANES + columns[c][1] as usize / S::F32_LANES;
                    values[c] = match outcome {
                        Outcome::Set { floor, .. } => larger(simd, simd.splat_f32s(floor), values[c]),
                        Outcome::Add => simd.add_f32s(result[places[c]], values[c]),
                    };
                }
                // A repeated column is stored twice over, so the row is read whole before it is written.
                for c in 0..C {
                    result[places[c]] = values[c];
                }
            }
        )*};
    }
    rows!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// What follows the first offset of each pair. Cut to one length, they share one check of the bounds.
#[inline(always)]
fn tails<const N: usize>(values: &[f32], pairs: [Pair; N]) -> [&[f32]; N] {
    let mut largest = 0;
    for [start, _] in pairs {
        largest = largest.max(start);
    }
    let (len, mut tails) = (values[largest as usize..].len(), [values; N]);
    for (tail, [start, _]) in tails.iter_mut().zip(pairs) {
        *tail = &values[start as usize..start as usize + len];
    }
    tails
}
