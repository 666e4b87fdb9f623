//! An export as one file to download.

use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use shallownet::export::{Export, Format, Options};
use shallownet::{Ensemble, Loop};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::routes::Fault;

#[derive(Deserialize)]
pub struct Order {
    format: String,
    name: String,
    float: bool,
    sample_time: Option<f64>,
    #[serde(rename = "loop")]
    feedback: Option<Loop>,
}

pub fn export(model: &Ensemble, order: &Order) -> Result<Value, Fault> {
    let mut options = Options::from(order.format.parse::<Format>()?);
    (options.float, options.sample_time) = (order.float, order.sample_time);
    let model = shallownet_cli::with_loop(model.clone(), order.feedback)?;
    let Export { files, notes, .. } = model.export_files(options, &order.name)?;
    let (file, bytes) = match <[_; 1]>::try_from(files) {
        Ok([only]) => only,
        Err(files) => {
            let bytes = zipped(&files).map_err(|error| Fault::new(500, error))?;
            (format!("{}-{}.zip", order.name, options.format), bytes)
        }
    };
    Ok(json!({ "file": file, "bytes": BASE64_STANDARD.encode(bytes), "notes": notes }))
}

fn zipped(files: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
