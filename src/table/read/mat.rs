//! A variable of a MATLAB file: a numeric matrix or a cell array of time steps.

use ndarray::{Array2, Axis, concatenate};

use crate::{
    Result, TableFault, TablePart,
    matlab::{MatFile, Value},
    table::{ReadOptions, Table, origin::Source},
};

const FORMAT: &str = "a table";

pub(super) fn read(
    open: &dyn Fn() -> Result<MatFile>,
    source: Source,
    options: &ReadOptions,
) -> Result<Table> {
    let damaged = |error| source.damaged(FORMAT, error);
    let file = open().map_err(damaged)?;
    if let Some(path) = &options.var {
        return of_value(&file.get(path).map_err(damaged)?, path, &source);
    }
    let (mut paths, mut first) = (Vec::new(), None);
    for variable in file.variables().iter().filter(|variable| variable.class != "network") {
        let value = file.get(&variable.name).map_err(damaged)?;
        find_tables(&value, variable.name.clone(), &mut |path, value| {
            first.get_or_insert_with(|| of_value(value, &path, &source));
            paths.push(path);
        });
    }
    match first {
        None => Err(source.error(TableFault::NoVariable)),
        Some(only) if paths.len() == 1 => only,
        Some(_) => Err(source.error(TableFault::SeveralVariables { variables: paths })),
    }
}

fn of_value(value: &Value, path: &str, file: &Source) -> Result<Table> {
    let source = Source { part: TablePart::Variable(path.into()), ..file.clone() };
    if value.cells().is_some() {
        let sequences = value.to_sequences().map_err(|error| source.damaged(FORMAT, error))?;
        return of_sequences(&sequences, source);
    }
    let unsuitable = || source.error(TableFault::UnsuitableArray { found: format!("a {value}") });
    let matrix = value.matrix().ok_or_else(unsuitable)?;
    Table::of_array(source, matrix, &[])
}

/// Parallel sequences follow one another, with a gap between them.
fn of_sequences(sequences: &[Array2<f64>], source: Source) -> Result<Table> {
    let views: Vec<_> = sequences.iter().map(|sequence| sequence.view()).collect();
    let joined = concatenate(Axis(0), &views).map_err(|_| source.error(TableFault::Empty))?;
    let length = joined.nrows() / sequences.len();
    let mut table = Table::of_array(Source { transposed: false, ..source }, joined.view(), &[])?;
    table.steps = (0..joined.nrows()).map(|row| row + row / length).collect();
    Ok(table)
}

/// Single numbers are settings, not tables.
fn find_tables(value: &Value, path: String, found: &mut dyn FnMut(String, &Value)) {
    let is_matrix = |value: &Value| value.numbers().is_some() && value.dims().len() == 2;
    let is_steps = value.cells().is_some_and(|cells| cells.iter().all(is_matrix));
    if (is_matrix(value) || is_steps) && value.dims().iter().product::<usize>() > 1 {
        found(path, value);
    } else if value.class() == "struct" {
        for name in value.field_names().unwrap_or_default() {
            if let Some(field) = value.field(name) {
                find_tables(field, format!("{path}.{name}"), found);
            }
        }
    }
}
