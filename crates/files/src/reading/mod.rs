//! Steps whose fields are known without a look at any file, so that the files may also be named by incoming rows.
//! A step only cuts one file into pieces. Those of small files are put together, and decoded on all cores.

mod content;
mod details;
mod list;
mod properties;
mod running;
mod search;

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::{Conversion, text};
use samovar_step::{Inputs, Plan, PlanContext};
use samovar_storage::Wildcard;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::content::FileContent;
use self::details::Detail;
pub use self::details::Details;
pub use self::list::FileList;
pub use self::properties::PropertiesInput;
pub use self::search::Searches;
use self::search::{Found, Listed};
use crate::codes;
use crate::paths::{self, Named};

pub const INPUTS: Inputs = Inputs { min: 0, max: Some(1) };

/// A file, or a pattern such as `in/**/*.txt`, whose files are taken in the order of their paths.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("format" = "path"))]
pub struct Pattern(String);

/// Some columns, and the rows that are bad.
pub type Cut = (Vec<ArrayRef>, Vec<(usize, Problem)>);

type Cutter = Box<dyn Fn(&[usize]) -> Result<Cut> + Send>;

/// Rows of one file.
pub struct Piece {
    /// Where each starts.
    pub lines: Vec<u64>,
    pub bytes: usize,
    /// Gives the columns of these indices, before their conversion.
    pub cut: Cutter,
}

pub type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

/// For a file whose rows are all at hand.
fn one_piece(lines: Vec<u64>, (columns, problems): Cut) -> Pieces {
    let bytes = columns.iter().map(|column| column.get_array_memory_size()).sum();
    let cut =
        move |wanted: &[usize]| Ok((wanted.iter().map(|index| columns[*index].clone()).collect(), problems.clone()));
    Box::new(std::iter::once(Ok(Piece { lines, bytes, cut: Box::new(cut) })))
}

pub trait Reader: Send + Sync + 'static {
    fn listed(&self) -> Listed {
        Listed::Files
    }

    fn open(self: Arc<Self>, file: &Named) -> Result<Pieces>;
}

/// A piece in its place.
struct Part {
    piece: Piece,
    found: Arc<Found>,
    /// The incoming row that has named the file, or else the file's origin.
    source: u64,
    /// How many rows have come before it.
    before: u64,
    before_in_file: u64,
}

impl Part {
    fn rows(&self) -> usize {
        self.piece.lines.len()
    }
}

struct Reading {
    reader: Arc<dyn Reader>,
    /// One for each of the reader's fields, which the details follow.
    conversions: Vec<Conversion>,
    details: Vec<Detail>,
    schema: SchemaRef,
    matched: Vec<Named>,
    wildcard: Wildcard,
    searches: Searches,
    project: Project,
}

/// For a step's `path`, `files` and `details`.
pub fn plan(
    reader: impl Reader,
    fields: Vec<(String, Conversion)>,
    (path, searches, details): (&Option<Pattern>, &Searches, &Details),
    cx: &PlanContext,
) -> Result<Plan> {
    let own = fields.iter().map(|(name, conversion)| Field::new(name, conversion.to.clone(), true));
    let added = details.0.iter().map(|(name, detail)| Field::new(name, detail.data_type(), true));
    let schema = Arc::new(Schema::new(Vec::from_iter(own.chain(added))));
    samovar_step::rows::unique(schema.fields().iter().map(|field| field.name().as_str()))?;
    let (matched, wildcard) = match path {
        Some(path) => paths::matching(&path.0, &None, cx)?,
        None if searches.0.is_empty() => return Err(Problem::new(codes::NO_FILE_NAMED).at("path").into()),
        None => Default::default(),
    };

    let (input, mut arguments) = ((!cx.hops().is_empty()).then(|| cx.input(0)).transpose()?, Vec::new());
    for (index, search) in searches.0.iter().enumerate() {
        let at = format!("files/{index}");
        search.check().map_err(|problems| problems.at(&at))?;
        for name in search.fields().into_iter().flatten() {
            let input = input.as_ref().ok_or_else(|| Problem::new(codes::FIELD_NEEDS_INPUT).at(&at))?;
            let field = input.find(&name.0).map_err(|problems| problems.at(&at))?;
            arguments.push((name.0.clone(), cx.cast(input, field, &DataType::Utf8.into(), &at)?));
        }
        let place = samovar_storage::Place::of(&search.path, cx.project).map_err(|problems| problems.at(&at))?;
        if search.optional && place.local().is_some_and(|path| !path.exists()) {
            cx.warn(Problem::new(codes::NO_SUCH_FILE).arg("path", &search.path).at(&at));
        }
    }
    let reading = Arc::new(Reading {
        reader: Arc::new(reader),
        conversions: fields.into_iter().map(|(_, conversion)| conversion).collect(),
        details: details.0.values().copied().collect(),
        schema,
        matched,
        wildcard,
        searches: searches.clone(),
        project: cx.project.clone(),
    });
    Ok(match input {
        Some(input) => Plan::Operate { arguments: Some(input.arguments(arguments)?), operator: reading },
        None => Plan::Source(reading),
    })
}

impl Reading {
    /// `values` are those of the searches' fields, one after another.
    fn find<'a>(&self, mut values: impl Iterator<Item = &'a str>) -> Result<Vec<Found>> {
        let with_stat = |file: &Named| {
            Ok(Found { stat: file.place.stat().map_err(|cause| file.cannot_read(cause))?, file: file.clone() })
        };
        let mut found = self.matched.iter().map(with_stat).collect::<Result<_>>()?;
        for search in &self.searches.0 {
            let given = search.fields().map(|field| field.as_ref().and_then(|_| values.next()));
            search.find(given, self.reader.listed(), &self.project, &mut found)?;
        }
        Ok(found)
    }

    /// The fields `wanted`, which ascend, before their conversion.
    fn cut(&self, parts: &[Part], wanted: &[usize]) -> Result<Cut> {
        let (own, details) = wanted.split_at(wanted.partition_point(|index| *index < self.conversions.len()));
        let (mut cuts, mut problems, mut before) = (Vec::new(), Vec::new(), 0);
        for part in parts {
            let (columns, found) = (part.piece.cut)(own)?;
            problems.extend(found.into_iter().map(|(row, problem)| (before + row, problem)));
            cuts.push(columns);
            before += part.rows();
        }
        let joined = (0..own.len()).map(|place| {
            let arrays = Vec::from_iter(cuts.iter().map(|columns| columns[place].as_ref()));
            arrow::compute::concat(&arrays).map_err(samovar_step::codes::arrow)
        });
        let details =
            details.iter().map(|index| self.details[index - self.conversions.len()].column(parts, self.project.zone));
        Ok((joined.chain(details).collect::<Result<_, Problems>>()?, problems))
    }

    fn decode(&self, parts: &[Part], wanted: &[usize]) -> Result<Cut> {
        let (mut columns, mut problems) = self.cut(parts, wanted)?;
        for (column, index) in columns.iter_mut().zip(wanted) {
            let Some(conversion) = self.conversions.get(*index) else { break };
            let converted = conversion.apply(column)?;
            problems.extend(converted.faults.into_iter().map(|(row, fault)| {
                let value = text::shown(column, row, self.project.zone);
                (row, conversion.problem(fault, value).field(self.schema.field(*index).name()))
            }));
            *column = converted.array;
        }
        Ok((columns, problems))
    }
}
