//! Images and their targets from MATLAB's .mat files and NumPy's .npz files.

use std::io::{Cursor, Read};
use std::path::Path;

use ndarray::{Array2, Array4, ArrayD, Axis, ShapeBuilder};
use zip::ZipArchive;

use super::npy::{Fault, Npy};
use crate::error::{DeepError, Error, Result, dimensions};
use crate::matlab::MatFile;

/// The most bytes of one array in an .npz file, once it is unpacked.
const LARGEST: u64 = 8_000_000_000;

/// Reads the arrays of these names from a .mat or .npz file, for [`trainnet`](crate::deep::trainnet).
///
/// The images are returned as samples × height × width × channels. An .npz file holds them so, and a
/// .mat file as height × width × channels × samples. Either may leave out a single channel. Images
/// of 8 or 16 unsigned bits are divided by 255 or 65,535. The targets get a row for each image.
///
/// ```no_run
/// let (x, t) = shallownet::table::read_images("DigitsDataTrain.mat", "XTrain", "anglesTrain")?;
/// # Ok::<(), shallownet::Error>(())
/// ```
pub fn read_images(
    path: impl AsRef<Path>,
    images: &str,
    targets: &str,
) -> Result<(Array4<f32>, Array2<f32>)> {
    read(path.as_ref(), [images, targets])
}

/// An array, and the value of white if it is an image.
type Found = (ArrayD<f32>, f32);

fn read(path: &Path, names: [&str; 2]) -> Result<(Array4<f32>, Array2<f32>)> {
    let fault = |reason: String| Error::from(DeepError::File { path: path.into(), reason });
    let bytes = std::fs::read(path).map_err(|source| Error::Read { path: path.into(), source })?;
    let from_numpy = bytes.starts_with(b"PK");
    let [x, t] = if from_numpy {
        let mut archive =
            ZipArchive::new(Cursor::new(&bytes[..])).map_err(|e| fault(e.to_string()))?;
        names.map(|name| npz_array(&mut archive, name).map_err(|e| fault(format!("`{name}`: {e}"))))
    } else {
        let file = MatFile::from_bytes(bytes).map_err(|error| fault(error.to_string()))?;
        names.map(|name| mat_array(&file, name).map_err(|error| fault(error.to_string())))
    };
    let ((mut x, white), (mut t, _)) = (x?, t?);

    let found = [&x, &t].map(|array| dimensions(array.shape()));
    if x.ndim() == 3 {
        x.insert_axis_inplace(Axis(if from_numpy { 3 } else { 2 }));
    }
    let x: Array4<f32> = x.into_dimensionality().map_err(|_| {
        fault(format!("`{}` is {}, but images need 3 or 4 dimensions", names[0], found[0]))
    })?;
    let x = if from_numpy { x } else { x.permuted_axes([3, 0, 1, 2]) };
    let samples = x.len_of(Axis(0));
    if t.ndim() == 1 {
        t.insert_axis_inplace(Axis(1));
    }
    let t = match t.into_dimensionality::<ndarray::Ix2>() {
        Ok(t) if t.nrows() == samples => t,
        Ok(t) if t.ncols() == samples => t.reversed_axes(),
        _ => {
            let ([images, targets], [x, t]) = (names, found);
            let reason = format!("`{images}` ({x}) holds {samples} images, but `{targets}` is {t}");
            return Err(fault(reason));
        }
    };
    Ok((x.as_standard_layout().into_owned() / white, t.as_standard_layout().into_owned()))
}

fn mat_array(file: &MatFile, name: &str) -> Result<Found> {
    let value = file.get(name)?;
    let white = match value.class() {
        "uint8" => u8::MAX.into(),
        "uint16" => u16::MAX.into(),
        _ => 1.0,
    };
    Ok((value.to_array()?.mapv(|value| value as f32), white))
}

type Failure = Box<dyn std::error::Error>;

fn npz_array(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Found, Failure> {
    let Some(index) = archive.index_for_name(&format!("{name}.npy")) else {
        let names = archive.file_names().flatten().take(20);
        let names = Vec::from_iter(names.map(|name| name.trim_end_matches(".npy").to_owned()));
        return Err(format!("there is no such array; the file has {}", names.join(", ")).into());
    };
    let (entry, mut bytes) = (archive.by_index(index)?, Vec::new());
    if entry.size() > LARGEST {
        return Err(format!("it is past the limit of {LARGEST} bytes").into());
    }
    entry.take(LARGEST).read_to_end(&mut bytes)?;
    let unsuitable = |found| format!("it is {found}; save it as uint8 or float32");
    let (mut data, mut values) = (&bytes[..], Vec::new());
    let mut array = Npy::open(&mut data, bytes.len() as u64).map_err(|fault| match fault {
        Fault::Damaged(cause) => cause.into(),
        Fault::Unsuitable(found) => unsuitable(found),
    })?;
    let white = match array.kind.get(1..) {
        _ if !array.names.is_empty() => return Err(unsuitable("an array of records".into()).into()),
        Some("u1") => u8::MAX.into(),
        Some("u2") => u16::MAX.into(),
        _ => 1.0,
    };
    let count = array.shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
    values.reserve_exact(count);
    array.read(count, 1, &mut |block| values.extend(block.iter().map(|&value| value as f32)))?;
    Ok((ArrayD::from_shape_vec(array.shape.set_f(array.fortran_order), values)?, white))
}
