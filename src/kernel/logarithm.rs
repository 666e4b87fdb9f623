//! A logarithm without branches or calls, so that a loop over it vectorises.

/// ln x to a few ulp, for a normal, positive and finite x. NaN gives NaN.
///
/// With x = 2ᵏ m and m in [√½, √2), ln m = 2 artanh s for s = (m − 1) / (m + 1). As |s| < 0.172,
/// the series to s²¹ is exact to rounding.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const LOWEST: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    // A whole number in the low bits of 2⁵² is added to it, which needs no conversion.
    const TWO_52: f64 = (1u64 << 52) as f64;
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - LOWEST);
    let k = f64::from_bits(TWO_52.to_bits() | shifted >> 52) - (TWO_52 + 1023.0);
    let m = f64::from_bits((shifted & ((1 << 52) - 1)).wrapping_add(LOWEST));

    let s = (m - 1.0) / (m + 1.0);
    let (z, z2) = (s * s, (s * s) * (s * s));
    let odd =
        1.0 / 3.0 + z2 * (1.0 / 7.0 + z2 * (1.0 / 11.0 + z2 * (1.0 / 15.0 + z2 * (1.0 / 19.0))));
    let even = 0.2 + z2 * (1.0 / 9.0 + z2 * (1.0 / 13.0 + z2 * (1.0 / 17.0 + z2 * (1.0 / 21.0))));
    let keeps_nan = 0.0 * x;
    k * std::f64::consts::LN_2 + 2.0 * (s + s * z * (odd + z * even)) + keeps_nan
}

#[cfg(test)]
mod tests {
    use super::ln;

    #[test]
    fn agrees_with_the_standard_library_to_four_ulp() {
        let dense = (1..100_000).map(|i| f64::from(i) * 2e-5);
        let wide = (0..3070).map(|i| 10f64.powf(-f64::from(i) / 10.0));
        for x in dense.chain(wide.flat_map(|x| [x, 1.0 - x / 2.0])) {
            assert!(ln(x).to_bits().abs_diff(x.ln().to_bits()) <= 4, "ln({x}) = {}", ln(x));
        }
        assert!(ln(f64::NAN).is_nan());
    }
}
