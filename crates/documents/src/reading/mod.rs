//! Rows from whole documents. A [`Reader`] finds their cells as text, wherever the document comes from: `source` gives
//! it the files of a path, and `operator` what a field holds or names.

mod found;
mod operator;
mod source;

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::paths::{self, NameFilter, Named};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::convert::Conversion;
use samovar_step::types::Cast;
use samovar_step::{FieldName, Inputs, Plan, PlanContext};
use samovar_storage::Wildcard;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::found::Found;
use crate::codes;

pub const MAX_DEPTH: usize = 256;
/// The libraries recurse once for each bracket of a path.
pub const MAX_PATH_BYTES: usize = 4096;
pub const OPTIONAL_INPUT: Inputs = Inputs { min: 0, max: Some(1) };
const MAX_MEGABYTES: u64 = 256;

pub trait Reader: Send + Sync + 'static {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()>;
}

pub enum Document<'a> {
    Text(&'a str),
    /// With the count of its bytes that have been read.
    File(&'a Named, Arc<AtomicU64>),
}

impl Document<'_> {
    /// As UTF-8, in which what was invalid stays so.
    pub fn open(&self, encoding: &'static Encoding) -> Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Text(text) => Box::new(text.trim_start_matches('\u{feff}').as_bytes()),
            Self::File(file, fetched) => samovar_files::decode_text(&file.place, encoding, fetched.clone())
                .map_err(|cause| file.cannot_unpack(cause))?,
        })
    }

    pub fn text(&self, encoding: &'static Encoding) -> Result<Cow<'_, str>> {
        let (file, mut bytes) = match self {
            Self::Text(text) => return Ok(text.trim_start_matches('\u{feff}').into()),
            Self::File(file, _) => (file, Vec::new()),
        };
        let read = self.open(encoding)?.take((MAX_MEGABYTES << 20) + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| file.cannot_unpack(cause))? as u64 > MAX_MEGABYTES << 20 {
            return Err(Problem::new(codes::INPUT_TOO_LARGE).arg("limit", MAX_MEGABYTES).into());
        }
        String::from_utf8(bytes).map(Cow::Owned).map_err(|cause| {
            let line = 1 + line_breaks(&cause.as_bytes()[..cause.utf8_error().valid_up_to()]);
            Problem::new(samovar_files::codes::WRONG_ENCODING).arg("encoding", encoding.name()).line(line).into()
        })
    }
}

pub fn line_breaks(text: &[u8]) -> u64 {
    text.iter().filter(|byte| **byte == b'\n').count() as u64
}

pub struct Column {
    pub name: String,
    pub conversion: Conversion,
    /// For a type that was guessed, the one to try when a later value does not fit.
    pub wider: Option<DataType>,
}

impl Column {
    pub fn new(name: &str, to: DataType, cx: &PlanContext) -> Result<Self> {
        Ok(Self { name: name.to_owned(), conversion: cx.conversion_from_text(&to.into())?, wider: None })
    }

    /// Text, unless the setting `types` says otherwise.
    pub fn all<'a>(
        names: impl Iterator<Item = &'a String>,
        types: &IndexMap<String, Cast>,
        cx: &PlanContext,
    ) -> Result<Vec<Self>> {
        let mut columns = Problems::gather(names.map(|name| Self::new(name, DataType::Utf8, cx)))?;
        Problems::gather(types.iter().map(|(name, cast)| {
            let here = |problems: Problems| problems.at(&format!("types/{name}"));
            let place = names::find(name, columns.iter().map(|column| column.name.as_str()), UNKNOWN_FIELD);
            columns[place.map_err(here)?].conversion = cx.conversion_from_text(cast).map_err(here)?;
            Ok(())
        }))?;
        Ok(columns)
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Files {
    /// A file, or a pattern such as `in/*`.
    #[schemars(extend("format" = "path"))]
    path: Option<String>,
    name_filter: Option<NameFilter>,
    /// Or the incoming field that names a file. Its rows follow the incoming fields.
    path_field: Option<FieldName>,
    /// Fills in the parameters that the values of `path-field` refer to.
    #[serde(default)]
    fill_parameters: bool,
    /// If `path` finds nothing, there are no rows, and that is no error.
    #[serde(default)]
    pub optional: bool,
    /// A file of no bytes has no rows, and is no error.
    #[serde(default)]
    skip_empty: bool,
    /// Adds a field of this name with each row's file.
    file_field: Option<String>,
}

/// Or the incoming field that holds the document itself. Its rows follow the incoming fields.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "field"))]
pub struct TextField(String);

/// What a source and an operator have in common.
struct Reading {
    reader: Box<dyn Reader>,
    columns: Vec<Column>,
    schema: SchemaRef,
    files: Files,
}

impl Files {
    /// Those of `path`.
    pub fn matching(&self, cx: &PlanContext) -> Result<(Vec<Named>, Wildcard)> {
        use samovar_files::codes::{NO_NAME_MATCHES, NO_SUCH_FILE};
        let Some(path) = &self.path else { return Ok(Default::default()) };
        paths::matching(path, &self.name_filter, cx).or_else(|problems| match problems.into_first() {
            problem if self.optional && [NO_SUCH_FILE, NO_NAME_MATCHES].contains(&problem.code) => {
                cx.warn(problem);
                Ok(Default::default())
            }
            problem => Err(problem.into()),
        })
    }

    pub fn skips(&self, file: &Named) -> bool {
        self.skip_empty && file.place.stat().is_ok_and(|stat| stat.is_some_and(|stat| stat.bytes == 0))
    }

    pub fn plan(
        &self,
        text_field: Option<&TextField>,
        reader: impl Reader,
        mut columns: Vec<Column>,
        cx: &PlanContext,
    ) -> Result<Plan> {
        if let Some(name) = &self.file_field {
            columns.push(Column::new(name, DataType::Utf8, cx)?);
        }
        samovar_step::rows::unique(columns.iter().map(|column| column.name.as_str()))?;
        let fields = columns.iter().map(|column| Field::new(&column.name, column.conversion.to.clone(), true));
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let reading = Reading { reader: Box::new(reader), columns, schema, files: self.clone() };
        let (field, at) = match (&self.path, &self.path_field, text_field, cx.hops().len()) {
            (Some(_), None, None, 0) => return Ok(source::plan(reading, self.matching(cx)?)),
            (None, Some(FieldName(field)), None, 1) => (field, "path-field"),
            (None, None, Some(TextField(field)), 1) => (field, "text-field"),
            _ => {
                return Err(Problem::new(codes::ONE_SOURCE_NEEDED).at("path").into());
            }
        };
        let input = cx.input(0)?;
        let index = input.find(field).map_err(|problems| problems.at(at))?;
        let argument = (input.field(index).name().clone(), cx.cast(&input, index, &DataType::Utf8.into(), at)?);
        Ok(operator::plan(reading, input.arguments(vec![argument])?, cx))
    }
}

impl Reading {
    fn read_file(&self, file: &Named, fetched: Arc<AtomicU64>, found: &mut Found) -> Result<()> {
        if self.files.skips(file) {
            return Ok(());
        }
        file.refuse_device()?;
        found.file = Some(file.shown.clone());
        let read = samovar_step::jobs::guarded(|| self.reader.read(&Document::File(file, fetched), found));
        read.map_err(|problems| {
            problems.map(|problem| if problem.file.is_some() { problem } else { problem.file(&file.shown) })
        })
    }
}
