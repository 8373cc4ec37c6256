//! The documents that a field holds or names. One that cannot be read makes its incoming row a bad row.

use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch, UInt32Array};
use arrow::datatypes::Fields;
use samovar_files::paths::Named;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result};
use samovar_step::codes::{STOPPED, stopped};
use samovar_step::jobs::guarded;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::source::Decoded;
use samovar_step::{Plan, PlanContext, Rows};
use samovar_storage::Place;

use super::found::Texts;
use super::{Document, Found, Reading};

const BATCH_ROWS: usize = 8192;

/// A document with no more rows than this gives all of them, or none.
const HELD_ROWS: usize = 50_000;

struct FieldReader {
    reading: Reading,
    project: Project,
    /// Those that are filled into paths.
    parameters: Option<Parameters>,
}

pub(super) fn plan(reading: Reading, argument: Rows, cx: &PlanContext) -> Plan {
    let parameters = reading.files.fill_parameters.then(|| cx.parameters.clone());
    Plan::Operate {
        arguments: Some(argument),
        operator: Arc::new(FieldReader { reading, project: cx.project.clone(), parameters }),
    }
}

/// Positions are those of the incoming rows.
fn emit(decoded: Decoded, outlet: &mut dyn Outlet) -> Result<bool> {
    decoded.bad.into_iter().for_each(|bad| outlet.reject(bad.position as usize, bad.problem));
    let rows = UInt32Array::from_iter_values(decoded.positions.values().iter().map(|row| *row as u32));
    if rows.is_empty() { Ok(true) } else { outlet.emit(&rows, decoded.rows.columns().to_vec()) }
}

impl FieldReader {
    fn read_one(&self, value: &str, found: &mut Found) -> Result<()> {
        if self.reading.files.path_field.is_none() {
            return guarded(|| self.reading.reader.read(&Document::Text(value), found));
        }
        let filled = self.parameters.as_ref().map(|parameters| parameters.fill(value, Quoting::Text)).transpose()?;
        let place = Place::of(filled.as_deref().unwrap_or(value), &self.project)?;
        self.reading.read_file(&Named::new(place, &self.project), Arc::default(), found)
    }

    /// Gives the rows whose documents could not be read. `take` says whether more are wanted.
    fn read(&self, rows: &RecordBatch, mut take: impl FnMut(Decoded) -> Result<bool>) -> Result<Vec<(usize, Problem)>> {
        let (all, mut bad, mut failure) = (Vec::from_iter(0..self.reading.columns.len()), Vec::new(), Ok(false));
        let mut pass = |texts: Texts| {
            failure = texts.decode(&self.reading, &all).and_then(&mut take);
            if matches!(failure, Ok(true)) { Ok(()) } else { Err(stopped()) }
        };
        let mut found = Found::new(&self.reading, None, HELD_ROWS + BATCH_ROWS, &mut pass);
        for (row, value) in rows.column(0).as_string::<i32>().iter().map(Option::unwrap_or_default).enumerate() {
            found.position = row as u64;
            match self.read_one(value, &mut found).map_err(|problems| problems.into_first()) {
                Ok(()) => {}
                Err(problem) if problem.code == STOPPED => break,
                Err(problem) => {
                    found.texts.take_back(row as u64, all.len());
                    let start = String::from_iter(value.chars().take(200));
                    bad.push((row, problem.field(rows.schema_ref().field(0).name()).value(start)));
                }
            }
            if (found.texts.positions.len() >= BATCH_ROWS || row + 1 == rows.num_rows()) && found.pass().is_err() {
                break;
            }
        }
        failure.map(|_| bad)
    }
}

impl Operator for FieldReader {
    fn fields(&self) -> Fields {
        self.reading.schema.fields().clone()
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(self)
    }
}

impl Worker for FieldReader {
    /// Texts are in memory already, and are read on the pool. Files may be of any size, so their rows go on as they come.
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let mut parts = Vec::new();
        let keep = |decoded| {
            parts.push(decoded);
            Ok(true)
        };
        let bad = self.reading.files.path_field.is_none().then(|| self.read(&rows, keep)).transpose()?;
        Ok(Box::new(move |outlet| {
            parts.into_iter().try_for_each(|decoded| emit(decoded, outlet).map(drop))?;
            let bad = bad.map_or_else(|| self.read(&rows, |decoded| emit(decoded, outlet)), Ok)?;
            bad.into_iter().for_each(|(row, problem)| outlet.reject(row, problem));
            Ok(())
        }))
    }
}
