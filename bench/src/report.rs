//! Results, as JSON or as a table.

use std::fmt::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize, Serializer};

use crate::contestant::{Mode, Operation};

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub implementation: String,
    pub algorithm: String,
    pub operation: Operation,
    pub mode: Mode,
    pub size: String,
    #[serde(serialize_with = "rounded")]
    pub gbps: f64,
}

impl Row {
    /// implementation/algorithm/operation/mode
    pub fn name(&self) -> String {
        let (operation, mode) = (word(self.operation), word(self.mode));
        format!(
            "{}/{}/{operation}/{mode}",
            self.implementation, self.algorithm
        )
    }
}

fn word(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .expect("no variant is skipped")
        .get_name()
        .to_owned()
}

fn rounded<S: Serializer>(gbps: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((gbps * 1e4).round() / 1e4)
}

/// A JSON list with a row on each line.
pub fn json(rows: &[Row]) -> Result<String> {
    let lines: Result<Vec<_>, _> = rows.iter().map(serde_json::to_string).collect();
    Ok(format!("[\n{}\n]\n", lines?.join(",\n")))
}

/// A line for each name and a column for each size, holding `figure` of the row where it has one.
pub fn table(title: &str, rows: &[Row], figure: impl Fn(&Row) -> Option<f64>) -> Result<String> {
    let mut cells: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row, figure(row)?)))
        .collect();
    let sizes = distinct(cells.iter().map(|(row, _)| &row.size));
    // The implementations of an algorithm belong next to each other.
    cells.sort_by_key(|(row, _)| (&row.algorithm, row.operation as u8));
    let names = distinct(cells.iter().map(|(row, _)| row.name()));
    let width = names.iter().map(String::len).fold(title.len(), usize::max);

    let mut text = format!("{title:width$}");
    for size in &sizes {
        write!(text, " {size:>8}")?;
    }
    for name in names {
        write!(text, "\n{name:width$}")?;
        for &size in &sizes {
            match cells
                .iter()
                .find(|(row, _)| row.size == *size && row.name() == name)
            {
                Some((_, value)) => write!(text, " {value:8.2}")?,
                None => write!(text, " {:>8}", "-")?,
            }
        }
    }
    Ok(text + "\n")
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// The speed of a batch `row` over that of single calls on the same messages.
pub fn gain_over_single(rows: &[Row], row: &Row) -> Option<f64> {
    let single_name = Row {
        mode: Mode::Single,
        ..row.clone()
    }
    .name();
    let single = rows
        .iter()
        .find(|other| other.size == row.size && other.name() == single_name)?;
    (row.mode != Mode::Single).then_some(row.gbps / single.gbps)
}
