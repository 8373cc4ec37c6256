//! A step's error hop, which takes the bad rows of all the steps that it becomes.

use samovar_model::Problem;
use serde_json::{Map, Value, json};

use super::flow::{Flow, Rows};
use super::values::{Field, Kind};
use super::xml::Xml;
use crate::codes;
use crate::options::Converted;

/// What the port `errors` adds to a row.
const ADDED: [&str; 7] =
    ["error_step", "error_field", "error_value", "error_code", "error_reason", "error_file", "error_line"];

/// These have that port only for some queries, and a failure of theirs fails the run.
const COMBINING: [&str; 3] = ["sql", "group", "sort"];

#[derive(Clone, Copy)]
pub struct ErrorHop<'a> {
    xml: Xml<'a>,
    pub target: &'a str,
}

impl<'a> ErrorHop<'a> {
    pub fn of(root: Xml<'a>, step: &str, targets: &[&str]) -> Option<Self> {
        let all = root.all("step_error_handling/error|transform_error_handling/error").into_iter();
        let own = all.filter(|xml| xml.flag("is_enabled") && xml.text("source_step|source_transform") == step);
        own.map(|xml| Self { xml, target: xml.text("target_step|target_transform") })
            .find(|hop| targets.contains(&hop.target))
    }

    /// Adds the fields that it asks for, from the formulas of the number of errors and of their descriptions, fields and codes.
    pub fn describe(self, flow: &mut Flow, formulas: [&str; 4]) -> Converted<Vec<Field>> {
        for limit in ["max_errors", "max_pct_errors"] {
            if self.xml.number(limit)?.is_some_and(|limit| limit > 0) {
                return Err(self.xml.lacking(limit));
            }
        }
        let tags = ["nr_valuename", "descriptions_valuename", "fields_valuename", "codes_valuename"];
        let mut added = Vec::new();
        for (tag, formula) in tags.into_iter().zip(formulas).filter(|(tag, _)| !self.xml.text(tag).is_empty()) {
            let kind = if tag == tags[0] { Kind::Integer } else { Kind::Text };
            added.push(Field::new(&flow.rows.free(self.xml.text(tag)), kind));
            added.last().into_iter().for_each(|field| flow.set(field.clone(), formula.to_owned()));
        }
        Ok(added)
    }
}

/// Whether it may give rows without a field that it got.
fn loses_fields(step: &Value) -> bool {
    let is_set = |key: &&str| step[key].as_array().map(Vec::len).or(step[key].as_object().map(Map::len)) > Some(0);
    step["type"] == "select" && ["fields", "drop", "rename", "names"].iter().any(is_set)
}

impl Flow<'_, '_> {
    /// The target of the error hop, and its rows: the incoming ones, with the fields that the hop describes.
    pub fn error_rows(&mut self) -> Converted<Option<(String, Rows)>> {
        let Some(hop) = self.error_hop.take() else { return Ok(None) };
        if let Some(own) = self.branches.iter().position(|(target, _)| target == hop.target) {
            return Ok(Some(self.branches.remove(own)));
        }
        let (passed, steps, entered) = (self.rows.clone(), self.steps.clone(), self.entered.clone());
        let is_source = steps[0]["from"] == json!([]);
        let mut incoming = if is_source { entered.get(1).unwrap_or(&passed).clone() } else { entered[0].clone() };
        if is_source {
            incoming.fields.iter_mut().for_each(|field| field.kind = Kind::Text);
            self.notes.push(Problem::new(codes::ERROR_ROWS_AS_TEXT));
        }
        let (mut ends, mut has_lost) = (Vec::new(), false);
        for (place, (step, before)) in steps.iter().zip(&entered).enumerate() {
            let kind = step["type"].as_str().unwrap_or_default();
            let only_picks = kind == "select" && step["cast"].as_object().is_none_or(Map::is_empty);
            if (self.origin.has_bad_rows)(kind) && !COMBINING.contains(&kind) && !only_picks {
                let before = if is_source && place == 0 { &incoming } else { before };
                let is_whole = incoming.fields.iter().all(|field| before.find(&field.name).is_some());
                if !is_whole || (!incoming.is_known && (has_lost || before.is_known)) {
                    return Err(Problem::new(codes::ERROR_HOP_LACKING));
                }
                self.rows =
                    Rows { port: format!("{}.errors", step["name"].as_str().unwrap_or_default()), ..before.clone() };
                let described = hop.describe(self, ["bigint(1)", "error_reason", "error_field", "error_code"])?;
                let more = before.fields.iter().filter(|field| incoming.find(&field.name).is_none());
                let ours = ADDED.into_iter().filter(|name| !described.iter().any(|field| field.is(name)));
                self.drop(&Vec::from_iter(more.map(|field| field.name.as_str()).chain(ours)));
                let fields = incoming.fields.iter().cloned().chain(described).collect();
                ends.push((String::new(), Rows { port: self.rows.port.clone(), fields, ..incoming }));
            }
            has_lost |= loses_fields(step);
        }
        if ends.is_empty() {
            // Nothing in it can fail.
            self.rows = Rows {
                port: steps[0]["from"]
                    .as_str()
                    .map(str::to_owned)
                    .ok_or_else(|| Problem::new(codes::ERROR_HOP_LACKING))?,
                ..incoming
            };
            self.add(json!({ "type": "filter", "condition": "false" }));
            hop.describe(self, ["bigint(1)", "''", "''", "''"])?;
        } else {
            self.inputs = ends;
            self.merge()?;
        }
        Ok(Some((hop.target.to_owned(), std::mem::replace(&mut self.rows, passed))))
    }
}
