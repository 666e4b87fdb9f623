//! The `export` command.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Command, value_parser};
use shallownet::export::{Format, Options};
use shallownet::{Ensemble, Loop};
use shallownet_cli::{Error, Result, with_loop};

use super::arguments::{feedback, file, flag, model, option, value, values_of};
use super::commands::has_extension;
use super::output::{Destination, print, tell, tell_notes, to_stdout};

const EXAMPLES: &str = "\
Examples:
  shallownet export model.json --to c --float --out sensor.c     (and sensor.h)
  shallownet export narx.json --to fmu --sample-time 0.5 --out plant.fmu
  shallownet export model.json --to equation --out -

Every export includes the scaling: it takes and gives values in the units of the data.";

/// Files of data and models, which an export under the wrong ending could replace.
const DATA_EXTENSIONS: [&str; 6] = ["json", "mat", "npy", "ods", "tsv", "xls"];

pub fn command() -> Command {
    // The parser of possible values wants names that live as long as the program.
    let names = Format::ALL.iter().map(|format| &*format.to_string().leak());
    let formats = PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>());
    let out = "The file, whose name also names its functions; a folder; or - for standard output";
    Command::new("export")
        .about("Write a model as code, a workbook, ONNX, a simulation block or equations")
        .after_help(EXAMPLES)
        .args([
            model(),
            option("to", "FORMAT", "What to write")
                .value_parser(formats)
                .ignore_case(true)
                .required(true),
            file("out", "PATH", out).required(true),
            feedback("Fed measured targets, or running freely [default: as the model was saved]"),
            flag("float", "Single precision, for c, rust and onnx"),
            option("sample-time", "S", "The time between the steps of an fmu [default: 1]")
                .value_parser(value_parser!(f64))
                .allow_negative_numbers(true),
        ])
}

pub fn run(matches: &ArgMatches, model: impl Into<Ensemble>) -> Result<()> {
    let format: Format = value(matches, "to").expect("it is required");
    let path: PathBuf = value(matches, "out").expect("it is required");
    let mut options = Options::from(format);
    (options.float, options.sample_time) =
        (matches.get_flag("float"), value(matches, "sample-time"));
    let model = in_loop(model.into(), value(matches, "loop"))?;
    if format == Format::Fmu && options.sample_time.is_none() && model.first().graph().depth() > 0 {
        tell("note", "the block steps once a unit of time; give the data's with --sample-time");
    }

    if path == Path::new("-") {
        let bytes = one_file(&model, options)?;
        return to_stdout(|out| out.write_all(&bytes));
    }
    let mut target = path.clone();
    if !path.is_dir() {
        check_extension(&path, format)?;
        let destination = Destination::new(&path, &values_of(matches, "MODEL"))?;
        if path.exists() && !path.is_file() {
            return destination.write(&one_file(&model, options)?);
        }
        if path.is_symlink() {
            target = destination.path().into();
        }
    }
    let export = model.export(options, target)?;
    tell_notes(&export.notes);
    export.files.iter().try_for_each(|(name, _)| print(&format!("wrote {name}")))
}

fn in_loop(model: Ensemble, wanted: Option<Loop>) -> Result<Ensemble> {
    let own = model.first().graph().output_feedback();
    let note = match own.map(|own| wanted.unwrap_or(own)) {
        None => wanted.map(|_| "the model does not feed its output back, so --loop has no effect"),
        Some(Loop::Open) => {
            Some("open loop: the export takes the measured targets as its last inputs")
        }
        Some(Loop::Closed) => Some("closed loop: the export runs freely on its own outputs"),
    };
    note.inspect(|note| tell("note", note));
    with_loop(model, own.and(wanted))
}

/// The export for a stream, which can carry only one file.
fn one_file(model: &Ensemble, options: Options) -> Result<Vec<u8>> {
    let export = model.export_files(options, "model")?;
    tell_notes(&export.notes);
    match <[_; 1]>::try_from(export.files) {
        Ok([(_, bytes)]) => Ok(bytes),
        Err(_) => Err(Error::Usage(format!(
            "--to {} writes two files, so --out must name a file or a folder",
            options.format
        ))),
    }
}

fn check_extension(path: &Path, format: Format) -> Result<()> {
    let others = Format::ALL.iter().filter(|&&other| other != format);
    let others: Vec<_> = others.map(|other| other.extension()).chain(DATA_EXTENSIONS).collect();
    if !has_extension(path, &others) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "--out {}: --to {format} writes a .{} file, so this name would mislead",
        path.display(),
        format.extension()
    )))
}
