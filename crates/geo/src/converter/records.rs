//! Cuts a file into the records that a converter takes.

use std::io::{BufRead, BufReader, Read};

use samovar_files::JsonCutter;
use samovar_files::paths::Named;
use samovar_model::{Problem, Result};
use samovar_step::formula::json_path::{self, Turn};
use serde_json::Value as Setting;

use super::file::{bad, text};

/// Most likely a quote was left open.
const MAX_RECORD_MEGABYTES: u64 = 64;

#[derive(Clone)]
pub enum Syntax {
    Delimited {
        delimiter: u8,
        quote: Option<u8>,
        escape: Option<u8>,
        trims: bool,
        skipped: usize,
    },
    /// The path to the features. If fields also take values from around them, a record is a whole document.
    Json {
        path: String,
        turns: Vec<Turn>,
        needs_root: bool,
    },
}

/// The line that it starts on, and its cells; or as one cell, its JSON.
pub type Record = (u64, csv::ByteRecord);

pub type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;

impl Syntax {
    pub fn of(block: &Setting) -> Result<Self> {
        match text(&block["type"]).unwrap_or_default().as_str() {
            "delimited-text" => Self::delimited(block),
            "json" => {
                let path = text(&block["feature-path"]).unwrap_or_default();
                let turns = json_path::turns(path.trim_end_matches("[*]")).ok_or_else(|| {
                    Problem::new(samovar_files::codes::BAD_JSON_PATH).arg("path", &path).arg("text", &path)
                })?;
                let needs_root =
                    block["fields"].as_array().into_iter().flatten().any(|field| !field["root-path"].is_null());
                Ok(Self::Json { path, turns, needs_root })
            }
            other => Err(bad(format!("its `type` is `{other}`, and not delimited-text or json"))),
        }
    }

    fn delimited(block: &Setting) -> Result<Self> {
        let delimiter = match text(&block["format"]).unwrap_or_default().to_uppercase().as_str() {
            "" | "CSV" | "DEFAULT" | "EXCEL" | "RFC4180" | "QUOTED" | "QUOTE_ESCAPE" | "QUOTED_WITH_QUOTE_ESCAPE" => {
                b','
            }
            "TSV" | "TDF" | "TAB" => b'\t',
            other => return Err(bad(format!("its `format` is `{other}`, and not CSV or TSV"))),
        };
        let options = &block["options"];
        let sign = |key: &str, usual| match text(&options[key]).map(String::into_bytes).as_deref() {
            None => Ok(usual),
            Some([]) => Ok(None),
            Some([sign]) => Ok(Some(*sign)),
            Some(_) => Err(bad(format!("`{key}` is not one ASCII character"))),
        };
        let skipped = text(&options["skip-lines"])
            .map_or(Ok(0), |count| count.parse())
            .map_err(|_| bad("`skip-lines` is not a count"))?;
        let trims = delimiter == b'\t';
        Ok(Self::Delimited {
            delimiter: sign("delimiter", None)?.unwrap_or(delimiter),
            quote: sign("quote", Some(b'"'))?,
            escape: sign("escape", None)?,
            trims,
            skipped,
        })
    }

    /// `text` is the file's, in UTF-8.
    pub fn records(&self, file: Named, text: Box<dyn Read + Send>) -> Result<Records> {
        match self.clone() {
            Self::Json { path, turns, needs_root } => {
                let mut cutter =
                    JsonCutter::new(file, text, if needs_root { Default::default() } else { (path, turns) });
                Ok(Box::new(std::iter::from_fn(move || {
                    cutter.next_row().map(|row| row.map(|(line, json)| (line, vec![json].into()))).transpose()
                })))
            }
            Self::Delimited { delimiter, quote, escape, trims, skipped } => {
                let mut text = BufReader::with_capacity(256 << 10, text);
                (0..skipped)
                    .map(|_| text.skip_until(b'\n'))
                    .find(|passed| !matches!(passed, Ok(1..)))
                    .transpose()
                    .map_err(|cause| file.cannot_unpack(cause))?;
                let mut reader = csv::ReaderBuilder::new();
                reader
                    .has_headers(false)
                    .flexible(true)
                    .delimiter(delimiter)
                    .quoting(quote.is_some())
                    .quote(quote.unwrap_or(0))
                    .escape(escape);
                let (mut reader, mut record) = (
                    reader.trim(if trims { csv::Trim::All } else { csv::Trim::None }).from_reader(text.take(0)),
                    csv::ByteRecord::new(),
                );
                let mut next = move || loop {
                    reader.get_mut().set_limit(MAX_RECORD_MEGABYTES << 20);
                    if !reader.read_byte_record(&mut record).map_err(|cause| file.cannot_unpack(cause.into()))? {
                        return Ok(None);
                    }
                    // The reader's own position lies before any empty lines.
                    let breaks = record.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
                    let start = record
                        .position()
                        .map_or(1, csv::Position::line)
                        .max(reader.position().line().saturating_sub(breaks + 1));
                    let line = skipped as u64 + start;
                    if reader.get_ref().limit() == 0 {
                        return Err(Problem::new(crate::codes::RECORD_TOO_LONG)
                            .arg("limit", MAX_RECORD_MEGABYTES)
                            .file(&file.shown)
                            .line(line)
                            .into());
                    } else if !record.as_slice().trim_ascii().is_empty() {
                        return Ok(Some((line, record.clone())));
                    }
                };
                Ok(Box::new(std::iter::from_fn(move || next().transpose())))
            }
        }
    }
}
