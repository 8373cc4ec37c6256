//! Which field fills which column of a target.

use std::borrow::Cow;

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::{PlanContext, Rows, codes, types};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "expected by-name, by-position, or a map of `column: field`")]
pub enum Mapping {
    #[default]
    ByName,
    ByPosition,
    /// `column: field`. The columns left out go by name.
    #[serde(untagged)]
    ByHand(IndexMap<String, String>),
}

/// A column of a target.
pub struct Column<'a> {
    pub name: &'a str,
    /// Its type, as the target spells it.
    pub declared: String,
    /// What a field is converted to, unless the column takes it as it is.
    pub holds: Option<DataType>,
    pub is_required: bool,
}

/// A column, and the field that fills it.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Mapped {
    pub column: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    pub required: bool,
    /// Whether some values of the field may not fit.
    pub lossy: bool,
}

impl JsonSchema for Mapping {
    fn schema_name() -> Cow<'static, str> {
        "Mapping".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "format": "mapping", "default": "by-name" })
    }
}

impl Mapping {
    /// The columns of a new target, each with the index of its field: every field, under the name that it is mapped to.
    pub fn columns_for(&self, rows: &Rows) -> Result<Vec<(String, usize)>> {
        let by_hand = self.by_hand(rows)?;
        let columns = rows.names().enumerate().flat_map(|(field, name)| {
            let mapped: Vec<_> =
                by_hand.iter().filter(|(_, mapped)| *mapped == field).map(|(column, _)| (*column).to_owned()).collect();
            let is_displaced = by_hand.iter().any(|(column, _)| names::same(column, name));
            let own = (mapped.is_empty() && !is_displaced).then(|| name.to_owned());
            mapped.into_iter().chain(own).map(move |column| (column, field))
        });
        Ok(columns.collect())
    }

    fn by_hand(&self, rows: &Rows) -> Result<Vec<(&str, usize)>> {
        Problems::gather(self.pairs().map(|(column, field)| {
            Ok((column.as_str(), rows.find(field).map_err(|problems| problems.at(&format!("mapping/{column}")))?))
        }))
    }

    fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        if let Self::ByHand(map) = self { Some(map) } else { None }.into_iter().flatten()
    }

    /// The index of the field for each of `columns`. By position, the last `keys` columns still take the field of
    /// their name where there is one, since a table lists its partition keys last wherever the fields had them.
    pub fn fields_for(
        &self,
        rows: &Rows,
        columns: &[Column],
        keys: usize,
        cx: &PlanContext,
    ) -> Result<Vec<Option<usize>>> {
        let mut problems = Problems::default();
        let fields = match self {
            Self::ByPosition => by_position(rows, columns, keys, &mut problems),
            _ => self.by_name(rows, columns, &mut problems),
        };
        show(rows, columns.iter().zip(fields.iter().copied()), cx);
        problems.or(())?;
        let unused = names::list(
            rows.names().enumerate().filter(|(field, _)| !fields.contains(&Some(*field))).map(|(_, name)| name),
        );
        if !unused.is_empty() {
            cx.warn(Problem::new(codes::FIELD_NOT_MAPPED).arg("fields", unused).at("mapping"));
        }
        Ok(fields)
    }

    fn by_name(&self, rows: &Rows, columns: &[Column], problems: &mut Problems) -> Vec<Option<usize>> {
        // The outer `None` is a column that is not mapped by hand.
        let mut by_hand = vec![None; columns.len()];
        for (column, field) in self.pairs() {
            let at = |problems: Problems| problems.at(&format!("mapping/{column}"));
            let field = problems.keep(rows.find(field).map_err(at));
            let found = names::find(column, columns.iter().map(|column| column.name), codes::UNKNOWN_COLUMN);
            problems.keep(found.map_err(at)).into_iter().for_each(|column| by_hand[column] = Some(field));
        }
        let mut named = |column: &Column| {
            let found = match column.is_required {
                true => names::find(column.name, rows.names(), codes::COLUMN_NOT_MAPPED).map(Some),
                false => names::position(column.name, rows.names()),
            };
            problems.keep(found.map_err(|problems| problems.at("mapping"))).flatten()
        };
        by_hand.into_iter().zip(columns).map(|(field, column)| field.unwrap_or_else(|| named(column))).collect()
    }
}

fn by_position(rows: &Rows, columns: &[Column], keys: usize, problems: &mut Problems) -> Vec<Option<usize>> {
    let count = rows.names().count();
    if count != columns.len() {
        problems.add(
            Problem::new(codes::WRONG_FIELD_COUNT).arg("fields", count).arg("columns", columns.len()).at("mapping"),
        );
    }
    let key = |(index, column): (usize, &Column)| rows.find(column.name).ok().filter(|_| index + keys >= columns.len());
    let named: Vec<_> = columns.iter().enumerate().map(key).collect();
    let mut others = (0..count).filter(|field| !named.contains(&Some(*field)));
    named.iter().map(|field| field.or_else(|| others.next())).collect()
}

/// Tells the designer which field fills each column.
pub fn show<'a>(rows: &Rows, pairs: impl Iterator<Item = (&'a Column<'a>, Option<usize>)>, cx: &PlanContext) {
    let mapped = |(column, field): (&Column, Option<usize>)| Mapped {
        column: column.name.to_owned(),
        kind: column.declared.clone(),
        field: field.map(|field| rows.field(field).name().clone()),
        required: column.is_required,
        lossy: field
            .zip(column.holds.as_ref())
            .is_some_and(|(field, to)| types::may_not_fit(rows.field(field).data_type(), to)),
    };
    cx.note_mapping(pairs.map(mapped).collect());
}
