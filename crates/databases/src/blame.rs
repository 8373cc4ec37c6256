//! Gives a bad row's problem the field and the value that a database has minded.

use arrow::array::{ArrayRef, RecordBatch};
use chrono_tz::Tz;
use samovar_model::Problem;
use samovar_step::convert::text;

use crate::codes;

/// With the names of `fields` as its field, and their values in `row` as its value.
pub fn naming<'a>(
    problem: Problem,
    fields: impl Iterator<Item = (&'a str, &'a ArrayRef)>,
    row: usize,
    zone: Tz,
) -> Problem {
    let (names, values): (Vec<_>, Vec<_>) = fields.map(|(name, values)| (name, text::shown(values, row, zone))).unzip();
    if names.is_empty() { problem } else { problem.field(names.join(", ")).value(values.join(", ")) }
}

/// Names the fields that the server's words name, or else those whose values they quote, or else the fields `otherwise`.
pub fn refused(cause: &str, rows: &RecordBatch, otherwise: &[usize], row: usize, zone: Tz) -> Problem {
    let name = |index: &usize| rows.schema_ref().field(*index).name().as_str();
    let is_named = |index: &usize| {
        cause.match_indices(name(index)).any(|(at, name)| {
            let (before, after) = (cause[..at].trim_end_matches(' '), &cause[at + name.len()..]);
            before.ends_with(['"', '\'', '`', '(', '.', ',', '_']) && !after.starts_with(char::is_alphanumeric)
        })
    };
    let is_quoted = |index: &usize| {
        let value = text::shown(rows.column(*index), row, zone);
        ['"', '\''].iter().any(|quote| cause.contains(&format!("{quote}{value}{quote}")))
    };
    let all = 0..rows.num_columns();
    let (named, quoted): (Vec<_>, Vec<_>) = (all.clone().filter(is_named).collect(), all.filter(is_quoted).collect());
    let in_key: Vec<_> = quoted.iter().copied().filter(|index| otherwise.contains(index)).collect();
    let blamed =
        [&named[..], &in_key, &quoted, otherwise].into_iter().find(|fields| !fields.is_empty()).unwrap_or_default();
    let problem = Problem::because(codes::ROW_REFUSED, cause.trim_end_matches('.'));
    naming(problem, blamed.iter().map(|index| (name(index), rows.column(*index))), row, zone)
}
