//! Which field fills which column of a target.

use std::borrow::Cow;

use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::{PlanContext, Rows, codes};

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
        let Self::ByHand(map) = self else { return Ok(Vec::new()) };
        let find = |(column, field): (&String, &String)| {
            rows.find(field).map_err(|problems| problems.at(&format!("mapping/{column}")))
        };
        Ok(map.keys().map(String::as_str).zip(Problems::gather(map.iter().map(find))?).collect())
    }

    /// The index of the field for each of `columns`. By position, the last `keys` columns still take the field of
    /// their name where there is one, since a table lists its partition keys last wherever the fields had them.
    pub fn fields_for(&self, rows: &Rows, columns: &[&str], keys: usize, cx: &PlanContext) -> Result<Vec<usize>> {
        Ok(self.some_fields_for(rows, columns, keys, |_| true, cx)?.into_iter().flatten().collect())
    }

    /// As [`Self::fields_for`], where only the columns that are `required` must be filled.
    pub fn some_fields_for(
        &self,
        rows: &Rows,
        columns: &[&str],
        keys: usize,
        required: impl Fn(usize) -> bool,
        cx: &PlanContext,
    ) -> Result<Vec<Option<usize>>> {
        let count = rows.names().count();
        if let Self::ByPosition = self {
            if count != columns.len() {
                return Err(Problem::new(codes::WRONG_FIELD_COUNT)
                    .arg("fields", count)
                    .arg("columns", columns.len())
                    .at("mapping")
                    .into());
            }
            let named: Vec<_> = columns
                .iter()
                .enumerate()
                .map(|(index, column)| rows.find(column).ok().filter(|_| index + keys >= count))
                .collect();
            let mut others = (0..count).filter(|field| !named.contains(&Some(*field)));
            return Ok(named.iter().map(|field| field.or_else(|| others.next())).collect());
        }
        let mut fields = vec![None; columns.len()];
        for (column, field) in self.by_hand(rows)? {
            let found = names::find(column, columns.iter().copied(), codes::UNKNOWN_COLUMN);
            fields[found.map_err(|problems| problems.at(&format!("mapping/{column}")))?] = Some(field);
        }
        let filled = |(index, (field, column)): (usize, (Option<usize>, &&str))| match field {
            Some(field) => Ok(Some(field)),
            None if required(index) => names::find(column, rows.names(), codes::COLUMN_NOT_MAPPED).map(Some),
            None => names::position(column, rows.names()),
        };
        let fields = Problems::gather(fields.into_iter().zip(columns).enumerate().map(filled))
            .map_err(|problems| problems.at("mapping"))?;
        let unused = names::list(
            rows.names().enumerate().filter(|(field, _)| !fields.contains(&Some(*field))).map(|(_, name)| name),
        );
        if !unused.is_empty() {
            cx.warn(Problem::new(codes::FIELD_NOT_MAPPED).arg("fields", unused).at("mapping"));
        }
        Ok(fields)
    }
}
