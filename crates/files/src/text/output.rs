use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow::datatypes::DataType;
use encoding_rs::UTF_8;
use indexmap::IndexMap;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::kernel;
use samovar_step::plan::Expr;
use samovar_step::types::{self, Cast};
use samovar_step::{Category, FieldName, Plan, PlanContext, Rows, Step};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files::{Files, NUMBER, Naming, NoRows};
use super::render::{Fitted, Marks, Worded};
use super::units::{self, InBytes, Unit};
use crate::lines::Mappable;
use crate::{codes, csv, paths};

/// Writes text of fixed widths, or delimited text in just the layout that you give, to one file or many. It can also add to a file. Nothing changes until the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TextOutput {
    /// The file, or with `file-field` the files' folder. `{now:yyyyMMdd}` stands for the time, by any date mask. A name that ends in `.gz`, `.bz2`, `.zst` or `.zip` is compressed.
    #[schemars(extend("format" = "path"))]
    path: String,
    /// What the file inside a zip archive has in the place of `.zip`, such as `.txt`.
    #[serde(default)]
    zipped_suffix: String,
    /// Adds the rows to the end of a local file. Only a new or empty one gets the header.
    #[serde(default)]
    append: bool,
    /// Begins another file after so many rows. `{n}` in the path stands for its number, from 0.
    rows_per_file: Option<NonZeroUsize>,
    /// The field that names each row's file, from the folder in `path`. It is not written.
    file_field: Option<FieldName>,
    /// Lets `file-field` name files outside that folder.
    #[serde(default)]
    any_folder: bool,
    /// For text of fixed widths, the fields that are written, each with its width. Numbers stand at the right. A longer value makes a bad row.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    widths: IndexMap<String, usize>,
    #[serde(default)]
    in_bytes: InBytes,
    /// Any text, or none; `\t` and `\u0001` stand for those characters. If unset it is a comma, and with `widths` none.
    #[schemars(extend("examples" = [",", "\\t", ";", "|", "\\u0001"]))]
    delimiter: Option<String>,
    /// What stands around a value that holds it, the delimiter or a line break. If it is empty, and with `widths`, all values are written as they are.
    #[serde(default = "csv::double_quote")]
    quote: String,
    /// Quotes the names of the text fields, and all their values that are not empty.
    #[serde(default)]
    quote_text: bool,
    /// The fields that `quote-text` leaves out, such as numbers that a formula has made text.
    #[serde(default)]
    unquoted: Vec<FieldName>,
    /// Whether the first line names the fields. If unset it does, except with `widths`.
    header: Option<bool>,
    /// Names the fields after the last row.
    #[serde(default)]
    footer: bool,
    /// The text that closes each file. No line end is added to it.
    #[serde(default)]
    ending: String,
    /// What follows each row.
    #[serde(default)]
    line_end: LineEnd,
    /// Such as utf-8, gbk or gb18030. A character that it lacks makes a bad row.
    #[serde(default = "csv::utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030", "big5", "windows-1252"]))]
    encoding: String,
    /// The text for NULL.
    #[serde(default)]
    null_text: String,
    /// The mask of all dates and times, such as `yyyy/MM/dd HH:mm:ss`.
    time_mask: Option<String>,
    /// The text for true, such as `Y`.
    true_text: Option<String>,
    /// The text for false, such as `N`.
    false_text: Option<String>,
    /// What is written if no row comes.
    #[serde(default)]
    no_rows: NoRows,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LineEnd {
    /// A line feed, as on Unix.
    #[default]
    Lf,
    /// A carriage return and a line feed, as on Windows.
    Crlf,
    /// A carriage return.
    Cr,
    /// Nothing.
    None,
}

/// With each `{now:mask}` filled in.
fn dated(path: &str, cx: &PlanContext) -> Result<String> {
    let (zone, mut parts) = (cx.project.zone, path.split("{now:"));
    let (now, mut out) =
        (chrono::Utc::now().with_timezone(&zone).naive_local(), parts.next().unwrap_or_default().to_owned());
    for part in parts {
        let (mask, rest) = part.split_once('}').unwrap_or((part, ""));
        DateMask::new(mask).map_err(|problems| problems.at("path"))?.write(now, || offset_at(now, zone), &mut out);
        out.push_str(rest);
    }
    Ok(out)
}

impl Step for TextOutput {
    const TYPE: &str = "text-output";
    const TITLE: &str = "Text output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Text file output", "fixed width", "append", "文本文件输出", "固定宽度", "定长", "追加"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, encoding) = (cx.input(0)?, csv::output_encoding(&self.encoding)?);
        let (is_fixed, unit) = (!self.widths.is_empty(), Unit::new(self.in_bytes, encoding)?);
        let find = |name: &str, at: &str| input.find(name).map_err(|problems| problems.at(at));
        let file_field = self.file_field.as_ref().map(|name| find(&name.0, "file-field")).transpose()?;
        let unquoted = Problems::gather(self.unquoted.iter().map(|name| find(&name.0, "unquoted")))?;
        let written: Vec<usize> = match is_fixed {
            true => Problems::gather(self.widths.keys().map(|name| find(name, &format!("widths/{name}"))))?,
            false => (0..input.names().count()).filter(|index| Some(*index) != file_field).collect(),
        };

        let (has_header, mut fields, mut names) = (self.header.unwrap_or(!is_fixed), Vec::new(), Vec::new());
        for (place, &index) in written.iter().enumerate() {
            let (field, mut value) = (input.field(index), self.text(&input, index, cx)?);
            let mut name = field.name().clone();
            if encoding != UTF_8 {
                value = kernel::function(Mappable(encoding)).call(vec![value]);
            }
            if let Some((key, width)) = self.widths.get_index(place) {
                let at = format!("widths/{key}");
                let (width, is_right) = (units::checked(*width, &at)?, field.data_type().is_numeric());
                let fitted = Fitted { field: name.clone(), width, unit, is_right, null_text: self.null_text.clone() };
                if has_header || self.footer {
                    name = fitted.fit(&name).map_err(|problems| problems.at(&at))?;
                }
                value = kernel::function(fitted).call(vec![value]);
            }
            fields.push((field.name().clone(), value));
            names.push(name);
        }
        let is_quoted = |index: &usize| {
            self.quote_text && *input.field(*index).data_type() == DataType::Utf8 && !unquoted.contains(index)
        };
        let marks = Marks {
            delimiter: csv::spelled_out(self.delimiter.as_deref().unwrap_or(if is_fixed { "" } else { "," })),
            quote: if is_fixed { String::new() } else { self.quote.clone() },
            line_end: match self.line_end {
                LineEnd::Lf => "\n",
                LineEnd::Crlf => "\r\n",
                LineEnd::Cr => "\r",
                LineEnd::None => "",
            },
            null_text: self.null_text.clone(),
            is_quoted: written.iter().map(is_quoted).collect(),
        };
        let mut line = String::new();
        marks.line(names.iter().map(|name| Some(name.as_str())), &mut line);
        let [header, footer] = [has_header, self.footer].map(|has| if has { line.clone() } else { String::new() });
        [&header, &footer, &self.ending, &marks.delimiter, &marks.quote, &marks.null_text]
            .into_iter()
            .try_for_each(|text| Mappable(encoding).check(text))
            .map_err(|problems| problems.at("encoding"))?;

        let clustered_by = Vec::from_iter(file_field.map(|_| fields.len()));
        if let Some(index) = file_field {
            fields.push((
                input.field(index).name().clone(),
                cx.cast(&input, index, &DataType::Utf8.into(), "file-field")?,
            ));
        }
        let files = Files {
            naming: self.naming(cx)?,
            zipped_suffix: self.zipped_suffix.clone(),
            appends: self.append,
            no_rows: self.no_rows,
            header,
            footer,
            ending: self.ending.clone(),
            render: Arc::new(move |rows| Ok(marks.lines(rows))),
            encoding,
            project: cx.project.clone(),
        };
        files.check(&files.first()).map_err(|problems| problems.at("append"))?;
        Ok(Plan::Sink { rows: input.arguments(fields)?, clustered_by, sink: Arc::new(files) })
    }
}

impl TextOutput {
    fn text(&self, input: &Rows, index: usize, cx: &PlanContext) -> Result<Expr> {
        let data_type = input.field(index).data_type();
        if *data_type == DataType::Boolean {
            let words = [(&self.true_text, "true"), (&self.false_text, "false")];
            let words = words.map(|(own, usual)| own.as_deref().unwrap_or(usual).to_owned());
            return Ok(kernel::function(Worded(words)).call(vec![input.column(index)]));
        }
        let mask = self.time_mask.clone().filter(|_| types::is_time(data_type));
        cx.cast(input, index, &Cast { mask, ..DataType::Utf8.into() }, "time-mask")
    }

    fn naming(&self, cx: &PlanContext) -> Result<Naming> {
        let path = dated(&self.path, cx)?;
        match (&self.file_field, self.rows_per_file) {
            (None, None) => Ok(Naming::One(paths::target(&path, cx)?)),
            (Some(_), None) => {
                let folder = Place::of(&path, cx.project).map_err(|problems| problems.at("path"))?;
                Ok(Naming::ByField { folder: paths::real(folder), is_confined: !self.any_folder })
            }
            (None, Some(rows)) => {
                let pattern = paths::target(&path, cx)?;
                let is_numbered = pattern.name().contains(NUMBER);
                let problem = || Problem::new(codes::FILES_NOT_NUMBERED).at("path").into();
                is_numbered.then_some(Naming::Numbered { pattern, rows: rows.get() }).ok_or_else(problem)
            }
            (Some(_), Some(_)) => Err(Problem::new(codes::FILES_NOT_NUMBERED).at("rows-per-file").into()),
        }
    }
}
