//! What each command reads, calls and writes.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use serde::Serialize;
use shallownet::{Ensemble, MatlabError, Network};
use shallownet_cli::{Error, FitSummary, Job, Result, Tables};

use super::arguments::{data_settings, fit_settings, predict_settings, value, values_of};
use super::output::{Destination, print, tell, tell_notes, to_stdout};
use super::progress;

/// Carries out the command line.
pub fn run(matches: &ArgMatches) -> Result<()> {
    let (name, matches) = matches.subcommand().expect("a command is required");
    if let Some(threads) = value::<NonZeroUsize>(matches, "threads") {
        // Reading, training and writing all work in this pool.
        let threads = threads.min(std::thread::available_parallelism().unwrap_or(threads));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).use_current_thread();
        pool.build_global().map_err(|error| Error::Usage(format!("--threads: {error}")))?;
    }
    if name == "export" {
        return super::export::run(matches, model(matches)?);
    }
    let files = Files::new(name, matches)?;
    match name {
        "fit" => fit(matches, &files),
        "predict" => predict(matches, &files),
        "test" => test(matches, &files),
        "view" => print(&shallownet_cli::view(&model(matches)?)?),
        "app" => crate::app::run(matches),
        "import" => import(matches, &files),
        _ => unreachable!("every command is listed"),
    }
}

/// The files that a command writes.
struct Files {
    out: Option<Destination>,
    report: Option<Destination>,
}

impl Files {
    fn new(command: &str, matches: &ArgMatches) -> Result<Self> {
        let inputs = ["MODEL", "DATA", "FILE", "targets", "from"];
        let mut taken: Vec<PathBuf> =
            inputs.iter().flat_map(|name| values_of(matches, name)).collect();
        if taken.contains(&"-".into()) {
            // Where the system has this name, it leads to any file that is redirected.
            taken.push("/dev/stdin".into());
        }
        let mut destination = |name| {
            let Some(path) = value::<PathBuf>(matches, name) else { return Ok(None) };
            if path == Path::new("-") {
                let message = format!("--{name} takes the name of a file, not -");
                return if command == "predict" { Ok(None) } else { Err(Error::Usage(message)) };
            }
            if has_extension(&path, &["xlsx", "xls", "ods", "mat", "npy"]) {
                return Err(Error::Usage(format!(
                    "--{name} {}: models are JSON, predictions CSV and reports HTML, so this name \
                     would mislead",
                    path.display()
                )));
            }
            let destination = Destination::new(&path, &taken)?;
            taken.push(destination.path().into());
            Ok(Some(destination))
        };
        Ok(Self { out: destination("out")?, report: destination("report")? })
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}

fn model(matches: &ArgMatches) -> Result<Ensemble> {
    load(&value::<PathBuf>(matches, "MODEL").expect("it is required"))
}

/// A model that training can go on from.
fn load_network(path: &Path) -> Result<Network> {
    match load(path)?.members() {
        [only] => Ok(only.clone()),
        members => Err(Error::File(format!(
            "{} is an ensemble of {} networks, and --from trains only a single one; run --auto \
             again on all the data",
            path.display(),
            members.len()
        ))),
    }
}

fn load(path: &Path) -> Result<Ensemble> {
    Ensemble::load(path).map_err(|error| match error {
        shallownet::Error::DamagedModel { .. } if has_extension(path, &["mat", "m"]) => {
            Error::File(format!(
                "{} is MATLAB's; make a model file of it with `shallownet import`",
                path.display()
            ))
        }
        shallownet::Error::DamagedModel { .. }
            if has_extension(path, &["csv", "tsv", "txt", "xlsx", "xls", "ods", "npy"]) =>
        {
            Error::File(format!("{error}; the model comes first, and then the data"))
        }
        error => error.into(),
    })
}

fn print_results(matches: &ArgMatches, results: &(impl Serialize + ToString)) -> Result<()> {
    if !matches.get_flag("json") {
        return print(&results.to_string());
    }
    print(&serde_json::to_string_pretty(results).expect("results are plain data"))
}

fn fit(matches: &ArgMatches, files: &Files) -> Result<()> {
    let settings = fit_settings(matches);
    let from = settings.from.as_deref().map(load_network).transpose()?;
    let job = Job::new(&settings, &Tables::read(&settings.data)?, from)?;
    tell_notes(&job.notes);
    let (told, epochs) = (job.notes.len(), job.net.settings().trainer.limits.epochs);
    if settings.auto {
        let found = job.search(progress::of_search())?;
        tell_notes(&found.notes[told..]);
        let model = || Ok(found.choice.model.to_json()?);
        return deliver(matches, files, &found.summary(), [&model, &|| found.report()]);
    }
    let fit = job.train(progress::observer(epochs))?;
    tell_notes(&fit.notes[told..]);
    deliver(matches, files, &fit.summary(), [&|| Ok(fit.model()?.to_json()?), &|| fit.report()])
}

/// Prints the results of a fit, and makes and writes the files that were asked for.
fn deliver(
    matches: &ArgMatches,
    files: &Files,
    summary: &FitSummary,
    [model, report]: [&dyn Fn() -> Result<String>; 2],
) -> Result<()> {
    // A file that cannot be written must not cost the user the other results.
    let saved = files.out.iter().try_for_each(|out| out.write(model()?.as_bytes()));
    let printed = print_results(matches, summary);
    let reported = files.report.iter().try_for_each(|out| out.write(report()?.as_bytes()));
    if files.out.is_none() && std::io::stderr().is_terminal() {
        tell("note", "the model was not saved; to keep it, repeat with this --seed and --out FILE");
    }
    saved.and(printed).and(reported)
}

fn predict(matches: &ArgMatches, files: &Files) -> Result<()> {
    let (net, settings) = (model(matches)?, predict_settings(matches));
    let predictions = shallownet_cli::predict(&net, &Tables::read(&settings.data)?, &settings)?;
    tell_notes(&predictions.notes);
    let Some(out) = &files.out else { return to_stdout(|out| predictions.write_csv(out)) };
    let mut bytes = Vec::new();
    predictions.write_csv(&mut bytes).expect("a vector takes any bytes");
    out.write(&bytes)
}

fn test(matches: &ArgMatches, files: &Files) -> Result<()> {
    let (net, settings) = (model(matches)?, data_settings(matches));
    let test = shallownet_cli::test(&net, &Tables::read(&settings)?, &settings)?;
    tell_notes(&test.summary.notes);
    print_results(matches, &test.summary)?;
    files.report.iter().try_for_each(|out| out.write(test.report()?.as_bytes()))
}

fn import(matches: &ArgMatches, files: &Files) -> Result<()> {
    let path: PathBuf = value(matches, "FILE").expect("it is required");
    let import = shallownet::matlab::import(&path, value::<String>(matches, "var").as_deref());
    let import = import.map_err(|error| {
        let file = path.display();
        Error::File(match error {
            shallownet::Error::Read { .. } => error.to_string(),
            shallownet::Error::Matlab(MatlabError::SeveralNetworks { .. }) => {
                format!("{file}: {error}, with --var")
            }
            _ => format!("{file}: {error}"),
        })
    })?;
    let net = import.network;
    tell_notes(&import.notes);
    files.out.iter().try_for_each(|out| out.write(net.to_json()?.as_bytes()))?;
    print(&net.to_string())
}
