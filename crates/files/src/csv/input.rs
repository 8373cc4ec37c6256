use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::source::{Chunk, Chunks, Origin, ReadContext, Source};
use samovar_step::spark::{Remote, lacking};
use samovar_step::types::Cast;
use samovar_step::{Category, Plan, PlanContext, Step};
use samovar_storage::{Place, Wildcard};
use schemars::JsonSchema;
use serde::Deserialize;

use super::chunks::Chunker;
use super::decode::{Added, Column, Fields, FileDecoder};
use super::dialect::{self, Dialect};
use super::infer::{Guess, Inferred};
use super::layout::Head;
use super::records::Records;
use crate::codes;
use crate::paths::{self, Named};

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 256 << 10;
const SAMPLE_FILES: usize = 20;

/// A chunk and its columns should stay in one core's cache.
const CHUNK_BYTES: usize = 512 << 10;

/// Reads CSV and other delimited text.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CsvInput {
    /// A file, or a pattern such as `in/**/*.csv`. Files are read in the order of their paths, and compressed ones such as `.gz` are unpacked.
    #[schemars(extend("format" = "path"))]
    path: String,
    name_filter: Option<crate::paths::NameFilter>,
    /// Any text; `\t` and `\u0001` stand for those characters. If unset, it is found among comma, tab, semicolon, `|` and `\u0001`.
    #[schemars(extend("examples" = [",", "\\t", ";", "|", "\\u0001"]))]
    delimiter: Option<String>,
    /// Such as utf-8, gbk, gb18030, big5 or utf-16le. A byte-order mark overrides it.
    #[serde(default = "super::output::utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030", "big5", "utf-16le", "windows-1252"]))]
    encoding: String,
    /// Whether the first row names the fields. Without one they are named by `fields`, or `column1`, `column2` and so on.
    #[schemars(extend("default" = true))]
    header: Option<bool>,
    /// Types for some of the fields, each with a date or number mask if it needs one.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// Whether the other fields get a type from their values. Without it they are all text.
    #[serde(default = "super::output::yes")]
    infer: bool,
    /// The character around values that hold a delimiter or a line break. Empty for none.
    #[serde(default = "dialect::double_quote")]
    quote: String,
    /// The character, usually a backslash, that makes the next quote or delimiter plain text.
    #[serde(default)]
    escape: String,
    /// The unquoted text that means NULL, such as `\N` or empty text. If unset, an empty cell is empty text in a text field and NULL in any other.
    null_text: Option<String>,
    /// How many lines stand above the header. If unset, a title is recognised.
    skip_lines: Option<u64>,
    /// Reads a line of nothing but delimiters as a row. Spreadsheets save such lines between and after the data.
    #[serde(default)]
    keep_empty_rows: bool,
    /// Adds a field of this name with each row's file.
    file_field: Option<String>,
    /// Adds a field of this name with the line that each row starts on.
    line_field: Option<String>,
}

impl Step for CsvInput {
    const TYPE: &str = "csv-input";
    const TITLE: &str = "CSV input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["CSV file input", "Text file input", "tsv", "CSV文件输入", "文本文件输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (files, wildcard) = paths::matching(&self.path, &self.name_filter, cx)?;
        let sample = self.sample(&files, cx)?;
        let columns = self.columns(&sample, cx)?;
        let added = [(&self.file_field, Added::File, DataType::Utf8), (&self.line_field, Added::Line, DataType::Int64)];
        let added = added
            .into_iter()
            .filter_map(|(name, added, data_type)| Some((added, Field::new(name.as_ref()?, data_type, true))));
        let (added, added_fields): (Vec<_>, Vec<_>) = added.unzip();
        let fields = columns.iter().map(|column| Field::new(&column.name, column.conversion.to.clone(), true));
        let schema = Arc::new(Schema::new(fields.chain(added_fields).collect::<Vec<_>>()));
        samovar_step::rows::unique(schema.fields().iter().map(|field| field.name().as_str()))?;

        let encoding = dialect::encoding(&self.encoding)?;
        let fields = Arc::new(Fields {
            columns,
            added,
            null_text: self.null_text.clone(),
            keep_empty_rows: self.keep_empty_rows,
            encoding,
        });
        cx.for_spark(|_, word| self.remote(&files, &sample, &fields, word));
        let row_bytes = (sample.bytes / sample.rows.max(1)).max(1);
        Ok(Plan::Source(Arc::new(CsvSource {
            settings: self.clone(),
            files,
            wildcard,
            dialect: sample.dialect,
            fields,
            schema,
            row_bytes,
        })))
    }
}

/// A file that has been read up to its first row.
struct Opened {
    chunker: Chunker,
    head: Head,
    names: Vec<String>,
}

#[derive(Default)]
struct Sample {
    /// `None` if every sampled file is empty.
    dialect: Option<Dialect>,
    names: Vec<String>,
    columns: Vec<Vec<String>>,
    /// The first file, and the line of its first row.
    place: (String, u64),
    rows: usize,
    bytes: usize,
}

impl CsvInput {
    fn has_header(&self) -> bool {
        self.header.unwrap_or(true)
    }

    fn remote(&self, files: &[Named], sample: &Sample, fields: &Fields, word: &str) -> Result<Remote> {
        let lines = crate::spark::lines(files, fields.encoding, self.has_header(), word)?;
        // Spark skips the empty lines that would then be rows.
        let keeps_empty_rows = self.keep_empty_rows || fields.columns.len() == 1;
        let settings = [
            ("file-field", self.file_field.is_some()),
            ("line-field", self.line_field.is_some()),
            ("skip-lines", self.skip_lines.is_some_and(|count| count > 0)),
            ("keep-empty-rows", keeps_empty_rows),
        ];
        settings.into_iter().try_for_each(|(setting, is_set)| if is_set { Err(lacking(setting)) } else { Ok(()) })?;
        let dialect = sample.dialect.as_ref().ok_or_else(|| Problem::new(codes::EMPTY_FILE))?;
        for file in files {
            let Some(Opened { head, names, .. }) = self.open(file, Some(dialect))? else { continue };
            let has_same_header = head.first_line() == 1 && head.header_lines() == 1 && names == sample.names;
            if (self.has_header() && !has_same_header) || head.dialect().line_end != b'\n' {
                return Err(lacking(head.first_cells().join(",")).file(&file.shown).into());
            }
        }
        super::spark::refuse_samples(fields, &sample.columns)?;
        super::spark::rows(lines, fields, dialect).map(Remote::Reading)
    }

    /// `None` for an empty file. Without `known`, the dialect comes from the settings and the file.
    fn open(&self, file: &Named, known: Option<&Dialect>) -> Result<Option<Opened>> {
        let encoding = dialect::encoding(&self.encoding)?;
        let given = Dialect::new(self.delimiter.as_deref().unwrap_or(","), &self.quote, &self.escape)?;
        let mut chunker =
            Chunker::open(file, encoding, Dialect { line_end: b'\n', ..known.cloned().unwrap_or(given) })?;
        let skipped = self.skip_lines.unwrap_or(0);
        chunker.skip_lines(skipped)?;

        let (may_have_title, given) = (self.has_header() && self.skip_lines.is_none(), chunker.dialect.clone());
        let in_file = |problems: Problems| problems.map(|problem| problem.file(&file.shown));
        let detected = match (known, &self.delimiter) {
            (None, None) => {
                Head::detect(&mut chunker, may_have_title).map_err(|problems| in_file(problems.at("delimiter")))?
            }
            _ => None,
        };
        let Some(head) =
            detected.map_or_else(|| Head::read(&mut chunker, given, may_have_title), |head| Ok(Some(head)))?
        else {
            return Ok(None);
        };
        let here = |problem: Problem| problem.file(&file.shown).line(head.first_line());
        if self.has_header() && !head.is_text() {
            return Err(
                here(Problem::new(codes::WRONG_ENCODING).arg("encoding", encoding.name()).at("encoding")).into()
            );
        }
        let names = head.names(self.has_header(), self.fields.len()).map_err(in_file)?;
        // A lone field that is declared under its name is meant to be alone.
        if let ([name], Some(_), true) = (names.as_slice(), &self.delimiter, self.has_header())
            && !self.fields.contains_key(name)
            && let Ok(Some(other)) = Head::detect(&mut chunker, may_have_title)
            && other.dialect().delimiter[0] != head.dialect().delimiter[0]
        {
            let problem = Problem::new(codes::OTHER_DELIMITER)
                .arg("found", other.dialect().shown())
                .arg("given", head.dialect().shown());
            return Err(here(problem.at("delimiter")).into());
        }
        chunker.dialect = head.dialect().clone();
        if self.has_header() {
            chunker.skip_lines(head.first_line() - 1 - skipped + head.header_lines())?;
        }
        Ok(Some(Opened { chunker, head, names }))
    }

    /// For each of the fields `expected`, its cell in a file whose header has `found`.
    fn cells(&self, expected: &[&str], found: &[String], file: &Named) -> Result<Vec<usize>> {
        if !self.has_header() {
            return Ok((0..expected.len()).collect());
        }
        file.line_up(expected.iter().copied(), found.iter().map(String::as_str))
    }

    fn sample(&self, files: &[Named], cx: &PlanContext) -> Result<Sample> {
        let mut sample = Sample::default();
        for (index, file) in files.iter().enumerate() {
            if sample.rows >= SAMPLE_ROWS || (index >= SAMPLE_FILES && sample.dialect.is_some()) {
                break;
            }
            let Some(Opened { mut chunker, head, names }) = self.open(file, sample.dialect.as_ref())? else { continue };
            if sample.dialect.is_none() {
                self.look_at(&head, file, cx)?;
                sample.place =
                    (file.shown.clone(), head.first_line() + if self.has_header() { head.header_lines() } else { 0 });
                (sample.dialect, sample.columns, sample.names) =
                    (Some(head.dialect().clone()), vec![Vec::new(); names.len()], names.clone());
            }
            let cells = self.cells(&sample.names.iter().map(String::as_str).collect::<Vec<_>>(), &names, file)?;
            let Some(chunk) = chunker.next(SAMPLE_BYTES)? else { continue };
            let (records, header) = (Records::new(chunk, chunker.dialect), head.first_cells());
            for record in records.records.iter().filter(|record| record.cells as usize >= cells.len()).take(SAMPLE_ROWS)
            {
                let mut row = records.all_shown(record);
                // Neither a row that will be a bad one nor a repeated header may turn numbers into text.
                if records.is_blank_from(record, cells.len()) && !(self.has_header() && row == header) {
                    let is_null = |cell: usize| {
                        self.null_text
                            .as_ref()
                            .is_some_and(|null| null.as_bytes() == &records.text[records.span(record, cell)])
                    };
                    for (column, &cell) in sample.columns.iter_mut().zip(&cells).filter(|(_, cell)| !is_null(**cell)) {
                        column.push(std::mem::take(&mut row[cell]));
                    }
                    (sample.rows, sample.bytes) = (sample.rows + 1, sample.bytes + records.whole(record).len() + 1);
                }
            }
        }
        if sample.dialect.is_none() && self.fields.is_empty() {
            return Err(Problem::new(codes::EMPTY_FILE).file(&files[0].shown).at("path").into());
        }
        if sample.dialect.is_none()
            || (!self.has_header() && self.fields.len() == sample.names.len() && !self.fields.contains_key("column1"))
        {
            sample.names = self.fields.keys().cloned().collect();
            sample.columns.resize(sample.names.len(), Vec::new());
        }
        Ok(sample)
    }

    /// Says what was assumed about the top of the first file, and refuses to take a row of data for the header.
    fn look_at(&self, head: &Head, file: &Named, cx: &PlanContext) -> Result<()> {
        let here = |problem: Problem| problem.file(&file.shown).line(head.first_line());
        if head.has_doubtful_title() {
            let problem = Problem::new(codes::DOUBTFUL_TITLE).arg("count", head.first_line() - 1);
            return Err(here(problem.value(head.first_cells().join(",")).at("skip-lines")).into());
        }
        if head.has_title() {
            cx.warn(here(Problem::new(codes::TITLE_SKIPPED).arg("count", head.first_line() - 1).at("skip-lines")));
        }
        let cells = head.first_cells();
        // Years head the columns of a pivot table, but not its first.
        let is_data = |(index, cell): (usize, &String)| {
            !matches!(Guess::of(cell.as_bytes()), Guess::Blank | Guess::Text)
                && (index == 0 || !matches!(cell.parse(), Ok(1900..=2100)))
        };
        if self.header.is_none() && cells.iter().enumerate().any(is_data) {
            return Err(here(Problem::new(codes::HEADER_IS_DATA).value(cells.join(",")).at("header")).into());
        }
        Ok(())
    }

    fn columns(&self, sample: &Sample, cx: &PlanContext) -> Result<Vec<Column>> {
        let mut problems = Problems::default();
        let text = (!self.infer).then(|| cx.conversion(&DataType::Utf8.into())).transpose()?;
        let mut declared = vec![text; sample.names.len()];
        for (name, cast) in &self.fields {
            let found = names::find(name, sample.names.iter().map(String::as_str), UNKNOWN_FIELD).and_then(|index| {
                declared[index] = Some(cx.conversion_from_text(cast)?);
                Ok(())
            });
            problems.keep(found.map_err(|problems| problems.at(&format!("fields/{name}"))));
        }
        let decimal_comma = sample.dialect.as_ref().is_some_and(|dialect| dialect.delimiter[0] == b';');
        let infer = |index: usize| {
            let in_file = |problem: Problem| {
                problem.field(&sample.names[index]).file(&sample.place.0).line(sample.place.1).at("fields")
            };
            let inferred =
                declared[index].is_none().then(|| Inferred::from_sample(&sample.columns[index], decimal_comma));
            inferred.transpose().map_err(|problems| problems.map(in_file))
        };
        let inferred = problems.keep(Problems::gather((0..declared.len()).map(infer))).unwrap_or_default();
        problems.or(())?;

        let has_commas = inferred.iter().flatten().any(Inferred::has_decimal_comma);
        let column = |(index, (declared, inferred)): (usize, (Option<_>, Option<Inferred>))| {
            let name = sample.names[index].clone();
            let inferred = inferred.map(|inferred| {
                if has_commas { inferred.beside_decimal_commas(&sample.columns[index]) } else { inferred }
            });
            let conversion = match &inferred {
                Some(inferred) => inferred.conversion(
                    cx.widened(&name).cloned().unwrap_or_else(|| inferred.guess.data_type()),
                    cx.project.zone,
                )?,
                None => declared.ok_or_else(|| Problem::internal("a field is neither declared nor inferred"))?,
            };
            Ok(Column { name, conversion, inferred })
        };
        declared.into_iter().zip(inferred).enumerate().map(column).collect()
    }
}

struct CsvSource {
    settings: CsvInput,
    files: Vec<Named>,
    wildcard: Wildcard,
    dialect: Option<Dialect>,
    fields: Arc<Fields>,
    schema: SchemaRef,
    row_bytes: usize,
}

impl CsvSource {
    fn chunks(&self, file: &Named, cx: &ReadContext) -> Result<Chunks> {
        cx.gauge.begin_file();
        let Some(Opened { mut chunker, names, .. }) = self.settings.open(file, self.dialect.as_ref())? else {
            return Ok(Box::new(std::iter::empty()));
        };
        let expected: Vec<_> = self.fields.columns.iter().map(|column| column.name.as_str()).collect();
        let decoder = Arc::new(FileDecoder {
            cells: self.settings.cells(&expected, &names, file)?,
            fields: self.fields.clone(),
            origin: cx.origins.add(Origin::Lines(file.shown.clone())),
            file: file.shown.clone(),
            cx: cx.clone(),
        });
        // Wide rows get larger chunks, or the cost of each batch would outweigh that of its rows.
        let bytes = (self.row_bytes * cx.batch_rows).min((self.row_bytes * 1024).clamp(CHUNK_BYTES, 8 * CHUNK_BYTES));
        Ok(Box::new(std::iter::from_fn(move || {
            let (decoder, dialect) = (decoder.clone(), chunker.dialect.clone());
            let chunk = chunker.next(bytes).transpose()?;
            decoder.cx.gauge.advance(chunker.fetched.swap(0, Relaxed));
            Some(chunk.map(|chunk| Box::new(move || Ok(vec![decoder.decode(Records::new(chunk, dialect))?])) as Chunk))
        })))
    }
}

impl Source for CsvSource {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn mask(&self, field: usize) -> Option<&str> {
        self.fields.columns.get(field)?.conversion.mask()
    }

    fn is_inferred(&self, field: usize) -> bool {
        self.fields
            .columns
            .get(field)
            .is_some_and(|column| column.inferred.is_some() && column.conversion.to != DataType::Utf8)
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        crate::paths::measure(self.files.iter(), &cx.gauge);
        Ok(samovar_step::source::one_after_another(self.files.clone(), move |file| self.chunks(&file, &cx)))
    }
}
