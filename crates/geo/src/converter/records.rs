//! Cuts a file into the records that a converter takes.

use std::io::Read;

use samovar_files::JsonCutter;
use samovar_files::paths::Named;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::json_path::{self, Turn};
use serde_json::Value as Setting;

use super::delimited::Delimited;
use super::file::{bad, text};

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

pub struct Record {
    /// The one that it starts on.
    pub line: u64,
    /// Its cells, one after another; or its JSON.
    pub bytes: Vec<u8>,
    /// Where each cell ends.
    pub ends: Vec<usize>,
    /// Whether the file ended within its quotes.
    pub is_open: bool,
}

impl Record {
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        [&0].into_iter().chain(&self.ends).zip(&self.ends).map(|(start, end)| &self.bytes[*start..*end])
    }
}

pub type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;

/// The cutter names a setting of `json-input`.
fn at_converter(problems: Problems) -> Problems {
    problems.map(|problem| Problem { at: problem.at.as_ref().map(|_| "converter".to_owned()), ..problem })
}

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
                    cutter
                        .next_row()
                        .map_err(at_converter)
                        .map(|row| {
                            row.map(|(line, json)| Record {
                                line,
                                bytes: json.to_vec(),
                                ends: Vec::new(),
                                is_open: false,
                            })
                        })
                        .transpose()
                })))
            }
            Self::Delimited { delimiter, quote, escape, skipped, .. } => {
                let mut parser = csv_core::ReaderBuilder::new();
                parser.delimiter(delimiter).quoting(quote.is_some()).quote(quote.unwrap_or(0)).escape(escape);
                Ok(Box::new(Delimited::new(file, text, parser.build(), skipped)?))
            }
        }
    }
}
