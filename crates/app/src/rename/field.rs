//! A field is the same one at every port that it reaches under its name. Where it is made, it gets the new name, and each
//! step that it enters is told by the formats in its settings' schema.

use std::collections::HashSet;

use samovar_engine::{Context, Trace};
use samovar_model::graph::{MAIN, Port};
use samovar_model::names::{self, Unique};
use samovar_model::pipeline::{Pipeline, Point, StepEntry, Upstream};
use samovar_model::{Problem, Result};
use samovar_step::Category;
use serde_json::{Map, Value, json};

use super::step::{has_own_tables, redirect, table};
use super::words::{self, Syntax};
use super::{Renamed, find};
use crate::codes;

/// The steps whose settings name the fields that they make, and nothing else by that name.
const NAMING: [&str; 5] = ["formula", "group", "rows", "select", "sql"];

pub fn field(old: &Pipeline, cx: &Context, step: &str, from: &str, to: &str) -> Result<Renamed> {
    let (trace, before) = (samovar_engine::trace(old, cx)?, samovar_engine::outline(old, cx)?);
    let (start, from) = find(step, from, old, &trace)?;
    let rename = Rename { old, trace: &trace, from: &from, to };
    let ports = rename.ports(start);
    if to.trim().is_empty() {
        return Err(Problem::new(codes::NO_NAME).into());
    }
    let is_output = |step: usize| {
        cx.kinds.iter().any(|kind| kind.name == old.steps[step].kind && kind.category == Category::Output)
    };
    let has_it = |port: &&Port| trace[*port].keys().any(|name| *name != from && names::same(name, to));
    if let Some(port) = ports.iter().filter(|port| port.name != MAIN || !is_output(port.step)).find(has_it) {
        return Err(Problem::new(samovar_step::codes::DUPLICATE_FIELD)
            .arg("name", to)
            .step(&old.steps[port.step].name)
            .into());
    }

    let (mut pipeline, mut unchanged) = (old.clone(), Vec::new());
    for (index, entry) in pipeline.steps.iter_mut().enumerate() {
        let Some(kind) = cx.kinds.iter().find(|kind| kind.name == entry.kind) else { continue };
        let inputs: Vec<_> = entry.upstream().iter().filter_map(|hop| Port::find(hop, &old.steps).ok()).collect();
        let is_ours = |port: &Port| ports.contains(port);
        // A step that cannot be planned may well pass the field on, but its fields are unknown.
        let unknown = inputs.iter().any(|port| !trace.contains_key(port));
        if unknown && mentions(&entry.settings.clone().into(), &from) {
            unchanged.push(Problem::new(codes::USE_NOT_CHANGED).arg("name", &from).warning().step(&entry.name));
        }
        let own = Port { step: index, name: MAIN.to_owned() };
        let is_another =
            |port: &Port| trace.get(port).is_some_and(|fields| fields.contains_key(&from)) && !is_ours(port);
        let mut edit = Edit {
            rename: &rename,
            enters: inputs.iter().map(is_ours).collect(),
            leaves: is_ours(&own),
            is_ambiguous: inputs.iter().chain([&own]).any(is_another)
                || entry.upstream().iter().any(|hop| names::same(&table(hop), &from)),
            left: Vec::new(),
        };
        if edit.leaves || edit.enters.contains(&true) {
            edit.step(entry, &kind.schema);
        }
        let left = |at| Problem::new(codes::USE_NOT_CHANGED).arg("name", &from).warning().step(&entry.name).at(at);
        unchanged.extend(edit.left.into_iter().map(left));
    }
    for port in trace.keys().filter(|port| ports.contains(*port) && rename.earlier(port).next().is_none()) {
        if is_output(port.step) && port.name == MAIN {
            return Err(Problem::new(codes::COLUMN_NOT_RENAMED)
                .arg("name", &from)
                .step(&old.steps[port.step].name)
                .into());
        } else if port.name != MAIN || !NAMING.contains(&old.steps[port.step].kind.as_str()) {
            rename.add_select(&mut pipeline, port);
        }
    }

    // A column that stays, and was filled by its name, is now mapped by hand.
    let after = samovar_engine::outline(&pipeline, cx)?;
    for step in &mut pipeline.steps {
        let (was, is) = (before.mappings.get(&step.name), after.mappings.get(&step.name));
        for mapped in was.into_iter().flatten().filter(|mapped| mapped.field.as_ref() == Some(&from)) {
            if is.is_none_or(|is| is.iter().any(|now| now.column == mapped.column && now.field.is_none())) {
                let mapping = step.settings.entry("mapping").or_insert(Value::Null);
                if *mapping != "by-position" {
                    *mapping = if mapping.is_object() { mapping.take() } else { json!({}) };
                    mapping[&mapped.column] = to.into();
                }
            }
        }
    }
    Renamed::checked(pipeline, unchanged, &before.problems, cx)
}

/// Whether any text in `value` has the name as a whole word.
fn mentions(value: &Value, name: &str) -> bool {
    let (text, name) = (value.to_string().replace("\\n", " ").replace("\\t", " ").to_lowercase(), name.to_lowercase());
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(&name)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter))
}

struct Rename<'a> {
    old: &'a Pipeline,
    trace: &'a Trace,
    from: &'a str,
    to: &'a str,
}

impl Rename<'_> {
    /// The ports that give `port` the field under the same name.
    fn earlier(&self, port: &Port) -> impl Iterator<Item = &Port> {
        let step = &self.old.steps[port.step];
        // A script that declares the field makes it anew, under a name that only its code could change.
        let is_own = port.name == MAIN
            && step.kind == "script"
            && step.settings.get("fields").is_some_and(|fields| fields.get(self.from).is_some());
        let sources = self.trace[port].get(self.from).filter(|_| !is_own).into_iter().flatten();
        sources.filter(|(_, name)| name == self.from).map(|(port, _)| port)
    }

    fn ports(&self, start: Port) -> HashSet<Port> {
        let links: Vec<_> =
            self.trace.keys().flat_map(|port| self.earlier(port).map(move |earlier| [port, earlier])).collect();
        let (mut ports, mut waiting) = (HashSet::new(), vec![&start]);
        while let Some(port) = waiting.pop() {
            if ports.insert(port.clone()) {
                waiting.extend(links.iter().filter(|link| link.contains(&port)).flatten());
            }
        }
        ports
    }

    /// Puts a step between `port` and all that read it.
    fn add_select(&self, pipeline: &mut Pipeline, port: &Port) {
        let source = &self.old.steps[port.step].name;
        let name = Unique::after(pipeline.steps.iter().map(|step| step.name.as_str())).take("rename");
        let place = pipeline.steps.iter().position(|step| step.name == *source).unwrap_or_default();
        let (port, hop) = (
            Port { step: place, ..port.clone() },
            if port.name == MAIN { source.clone() } else { format!("{source}.{}", port.name) },
        );
        for query in pipeline.steps.iter_mut().filter(|step| has_own_tables(step)) {
            if query.upstream().iter().any(|other| names::same(&table(other), &table(&hop))) {
                let tables = query.upstream().iter().map(|hop| table(hop).into()).collect();
                query.settings.insert("tables".into(), Value::Array(tables));
            }
        }
        redirect(pipeline, |other, _| (*other == port).then(|| name.clone()));
        if let Some(Point { x, y }) = pipeline.layout.get(source).cloned() {
            let moved = |value: serde_json::Number, by: i64| (value.as_f64().unwrap_or_default() as i64 + by).into();
            pipeline.layout.insert(name.clone(), Point { x: moved(x, 100), y: moved(y, 110) });
        }
        let settings = Map::from_iter([("rename".to_owned(), json!({ self.from: self.to }))]);
        let select = StepEntry {
            name,
            kind: "select".into(),
            label: None,
            from: Some(Upstream::One(hop)),
            disabled: None,
            settings,
            nested: Default::default(),
        };
        pipeline.steps.insert(place + 1, select);
    }
}

/// The change of one step's settings.
struct Edit<'a> {
    rename: &'a Rename<'a>,
    /// For each input, whether the field comes in by it.
    enters: Vec<bool>,
    leaves: bool,
    /// Whether the name also means something else here.
    is_ambiguous: bool,
    /// The settings that use the name, and stay as they are.
    left: Vec<String>,
}

impl Edit<'_> {
    fn step(&mut self, entry: &mut StepEntry, schema: &Value) {
        let Rename { from, to, .. } = *self.rename;
        for (key, value) in &mut entry.settings {
            match (entry.kind.as_str(), key.as_str(), value) {
                (kind @ ("formula" | "group" | "rows"), "fields", Value::Object(fields)) => {
                    let mut is_ours = self.enters.contains(&true);
                    for (name, mut value) in std::mem::take(fields) {
                        if let (Value::String(formula), true) = (&mut value, is_ours) {
                            *formula = words::renamed(formula, from, to, Syntax::Formula);
                        }
                        let is_it = names::same(&name, from);
                        // A formula sees the fields of those before it.
                        is_ours = if is_it && kind == "formula" { self.leaves } else { is_ours };
                        fields.insert(if is_it && self.leaves { to.to_owned() } else { name }, value);
                    }
                }
                (kind, key, value) => {
                    self.setting(value, &schema["properties"][key], key);
                    if kind == "select" && key == "rename" && self.leaves {
                        value
                            .as_object_mut()
                            .into_iter()
                            .flat_map(Map::values_mut)
                            .filter(|new| *new == from)
                            .for_each(|new| *new = to.into());
                    }
                }
            }
        }
    }

    fn setting(&mut self, value: &mut Value, schema: &Value, at: &str) {
        let Rename { from, to, .. } = *self.rename;
        let enters = |input: usize| self.enters.get(input) == Some(&true);
        let (first, format) = (enters(0), schema["format"].as_str().unwrap_or_default());
        match value {
            // One item may stand for a list.
            Value::String(_) if schema["items"].is_object() => self.setting(value, &schema["items"], at),
            Value::String(text) => match format {
                "script" if first && mentions(&text.as_str().into(), from) => self.left.push(at.to_owned()),
                // The SQL of a database, which knows no fields.
                _ if schema["x-template"] == true => {}
                "field" if first && names::same(text, from) => *text = to.to_owned(),
                "right-field" if enters(1) && names::same(text, from) => *text = to.to_owned(),
                "formula" | "sort-key" if first => *text = words::renamed(text, from, to, Syntax::Formula),
                "sql" => match words::renamed(text, from, to, Syntax::Query) {
                    renamed if self.is_ambiguous && renamed != *text => self.left.push(at.to_owned()),
                    renamed => *text = renamed,
                },
                _ => {}
            },
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.setting(item, &schema["items"], &format!("{at}/{index}"));
                }
            }
            Value::Object(map) => {
                let field = json!({ "format": "field" });
                for (key, mut value) in std::mem::take(map) {
                    let inner = schema["properties"].get(&key).unwrap_or(&schema["additionalProperties"]);
                    self.setting(&mut value, if format == "mapping" { &field } else { inner }, &format!("{at}/{key}"));
                    let is_it = first && schema["propertyNames"]["format"] == "field" && names::same(&key, from);
                    map.insert(if is_it { to.to_owned() } else { key }, value);
                }
            }
            _ => {}
        }
    }
}
