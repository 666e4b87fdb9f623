//! The command line, its help, and the settings that it fills in.

use std::borrow::Borrow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{IntoResettable, StyledStr};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use shallownet::table::ReadOptions;
use shallownet_cli::{DataSettings, FitSettings, PredictSettings, bundled_names, trainer_names};

use super::values;

const EXAMPLES: &str = "\
Examples:
  shallownet fit bodyfat
  shallownet fit plant.xlsx --target strength --out model.json --report report.html
  shallownet predict model.json new.csv --out predictions.csv
  shallownet test model.json later.csv

Exit status: 1 for a fault in a file or its contents, 2 for a malformed command line.";

const FIT_EXAMPLES: &str = "\
Examples:
  shallownet fit plant.xlsx --target strength --out model.json --report report.html
  shallownet fit plant.xlsx --target strength --auto --out model.json
  shallownet fit plant.csv --target strength,wear --hidden 20,5 --trainer br --seed 1
  shallownet fit parts.csv --target state           (a text target makes a classifier)
  shallownet fit run1.csv run2.csv --target level --net narxnet --delays 1:3
  shallownet fit data.mat --var x --targets data.mat --targets-var t --transpose
  shallownet fit more.csv --from model.json --set max_fail=20 --out better.json

Ctrl-C stops training and keeps the best model so far.";

const PREDICT_EXAMPLES: &str = "\
Examples:
  shallownet predict model.json new.csv > predictions.csv
  shallownet predict model.json new.csv --interval 0.95
  shallownet predict narx.json run3.csv --loop open --out one-step.csv
  shallownet predict nar.json history.csv --horizon 12

The CSV has a row for each row read: the predictions, then the row's number in DATA.";

const TEST_EXAMPLES: &str = "\
Examples:
  shallownet test model.json later.csv --report later.html
  shallownet test imported.json trials.csv --target strength --json";

const IMPORT_EXAMPLES: &str = "\
Examples:
  shallownet import trained.mat --var net --out model.json
  shallownet import myNeuralNetworkFunction.m --out model.json";

pub fn option(
    name: &'static str,
    value: &'static str,
    help: impl IntoResettable<StyledStr>,
) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

pub fn file(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).value_parser(value_parser!(PathBuf))
}

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn operand(name: &'static str, help: impl IntoResettable<StyledStr>) -> Arg {
    Arg::new(name).required(true).value_parser(value_parser!(PathBuf)).help(help)
}

fn in_lines<S: Borrow<str>>(names: &[S]) -> String {
    names.chunks(6).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n")
}

pub fn model() -> Arg {
    operand("MODEL", "A model file from `fit` or `import`")
}

fn data() -> Arg {
    let help = format!(
        "A table (CSV or other text, xlsx, xls, ods, .mat, .npy), - for standard input,\n\
         or a bundled set: {}",
        in_lines(&bundled_names())
    );
    operand("DATA", help)
}

pub fn feedback(help: &'static str) -> Arg {
    option("loop", "open|closed", help).value_parser(values::feedback)
}

fn threads() -> Arg {
    option("threads", "N", "The most threads to use; results do not depend on it [default: all]")
        .value_parser(value_parser!(NonZeroUsize))
}

fn results() -> [Arg; 2] {
    [
        file("report", "FILE.html", "Write the scores and plots as one web page"),
        flag("json", "Print the results as JSON"),
    ]
}

/// The options that go with any DATA. `target` and `inputs` are the help for those two.
fn with_data(command: Command, target: &'static str, inputs: &'static str) -> Command {
    command
        .next_help_heading("Columns (names, or numbers from 1, separated by commas)")
        .args([
            option("target", "COLS", target).action(ArgAction::Append),
            option("inputs", "COLS", inputs).action(ArgAction::Append),
            file("targets", "FILE", "Take the targets from a second file"),
        ])
        .next_help_heading("Reading")
        .args([
            option("sheet", "NAME", "The sheet of a workbook [default: the first with data]"),
            option("var", "PATH", "The variable of a .mat file, such as run.inputs"),
            flag("transpose", "Samples are in columns, as in MATLAB"),
            option("decimal", ".|,", "The decimal mark").value_parser(values::decimal),
            option("header", "yes|no", "Whether a row of names stands above the data")
                .value_parser(values::yes_or_no),
            option("targets-sheet", "NAME", "--sheet for the file of targets").requires("targets"),
            option("targets-var", "PATH", "--var for the file of targets").requires("targets"),
        ])
}

fn with_models_data(command: Command) -> Command {
    with_data(
        command,
        "Where the targets are, if not under the model's own names",
        "Where the inputs are, likewise, in the model's order",
    )
}

fn fit() -> Command {
    let command = Command::new("fit")
        .about("Train a network on one table, or on several recordings")
        .after_help(FIT_EXAMPLES)
        .args([data().num_args(1..), file("out", "MODEL", "Save the model")])
        .args(results())
        .arg(threads());
    let net = "fitnet, feedforwardnet, cascadeforwardnet or patternnet;\n\
               for a series, timedelaynet, distdelaynet, narxnet,\n\
               narnet, layrecnet or elmannet\n\
               [default: follows from the target and the delays]";
    let divide = "rand, stratified, block, int or train\n\
                  [default: rand; stratified for classes, block for a series]";
    let trainers = format!("{}\n[default: lm; scg for patternnet]", in_lines(&trainer_names()));
    let set = "Any option of the library, such as max_fail=20, transfer=logsig or ignored=COLS;\n\
               an unknown KEY lists them all";
    with_data(command, "What to predict", "What to predict it from [default: the other columns]")
        .next_help_heading("Network")
        .args([
            flag("auto", "Choose the sizes, delays and ensemble by cross-validation;\n--set takes effort=2, folds=10, members=5, groups=COL and stop_after=4"),
            option("net", "KIND", net).value_parser(values::kind),
            option("hidden", "SIZES", "Units in each hidden layer, as 20,5 [default: 10]")
                .value_parser(values::hidden),
            option("delays", "STEPS", "Input delays, as 0:2 or 1,2,12 [default: 1:2]")
                .value_parser(values::delays),
            option("feedback-delays", "STEPS", "Feedback delays [default: 1:2]")
                .value_parser(values::delays),
            feedback("`open` trains one step ahead only [default: closed]"),
            file("from", "MODEL", "Go on training this model").conflicts_with_all([
                "net",
                "hidden",
                "delays",
                "feedback-delays",
            ]),
        ])
        .next_help_heading("Training")
        .args([
            option("trainer", "NAME", trainers).value_parser(values::trainer),
            option("divide", "RULE", divide).value_parser(values::division),
            option(
                "ratios",
                "A,B,C",
                "Shares of training, validation and test [default: 70,15,15]",
            )
            .value_parser(values::ratios),
            option("epochs", "N", "The most epochs to run [default: 1000]")
                .value_parser(value_parser!(usize)),
            option("set", "KEY=VALUE", set)
                .action(ArgAction::Append)
                .value_parser(values::assignment),
            option(
                "seed",
                "N",
                "Fixes the split and the first weights [default: drawn, and shown]",
            )
            .value_parser(value_parser!(u64)),
            flag("matlab", "Use MATLAB's defaults"),
        ])
}

fn app() -> Command {
    let command = Command::new("app")
        .about("Fit a network in the browser, from a spreadsheet to an exported model")
        .after_help("Examples:\n  shallownet app\n  shallownet app plant.xlsx --target strength")
        .args([
            data().required(false).num_args(1..),
            flag("no-open", "Print the address, and start no browser"),
        ]);
    with_data(command, "What to predict [default: the last column]", "What to predict it from")
}

/// The whole command line.
pub fn command() -> Command {
    let predict = Command::new("predict")
        .about("Write a model's predictions for a table, as CSV")
        .after_help(PREDICT_EXAMPLES)
        .args([model(), data(), file("out", "FILE", "Write here, not to standard output")])
        .args([
            feedback("One step ahead, or running freely [default: as the model was saved]"),
            option("horizon", "N", "Forecast N steps past the last row")
                .value_parser(value_parser!(usize)),
            option("interval", "LEVEL", "Add bounds that hold this share of targets, such as 0.95")
                .value_parser(values::level),
            threads(),
        ]);
    let test = Command::new("test")
        .about("Score a model on a table that has targets")
        .after_help(TEST_EXAMPLES)
        .args([model(), data().num_args(1..)])
        .args(results())
        .arg(threads());
    let view = Command::new("view")
        .about("Show a model's layers, columns and options")
        .after_help("Example:\n  shallownet view model.json")
        .arg(model());
    let import = Command::new("import")
        .about("Turn a network trained in MATLAB into a model file")
        .after_help(IMPORT_EXAMPLES)
        .args([
            operand("FILE", "A .mat file that holds a network, or a .m file from genFunction"),
            option("var", "NAME", "The network's variable, if the file holds several"),
            file("out", "MODEL", "Save the model here").required(true),
        ]);
    Command::new("shallownet")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Fit shallow neural networks to spreadsheets and other tables")
        .after_help(EXAMPLES)
        .args_override_self(true)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([fit(), with_models_data(predict), with_models_data(test), view, import])
        .subcommand(super::export::command())
        .subcommand(app())
}

/// The value of an option, if the command has that option and it was given.
pub fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    values_of(matches, name).pop()
}

pub fn values_of<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
    if !matches.ids().any(|id| id == name) {
        return Vec::new();
    }
    matches.get_many(name).into_iter().flatten().cloned().collect()
}

pub fn data_settings(matches: &ArgMatches) -> DataSettings {
    let columns = |name| {
        let lists: Vec<String> = values_of(matches, name);
        (!lists.is_empty()).then(|| lists.join(","))
    };
    DataSettings {
        sources: values_of(matches, "DATA"),
        read: ReadOptions {
            sheet: value(matches, "sheet"),
            var: value(matches, "var"),
            transpose: matches.get_flag("transpose"),
            decimal: value(matches, "decimal"),
            header: value(matches, "header"),
        },
        target: columns("target"),
        inputs: columns("inputs"),
        targets: value(matches, "targets"),
        targets_sheet: value(matches, "targets-sheet"),
        targets_var: value(matches, "targets-var"),
    }
}

pub fn fit_settings(matches: &ArgMatches) -> FitSettings {
    FitSettings {
        data: data_settings(matches),
        from: value(matches, "from"),
        net: value(matches, "net"),
        hidden: value(matches, "hidden"),
        delays: value(matches, "delays"),
        feedback_delays: value(matches, "feedback-delays"),
        trainer: value(matches, "trainer"),
        divide: value(matches, "divide"),
        ratios: value(matches, "ratios"),
        epochs: value(matches, "epochs"),
        set: values_of(matches, "set"),
        feedback: value(matches, "loop"),
        seed: value(matches, "seed"),
        matlab: matches.get_flag("matlab"),
        auto: matches.get_flag("auto"),
    }
}

pub fn predict_settings(matches: &ArgMatches) -> PredictSettings {
    PredictSettings {
        data: data_settings(matches),
        feedback: value(matches, "loop"),
        horizon: value(matches, "horizon").unwrap_or(0),
        interval: value(matches, "interval"),
    }
}
