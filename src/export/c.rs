//! C99 with no allocation and no dependency but `math.h`.

use super::interface::Port;
use super::program::{Holds, Instruction, Op, Program, Slice};
use super::source::{Table, starts};
use super::text::{Identifiers, Literal, commented, emit, identifier, joined, one_line};
use crate::error::{ExportError, Result};
use crate::graph::Transfer;

const BRACES: [char; 2] = ['{', '}'];

/// The source and the header. They are named `stem`, and their symbols start with `name`.
pub(super) fn files(
    program: &Program,
    stem: &str,
    name: &str,
    float: bool,
) -> Result<Vec<(String, Vec<u8>)>> {
    if stem.contains(['"', '\'', '\\', '?']) || one_line(stem) != stem {
        let reason = "C cannot include a header with such characters in its name";
        return Err(ExportError::Name { name: stem.into(), reason }.into());
    }
    let (interface, name) = (&program.interface, identifier(name, "model"));
    let (real, f, literal) = match float {
        true => ("float", "f", Literal::Float { suffix: "f" }),
        false => ("double", "", Literal::Double),
    };
    let [mut tables, mut body, mut fields, mut reset, mut observe] = <[String; 5]>::default();
    for Table { name, values, width } in program.tables() {
        let shape = match width {
            Some(width) => format!("[{}][{width}]", values.len() / width),
            None => format!("[{}]", values.len()),
        };
        emit!(
            tables,
            "static const {real} {name}{shape} = {};",
            literal.array(values, width, BRACES)
        );
    }
    let printer = Printer { program, real, f };
    for instruction in &program.instructions {
        printer.instruction(instruction, &mut body);
    }
    for line in &program.lines {
        let (field, depth, width) = (&line.name, line.depth, line.width());
        let place = format!("state->{field}, {depth}, {width}");
        emit!(fields, "    {real} {field}[{depth} * {width}];");
        emit!(body, "    push({place}, &{});", printer.entry(line.source, "0"));
        match line.holds {
            Holds::Inputs => emit!(reset, "    copy_history({place}, x, start);"),
            Holds::Units => emit!(
                reset,
                "    for (long i = 0; i < {}; i++) state->{field}[i] = 0;",
                line.size()
            ),
            Holds::Outputs => {
                emit!(reset, "    hold_history({place}, t, start + lead, rows);");
                emit!(observe, "        state->{field}[{} + i] = t[i];", line.size() - width);
            }
        }
    }
    let result = printer.entry(program.result, "i");
    emit!(body, "    for (i = 0; i < {}; i++) y[i] = {result};", program.result.len);

    let upper = name.to_uppercase();
    let labels = interface.classes.iter().flatten().map(|label| format!("    {},", string(label)));
    let description = commented(&interface.description(|letter, i| format!("{letter}[{i}]")), " *");
    let is_tansig = |own: &Instruction| matches!(own.op, Op::Apply(_, Transfer::Tansig));
    let mut template = program.template();
    template
        .set(
            "description",
            description.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?"),
        )
        .set("name", &name)
        .set("NAME", &upper)
        .set("stem", stem)
        .set("real", real)
        .set("f", f)
        .set("input_places", places(&interface.inputs, &format!("{upper}_IN"), "x"))
        .set("output_places", places(&interface.outputs, &format!("{upper}_OUT"), "y"))
        .set("start_x", literal.array(&starts(&interface.inputs), None, BRACES))
        .set("start_y", literal.array(&starts(&interface.outputs), None, BRACES))
        .set("labels", joined(labels, "\n"))
        .flag("input_line", program.lines.iter().any(|line| line.holds == Holds::Inputs))
        .flag("tansig", program.instructions.iter().any(is_tansig))
        .lines("tables", &tables)
        .lines("body", &body)
        .lines("fields", &fields)
        .lines("reset", &reset)
        .lines("observe", &observe);
    Ok(vec![
        (format!("{stem}.c"), template.render(include_str!("templates/model.c.in"))),
        (format!("{stem}.h"), template.render(include_str!("templates/model.h.in"))),
    ])
}

struct Printer<'a> {
    program: &'a Program,
    real: &'static str,
    /// What ends a function of `math.h` in this precision.
    f: &'static str,
}

impl Printer<'_> {
    fn entry(&self, slice: Slice, index: &str) -> String {
        let variable = self.program.variable(slice.vector, "state->");
        match (slice.start, index) {
            (0, _) => format!("{variable}[{index}]"),
            (start, "0") => format!("{variable}[{start}]"),
            (start, _) => format!("{variable}[{start} + {index}]"),
        }
    }

    fn instruction(&self, Instruction { number: n, len, op }: &Instruction, out: &mut String) {
        let (real, f, each) = (self.real, self.f, format!("for (i = 0; i < {len}; i++)"));
        let x = op.operands().first().map_or(String::new(), |&of| self.entry(of, "i"));
        emit!(out, "    {real} v{n}[{len}];");
        let value = match op {
            Op::Constant(_) => format!("constant{n}[i]"),
            Op::Scale { .. } => format!("({x} - offset{n}[i]) * gain{n}[i] + base{n}[i]"),
            Op::Fill { .. } => format!("isnan({x}) ? fill{n}[i] : {x}"),
            Op::Known(_) => format!("isnan({x}) ? 0 : 1"),
            Op::Mean(parts) => {
                let sum = joined(parts.iter().map(|&part| self.entry(part, "i")), " + ");
                format!("({sum}) / {}", parts.len())
            }
            Op::Join(parts) => {
                let mut at = 0;
                for &part in parts {
                    match part.len {
                        1 => emit!(out, "    v{n}[{at}] = {};", self.entry(part, "0")),
                        count => {
                            let value = self.entry(part, "i");
                            emit!(
                                out,
                                "    for (i = 0; i < {count}; i++) v{n}[{at} + i] = {value};"
                            );
                        }
                    }
                    at += part.len;
                }
                return;
            }
            Op::Dense { of, .. } => {
                // With the units innermost the sums are independent, so compilers can vectorise.
                emit!(out, "    {each} v{n}[i] = bias{n}[i];");
                // Four terms at a time save loads and stores, and shorten the chain of additions.
                let (fours, count) = (of.len / 4 * 4, of.len);
                let term = |j: &str| format!("weights{n}[{j}][i] * {}", self.entry(*of, j));
                if fours > 0 {
                    let [a, b, c, d] = ["j", "j + 1", "j + 2", "j + 3"].map(term);
                    emit!(out, "    for (int j = 0; j < {fours}; j += 4)\n        {each}");
                    emit!(
                        out,
                        "            v{n}[i] += ({a} + {b})\n                + ({c} + {d});"
                    );
                }
                if fours < count {
                    emit!(out, "    for (int j = {fours}; j < {count}; j++)");
                    emit!(out, "        {each} v{n}[i] += {};", term("j"));
                }
                return;
            }
            Op::Apply(of, transfer) => match transfer {
                Transfer::Tansig => {
                    // In a loop of their own, the comparisons do not stop the rest being vectorised.
                    emit!(out, "    {each} {{\n        v{n}[i] = {x} < -20 ? -20 : {x};");
                    emit!(out, "        v{n}[i] = v{n}[i] > 20 ? 20 : v{n}[i];\n    }}");
                    format!("tansig(v{n}[i])")
                }
                Transfer::Logsig => format!("1 / (1 + exp{f}(-{x}))"),
                Transfer::Poslin => format!("{x} < 0 ? 0 : {x}"),
                Transfer::Purelin => x,
                Transfer::Satlin => format!("{x} < 0 ? 0 : {x} > 1 ? 1 : {x}"),
                Transfer::Satlins => format!("{x} < -1 ? -1 : {x} > 1 ? 1 : {x}"),
                Transfer::Radbas => format!("exp{f}(-{x} * {x})"),
                Transfer::Elliotsig => format!("{x} / (1 + fabs{f}({x}))"),
                Transfer::Softmax => {
                    emit!(out, "    {real} top{n} = {}, sum{n} = 0;", self.entry(*of, "0"));
                    emit!(out, "    {each} top{n} = {x} > top{n} ? {x} : top{n};");
                    emit!(out, "    {each} sum{n} += v{n}[i] = exp{f}({x} - top{n});");
                    format!("v{n}[i] / sum{n}")
                }
            },
        };
        emit!(out, "    {each} v{n}[i] = {value};");
    }
}

/// The enumerators that name each port's place.
fn places(ports: &[Port], prefix: &str, letter: &str) -> String {
    let mut names = Identifiers::default();
    let place = |(index, port): (usize, &Port)| {
        let name = names.fresh(&port.name, &format!("{letter}{}", index + 1));
        format!("    {prefix}_{} = {index}", name.to_uppercase())
    };
    joined(ports.iter().enumerate().map(place), ",\n")
}

/// A literal of the UTF-8 bytes, in ASCII. A `?` could start a trigraph.
fn string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
