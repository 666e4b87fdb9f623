//! A run as the page describes it, as settings, and as a shell command.

use std::error::Error as _;

use clap::error::ContextKind;
use serde::{Deserialize, Serialize};
use shallownet_cli::FitSettings;

use super::routes::Fault;
use crate::terminal::{command, fit_settings};

/// The options that the page may give. The generated program can express each, and none is a path.
const OPTIONS: [&str; 22] = [
    "sheet",
    "var",
    "transpose",
    "decimal",
    "header",
    "targets-sheet",
    "targets-var",
    "target",
    "inputs",
    "net",
    "hidden",
    "delays",
    "feedback-delays",
    "loop",
    "trainer",
    "divide",
    "ratios",
    "epochs",
    "set",
    "seed",
    "matlab",
    "auto",
];
const SET_KEYS: [&str; 5] = ["ignored=", "categorical=", "transfer=", "max_fail=", "stop_after="];

/// An upload, or else a bundled set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub upload: Option<usize>,
}

/// The arguments of `shallownet fit`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub sources: Vec<Source>,
    pub targets: Option<Source>,
    /// Names without their dashes, and values as they were typed. A flag has no value.
    pub options: Vec<(String, Option<String>)>,
}

impl Request {
    pub fn settings(&self) -> Result<FitSettings, Fault> {
        for (name, value) in &self.options {
            let sets = |key: &&str| value.as_ref().is_some_and(|value| value.starts_with(key));
            if !OPTIONS.contains(&&**name) || name == "set" && !SET_KEYS.iter().any(sets) {
                return Err(Fault::new(400, format!("the app does not offer this --{name}")));
            }
        }
        let words =
            ["shallownet".into(), "fit".into()].into_iter().chain(self.arguments().concat());
        let matches = command().try_get_matches_from(words).map_err(|error| {
            let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
            let option = argument.as_deref().unwrap_or_default().trim_start_matches('-');
            let message = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            Fault::of_option(option.split(' ').next().unwrap_or_default(), message)
        })?;
        Ok(fit_settings(matches.subcommand_matches("fit").expect("that is the command")))
    }

    /// The request with `--name value` in place of any that it had.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.options.retain(|(own, _)| own != name);
        self.options.push((name.into(), Some(value.to_string())));
        self
    }

    /// Each file, and each option with its value.
    fn arguments(&self) -> Vec<Vec<String>> {
        let option = |name: &str, value: Option<String>| match value {
            None => vec![format!("--{name}")],
            Some(value) if value.starts_with('-') => vec![format!("--{name}={value}")],
            Some(value) => vec![format!("--{name}"), value],
        };
        let path = |Source { name, .. }: &Source| match name.starts_with('-') && name != "-" {
            true => format!("./{name}"),
            false => name.clone(),
        };
        let sources = self.sources.iter().map(|source| vec![path(source)]);
        let targets = self.targets.iter().map(|source| option("targets", Some(path(source))));
        let options = self.options.iter().map(|(name, value)| option(name, value.clone()));
        sources.chain(targets).chain(options).collect()
    }

    /// For a POSIX shell, in the folder of the files.
    pub fn shell_command(&self) -> String {
        const WIDTH: usize = 78;
        let mut lines = vec!["shallownet fit".to_owned()];
        for words in self.clone().with("out", "model.json").arguments() {
            let words = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");
            match lines.last_mut() {
                Some(line) if line.len() + words.len() < WIDTH => *line += &format!(" {words}"),
                _ => lines.push(format!("  {words}")),
            }
        }
        lines.join(" \\\n")
    }
}

fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./,:=".contains(c);
    match word.chars().all(is_plain) && !word.is_empty() && !word.starts_with('=') {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
