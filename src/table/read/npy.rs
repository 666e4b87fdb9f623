//! A `.npy` file of one or two dimensions, or of named fields.

use std::io::Read;

use ndarray::ArrayView2;

use crate::table::column::{Column, append_rows};
use crate::table::npy::{Fault, Npy, describe};
use crate::table::{Table, origin::Source};
use crate::{Result, TableFault, TablePart};

const FORMAT: &str = "a .npy file";

pub(super) fn read(reader: &mut dyn Read, length: u64, mut source: Source) -> Result<Table> {
    source.part = TablePart::Array;
    let unsuitable = |found| source.error(TableFault::UnsuitableArray { found });
    let mut array = Npy::open(reader, length).map_err(|fault| match fault {
        Fault::Damaged(cause) => source.damaged(FORMAT, cause),
        Fault::Unsuitable(found) => unsuitable(found),
    })?;
    // Sizes of 1 change nothing in the order of the elements.
    let mut shape = array.shape.clone();
    while let Some(index) = shape.iter().rposition(|&n| n == 1).filter(|_| shape.len() > 2) {
        shape.remove(index);
    }
    // The file holds one line of values after another.
    let (lines, width, is_by_column) = match (shape.as_slice(), array.names.len()) {
        (&[rows], 0) => (rows, 1, false),
        (&[rows, columns], 0) if array.fortran_order => (columns, rows, true),
        (&[rows, columns], 0) => (rows, columns, false),
        (&[rows] | &[rows, 1], fields) => (rows, fields, false),
        _ => return Err(unsuitable(describe(&array.shape, &array.kind))),
    };
    if lines == 0 || width == 0 {
        return Err(source.error(TableFault::Empty));
    }
    let records = width / array.names.len().max(1);
    let names = if source.transposed { &[][..] } else { &array.names };
    let mut columns;
    let read = if is_by_column == source.transposed {
        columns = Column::several(width, lines, names);
        array.read(lines, records, &mut |values| {
            let block = ArrayView2::from_shape((values.len() / width, width), values);
            append_rows(&mut columns, block.expect("the lines are whole"));
        })
    } else {
        columns = Column::several(lines, width, names);
        columns.iter_mut().try_for_each(|column| {
            array.read(records, 1, &mut |values| column.extend_numbers(values.into()))
        })
    };
    read.map_err(|_| source.damaged(FORMAT, "it is cut short"))?;
    Ok(Table::of_columns(source, columns))
}
