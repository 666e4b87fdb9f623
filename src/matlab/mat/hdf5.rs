//! The objects of an HDF5 file, each read within the budget.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hdf5_reader::messages::{HdfMessage, layout::DataLayout};
use hdf5_reader::reference::read_object_references;
use hdf5_reader::{Attribute, Hdf5File, OpenOptions, RangeRequestStorage};
pub(super) use hdf5_reader::{Dataset, Datatype as Kind, group::Group};

use super::Source;
use super::decode::{ByteOrder, Storage};
use super::limits::{self, Budget};
use crate::MatlabError;
use crate::matlab::Result;

/// MATLAB's 512-byte header and HDF5's superblock, which states the length of the file.
const SUPERBLOCK_END: u64 = 512 + 96;

/// What the library holds for an open object: its parsed header.
type OpenObject = [u8; 1024];

pub(super) enum Object {
    Group(Group),
    Dataset(Box<Dataset>),
}

pub(super) struct File {
    file: Hdf5File,
    pub root: Group,
    pub length: u64,
    /// Each object that a reference may lead to, by its address.
    referred: OnceLock<HashMap<u64, Object>>,
}

impl File {
    pub fn open(source: Box<dyn Source>, length: u64) -> Result<Self> {
        if length < SUPERBLOCK_END {
            return Err(MatlabError::Truncated { length, needed: SUPERBLOCK_END });
        }
        let source = Mutex::new(source);
        let storage = RangeRequestStorage::new(length, move |start, count| {
            let mut source = source.lock().unwrap_or_else(PoisonError::into_inner);
            let mut bytes = vec![0; count];
            source.seek(SeekFrom::Start(start))?;
            source.read_exact(&mut bytes)?;
            Ok(bytes)
        });
        let inflated = usize::try_from(length.saturating_mul(limits::INFLATION));
        // Each chunk is read once, so none is worth keeping.
        let options = OpenOptions::default()
            .with_chunk_cache_bytes(0)
            .with_max_chunk_bytes(inflated.unwrap_or(usize::MAX));
        let file = Hdf5File::from_storage_with_options(Arc::new(storage), options)
            .map_err(MatlabError::corrupt)?;
        let needed = file.superblock().eof_address;
        if length < needed {
            return Err(MatlabError::Truncated { length, needed });
        }
        let root = file.root_group().map_err(MatlabError::corrupt)?;
        Ok(Self { file, root, length, referred: OnceLock::new() })
    }

    /// The members of a group, by name.
    pub fn members(&self, group: &Group, budget: &mut Budget) -> Result<Vec<(String, Object)>> {
        let (groups, datasets) = group.members().map_err(MatlabError::corrupt)?;
        budget.spend::<OpenObject>(datasets.len() + groups.len())?;
        let datasets = datasets.into_iter().map(|d| (d.name().into(), Object::Dataset(d.into())));
        let groups = groups.into_iter().map(|group| (group.name().into(), Object::Group(group)));
        let mut members: Vec<(String, _)> = datasets.chain(groups).collect();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(members)
    }

    /// What the elements of a dataset of references lead to.
    pub fn references(&self, dataset: &Dataset, budget: &mut Budget) -> Result<Vec<&Object>> {
        let astray = || MatlabError::corrupt("a reference leads to neither an array nor a struct");
        if !matches!(dataset.dtype(), Kind::Reference { size, .. } if *size == self.root.offset_size())
        {
            return Err(astray());
        }
        budget.spend::<OpenObject>(self.admit(dataset)?)?;
        let bytes = dataset.read_raw_bytes().map_err(MatlabError::corrupt)?;
        let addresses = read_object_references(&bytes, self.root.offset_size());
        let referred = self.referred(budget)?;
        let follow = |address| referred.get(&address).ok_or_else(astray);
        addresses.map_err(MatlabError::corrupt)?.into_iter().map(follow).collect()
    }

    /// The library opens objects only by name. MATLAB keeps all that are referred to in one group.
    fn referred(&self, budget: &mut Budget) -> Result<&HashMap<u64, Object>> {
        if let Some(referred) = self.referred.get() {
            return Ok(referred);
        }
        let group = self.root.group("#refs#").map_err(MatlabError::corrupt)?;
        let by_address =
            self.members(&group, budget)?.into_iter().map(|(_, object)| match &object {
                Object::Group(group) => (group.address(), object),
                Object::Dataset(dataset) => (dataset.address(), object),
            });
        Ok(self.referred.get_or_init(|| by_address.collect()))
    }

    pub fn numbers(&self, dataset: &Dataset, budget: &mut Budget) -> Result<Vec<f64>> {
        let (storage, order) = storage_of(dataset.dtype())
            .ok_or_else(|| MatlabError::corrupt("an array of numbers holds something else"))?;
        let mut numbers = budget.vec(self.admit(dataset)?)?;
        storage.decode(
            &dataset.read_raw_bytes().map_err(MatlabError::corrupt)?,
            order,
            &mut numbers,
        );
        Ok(numbers)
    }

    /// An attribute that lists names, each as a sequence of characters.
    pub fn names(&self, of: &Attributes, name: &str, budget: &mut Budget) -> Result<Vec<String>> {
        let Some(list) = of.find(name).filter(|own| matches!(own.datatype, Kind::VarLen { .. }))
        else {
            return Ok(Vec::new());
        };
        // A length, the address of a heap and an index into it.
        let references = list.raw_data.chunks_exact(8 + usize::from(self.root.offset_size()));
        references
            .map(|reference| {
                let bytes = self.root.resolve_vlen_reference_bytes(reference, 1);
                let bytes = bytes.map_err(MatlabError::corrupt)?;
                budget.spend::<u8>(bytes.len())?;
                Ok(String::from_utf8_lossy(&bytes).into())
            })
            .collect()
    }

    /// The number of elements, once it is sure that the file could hold them.
    fn admit(&self, dataset: &Dataset) -> Result<usize> {
        let bytes = dataset.raw_byte_len().map_err(MatlabError::corrupt)?;
        if bytes as u64 > self.length.saturating_mul(limits::INFLATION) {
            return Err(MatlabError::corrupt("an array is larger than the file could hold"));
        }
        // An early layout that is misread gives a wrong address, and shows in a wrong size.
        let header =
            self.file.get_or_parse_header(dataset.address()).map_err(MatlabError::corrupt)?;
        for message in &header.messages {
            if let HdfMessage::DataLayout(own) = message
                && matches!(own.layout, DataLayout::Contiguous { size, .. } if size != bytes as u64)
            {
                return Err(MatlabError::corrupt("an array and its storage differ in size"));
            }
        }
        let count: usize = limits::checked_dims(dataset.shape().iter().copied())?.iter().product();
        let stored = dataset.num_elements().map_err(MatlabError::corrupt)?;
        super::decode::check_count(stored as usize, count)?;
        Ok(count)
    }
}

fn storage_of(kind: &Kind) -> Option<(Storage, ByteOrder)> {
    use Storage::*;
    let (choices, size, order): (&[_], _, _) = match *kind {
        // Writers other than MATLAB store logical values so.
        Kind::Enum { ref base, .. } => return storage_of(base),
        Kind::FloatingPoint { size, byte_order } => (&[F32, F64], size, byte_order),
        Kind::FixedPoint { size, signed, byte_order } => {
            (if signed { &[I8, I16, I32, I64] } else { &[U8, U16, U32, U64] }, size, byte_order)
        }
        _ => return None,
    };
    let storage = choices.iter().find(|storage| storage.width() == usize::from(size))?;
    let is_big = order == hdf5_reader::ByteOrder::BigEndian;
    Some((*storage, if is_big { ByteOrder::Big } else { ByteOrder::Little }))
}

pub(super) struct Attributes(pub Vec<Attribute>);

impl Attributes {
    pub fn of_group(group: &Group) -> Result<Self> {
        group.attributes().map(Self).map_err(MatlabError::corrupt)
    }

    fn find(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.find(name)?.read_string().ok()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        Some(self.find(name)?.read_as_f64().ok()? as u64)
    }
}
