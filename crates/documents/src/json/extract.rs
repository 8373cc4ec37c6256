//! Rows from the values that the fields' paths find: the first of each make the first row, and so on.

use std::borrow::Cow;

use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::json_path;

use super::path::{self, Path};
use crate::codes;

pub struct Extractor {
    rows: Option<Path>,
    fields: Vec<Path>,
    pub by_object: bool,
    pub is_required: bool,
    /// Whether a list that is a path's one value counts as its items.
    pub unnests: bool,
}

/// Text without its quotes, anything else as JSON, and `None` for null.
pub fn cell(value: &str) -> Result<Option<Cow<'_, str>>> {
    match json_path::value(value, "$")? {
        None if value != "null" => {
            Err(Problem::because(codes::MALFORMED_JSON, "an escape stands for no character").value(value).into())
        }
        cell => Ok(cell),
    }
}

impl Extractor {
    /// A field with no path is the key of its name.
    pub fn new(rows: Option<&str>, fields: &IndexMap<String, String>) -> Result<Self> {
        samovar_step::rows::unique(fields.keys().map(String::as_str)).map_err(|problems| problems.at("fields"))?;
        let field = |(name, path): (&String, &String)| {
            let own = format!("['{}']", name.replace('\\', "\\\\").replace('\'', "\\'"));
            Path::new(if path.is_empty() { &own } else { path }, &format!("fields/{name}"))
        };
        let rows = rows.map(|rows| Path::new(rows, "rows")).transpose()?;
        let fields = Problems::gather(fields.iter().map(field))?;
        Ok(Self { rows, fields, by_object: true, is_required: false, unnests: false })
    }

    /// The values at which the fields' paths start.
    pub fn records<'a>(&self, json: &'a str) -> Result<Vec<&'a str>> {
        let Some(rows) = &self.rows else { return Ok(vec![json]) };
        Ok(match rows.select(json, false)?.as_slice() {
            [Some(array)] if rows.is_single() && array.starts_with('[') => path::children(array),
            [Some("null")] if rows.is_single() => Vec::new(),
            found => found.iter().flatten().copied().collect(),
        })
    }

    /// Shows `visit` the values of each row, as they are written.
    pub fn rows<'a>(&self, record: &'a str, mut visit: impl FnMut(&[Option<&'a str>]) -> Result<()>) -> Result<()> {
        let (mut columns, mut count) = (Vec::with_capacity(self.fields.len()), 0);
        for path in &self.fields {
            let (mut values, mut is_single) = (path.select(record, self.by_object)?, path.is_single());
            if self.is_required && values.iter().all(Option::is_none) {
                return Err(Problem::new(codes::PATH_FINDS_NOTHING).arg("path", &path.text).into());
            } else if let [Some(list)] = values[..]
                && self.unnests
                && is_single
                && list.starts_with('[')
            {
                (values, is_single) = (path::children(list).into_iter().map(Some).collect(), false);
            }
            if !is_single && !values.is_empty() {
                if count > 0 && count != values.len() {
                    let problem = Problem::new(codes::UNEVEN_PATHS).arg("path", &path.text).arg("expected", count);
                    return Err(problem.arg("found", values.len()).into());
                }
                count = values.len();
            }
            columns.push((values, is_single));
        }
        let mut row = Vec::with_capacity(columns.len());
        for index in 0..count.max(1) {
            row.clear();
            row.extend(columns.iter().map(|(values, is_single)| *values.get(if *is_single { 0 } else { index })?));
            let is_filled = |(value, (_, is_single)): (&Option<&str>, &(_, bool))| {
                !is_single && value.is_some_and(|value| value != "null")
            };
            if count < 2 || !self.by_object || row.iter().zip(&columns).any(is_filled) {
                visit(&row)?;
            }
        }
        Ok(())
    }
}
