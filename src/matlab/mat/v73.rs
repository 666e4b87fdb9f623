//! Version 7.3: MATLAB's conventions on top of HDF5.
//!
//! Arrays are datasets with their dimensions reversed, and structs are groups. A cell array holds
//! references, and so does each field of a struct array.

use std::collections::HashMap;

use super::hdf5::{Attributes, Dataset, File, Group, Kind, Object};
use super::limits::{self, Budget};
use super::path::Want;
use super::value::{self, Data, Value};
use super::{Source, Variable, decode};
use crate::MatlabError;
use crate::matlab::Result;

/// `MATLAB_object_decode` of an old-style object, which is laid out like a struct.
const OLD_STYLE_OBJECT: u64 = 2;

pub(super) struct Reader {
    file: File,
    variables: Vec<Object>,
}

impl Reader {
    pub(super) fn open(source: Box<dyn Source>, length: u64) -> Result<(Self, Vec<Variable>)> {
        let file = File::open(source, length)?;
        let mut parser = Parser::new(&file);
        let (mut variables, mut objects) = (Vec::new(), Vec::new());
        for (name, object) in file.members(&file.root, &mut parser.budget)? {
            // `#refs#` and `#subsystem#` hold the contents of cells and of opaque objects.
            if !name.starts_with('#') {
                variables.push(Variable::new(name, parser.value(&object, Some(Want::Header))?));
                objects.push(object);
            }
        }
        Ok((Self { file, variables: objects }, variables))
    }

    pub(super) fn read(&self, index: usize, want: Want<'_>) -> Result<Value> {
        Parser::new(&self.file).value(&self.variables[index], Some(want))
    }
}

struct Parser<'a> {
    file: &'a File,
    budget: Budget,
}

impl<'a> Parser<'a> {
    fn new(file: &'a File) -> Self {
        Self { file, budget: Budget::for_file(file.length) }
    }

    fn value(&mut self, object: &Object, want: Option<Want<'_>>) -> Result<Value> {
        let Some(want) = want else { return Ok(Value::SKIPPED) };
        self.budget.descend()?;
        let value = match object {
            Object::Group(group) => self.group(group, want),
            Object::Dataset(dataset) => self.dataset(dataset, want),
        };
        self.budget.ascend();
        value
    }

    fn dataset(&mut self, dataset: &Dataset, want: Want<'_>) -> Result<Value> {
        let attributes = Attributes(dataset.attributes());
        let mut class = class_of(&attributes);
        if class == "canonical empty" {
            return Ok(Value::empty());
        }
        if attributes.number("MATLAB_empty").is_some_and(|flag| flag != 0) {
            return self.empty(dataset, class, &attributes);
        }
        if attributes.has("MATLAB_object_decode") {
            return Ok(Value { class: class.into(), dims: Vec::new(), data: Data::Unread });
        }
        if matches!(dataset.dtype(), Kind::Compound { .. }) {
            class = format!("complex {class}");
        }
        let dims = dims_of(dataset)?;
        let data = match class.as_str() {
            _ if !want.opens(&class) => Data::Unread,
            "cell" => {
                let objects = self.references(dataset)?;
                let mut cells = self.budget.vec(objects.len())?;
                for (index, object) in objects.iter().enumerate() {
                    cells.push(self.value(object, want.of_cell(index, &dims))?);
                }
                Data::Cells(cells)
            }
            "char" => {
                let units = self.numbers(dataset)?;
                Data::Rows(decode::text_rows(&units, dims[0], false, &mut self.budget)?)
            }
            class if value::is_plain_array(class) => Data::Numbers(self.numbers(dataset)?),
            _ => Data::Unread,
        };
        Ok(Value { class: class.into(), dims, data })
    }

    /// An empty array stores its dimensions in place of its elements.
    fn empty(
        &mut self,
        dataset: &Dataset,
        class: String,
        attributes: &Attributes,
    ) -> Result<Value> {
        let dims = limits::checked_dims(self.numbers(dataset)?.iter().map(|&size| size as u64))?;
        let fields = |names| Data::Fields { names, values: Vec::new() };
        let data = match class.as_str() {
            // A struct without fields counts as empty at any size.
            "struct" if !dims.contains(&0) => fields(Vec::new()),
            "struct" => fields(self.field_order(attributes)?),
            class if class != "cell" && !value::is_plain_array(class) => Data::Unread,
            _ if !dims.contains(&0) => {
                return Err(MatlabError::corrupt("an empty array has elements"));
            }
            "cell" => Data::Cells(Vec::new()),
            "char" => Data::Rows(Vec::new()),
            _ => Data::Numbers(Vec::new()),
        };
        Ok(Value { class: class.into(), dims, data })
    }

    fn group(&mut self, group: &Group, want: Want<'_>) -> Result<Value> {
        let attributes = Attributes::of_group(group)?;
        let class = class_of(&attributes);
        if let Some(rows) = attributes.number("MATLAB_sparse") {
            return self.sparse(group, class, rows, want);
        }
        if class != "struct" && attributes.number("MATLAB_object_decode") != Some(OLD_STYLE_OBJECT)
        {
            return Ok(Value { class: class.into(), dims: vec![1, 1], data: Data::Unread });
        }
        let mut members = self.file.members(group, &mut self.budget)?;
        let order: HashMap<_, _> =
            self.field_order(&attributes)?.into_iter().zip(0_usize..).collect();
        members.sort_by_key(|(name, _)| order.get(name).copied().unwrap_or(usize::MAX));
        let (names, objects): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let array_dims = match objects.first() {
            Some(Object::Dataset(first)) if is_field_of_array(first) => Some(dims_of(first)?),
            _ => None,
        };
        let data = if want.opens(&class) {
            let want = want.within(&class);
            let values = match &array_dims {
                Some(dims) => self.array_fields(&names, &objects, dims, want)?,
                None => (names.iter().zip(&objects))
                    .map(|(name, object)| self.value(object, want.of_field(name, 0, &[1, 1])))
                    .collect::<Result<_>>()?,
            };
            Data::Fields { names, values }
        } else {
            Data::Unread
        };
        Ok(Value { class: class.into(), dims: array_dims.unwrap_or_else(|| vec![1, 1]), data })
    }

    fn array_fields(
        &mut self,
        names: &[String],
        fields: &[Object],
        dims: &[usize],
        want: Want<'_>,
    ) -> Result<Vec<Value>> {
        let count = names.len().saturating_mul(dims.iter().product());
        let mut values = self.budget.vec(count)?;
        values.resize(count, Value::SKIPPED);
        for (field, (name, object)) in names.iter().zip(fields).enumerate() {
            let objects = match object {
                Object::Dataset(dataset) if dims_of(dataset)? == dims => {
                    self.references(dataset)?
                }
                _ => {
                    return Err(MatlabError::corrupt(
                        "the fields of a struct array differ in size",
                    ));
                }
            };
            for (index, object) in objects.iter().enumerate() {
                values[index * names.len() + field] =
                    self.value(object, want.of_field(name, index, dims))?;
            }
        }
        Ok(values)
    }

    fn sparse(&mut self, group: &Group, class: String, rows: u64, want: Want<'_>) -> Result<Value> {
        let starts = group.dataset("jc").map_err(MatlabError::corrupt)?;
        let columns = dims_of(&starts)?.iter().product::<usize>().saturating_sub(1);
        let dims = limits::checked_dims([rows, columns as u64].into_iter())?;
        // A matrix of zeros has neither `ir` nor `data`.
        let entries = group.dataset("ir").ok().zip(group.dataset("data").ok());
        let complex =
            entries.as_ref().is_some_and(|(_, data)| matches!(data.dtype(), Kind::Compound { .. }));
        let class = if complex { format!("complex {class}") } else { class };
        let mut data = Data::Unread;
        if want.opens(&class) && !complex && self.budget.affords::<f64>(dims.iter().product()) {
            let (row_of, values) = match &entries {
                Some((row_of, values)) => (self.numbers(row_of)?, self.numbers(values)?),
                None => Default::default(),
            };
            let starts = self.numbers(&starts)?;
            data =
                Data::Numbers(decode::densify(&dims, &row_of, &starts, &values, &mut self.budget)?);
        }
        Ok(Value { class: class.into(), dims, data })
    }

    fn references(&mut self, dataset: &Dataset) -> Result<Vec<&'a Object>> {
        self.file.references(dataset, &mut self.budget)
    }

    fn numbers(&mut self, dataset: &Dataset) -> Result<Vec<f64>> {
        self.file.numbers(dataset, &mut self.budget)
    }

    fn field_order(&mut self, attributes: &Attributes) -> Result<Vec<String>> {
        self.file.names(attributes, "MATLAB_fields", &mut self.budget)
    }
}

fn dims_of(dataset: &Dataset) -> Result<Vec<usize>> {
    limits::checked_dims(dataset.shape().iter().rev().copied())
}

/// Such a field holds references like a cell array, but has no class.
fn is_field_of_array(dataset: &Dataset) -> bool {
    matches!(dataset.dtype(), Kind::Reference { .. })
        && !Attributes(dataset.attributes()).has("MATLAB_class")
}

fn class_of(attributes: &Attributes) -> String {
    attributes.text("MATLAB_class").unwrap_or_else(|| "HDF5 object".into())
}
