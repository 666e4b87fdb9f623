//! Stored numbers, characters and sparse matrices, whatever the container.

use super::limits::Budget;
use crate::MatlabError;
use crate::matlab::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(super) fn u32(self, bytes: [u8; 4]) -> u32 {
        match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }
    }
}

/// How numbers are stored, which need not match their class: MATLAB stores whole doubles as the
/// smallest integers that hold them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Storage {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Storage {
    pub(crate) fn width(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the numbers in `bytes` to `numbers`.
    pub(crate) fn decode(self, bytes: &[u8], order: ByteOrder, numbers: &mut Vec<f64>) {
        macro_rules! decode_as {
            ($type:ty) => {{
                let items = bytes.as_chunks().0.iter();
                match order {
                    ByteOrder::Little => {
                        numbers.extend(items.map(|b| <$type>::from_le_bytes(*b) as f64))
                    }
                    ByteOrder::Big => {
                        numbers.extend(items.map(|b| <$type>::from_be_bytes(*b) as f64))
                    }
                }
            }};
        }
        match self {
            Self::I8 => decode_as!(i8),
            Self::U8 => decode_as!(u8),
            Self::I16 => decode_as!(i16),
            Self::U16 => decode_as!(u16),
            Self::I32 => decode_as!(i32),
            Self::U32 => decode_as!(u32),
            Self::I64 => decode_as!(i64),
            Self::U64 => decode_as!(u64),
            Self::F32 => decode_as!(f32),
            Self::F64 => decode_as!(f64),
        }
    }
}

/// The rows of a char array whose `units` are stored column by column.
///
/// Units of one byte are UTF-8 from Octave and Latin-1 from old MATLAB. Wider ones are UTF-16
/// units or whole code points.
pub(super) fn text_rows(
    units: &[f64],
    rows: usize,
    one_byte: bool,
    budget: &mut Budget,
) -> Result<Vec<String>> {
    if units.is_empty() {
        return Ok(Vec::new());
    }
    let mut lines = budget.vec(rows)?;
    for row in 0..rows {
        let codes = units.iter().skip(row).step_by(rows).map(|&unit| unit as u32);
        if one_byte && let Ok(line) = String::from_utf8(codes.clone().map(|c| c as u8).collect()) {
            lines.push(line);
            continue;
        }
        let mut utf16 = Vec::new();
        for code in codes {
            match char::from_u32(code) {
                Some(c) => utf16.extend_from_slice(c.encode_utf16(&mut [0; 2])),
                None => utf16.push(u16::try_from(code).unwrap_or(0xFFFD)),
            }
        }
        lines.push(String::from_utf16_lossy(&utf16));
    }
    Ok(lines)
}

/// Fills in a matrix from compressed sparse columns, as `ind2vec` makes for class targets.
pub(super) fn densify(
    dims: &[usize],
    row_of: &[f64],
    column_starts: &[f64],
    values: &[f64],
    budget: &mut Budget,
) -> Result<Vec<f64>> {
    let corrupt = || MatlabError::corrupt("the indices of a sparse matrix do not fit its size");
    let &[rows, columns] = dims else { return Err(corrupt()) };
    if column_starts.len() != columns + 1 || !column_starts.is_sorted() {
        return Err(corrupt());
    }
    let mut dense = budget.vec(rows * columns)?;
    dense.resize(rows * columns, 0.0);
    for (column, bounds) in column_starts.windows(2).enumerate() {
        for entry in bounds[0] as usize..bounds[1] as usize {
            let row = row_of.get(entry).filter(|row| (0.0..rows as f64).contains(row));
            let (row, value) = row.zip(values.get(entry)).ok_or_else(corrupt)?;
            dense[column * rows + *row as usize] = *value;
        }
    }
    Ok(dense)
}

pub(super) fn check_count(stored: usize, count: usize) -> Result<()> {
    if stored != count {
        return Err(MatlabError::corrupt(format!("an array of {count} elements holds {stored}")));
    }
    Ok(())
}
