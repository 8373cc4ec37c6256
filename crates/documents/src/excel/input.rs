use std::borrow::Cow;

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_files::paths::Named;
use samovar_model::names::{self, Unique};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::jobs::guarded;
use samovar_step::source::Origin;
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::book::{Book, Row, Rows};
use super::cell::{self, Cell, Spelling};
use crate::codes;
use crate::reading::{self, Column, Document, Files, Found, Reader};

const SAMPLE_ROWS: usize = 1000;
const MAX_TITLE_ROWS: usize = 20;

/// Reads xlsx, xls and ods workbooks. A formula gives its last saved value.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub struct ExcelInput {
    #[serde(flatten)]
    files: Files,
    /// Their names, or `*` for all. If unset, the first that has a row. With `optional`, one may be missing.
    #[serde(default)]
    sheets: Vec<String>,
    /// Whether the first row holds the fields' names.
    #[serde(default = "yes")]
    header: bool,
    /// How many rows stand above the header. If unset, a title is found.
    skip_rows: Option<u64>,
    /// How many columns on the left are not read.
    #[serde(default)]
    skip_columns: usize,
    /// The fields' names by position, whatever the header says. Further columns are not read. `path-field` needs them.
    #[serde(default)]
    columns: Vec<String>,
    /// The types of some fields. The others have that of their cells. A mask applies between text and a date or a number.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    types: IndexMap<String, Cast>,
    /// How a date is written in a text field that has no date mask. If unset, as ISO text.
    time_mask: Option<String>,
    /// What a row with no value does.
    #[serde(default)]
    #[schemars(extend("default" = "skip"))]
    empty_rows: EmptyRows,
    /// Adds a field of this name with each row's sheet.
    sheet_field: Option<String>,
    /// Adds a field of this name with each row's number in its sheet.
    row_field: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EmptyRows {
    /// It is left out.
    #[default]
    Skip,
    /// It is a row of NULLs, unless it follows the last value.
    Keep,
    /// It ends its sheet.
    Stop,
}

pub fn yes() -> bool {
    true
}

impl Step for ExcelInput {
    const TYPE: &str = "excel-input";
    const TITLE: &str = "Excel input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = reading::OPTIONAL_INPUT;
    const ALIASES: &[&str] = &["Microsoft Excel input", "xlsx", "xls", "ods", "spreadsheet", "Excel输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let is_declared = !self.columns.is_empty() && self.columns.iter().all(|name| self.is_typed(name));
        let guesses = if is_declared { None } else { self.guess(cx)? }
            .unwrap_or_else(|| self.columns.iter().map(|name| (name.clone(), DataType::Utf8)).collect());
        if guesses.is_empty() {
            return Err(Problem::new(codes::EMPTY_SHEET).at("columns").into());
        }
        let mut declared = vec![None; guesses.len()];
        Problems::gather(self.types.iter().map(|(name, cast)| {
            let place = names::find(name, guesses.iter().map(|(name, _)| name.as_str()), UNKNOWN_FIELD);
            declared[place.map_err(|problems| problems.at(&format!("types/{name}")))?] = Some(cast);
            Ok(())
        }))?;
        let (mut columns, mut spellings) = (Vec::new(), Vec::new());
        for ((name, guess), declared) in guesses.iter().zip(declared) {
            let here = |problems: Problems| problems.at(&format!("types/{name}"));
            let cast = declared.cloned().unwrap_or_else(|| cx.widened(name).unwrap_or(guess).clone().into());
            spellings.push(Spelling::new(&cast, self.time_mask.as_deref(), cx.project.zone).map_err(here)?);
            let wider = cell::wider(&cast.to.0).filter(|_| declared.is_none());
            columns.push(Column { wider, ..Column::new(name, cast.to.0, cx).map_err(here)? });
        }
        for (name, kind) in [(&self.sheet_field, DataType::Utf8), (&self.row_field, DataType::Int64)] {
            columns.extend(name.as_ref().map(|name| Column::new(name, kind, cx)).transpose()?);
        }
        let names = guesses.into_iter().map(|(name, _)| name).collect();
        self.files.plan(None, SheetReader { settings: self.clone(), names, spellings }, columns, cx)
    }
}

/// What a sheet holds below its title.
struct Table<'a> {
    /// Each name and its column.
    fields: Vec<(String, usize)>,
    /// The number of the header's row, or else of the one before the first.
    above: u64,
    has_title: bool,
    sample: Vec<Row>,
    rest: Rows<'a>,
}

impl ExcelInput {
    fn is_typed(&self, name: &str) -> bool {
        self.types.keys().any(|typed| names::same(typed, name))
    }

    fn table<'a>(&self, mut rest: Rows<'a>) -> Result<Table<'a>> {
        let skipped = self.skip_rows.unwrap_or(0);
        let below = rest.by_ref().filter(|row| row.iter().all(|(number, _)| *number > skipped));
        let mut sample = below.take(SAMPLE_ROWS).collect::<Result<Vec<_>>>()?;
        let filled = |(_, cells): &Row| cells.iter().skip(self.skip_columns).filter(|cell| cell.is_filled()).count();
        // A title fills at most half as many cells as the table does.
        let widest = sample.iter().take(MAX_TITLE_ROWS).map(filled).max().unwrap_or(0);
        let header = match self.skip_rows {
            _ if !self.header => None,
            Some(_) if !self.columns.is_empty() => Some(skipped + 1),
            Some(_) => sample.first().map(|(number, _)| *number),
            None => sample.iter().find(|row| filled(row) * 2 > widest).map(|(number, _)| *number),
        };
        let above = header.unwrap_or(skipped);
        let has_title = sample.first().is_some_and(|(first, _)| *first < above);
        sample.retain(|(number, _)| *number >= above);
        let has_header = sample.first().is_some_and(|(first, _)| *first == above);
        let titles = if has_header { sample.remove(0).1 } else { Vec::new() };

        let mut fields = Vec::from_iter(self.columns.iter().cloned().zip(self.skip_columns..));
        let width = sample.iter().map(|(_, cells)| cells.len()).chain([titles.len()]).max().unwrap_or(0);
        let mut names = Unique::default();
        for column in (self.skip_columns..width).filter(|_| self.columns.is_empty()) {
            let title = titles.get(column).filter(|title| title.is_filled()).and_then(|title| title.plain(false));
            if title.is_some() || sample.iter().any(|(_, cells)| cells.get(column).is_some_and(Cell::is_filled)) {
                let name = title.unwrap_or_else(|| format!("column{}", column + 1 - self.skip_columns).into());
                fields.push((names.take(name.trim()), column));
            }
        }
        Ok(Table { fields, above, has_title, sample, rest })
    }

    /// The fields of the first sheet that has any, with the types of its first rows.
    fn guess(&self, cx: &PlanContext) -> Result<Option<Vec<(String, DataType)>>> {
        let of_file = |file: &Named| {
            let mut book = Book::open(file)?;
            if self.sheets.is_empty()
                && let [first, others @ ..] = book.filled_sheets()?.as_slice()
                && !others.is_empty()
            {
                let problem = Problem::new(codes::OTHER_SHEETS_LEFT).arg("name", first);
                cx.warn(problem.arg("known", names::list(others.iter().map(String::as_str))).at("sheets"));
            }
            for sheet in book.sheets(&self.sheets, self.files.optional)? {
                let Table { fields, above, has_title, sample, .. } = self.table(book.rows(&sheet)?)?;
                if has_title {
                    cx.warn(Problem::new(codes::SHEET_TITLE_SKIPPED).arg("count", above - 1).at("skip-rows"));
                }
                let stops = self.empty_rows == EmptyRows::Stop;
                let read = sample.iter().zip(above + 1..).take_while(|((number, _), next)| !stops || number == next);
                let guess = |(name, column): (String, usize)| {
                    let cells = read.clone().filter_map(|((_, cells), _)| cells.get(column));
                    let kind = cell::common_type(cells.clone());
                    if let Some(text) = cell::text_among_figures(cells).filter(|_| !self.is_typed(&name)) {
                        cx.warn(Problem::new(codes::FIGURES_AS_TEXT).field(&name).value(text).at("types"));
                    }
                    (name, kind)
                };
                if !fields.is_empty() {
                    return Ok(Some(fields.into_iter().map(guess).collect()));
                }
            }
            Ok(None)
        };
        let files = self.files.matching(cx)?.0;
        let mut guesses = files.iter().filter(|file| !self.files.skips(file)).map(|file| {
            guarded(|| of_file(file)).map_err(|problems| problems.map(|problem| problem.file(&file.shown)))
        });
        guesses.find_map(Result::transpose).transpose()
    }
}

struct SheetReader {
    settings: ExcelInput,
    names: Vec<String>,
    spellings: Vec<Spelling>,
}

impl Reader for SheetReader {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()> {
        let Document::File(file, _) = document else { return Err(Problem::internal("a workbook is no text").into()) };
        let mut book = Book::open(file)?;
        for sheet in book.sheets(&self.settings.sheets, self.settings.files.optional)? {
            let named = Named { shown: format!("{} ({sheet})", file.shown), ..(*file).clone() };
            found.enter(Origin::Rows(named.shown.clone()));
            let table = self.settings.table(book.rows(&sheet)?)?;
            if !table.fields.is_empty() {
                self.read_table(table, &sheet, &named, found)?;
            }
        }
        Ok(())
    }
}

impl SheetReader {
    fn read_table(&self, table: Table, sheet: &str, named: &Named, found: &mut Found) -> Result<()> {
        let (settings, Table { fields, mut above, sample, rest, .. }) = (&self.settings, table);
        let places =
            named.line_up(self.names.iter().map(String::as_str), fields.iter().map(|(name, _)| name.as_str()))?;
        let columns = Vec::from_iter(places.into_iter().map(|place| fields[place].1));
        let mut add = |number: u64, cells: &[Cell]| {
            let own = columns.iter().zip(&self.spellings).map(|(column, spelling)| spelling.text(cells.get(*column)?));
            let sheet = settings.sheet_field.iter().map(|_| Some(Cow::from(sheet)));
            found
                .row(number, own.chain(sheet).chain(settings.row_field.iter().map(|_| Some(number.to_string().into()))))
        };
        for row in sample.into_iter().map(Ok).chain(rest) {
            let (number, cells) = row?;
            match settings.empty_rows {
                EmptyRows::Stop if number > above + 1 => break,
                EmptyRows::Keep => (above + 1..number).try_for_each(|empty| add(empty, &[]))?,
                _ => {}
            }
            let is_stray = |column: &usize| {
                cells[*column].is_filled() && fields.binary_search_by_key(column, |(_, own)| *own).is_err()
            };
            if settings.columns.is_empty()
                && let Some(column) = (settings.skip_columns..cells.len()).find(is_stray)
            {
                let problem = Problem::new(codes::CELL_WITHOUT_FIELD).arg("column", column + 1).file(&named.shown);
                return Err(Problem { row: Some(number), ..problem }.into());
            }
            add(number, &cells)?;
            above = number;
        }
        Ok(())
    }
}
