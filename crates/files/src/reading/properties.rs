use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use arrow::datatypes::DataType;
use encoding_rs::{Encoding, UTF_8};
use indexmap::IndexMap;
use java_properties::{LineContent, PropertiesIter};
use samovar_model::parameters::Parameters;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Details, Pattern, Pieces, Reader, Searches, content};
use crate::paths::Named;
use crate::{codes, csv};

/// Gives a row for each key of a Java properties file or an INI file, in the file's order. Of a repeated key, the last value counts.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct PropertiesInput {
    path: Option<Pattern>,
    #[serde(default)]
    files: Searches,
    /// Whether it is an INI file, which has sections and no escapes.
    #[serde(default)]
    ini: bool,
    /// The only section that is read. If empty, all are.
    #[serde(default)]
    section: String,
    /// Each field and what it holds. If unset, they are `key` and `value`, and for an INI file `section`.
    #[serde(default)]
    fields: IndexMap<String, Column>,
    /// Such as utf-8, gbk or iso-8859-1. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    encoding: String,
    /// Fills in the parameters that values refer to. One that has no value makes a bad row.
    #[serde(default)]
    fill_parameters: bool,
    #[serde(default)]
    details: Details,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Column {
    /// The key.
    Key,
    /// Its value.
    Value,
    /// The name of its section.
    Section,
}

impl Step for PropertiesInput {
    const TYPE: &str = "properties-input";
    const TITLE: &str = "Properties input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = super::INPUTS;
    const ALIASES: &[&str] = &["Property input", "ini", "配置文件输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let mut settings = self.clone();
        if settings.fields.is_empty() {
            let usual = [("key", Column::Key), ("value", Column::Value), ("section", Column::Section)];
            let usual = usual.into_iter().take(if self.ini { 3 } else { 2 });
            settings.fields = usual.map(|(name, column)| (name.to_owned(), column)).collect();
        }
        let text = cx.conversion(&DataType::Utf8.into())?;
        let fields = settings.fields.keys().map(|name| (name.clone(), text.clone())).collect();
        let reader = Keys { settings, encoding: csv::encoding(&self.encoding)?, parameters: cx.parameters.clone() };
        super::plan(reader, fields, (&self.path, &self.files, &self.details), cx)
    }
}

struct Keys {
    settings: PropertiesInput,
    encoding: &'static Encoding,
    parameters: Parameters,
}

/// For a section and a key, its line and its value.
type Entries = IndexMap<(Option<String>, String), (u64, String)>;

fn properties(text: &str) -> Result<Entries, Problem> {
    let mut entries = Entries::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), UTF_8) {
        let line = line.map_err(|cause| {
            Problem::because(codes::BAD_PROPERTIES, &cause).line(cause.line_number().unwrap_or(1) as u64)
        })?;
        let number = line.line_number() as u64;
        if let LineContent::KVPair(key, value) = line.consume_content() {
            entries.insert((None, key), (number, value));
        }
    }
    Ok(entries)
}

/// Without its quotes, or else without a comment that follows a space.
fn ini_value(text: &str) -> &str {
    fn bare(text: &str) -> &str {
        let comments = [" ;", " #", "\t;", "\t#"].into_iter().filter_map(|start| text.find(start));
        text[..comments.min().unwrap_or(text.len())].trim_end()
    }
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    quoted.filter(|(_, rest)| bare(rest).is_empty()).map_or_else(|| bare(text), |(inner, _)| inner)
}

fn ini(text: &str) -> Entries {
    let (mut entries, mut section) = (Entries::new(), None);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = Some(name.trim().to_owned());
        } else if !line.is_empty() && !line.starts_with([';', '#']) {
            let (key, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
            entries.insert((section.clone(), key.trim().to_owned()), (number, ini_value(value.trim()).to_owned()));
        }
    }
    entries
}

impl Reader for Keys {
    fn open(self: Arc<Self>, file: &Named) -> Result<Pieces> {
        let (settings, text) = (&self.settings, content::text(file, self.encoding)?);
        let mut entries =
            if settings.ini { ini(&text) } else { properties(&text).map_err(|problem| problem.file(&file.shown))? };
        entries.retain(|(section, _), _| settings.section.is_empty() || section.as_ref() == Some(&settings.section));
        let mut problems = Vec::new();
        for (row, (_, value)) in entries.values_mut().enumerate().filter(|_| settings.fill_parameters) {
            match self.parameters.fill(value, Quoting::Text) {
                Ok(filled) => *value = filled,
                Err(found) => problems.push((row, found.into_first())),
            }
        }
        let column = |column: &Column| {
            let cells = entries.iter().map(|((section, key), (_, value))| match column {
                Column::Key => Some(key),
                Column::Value => Some(value),
                Column::Section => section.as_ref(),
            });
            Arc::new(cells.collect::<StringArray>()) as ArrayRef
        };
        let columns = settings.fields.values().map(column).collect();
        Ok(super::one_piece(entries.values().map(|(line, _)| *line).collect(), (columns, problems)))
    }
}
