//! Bad rows are data: the row, and then the step, field, value, reason and source position.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use parking_lot::Mutex;
use samovar_model::controls::Controls;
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
            problems
                .iter()
                .map(|problem| problem.line.or(problem.row).or(problem.offset).map(|line| line as i64))
                .collect::<Int64Array>(),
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
    rows: u64,
    percent: Option<f64>,
    is_saving: bool,
    seen: Mutex<(u64, Vec<Problem>)>,
}

impl Clone for ErrorLimit {
    fn clone(&self) -> Self {
        Self { seen: self.seen.lock().clone().into(), ..*self }
    }
}

impl ErrorLimit {
    pub fn new(controls: &Controls) -> Self {
        let limit = controls.error_limit.unwrap_or_default();
        let rows = limit.rows.unwrap_or(if limit.percent.is_some_and(|percent| percent > 0.0) { u64::MAX } else { 0 });
        Self { rows, percent: limit.percent, is_saving: controls.dirty.is_some(), seen: Mutex::default() }
    }

    /// How many more may come.
    pub fn room(&self) -> usize {
        self.rows.saturating_sub(self.seen.lock().0).try_into().unwrap_or(usize::MAX)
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
        if *count <= self.rows {
            return Ok(());
        }
        let mut problems = Problems::from(first.clone());
        if self.rows > 0 {
            problems.add(Problem::new(codes::TOO_MANY_BAD_ROWS).arg("limit", self.rows));
        }
        Err(problems)
    }

    /// Only before a commit, so that the verdict does not depend on how early the bad rows came.
    pub fn judge(&self, read: u64) -> Result<()> {
        let (count, first) = &*self.seen.lock();
        let Some(limit) = self.percent.filter(|limit| *count as f64 * 100.0 > limit * read as f64) else {
            return Ok(());
        };
        let verdict =
            Problem::new(codes::TOO_MANY_BAD_PERCENT).arg("count", count).arg("read", read).arg("limit", limit);
        Err(first.iter().cloned().chain([verdict]).collect::<Vec<_>>().into())
    }

    /// What a run that stayed within the limit has left out.
    pub fn warnings(&self) -> Vec<Problem> {
        let (count, first) = &*self.seen.lock();
        let code = if self.is_saving { codes::BAD_ROWS_SAVED } else { codes::BAD_ROWS_LEFT_OUT };
        let total = (*count > 0).then(|| Problem::new(code).arg("count", count));
        first.iter().cloned().chain(total).map(Problem::warning).collect()
    }
}
