//! Folded networks as equations to read, and as a table of weights.

use std::fmt::Write;

use super::folded::{Folded, FoldedLayer, Signal, Term};
use super::interface::Interface;
use super::text::{Exact, commented, emit};
use crate::graph::Transfer;

/// One line for each unit, in the order in which they are computed.
pub(super) fn equations(interface: &Interface, members: &[Folded]) -> Vec<u8> {
    let mut notes = interface.description(|letter, index| format!("{letter}{}", index + 1));
    notes.push(String::new());
    let mut transfers = Vec::new();
    for transfer in members.iter().flat_map(|member| &member.layers).map(|layer| layer.transfer) {
        if !transfers.contains(&transfer) {
            transfers.push(transfer);
            notes.extend(definition(transfer).map(|formula| format!("{transfer}(n) = {formula}")));
        }
    }
    let mut text = commented(&notes, "#").trim_end_matches("\n#").to_owned() + "\n";
    let time = if interface.depth > 0 { "(k)" } else { "" };
    for (number, member) in (1..).zip(members) {
        if members.len() > 1 {
            emit!(
                text,
                "\n# Network {number}, with its own a and y. The model is the mean of the y."
            );
        }
        if member.fills.iter().any(Option::is_some) {
            text.push('\n');
        }
        for (input, fill) in member.fills.iter().enumerate() {
            let Some(fill) = fill else { continue };
            let (x, known) = (Signal::Input(input), Signal::Known(input));
            emit!(text, "# Where {x} is missing it is {fill:?}, and {known} is 0 instead of 1.");
        }
        for (index, layer) in member.layers.iter().enumerate() {
            let name = |unit| format!("{}{time}", result(member, index, unit));
            text.push('\n');
            write_layer(&mut text, layer, name, time);
        }
    }
    text.into_bytes()
}

/// CSV with a row for each bias, and each weight that is not 0.
pub(super) fn weights(members: &[Folded]) -> Vec<u8> {
    let mut text = String::from("network,unit,transfer,signal,delay,weight\n");
    for (number, member) in (1..).zip(members) {
        for (input, fill) in member.fills.iter().enumerate() {
            let Some(fill) = fill else { continue };
            emit!(text, "{number},{},fill,bias,0,{fill:?}", Signal::Input(input));
        }
        for (index, layer) in member.layers.iter().enumerate() {
            for unit in 0..layer.bias.len() {
                let start = format!("{number},{},{}", result(member, index, unit), layer.transfer);
                emit!(text, "{start},bias,0,{}", Exact(layer.bias[unit]));
                for (Term { signal, delay }, weight) in terms(layer, unit) {
                    emit!(text, "{start},{signal},{delay},{}", Exact(*weight));
                }
            }
        }
    }
    text.into_bytes()
}

fn result(member: &Folded, layer: usize, unit: usize) -> Signal {
    if layer + 1 == member.layers.len() {
        Signal::Output(unit)
    } else {
        Signal::Unit { layer, unit }
    }
}

fn write_layer(text: &mut String, layer: &FoldedLayer, name: impl Fn(usize) -> String, time: &str) {
    let units = layer.bias.len();
    for unit in 0..units {
        let (name, sum) = (name(unit), sum(layer, unit, time));
        match layer.transfer {
            Transfer::Purelin => emit!(text, "{name} = {sum}"),
            Transfer::Tansig => emit!(text, "{name} = tanh({sum})"),
            Transfer::Softmax => emit!(text, "p{} = exp({sum})", unit + 1),
            transfer => emit!(text, "{name} = {transfer}({sum})"),
        }
    }
    if layer.transfer == Transfer::Softmax {
        emit!(text, "total = {}", Vec::from_iter((1..=units).map(|p| format!("p{p}"))).join(" + "));
        (0..units).for_each(|unit| emit!(text, "{} = p{} / total", name(unit), unit + 1));
    }
}

/// The terms that count in a unit's sum, with their weights.
fn terms(layer: &FoldedLayer, unit: usize) -> impl Iterator<Item = (&Term, &f64)> {
    layer.terms.iter().zip(layer.weights.row(unit)).filter(|&(_, &weight)| weight != 0.0)
}

fn sum(layer: &FoldedLayer, unit: usize, time: &str) -> String {
    let mut sum = Exact(layer.bias[unit]).to_string();
    for (Term { signal, delay }, &weight) in terms(layer, unit) {
        let (sign, size) = (if weight < 0.0 { '-' } else { '+' }, Exact(weight.abs()));
        let written = match delay {
            0 => write!(sum, " {sign} {size}*{signal}{time}"),
            _ => write!(sum, " {sign} {size}*{signal}(k-{delay})"),
        };
        written.expect("a string takes any text");
    }
    sum
}

/// The formula of a transfer function that the equations call by MATLAB's name.
fn definition(transfer: Transfer) -> Option<&'static str> {
    match transfer {
        Transfer::Tansig | Transfer::Purelin | Transfer::Softmax => None,
        Transfer::Logsig => Some("1 / (1 + exp(-n))"),
        Transfer::Poslin => Some("max(n, 0)"),
        Transfer::Satlin => Some("min(max(n, 0), 1)"),
        Transfer::Satlins => Some("min(max(n, -1), 1)"),
        Transfer::Radbas => Some("exp(-n*n)"),
        Transfer::Elliotsig => Some("n / (1 + abs(n))"),
    }
}
