use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::csv;
use samovar_model::{Problem, Result, yaml};
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{self, Extractor};
use crate::reading::{self, Column, Document, Files, Found, Reader, TextField};

/// Reads YAML from files or from a field: a row for each document, or for each item of a list. A nested value is its JSON text.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub struct YamlInput {
    #[serde(flatten)]
    files: Files,
    text_field: Option<TextField>,
    /// The path to the rows, such as `$.data.items`. If unset, they are the document's own.
    rows: Option<String>,
    /// Each field and its JSONPath, such as `address.city`. An item in which none finds anything is itself the first field's value.
    fields: IndexMap<String, String>,
    /// The types of the fields that are not text.
    #[serde(default)]
    types: IndexMap<String, Cast>,
    /// A field whose value is a list gives a row for each item.
    #[serde(default)]
    unnest: bool,
    /// That of files, such as utf-8 or gbk. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    encoding: String,
}

impl Step for YamlInput {
    const TYPE: &str = "yaml-input";
    const TITLE: &str = "YAML input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = reading::OPTIONAL_INPUT;
    const ALIASES: &[&str] = &["yml", "Yaml 输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let mut extractor = Extractor::new(self.rows.as_deref().or(Some("$")), &self.fields)?;
        extractor.unnests = self.unnest;
        let reader = YamlReader { extractor, has_rows: self.rows.is_some(), encoding: csv::encoding(&self.encoding)? };
        self.files.plan(self.text_field.as_ref(), reader, Column::all(self.fields.keys(), &self.types, cx)?, cx)
    }
}

struct YamlReader {
    extractor: Extractor,
    has_rows: bool,
    encoding: &'static Encoding,
}

/// Each with the count of the lines before it. At the start of a line, `---` always begins one.
fn documents(text: &str) -> Vec<(u64, String)> {
    let mut documents = vec![(0, String::new())];
    for (before, line) in (0..).zip(text.split_inclusive('\n')) {
        if line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            documents.push((before, String::new()));
        }
        documents.last_mut().into_iter().for_each(|(_, document)| document.push_str(line));
    }
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']);
    documents.retain(|(_, document)| document.lines().any(is_content));
    documents
}

impl Reader for YamlReader {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()> {
        for (before, text) in documents(&document.text(self.encoding)?) {
            let placed =
                |problem: Problem| Problem { file: None, line: problem.line.map(|own| before + own), ..problem };
            let (value, places) = yaml::parse(&text, "").map_err(|problems| problems.map(placed))?;
            let json = value.to_string();
            for (index, record) in self.extractor.records(&json)?.into_iter().enumerate() {
                let item = places.locate(Problem::internal(""), &index.to_string()).line.filter(|_| !self.has_rows);
                self.extractor.rows(record, |values| {
                    let mut values = values.to_vec();
                    if record != json && values.iter().all(Option::is_none) {
                        values[0] = Some(record);
                    }
                    let cells = values.into_iter().map(|value| value.map_or(Ok(None), extract::cell));
                    found.row(before + item.unwrap_or(1), cells.collect::<Result<Vec<_>>>()?)
                })?;
            }
        }
        Ok(())
    }
}
