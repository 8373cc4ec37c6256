//! Bad rows are data: the row, and then the step, field, value, reason and source position.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use parking_lot::Mutex;
use samovar_model::names::Unique;
use samovar_model::{Language, Problem, Problems, Result};
use samovar_step::source::LINES;

use crate::codes;

const TEXT_FIELDS: [&str; 6] = ["error_step", "error_field", "error_value", "error_code", "error_reason", "error_file"];
const LINE_FIELD: &str = "error_line";

/// How many bad rows a report spells out.
const REPORTED: usize = 10;

/// The fields of an `errors` port whose bad rows have the fields `row`.
pub fn schema(row: &Schema) -> SchemaRef {
    let mut names = Unique::after(row.fields().iter().map(|field| field.name().as_str()));
    let added = TEXT_FIELDS.map(|name| (name, DataType::Utf8)).into_iter().chain([(LINE_FIELD, DataType::Int64)]);
    let added = added.map(|(name, data_type)| Arc::new(Field::new(names.take(name), data_type, true)));
    Arc::new(Schema::new(row.fields().iter().cloned().chain(added).collect::<Vec<_>>()))
}

pub fn row_width(errors: &Schema) -> usize {
    errors.fields().len() - TEXT_FIELDS.len() - 1
}

/// The added field at `index`, for each problem.
pub fn column(index: usize, problems: &[Problem]) -> ArrayRef {
    if index == TEXT_FIELDS.len() {
        return Arc::new(
            problems.iter().map(|problem| problem.line.or(problem.row).map(|line| line as i64)).collect::<Int64Array>(),
        );
    }
    let text = |problem: &Problem| match index {
        0 => problem.step.clone(),
        1 => problem.field.clone(),
        2 => problem.value.clone(),
        3 => Some(problem.code.id.to_owned()),
        4 => Some(problem.reason(Language::En)),
        _ => problem.file.clone(),
    };
    Arc::new(problems.iter().map(text).collect::<StringArray>())
}

/// Counts the bad rows that reach no `errors` port.
pub struct ErrorLimit {
    limit: u64,
    seen: Mutex<(u64, Vec<Problem>)>,
}

impl ErrorLimit {
    pub fn new(limit: u64) -> Self {
        Self { limit, seen: Mutex::default() }
    }

    pub fn count(&self, problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() {
            return Ok(());
        }
        let (count, first) = &mut *self.seen.lock();
        *count += problems
            .iter()
            .map(|problem| problem.args.get(LINES).and_then(|lines| lines.parse().ok()).unwrap_or(1))
            .sum::<u64>();
        problems.iter().for_each(|problem| tracing::debug!(%problem, "bad row"));
        first.extend(problems.into_iter().take(REPORTED - first.len()));
        if *count <= self.limit {
            return Ok(());
        }
        let mut problems = Problems::from(first.clone());
        if self.limit > 0 {
            problems.add(Problem::new(codes::TOO_MANY_BAD_ROWS).arg("limit", self.limit));
        }
        Err(problems)
    }

    /// What a run that stayed within the limit has left out.
    pub fn warnings(&self) -> Vec<Problem> {
        let (count, first) = &*self.seen.lock();
        let total = (*count > 0).then(|| Problem::new(codes::BAD_ROWS_LEFT_OUT).arg("count", count));
        first.iter().cloned().chain(total).map(Problem::warning).collect()
    }
}
