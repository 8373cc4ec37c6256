//! Saves the bad rows that reach no `errors` port. They are published with the commit that leaves them out, so a row is
//! in its target or in a pending file, never in both or neither.

use std::io::{self, BufWriter, Write};

use arrow::array::RecordBatch;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::dirty::{self, Heading, Line, Reason, State};
use samovar_model::{Language, Problem, Result, secrets};
use samovar_step::convert::text::{self, Style};
use samovar_step::sink::Change;
use samovar_step::source::LINES;
use samovar_step::types;
use samovar_storage::{NewFile, Place};

use crate::context::Context;

pub struct Saver {
    folder: Place,
    staging: Place,
    cx: Context,
    /// By step.
    files: Mutex<IndexMap<String, BufWriter<NewFile>>>,
}

fn write_line(file: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *file, value)?;
    file.write_all(b"\n")
}

impl Saver {
    pub fn new(folder: Place, staging: Place, cx: &Context) -> Self {
        Self { folder, staging, cx: cx.clone(), files: Mutex::default() }
    }

    /// Some rows of one step, and the problem of each.
    pub fn save(&self, step: &str, rows: &RecordBatch, problems: &[Problem]) -> Result<()> {
        let (fields, mut cells) =
            (rows.schema_ref().fields(), text::columns(rows, self.cx.project.zone, Style::Plain)?);
        let mut files = self.files.lock();
        let mut write = || {
            if !files.contains_key(step) {
                let mut file = BufWriter::new(self.staging.join(&files.len().to_string()).create(Default::default())?);
                let heading = Heading {
                    version: dirty::VERSION,
                    step: step.to_owned(),
                    started: self.cx.now,
                    parameters: secrets::masked_values(&self.cx.given),
                    fields: fields.iter().map(|field| (field.name().clone(), types::name(field.data_type()))).collect(),
                };
                write_line(&mut file, &heading)?;
                files.insert(step.to_owned(), file);
            }
            problems.iter().enumerate().try_for_each(|(index, problem)| {
                let row =
                    fields.iter().zip(&mut cells).map(|(field, cells)| (field.name().clone(), cells[index].take()));
                write_line(&mut files[step], &line(row.collect(), problem))
            })
        };
        write().map_err(|cause| self.folder.cannot_write(cause).into())
    }

    /// Makes the files durable, and says how to publish them.
    pub fn prepare(&self, state: State) -> Result<Vec<Change>> {
        let stamp = self.cx.stamp();
        let close = |(index, (step, file)): (usize, (String, BufWriter<NewFile>))| {
            let synced = file.into_inner().map_err(io::Error::from).and_then(NewFile::finish);
            synced.map_err(|cause| self.folder.cannot_write(cause))?;
            let to = self.folder.join(&state.rename(&format!("{stamp}-{step}.jsonl")));
            Ok(Change { from: self.staging.join(&index.to_string()), to, replace: false })
        };
        std::mem::take(&mut *self.files.lock()).into_iter().enumerate().map(close).collect()
    }

    /// Keeps the rows of an attempt that commits nothing, to be looked at.
    pub fn keep_as_failed(&self) -> Result<Vec<Change>> {
        let changes = self.prepare(State::Failed)?;
        for Change { from, to, .. } in &changes {
            from.rename(to).map_err(|cause| to.cannot_write(cause))?;
        }
        Ok(changes)
    }
}

fn line(row: IndexMap<String, Option<String>>, problem: &Problem) -> Line {
    let error = Reason {
        code: problem.code.id.to_owned(),
        reason: problem.reason(Language::En),
        reason_zh: problem.reason(Language::Zh),
        field: problem.field.clone(),
        value: problem.value.clone(),
        file: problem.file.clone(),
        line: problem.line.or(problem.row),
    };
    Line { row, malformed: problem.value.clone().filter(|_| problem.args.contains_key(LINES)), error }
}
