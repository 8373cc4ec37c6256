//! GeoTools' ECQL. Every feature is tested here, whichever store it comes from; a store is only told what it may leave
//! out. Logic has two values: a comparison with NULL is false, and its `NOT` true.

mod conditions;
mod spatial;
mod times;
mod values;

use std::cell::RefCell;
use std::sync::Arc;

use geo::Rect;
use samovar_model::parameters::Parameters;
use samovar_model::template::Quoting;
use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::kind::Kind;
use crate::text::Text;
use crate::value::Value;

/// A filter, in which a parameter's value stays text.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(extend("format" = "cql", "x-template" = true), description = "")]
pub struct Cql(String);

impl Cql {
    pub fn filled(&self, parameters: &Parameters) -> Result<String> {
        parameters.fill(&self.0, Quoting::Sql { backslash: false })
    }
}

type Holds = dyn Fn(&[Value]) -> Result<bool, Problem> + Send + Sync;

/// What every feature that passes a test meets. Numbers are the slots of attributes.
#[derive(Clone)]
pub enum Hint {
    Touches(usize, Rect),
    Compares(usize, &'static str, Value<'static>),
    All(Vec<Hint>),
    Any(Vec<Hint>),
}

#[derive(Clone)]
pub struct Test {
    pub holds: Arc<Holds>,
    pub hint: Hint,
}

impl Test {
    fn new(holds: impl Fn(&[Value]) -> Result<bool, Problem> + Send + Sync + 'static) -> Self {
        Self { holds: Arc::new(holds), hint: Hint::All(Vec::new()) }
    }

    fn not(self) -> Self {
        Self::new(move |record| Ok(!(self.holds)(record)?))
    }

    /// That all of them hold, or else that any does.
    fn joined(mut tests: Vec<Self>, needs_all: bool) -> Self {
        if tests.len() == 1 {
            return tests.remove(0);
        }
        let hints = tests.iter().map(|test| test.hint.clone()).collect();
        let decisive =
            move |record: &[Value]| tests.iter().map(|test| (test.holds)(record)).find(|holds| *holds != Ok(needs_all));
        Self {
            hint: if needs_all { Hint::All(hints) } else { Hint::Any(hints) },
            ..Self::new(move |record| decisive(record).unwrap_or(Ok(needs_all)))
        }
    }
}

/// The attributes of a table. Without one, any name is an attribute of no known kind.
struct Scope<'a> {
    attributes: Option<&'a [(String, Kind)]>,
    id: Option<&'a str>,
    used: RefCell<Vec<usize>>,
}

pub struct Filter {
    pub test: Test,
    /// The attribute in each slot of a record.
    pub used: Vec<usize>,
}

impl Scope<'_> {
    fn filter(self, text: &str) -> Result<Filter> {
        let mut text = Text::new(Some(text).filter(|text| !text.trim().is_empty()).unwrap_or("INCLUDE"));
        let test = self.any(&mut text)?;
        if text.rest.is_empty() {
            Ok(Filter { test, used: self.used.into_inner() })
        } else {
            Err(text.expected("AND / OR").into())
        }
    }
}

impl Filter {
    /// `id` names the attribute that tells features apart.
    pub fn new(text: &str, attributes: &[(String, Kind)], id: Option<&str>) -> Result<Self> {
        Scope { attributes: Some(attributes), id, used: RefCell::default() }.filter(text)
    }
}

/// Finds what needs no table.
pub fn check(text: &str) -> Result<()> {
    Scope { attributes: None, id: None, used: RefCell::default() }.filter(text).map(drop)
}
