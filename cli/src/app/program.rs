//! The Rust program that repeats a run with the library alone.
//!
//! Text from the user's files appears only in string literals, written by `{:?}`.

use shallownet::data::{Column, Divide, Ratios};
use shallownet::table::{ColumnRef, ReadOptions, Table};
use shallownet::{Loop, Network};
use shallownet_cli::{FitSettings, Job, Kind, Tables};

use super::request::{Request, Source};
use super::routes::Fault;
use super::run::Run;
use super::session::targets_options;

const WIDTH: usize = 88;

pub fn program(
    request: &Request,
    settings: &FitSettings,
    tables: &Tables,
    run: &Run,
) -> Result<String, Fault> {
    let several = request.sources.len() > 1;
    let steps = [
        reading(request, settings, tables),
        choosing(run, settings, tables)?,
        drawing(settings, &Job::new(settings, tables, None)?.net, several)?,
        training(run, settings, several),
    ];
    let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
    let body: String = steps.join("\n\n").lines().map(indented).collect();
    let items = ["ColumnRef", "Decimal", "ReadOptions"];
    let used = items.into_iter().filter(|item| body.contains(&format!("{item}::")));
    let imports = Vec::from_iter(used.chain(["Selection", "Table"])).join(", ");
    Ok(format!(
        "use shallownet::prelude::*;\nuse shallownet::table::{{{imports}}};\n\n\
         fn main() -> Result<(), shallownet::Error> {{\n{body}}}\n"
    ))
}

/// `[a, b]`, on lines of its own if it is long.
fn list(items: impl IntoIterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    let short = format!("[{}]", items.join(", "));
    if 2 * short.len() < WIDTH {
        return short;
    }
    let mut lines = vec![String::new()];
    for item in items {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.len() + item.len() + 16 < WIDTH => {
                *line += &format!(" {item},");
            }
            _ => lines.push(format!(" {item},")),
        }
    }
    format!("[\n   {}\n]", lines.join("\n   "))
}

fn literal(text: &str) -> String {
    format!("{text:?}")
}

fn reading(request: &Request, settings: &FitSettings, tables: &Tables) -> String {
    let read = |source: &Source, options: &str| match &*source.name {
        "-" => {
            let bytes = "std::io::Read::bytes(std::io::stdin().lock()).collect::<std::io::Result<Vec<_>>>()";
            format!("Table::from_bytes(&{bytes}.expect(\"it is readable\"), \"-\", &{options})?")
        }
        name => format!("Table::read({name:?}, &{options})?"),
    };
    let tables = match &request.sources[..] {
        [Source { name, upload: None }] => return bundled(name, &tables.recordings()[0]),
        [only] => format!("let table = {};", read(only, "options")),
        all => format!("let tables = {};", list(all.iter().map(|file| read(file, "options")))),
    };
    let targets = request.targets.iter().map(|file| {
        let options = read_options(&targets_options(&settings.data));
        format!("\nlet options = {options};\nlet targets = {};", read(file, "options"))
    });
    let options = read_options(&settings.data.read);
    format!("let options = {options};\n{tables}{}", String::from_iter(targets))
}

fn read_options(options: &ReadOptions) -> String {
    let ReadOptions { sheet, var, transpose, decimal, header } = options;
    let fields = [
        sheet.as_ref().map(|sheet| format!("sheet: Some({sheet:?}.into())")),
        var.as_ref().map(|var| format!("var: Some({var:?}.into())")),
        transpose.then(|| "transpose: true".into()),
        decimal.map(|mark| format!("decimal: Some(Decimal::{mark:?})")),
        header.map(|header| format!("header: Some({header})")),
    ];
    match String::from_iter(fields.iter().flatten().map(|field| format!("    {field},\n"))) {
        fields if fields.is_empty() => "ReadOptions::default()".into(),
        fields => format!("ReadOptions {{\n{fields}    ..ReadOptions::default()\n}}"),
    }
}

fn bundled(name: &str, table: &Table) -> String {
    let mut names = Vec::from_iter(table.columns().filter_map(|(_, name)| name.map(literal)));
    let is_text = |cells: Vec<String>| cells[0].parse::<f64>().is_err();
    let label = table.preview(1).last().is_some_and(is_text).then(|| names.pop()).flatten();
    let load = match (&label, names.len()) {
        (None, 1) => format!("let values = datasets::{name}();"),
        (None, _) => format!(
            "let (x, t) = datasets::{name}();\n\
             let values = shallownet::ndarray::concatenate![Axis(1), x, t];"
        ),
        (Some(_), _) => format!(
            "let (values, t) = datasets::{name}();\n\
             let classes = vec2ind(t).into_iter().flatten();\n\
             let labels = Vec::from_iter(classes.map(|class| datasets::{}_CLASSES[class]));",
            name.to_uppercase()
        ),
    };
    let labels = label.map(|label| format!("\nlet table = table.with_labels({label}, &labels)?;"));
    format!(
        "{load}\nlet names = {};\n\
         let table = Table::from_array(values.view(), {name:?}, &names.map(String::from))?;{}",
        list(names),
        labels.unwrap_or_default()
    )
}

fn references<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    let columns = Vec::from_iter(columns);
    let (named, all) = (columns.iter().filter(|c| c.name.is_some()).count(), columns.len());
    let reference = |column: &&Column| match (&column.name, column.number.unwrap_or_default()) {
        (Some(name), _) if named == all => literal(name),
        (None, number) if named == 0 => number.to_string(),
        (Some(name), _) => format!("ColumnRef::from({name:?})"),
        (None, number) => format!("ColumnRef::from({number})"),
    };
    list(columns.iter().map(reference))
}

fn choosing(run: &Run, settings: &FitSettings, tables: &Tables) -> Result<String, Fault> {
    let schema = run.data().schema();
    // The schema does not number the columns of a second table.
    let targets = match (tables.targets(), settings.data.target.clone()) {
        (None, _) => format!("targets({})", references(&schema.targets)),
        (Some(_), None) => "default()".into(),
        (Some(table), Some(listed)) => {
            let found = table.find_columns(&[ColumnRef::List(listed)])?;
            format!("targets({})", list(found.iter().map(|(number, _)| number.to_string())))
        }
    };
    let inputs = match schema.inputs.len() {
        0 => "Vec::<&str>::new()".into(),
        _ => references(&schema.inputs),
    };
    let series = if run.net().graph().is_dynamic() { ".series()" } else { "" };
    let categorical = Vec::from_iter(schema.inputs.iter().filter(|c| c.categories().is_some()));
    let mut changes = String::new();
    if !categorical.is_empty() {
        let columns = references(categorical);
        changes += &format!("selection.categorical = {columns}.map(Into::into).into();\n");
    }
    if schema.class_labels().is_some() {
        changes += "selection.classes = true;\n";
    }
    let select = match (tables.recordings().len() > 1, tables.targets().is_some()) {
        (true, _) => "Table::select_recordings(&tables, &selection)",
        (_, true) => "table.select_with_targets(&targets, &selection)",
        _ => "table.select(&selection)",
    };
    Ok(format!(
        "let {}selection = Selection::{targets}{series}.inputs({inputs});\n\
         {changes}let data = {select}?;",
        if changes.is_empty() { "" } else { "mut " }
    ))
}

fn delays(lists: Option<&Vec<Vec<usize>>>) -> String {
    match lists.map(Vec::as_slice) {
        None => "1..=2".into(),
        Some([all]) => match all[..] {
            [first, .., last] if all.iter().copied().eq(first..=last) => {
                format!("{first}..={last}")
            }
            _ => format!("{all:?}"),
        },
        Some(lists) => {
            format!("Delays::per_column({})", list(lists.iter().map(|own| format!("vec!{own:?}"))))
        }
    }
}

fn drawing(settings: &FitSettings, net: &Network, several: bool) -> Result<String, Fault> {
    let hidden = settings.hidden.clone().unwrap_or(if settings.auto { vec![] } else { vec![10] });
    let (inputs, feedback) = (settings.delays.as_ref(), settings.feedback_delays.as_ref());
    let taps = match Kind::ALL.into_iter().find(|kind| kind.name() == net.name()) {
        Some(Kind::Narxnet) => format!("{}, {}, ", delays(inputs), delays(feedback)),
        Some(Kind::Distdelaynet) => return Err(Fault::new(400, "the app has no distdelaynet")),
        Some(kind) if kind.is_dynamic() => format!("{}, ", delays(inputs.or(feedback))),
        _ => String::new(),
    };
    let mut calls = vec![format!("{}({taps}{hidden:?})", net.name())];
    if settings.matlab {
        if net.graph().output_feedback().is_some() {
            calls.push("closed_loop(ClosedLoop::STAGED)".into());
        }
        calls.push("matlab_defaults()".into());
    }
    if settings.set.iter().any(|(name, _)| name == "transfer") {
        calls.push(format!("hidden_transfer(Transfer::{:?})", net.graph().layers[0].transfer));
    }
    let trainer = net.settings().trainer;
    let patience = trainer.limits.max_fail.map(|epochs| format!(".max_fail({epochs})"));
    let limits = format!(".epochs({}){}", trainer.limits.epochs, patience.unwrap_or_default());
    calls.extend((!settings.auto).then(|| format!("trainer({}(){limits})", trainer.method)));
    calls.extend(net.settings().resolved(net.graph()).divide.and_then(dividing));
    calls.push(format!("columns(data{}.schema.clone())", if several { "[0]" } else { "" }));
    calls.extend(settings.seed.map(|seed| format!("seed({seed})")));
    let is_closed =
        net.graph().output_feedback().is_some() && settings.feedback != Some(Loop::Open);
    calls.extend((settings.auto && is_closed).then(|| "closeloop()?".into()));
    Ok(format!("let {}net = {};", if settings.auto { "" } else { "mut " }, calls.join("\n    .")))
}

fn dividing(rule: Divide) -> Option<String> {
    let (name, Ratios { train, validation, test, .. }) = match rule {
        Divide::Random(ratios) => ("rand", ratios),
        Divide::Stratified(ratios) => ("stratified", ratios),
        Divide::Block(ratios) => ("block", ratios),
        Divide::Interleaved(ratios) => ("int", ratios),
        Divide::Train => return Some("divide(dividetrain())".into()),
        _ => return None,
    };
    Some(format!("divide(divide{name}({train:?}, {validation:?}, {test:?}))"))
}

fn training(run: &Run, settings: &FitSettings, several: bool) -> String {
    let net = run.net();
    let (prepare, samples) = match (net.graph().is_dynamic(), several) {
        (false, false) => ("", "&data.inputs, &data.targets"),
        (false, true) => (
            "let x = Vec::from_iter(data.iter().map(|part| part.inputs.view()));\n\
             let t = Vec::from_iter(data.iter().map(|part| part.targets.view()));\n\
             let [x, t] = [x, t].map(|parts| shallownet::ndarray::concatenate(Axis(0), &parts).unwrap());\n",
            "&x, &t",
        ),
        (true, false) => {
            ("let series = preparets(&net, &data.inputs, &data.targets)?;\n", "&series")
        }
        (true, true) => (
            "let series = data.iter().map(|part| preparets(&net, &part.inputs, &part.targets));\n\
             let series = series.collect::<Result<Vec<_>, _>>()?;\n",
            "&series",
        ),
    };
    let series = if net.graph().is_dynamic() { "_series" } else { "" };
    if settings.auto {
        let limit = settings.set.iter().filter(|(name, _)| name == "stop_after");
        let limit = String::from_iter(limit.map(|(_, count)| format!(".stop_after({count})")));
        return format!(
            "{prepare}let best = Search::auto(net){limit}.run{series}({samples})?;\n\
             println!(\"{{best}}\");\nbest.model.save(\"model.json\")"
        );
    }
    let is_closed = net.graph().output_feedback() == Some(Loop::Closed);
    let method = if is_closed { "_closed_loop" } else { series };
    let saving = match run.model.is_calibrated() {
        true => format!(
            "\n// Calibration gives the model its prediction intervals.\n\
             let mut model = Ensemble::from(net);\n\
             model.calibrate_after{series}(&record, {samples})?;\nmodel"
        ),
        false => "net".into(),
    };
    format!(
        "{prepare}let record = net.train{method}({samples})?;\n\
         println!(\"{{net}}\\n{{record}}\");\n{saving}.save(\"model.json\")"
    )
}
