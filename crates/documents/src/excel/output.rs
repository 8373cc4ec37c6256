use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use chrono::{Datelike, Timelike};
use chrono_tz::Tz;
use indexmap::IndexMap;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::codes::BAD_SETTING;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::parse;
use samovar_step::convert::text::{self, Style};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::{Category, Plan, PlanContext, Step, types};
use schemars::JsonSchema;
use serde::Deserialize;

use super::book::{MAX_COLUMNS, MAX_ROWS};
use crate::codes;
use crate::stamp::{Stamp, stamped};

const MAX_CHARACTERS: usize = 32_767;
const MAX_DIGITS: usize = 15;

/// Writes an xlsx workbook of one sheet. Text never becomes a formula, and a number or a date that a cell would change is written as text.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExcelOutput {
    /// The file. Its folders are made, and it is replaced only when the whole run succeeds.
    #[schemars(extend("format" = "path"))]
    path: String,
    stamp: Option<Stamp>,
    /// The sheet's name.
    #[serde(default = "first_sheet")]
    sheet: String,
    /// Whether the first row holds the fields' names.
    #[serde(default = "super::input::yes")]
    header: bool,
    /// How some fields are shown, in Excel's own formats such as `#,##0.00` or `yyyy/mm/dd`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    formats: IndexMap<String, String>,
}

fn first_sheet() -> String {
    "Sheet1".to_owned()
}

impl Step for ExcelOutput {
    const TYPE: &str = "excel-output";
    const TITLE: &str = "Excel output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Microsoft Excel output", "Microsoft Excel writer", "xlsx", "Excel输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        if !self.path.to_lowercase().ends_with(".xlsx") {
            return Err(Problem::new(codes::NOT_XLSX).at("path").into());
        } else if input.names().count() > MAX_COLUMNS {
            return Err(full());
        }
        let named = rust_xlsxwriter::utility::check_sheet_name(&self.sheet);
        named.map_err(|cause| Problem::because(BAD_SETTING, cause).at("sheet"))?;
        let (mut fields, mut formats) = (input.columns(), Vec::new());
        for (index, (_, value)) in fields.iter_mut().enumerate() {
            let kind = input.field(index).data_type();
            formats.push(Format::new().set_num_format(usual_format(kind)));
            if !kind.is_numeric() && !types::is_time(kind) && *kind != DataType::Boolean {
                *value =
                    kernel::function(FitsCell).call(vec![cx.cast(&input, index, &DataType::Utf8.into(), "path")?]);
            }
        }
        Problems::gather(self.formats.iter().map(|(name, format)| {
            let index = input.find(name).map_err(|problems| problems.at(&format!("formats/{name}")))?;
            formats[index] = Format::new().set_num_format(format);
            Ok(())
        }))?;
        let titles = Vec::from_iter(input.names().map(str::to_owned));
        let (name, has_header, zone) = (self.sheet.clone(), self.header, cx.project.zone);
        Destination::plan(input.project(fields)?, &stamped(&self.path, self.stamp.as_ref(), cx)?, cx, move |to| {
            std::fs::create_dir_all(&to.cx.scratch).map_err(|cause| to.failed(cause))?;
            let book = begin(&name, &titles, has_header, &to).map_err(|cause| to.failed(cause))?;
            Ok(Box::new(SheetFile { to, book, formats: formats.clone(), written: has_header.into(), zone }))
        })
    }
}

fn full() -> Problems {
    Problem::new(codes::SHEET_IS_FULL).arg("rows", MAX_ROWS).arg("columns", MAX_COLUMNS).into()
}

fn usual_format(kind: &DataType) -> String {
    match kind {
        DataType::Date32 => "yyyy-mm-dd".to_owned(),
        DataType::Timestamp(..) => "yyyy-mm-dd hh:mm:ss".to_owned(),
        DataType::Decimal128(_, scale @ 1..=9) => format!("0.{}", "0".repeat(*scale as usize)),
        // Otherwise one of twelve digits is shown with an exponent.
        kind if kind.is_integer() => "0".to_owned(),
        _ => "General".to_owned(),
    }
}

/// Its rows wait in a file, and not in memory.
fn begin(name: &str, titles: &[String], has_header: bool, to: &Destination) -> Result<Workbook, XlsxError> {
    let mut book = Workbook::new();
    let sheet = book.set_tempdir(&to.cx.scratch)?.add_worksheet_with_constant_memory()?.set_name(name)?;
    for (column, title) in (0..).zip(titles) {
        sheet.set_column_width(column, title.len().clamp(18, 60) as f64 + 1.0)?;
        if has_header {
            sheet.write_string_with_format(0, column, title, &Format::new().set_bold())?;
        }
    }
    Ok(book)
}

/// Passes text on, unless it is too long.
#[derive(Debug, PartialEq, Eq, Hash)]
struct FitsCell;

impl Kernel for FitsCell {
    fn name(&self) -> &str {
        "fits_cell"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let is_long = |text: &&str| text.len() > MAX_CHARACTERS && text.encode_utf16().count() > MAX_CHARACTERS;
        match arguments[0].as_string::<i32>().iter().flatten().find(is_long) {
            Some(text) => Err(Problem::new(codes::CELL_IS_FULL).arg("limit", MAX_CHARACTERS).value(text).into()),
            None => Ok(arguments[0].clone()),
        }
    }
}

struct SheetFile {
    to: Destination,
    book: Workbook,
    formats: Vec<Format>,
    written: u32,
    zone: Tz,
}

/// `text` is the plain spelling of a value of `kind`.
fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    text: &str,
    kind: &DataType,
    format: &Format,
) -> Result<(), XlsxError> {
    let digits = || text.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    if kind.is_numeric()
        && (kind.is_floating() || digits() <= MAX_DIGITS)
        && let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite())
    {
        sheet.write_number_with_format(row, column, number, format)?;
    } else if types::is_time(kind)
        && let Some(time) = parse::moment(text).map(|moment| moment.local)
        && (1900..=9999).contains(&time.year())
        && time.nanosecond() % 1_000_000 == 0
    {
        sheet.write_datetime_with_format(row, column, time, format)?;
    } else if *kind == DataType::Boolean {
        sheet.write_boolean(row, column, text == "true")?;
    } else {
        sheet.write_string(row, column, text)?;
    }
    Ok(())
}

impl RowFile for SheetFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        if self.written as usize + rows.num_rows() > MAX_ROWS as usize {
            return Err(full());
        }
        let writers = rows.columns().iter().map(|values| text::writer(values, self.zone, Style::Plain));
        let (writers, mut text) = (writers.collect::<Result<Vec<_>>>()?, String::new());
        let sheet = self.book.worksheet_from_index(0).map_err(|cause| self.to.failed(cause))?;
        for row in 0..rows.num_rows() {
            for (column, values) in rows.columns().iter().enumerate().filter(|(_, values)| values.is_valid(row)) {
                text.clear();
                writers[column](row, &mut text);
                write_cell(sheet, (self.written, column as u16), &text, values.data_type(), &self.formats[column])
                    .map_err(|cause| self.to.failed(cause))?;
            }
            self.written += 1;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let mut file = std::io::BufWriter::new(self.to.create()?);
        self.book.save_to_writer(&mut file).map_err(|cause| self.to.failed(cause))?;
        let file = file.into_inner().map_err(|cause| self.to.failed(cause))?;
        self.to.finish(file).map(drop).map_err(|cause| self.to.failed(cause))
    }
}
