//! Foreign, damaged and oversized files, and layouts that no fixture has.

use shallownet::matlab::{MatFile, Value};

use crate::{fixture, open};

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    MatFile::from_bytes(bytes).unwrap_err().to_string()
}

fn element(kind: u32, data: &[u8]) -> Vec<u8> {
    let mut bytes = [&kind.to_le_bytes(), &(data.len() as u32).to_le_bytes(), data].concat();
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes
}

/// An array named `x` of a class (1 cell, 4 char, 6 double).
fn array(class: u8, dims: &[u32], contents: &[u8]) -> Vec<u8> {
    let dims: Vec<_> = dims.iter().flat_map(|size| size.to_le_bytes()).collect();
    let flags = element(6, &[class, 0, 0, 0, 0, 0, 0, 0]);
    element(14, &[flags, element(5, &dims), element(1, b"x"), contents.to_vec()].concat())
}

fn read(array: &[u8]) -> Result<Value, String> {
    let file = MatFile::from_bytes([&bytes("values_v6.mat")[..128], array].concat());
    file.and_then(|file| file.get("x")).map_err(|error| error.to_string())
}

#[test]
fn a_foreign_file_is_named() {
    for (contents, found) in [
        (&bytes("version4.mat")[..], "a version 4 MAT-file; save it again with `save -v7`"),
        (b"# Created by Octave 7.3.0\n", "in Octave's text format; save it again with `save -v7`"),
        (&bytes("values_v73.mat")[512..], "a plain HDF5 file; save it again with `save -v7`"),
        (b"version https://git-lfs.", "a Git LFS pointer; fetch the file with `git lfs pull`"),
        (b"\n<!DOCTYPE html>", "an HTML or XML page"),
        (b"   1.0e+00   2.0e+00\r\n", "plain text"),
        (&[0; 300], "of an unknown binary format"),
        (b"", "empty"),
    ] {
        assert_eq!(refusal(contents), format!("not a MAT-file of version 5 to 7.3: it is {found}"));
    }
}

#[test]
fn a_missing_file_is_named() {
    let message = MatFile::open("absent.mat").unwrap_err().to_string();
    assert!(message.starts_with("cannot read absent.mat: "), "{message}");
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for name in ["network_v6.mat", "network_v73.mat"] {
        let whole = bytes(name);
        for length in (10..whole.len()).step_by(53) {
            let message = refusal(&whole[..length]);
            let expected =
                format!("the MAT-file is truncated: it has {length} bytes but needs at least ");
            assert!(message.starts_with(&expected), "{name}: {message}");
        }
    }
}

#[test]
fn the_checksum_is_verified_beyond_the_value_asked_for() {
    let mut damaged = bytes("networks_v7.mat");
    *damaged.last_mut().unwrap() ^= 1;
    let file = MatFile::from_bytes(damaged).unwrap();
    assert_eq!(
        file.get("refused.dist").unwrap_err().to_string(),
        "the MAT-file is corrupt: in `refused`, the compressed data is damaged"
    );
    assert_eq!(file.get("fit").unwrap().class(), "network");
}

#[test]
fn a_size_that_the_contents_do_not_bear_out_is_refused() {
    let one = element(9, &1_f64.to_le_bytes());
    for (array, cause) in [
        (array(6, &[40_000, 40_000], &one), "in `x`, an array of 1600000000 elements holds 1"),
        (
            array(1, &[40_000, 40_000], &[]),
            "in `x`, a cell or struct array is larger than its contents",
        ),
        (array(6, &[1, 1], &one[..8]), "in `x`, an element is longer than the array that holds it"),
        (array(6, &[1 << 30; 3], &one), "an array has an impossible size"),
    ] {
        assert_eq!(read(&array).unwrap_err(), format!("the MAT-file is corrupt: {cause}"));
    }
    assert_eq!(
        read(&array(6, &[1; 65], &one)).unwrap_err(),
        "an array exceeds the limit of 64 dimensions"
    );
}

#[test]
fn nesting_and_cycles_stop_at_the_limit() {
    let nested =
        |levels| (0..levels).fold(array(6, &[0, 0], &[]), |inner, _| array(1, &[1, 1], &inner));
    let limit = "the nesting of cells and structs (or a cycle of references) exceeds the limit of 100 levels";
    assert!(read(&nested(100)).is_ok());
    assert_eq!(read(&nested(101)).unwrap_err(), limit);
    assert_eq!(open("cycle_v73.mat").get("loop").unwrap_err().to_string(), limit);
}

#[test]
fn text_is_read_in_every_encoding() {
    let utf16: Vec<_> = "é𝜇".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf32: Vec<_> = "é𝜇".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for (kind, length, data, expected) in [
        (1, 2, &b"\xe9a"[..], "éa"),
        (2, 2, b"\xe9a", "éa"),
        (4, 3, &utf16, "é𝜇"),
        (16, 2, "é𝜇".as_bytes(), "é𝜇"),
        (16, 3, "é𝜇".as_bytes(), "é𝜇"),
        (16, 6, "é𝜇".as_bytes(), "é𝜇"),
        (17, 3, &utf16, "é𝜇"),
        (18, 2, &utf32, "é𝜇"),
    ] {
        assert_eq!(
            read(&array(4, &[1, length], &element(kind, data))).unwrap().text(),
            Some(expected)
        );
    }
}

#[test]
fn the_first_layout_of_version_7_3_is_refused_and_never_misread() {
    let mut early = bytes("early_v73.mat");
    assert_eq!(
        MatFile::from_bytes(&early[..]).unwrap_err().to_string(),
        "the MAT-file has the HDF5 layout of the first releases with version 7.3; save it again with `save -v7`"
    );
    // Without the header's word for it, and long enough that a misread address lies in the file.
    early[..116].fill(b' ');
    let mut long = vec![0; 300 << 20];
    long[..early.len()].copy_from_slice(&early);
    let error = MatFile::from_bytes(long).unwrap().get("x").unwrap_err();
    assert!(error.to_string().ends_with("an array and its storage differ in size"), "{error}");
}
