use std::sync::Arc;

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use regex::bytes::Regex;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::cells::Cutting;
use super::lines::Layout;
use super::units::{self, InBytes, Unit};
use crate::csv::dialect::Dialect;
use crate::reading::{self, Details, Pattern, Searches};
use crate::{codes, csv};

/// Reads text of fixed widths, or delimited text, whose fields you list. Nothing is guessed, and earlier steps may name the files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TextInput {
    path: Option<Pattern>,
    #[serde(default)]
    files: Searches,
    /// The fields in their order, each with its type and any mask. With `widths`, only those that are not text need be listed.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// For text of fixed widths, each field and its width.
    #[serde(default)]
    widths: IndexMap<String, usize>,
    /// For a field that does not follow the one before it, where it starts, from 1.
    #[serde(default)]
    starts: IndexMap<String, usize>,
    #[serde(default)]
    in_bytes: InBytes,
    /// For a file without line ends, how many bytes each row has.
    line_bytes: Option<usize>,
    /// Any text; `\t` and `\u0001` stand for those characters.
    #[serde(default = "csv::comma")]
    #[schemars(extend("examples" = [",", "\\t", ";", "|", "\\u0001"]))]
    delimiter: String,
    /// The character around values that hold a delimiter or a line break. Empty for none.
    #[serde(default = "csv::double_quote")]
    quote: String,
    /// The character, usually a backslash, that makes the next quote or delimiter plain text.
    #[serde(default)]
    escape: String,
    /// Such as utf-8, gbk, gb18030, big5 or utf-16le. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030", "big5", "utf-16le", "windows-1252"]))]
    encoding: String,
    /// How many lines at the top of each file are no rows.
    #[serde(default)]
    header_lines: usize,
    /// Finds the fields by their exact names in the last of those lines. The others take the remaining columns in order.
    #[serde(default)]
    match_header: bool,
    /// How many lines at the end of each file are no rows.
    #[serde(default)]
    footer_lines: usize,
    /// Whether empty lines count, as rows and as lines of the header and the footer.
    #[serde(default)]
    keep_empty_lines: bool,
    /// A regular expression. Below the header, only the lines that have a match count.
    only: Option<String>,
    /// A regular expression. The lines that have a match do not count, such as comments with `^#`.
    skip: Option<String>,
    /// A regular expression. The file ends before the first line that has a match.
    until: Option<String>,
    /// Lets a line end before its last fields, which are then NULL, or with `widths` empty.
    #[serde(default)]
    short_lines: bool,
    /// Leaves out what follows the last field. Without it such a line is a bad row.
    #[serde(default)]
    long_lines: bool,
    /// Removes the spaces around each value. If unset, that is done with `widths`.
    trim: Option<bool>,
    /// The value that means NULL. If unset, an empty value is empty text in a text field and NULL in any other.
    null_text: Option<String>,
    #[serde(default)]
    details: Details,
}

impl Step for TextInput {
    const TYPE: &str = "text-input";
    const TITLE: &str = "Text input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = reading::INPUTS;
    const ALIASES: &[&str] =
        &["Text file input", "Fixed file input", "fixed width", "文本文件输入", "固定宽度文件输入", "定长"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (is_fixed, encoding) = (!self.widths.is_empty(), csv::encoding(&self.encoding)?);
        let names = if is_fixed { Vec::from_iter(self.widths.keys()) } else { Vec::from_iter(self.fields.keys()) };
        if names.is_empty() {
            return Err(Problem::new(samovar_step::codes::NO_FIELDS).at("fields").into());
        }
        let find = |name: &str| names::find(name, names.iter().map(|name| name.as_str()), UNKNOWN_FIELD);
        let mut conversions = vec![cx.conversion(&DataType::Utf8.into())?; names.len()];
        for (name, cast) in &self.fields {
            let found = find(name).and_then(|index| Ok((index, cx.conversion_from_text(cast)?)));
            let (index, conversion) = found.map_err(|problems| problems.at(&format!("fields/{name}")))?;
            conversions[index] = conversion;
        }
        let (mut starts, mut spans, mut end) = (vec![None; names.len()], Vec::new(), 0);
        for (name, start) in &self.starts {
            let at = format!("starts/{name}");
            starts[find(name).map_err(|problems| problems.at(&at))?] = Some(units::checked(*start, &at)? - 1);
        }
        for ((name, width), start) in self.widths.iter().zip(starts) {
            let start = start.unwrap_or(end);
            end = start + units::checked(*width, &format!("widths/{name}"))?;
            spans.push(start..end);
        }
        let pattern = |text: &Option<String>, at| {
            let compiled = text.as_deref().map(Regex::new).transpose();
            compiled.map_err(|cause| Problem::because(codes::BAD_NAME_FILTER, cause).at(at))
        };
        let layout = Layout {
            dialect: match is_fixed {
                true => Dialect::new("\u{1}", "", "")?,
                false => Dialect::new(&self.delimiter, &self.quote, &self.escape)?,
            },
            line_bytes: self.line_bytes.map(|bytes| units::checked(bytes, "line-bytes")).transpose()?,
            header_lines: self.header_lines.max(self.match_header.into()),
            names: (self.match_header && !is_fixed).then(|| names.iter().copied().cloned().collect()),
            footer_lines: self.footer_lines,
            keeps_empty_lines: self.keep_empty_lines,
            only: pattern(&self.only, "only")?,
            skip: pattern(&self.skip, "skip")?,
            until: pattern(&self.until, "until")?,
            cutting: Arc::new(Cutting {
                cells: (0..names.len()).collect(),
                width: spans.iter().map(|span| span.end).max().unwrap_or(names.len()),
                spans,
                unit: Unit::new(self.in_bytes, encoding)?,
                encoding,
                may_be_short: self.short_lines,
                may_be_long: self.long_lines,
                trims: self.trim.unwrap_or(is_fixed),
                null_text: self.null_text.clone(),
            }),
        };
        let fields = names.into_iter().cloned().zip(conversions).collect();
        reading::plan(layout, fields, (&self.path, &self.files, &self.details), cx)
    }
}
