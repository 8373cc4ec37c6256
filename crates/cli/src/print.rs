//! Rows on standard output.

use std::io::{ErrorKind, Write};
use std::path::Path;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use chrono_tz::Tz;
use comfy_table::{CellAlignment, Table, presets};
use samovar_files::{CsvEncoder, JsonEncoder};
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{self, Style};
use samovar_step::types;

use crate::arguments::Format;

/// A table needs all its rows to find its widths, so a long one is printed in parts.
const TABLE_ROWS: usize = 10_000;

pub fn text(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // The reader has seen enough, as `head` does.
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        written => written.map_err(|cause| Problem::cannot_write(Path::new("standard output"), cause).into()),
    }
}

/// Text that cannot drive the terminal.
pub fn harmless(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn rows(
    schema: &SchemaRef,
    mut batches: impl Iterator<Item = Result<RecordBatch>>,
    format: Format,
    zone: Tz,
) -> Result<()> {
    match format {
        Format::Table => table(schema, batches, zone),
        Format::Jsonl => {
            let encoder =
                JsonEncoder::new(schema.fields().iter().map(|field| field.name().as_str()), &Default::default(), zone)?;
            batches.try_for_each(|batch| text(&encoder.rows(&batch?, "", "\n")?))
        }
        Format::Csv => {
            let encoder = CsvEncoder::plain(zone);
            text(&encoder.header(schema.fields().iter().map(|field| field.name().as_str())))?;
            batches.try_for_each(|batch| text(&encoder.rows(&batch?)?))
        }
    }
}

fn table(schema: &SchemaRef, batches: impl Iterator<Item = Result<RecordBatch>>, zone: Tz) -> Result<()> {
    let empty = || {
        let mut table = Table::new();
        table.load_preset(presets::UTF8_FULL_CONDENSED);
        table.set_header(
            schema
                .fields()
                .iter()
                .map(|field| format!("{}\n{}", harmless(field.name()), types::name(field.data_type()))),
        );
        let numbers = table.column_iter_mut().zip(schema.fields()).filter(|(_, field)| field.data_type().is_numeric());
        numbers.for_each(|(column, _)| column.set_cell_alignment(CellAlignment::Right));
        table
    };
    let mut table = empty();
    for batch in batches {
        let batch = batch?;
        if table.row_count() >= TABLE_ROWS {
            text(&format!("{}\n", std::mem::replace(&mut table, empty())))?;
        }
        let columns = text::columns(&batch, zone, Style::Plain)?;
        table.add_rows((0..batch.num_rows()).map(|row| {
            columns.iter().map(|column| harmless(column[row].as_deref().unwrap_or("NULL"))).collect::<Vec<_>>()
        }));
    }
    text(&format!("{table}\n"))
}
