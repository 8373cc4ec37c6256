//! The steps that one of Kettle's becomes, and what is known of the rows between them.

use samovar_model::Problem;
use samovar_model::names::Unique;
use samovar_model::template::escaped;
use samovar_transforms::{SEED, free_name};
use serde_json::{Map, Value, json};

use super::databases::servers::Servers;
use super::error_hops::ErrorHop;
use super::file::Origin;
use super::values::{Field, Kind};
use super::xml::Xml;
use crate::codes;
use crate::options::Converted;

/// The rows of a port.
#[derive(Clone, Default)]
pub struct Rows {
    pub port: String,
    pub fields: Vec<Field>,
    /// Whether `fields` are all of them, in order.
    pub is_known: bool,
}

impl Rows {
    pub fn find(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.is(name))
    }

    /// If there is none, `check` will say so.
    pub fn field(&self, name: &str) -> Field {
        self.find(name).cloned().unwrap_or_else(|| Field::new(name, Kind::Unknown))
    }

    pub fn all(&self) -> Converted<Vec<Field>> {
        if self.is_known { Ok(self.fields.clone()) } else { Err(Problem::new(codes::FIELDS_UNKNOWN)) }
    }

    /// Kettle numbers a name that is taken.
    pub fn free(&self, name: &str) -> String {
        free_name(name, self.fields.iter().map(|field| field.name.as_str()))
    }

    /// Whether a field that is not listed could have that name. Those of the import's own fields start with `_`.
    pub fn may_hide(&self, name: &str) -> bool {
        !self.is_known && !name.starts_with('_')
    }

    pub fn set(&mut self, field: Field) {
        match self.fields.iter_mut().find(|known| known.is(&field.name)) {
            Some(known) => *known = field,
            None => self.fields.push(field),
        }
    }
}

pub struct Flow<'a, 'b> {
    pub xml: Xml<'a>,
    pub servers: &'a mut Servers<'b>,
    pub origin: &'a Origin<'a>,
    /// Those of the last step so far.
    pub rows: Rows,
    /// By the name of the step that they come from, until they are taken.
    pub inputs: Vec<(String, Rows)>,
    /// For the steps that are named as targets, and get only some rows.
    pub branches: Vec<(String, Rows)>,
    /// Until the conversion has dealt with it.
    pub error_hop: Option<ErrorHop<'a>>,
    pub steps: Vec<Value>,
    /// For each of `steps`, the rows as they were known before it.
    pub entered: Vec<Rows>,
    pub notes: Vec<Problem>,
    pub name: &'a str,
    pub names: &'a mut Unique,
}

impl Flow<'_, '_> {
    pub fn add_after(&mut self, ports: &[String], mut settings: Value) {
        let name = self.names.take(self.name);
        settings["name"] = name.as_str().into();
        settings["from"] = if let [only] = ports { json!(only) } else { json!(ports) };
        self.steps.push(settings);
        self.entered.push(self.rows.clone());
        self.rows.port = name;
    }

    pub fn add(&mut self, settings: Value) {
        let port = std::mem::take(&mut self.rows.port);
        self.add_after(&[port], settings);
    }

    /// An input, with all its fields if they are known.
    pub fn start(&mut self, settings: Value, fields: Option<Vec<Field>>) -> Converted<()> {
        if !self.inputs.is_empty() {
            return Err(Problem::new(codes::INPUTS_LACKING).arg("count", self.inputs.len()));
        }
        self.add_after(&[], settings);
        (self.rows.is_known, self.rows.fields) = (fields.is_some(), fields.unwrap_or_default());
        Ok(())
    }

    /// `count` rows that have no field in Kettle.
    pub fn start_seeded(&mut self, count: Value) -> Converted<()> {
        self.start(
            json!({ "type": "generate-rows", "count": count, "field": SEED }),
            Some(vec![Field::new(SEED, Kind::Integer)]),
        )
    }

    /// Once the rows have another field.
    pub fn drop_seed(&mut self) {
        if self.rows.fields.len() > 1 && self.rows.find(SEED).is_some() {
            self.drop(&[SEED]);
        }
    }

    /// Notes this step as the origin of the fields that it has made.
    pub fn mark_origins(&mut self) {
        let all =
            self.branches.iter_mut().map(|(_, rows)| rows).chain([&mut self.rows]).flat_map(|rows| &mut rows.fields);
        all.filter(|field| field.origin.is_empty()).for_each(|field| field.origin = self.xml.text("name").to_owned());
    }

    /// The input that the setting at `path` names.
    pub fn take(&mut self, path: &str) -> Converted<Rows> {
        let place = self.inputs.iter().position(|(name, _)| name == self.xml.text(path));
        Ok(self.inputs.remove(place.ok_or_else(|| self.xml.lacking(path))?).1)
    }

    /// Goes on with all the inputs that are left, one after another. Kettle lets some have further fields at their ends,
    /// on which no later step can rely.
    pub fn merge(&mut self) -> Converted<()> {
        let inputs = Vec::from_iter(self.inputs.drain(..).map(|(_, rows)| rows));
        self.rows = inputs.first().ok_or_else(|| Problem::new(codes::INPUTS_LACKING).arg("count", 0))?.clone();
        let known = inputs.iter().filter(|rows| rows.is_known).map(|rows| rows.fields.as_slice());
        let common = known.clone().min_by_key(|fields| fields.len()).unwrap_or_default();
        for wider in known.filter(|fields| fields.len() > common.len()) {
            if !wider.iter().zip(common).all(|(own, other)| own.is(&other.name)) {
                return Err(Problem::new(codes::INPUTS_DIFFER));
            }
        }
        if self.rows.is_known {
            self.rows.fields.truncate(common.len());
        }
        if inputs.len() > 1 {
            let are_even = inputs.iter().all(|rows| rows.is_known && rows.fields.len() == common.len());
            let settings = json!({ "type": "union", "mapping": if are_even { "by-position" } else { "leading" } });
            self.add_after(&Vec::from_iter(inputs.iter().map(|rows| rows.port.clone())), settings);
        }
        Ok(())
    }

    /// The field that the setting at `path` of `xml` names.
    pub fn field(&self, xml: Xml, path: &str) -> Converted<Field> {
        Ok(self.rows.field(xml.needed(path)?))
    }

    pub fn fields(&self, path: &str) -> Vec<Field> {
        self.xml.texts(path).into_iter().map(|name| self.rows.field(name)).collect()
    }

    /// Adds the field, or replaces the one of its name. It shares the last step, if that is a formula without it.
    pub fn set(&mut self, field: Field, formula: String) {
        let key = escaped(&field.name);
        let has_room = |step: &Value| {
            step["type"] == "formula"
                && step["name"] == self.rows.port
                && step["fields"].as_object().is_some_and(|all| !all.keys().any(|name| field.is(name)))
        };
        if !self.steps.last().is_some_and(has_room) {
            self.add(json!({ "type": "formula", "fields": {} }));
        }
        self.steps.last_mut().into_iter().for_each(|step| step["fields"][&key] = formula.as_str().into());
        self.rows.set(field);
    }

    /// Adds the field, under a name that is free.
    pub fn append(&mut self, field: Field, formula: String) {
        let name = self.rows.free(&field.name);
        self.set(field.named(&name), formula);
        self.keep_apart(&name);
    }

    /// Has the last step, a formula or a script, number its new field if the input turns out to have that name.
    pub fn keep_apart(&mut self, name: &str) {
        if let Some(step) = self.steps.last_mut().filter(|_| self.rows.may_hide(name)) {
            let before = step["added"].as_array().cloned().unwrap_or_default();
            step["added"] = before.into_iter().chain([escaped(name).into()]).collect();
        }
    }

    /// Notes a field that some other step adds, under a name that is free.
    pub fn claim(&mut self, field: Field) -> Field {
        let field = field.named(&self.rows.free(&field.name));
        if self.rows.may_hide(&field.name) {
            self.notes.push(Problem::new(codes::MAY_REPLACE_A_FIELD).arg("name", &field.name));
        }
        self.rows.set(field.clone());
        field
    }

    /// Keeps just the fields that the rows are noted to have, in that order.
    pub fn arrange(&mut self) {
        let names = Vec::from_iter(self.rows.fields.iter().map(|field| escaped(&field.name)));
        self.add(json!({ "type": "select", "fields": names }));
    }

    /// A new field if `name` is given, or else in place of `field`.
    pub fn put(&mut self, field: &Field, name: &str, formula: String) {
        if name.is_empty() {
            self.set(Field { kind: Kind::Text, ..field.clone() }, formula)
        } else {
            self.append(Field::new(name, Kind::Text), formula)
        }
    }

    pub fn drop(&mut self, names: &[impl AsRef<str>]) {
        if !names.is_empty() {
            self.add(
                json!({ "type": "select", "drop": Vec::from_iter(names.iter().map(|name| escaped(name.as_ref()))) }),
            );
            self.rows.fields.retain(|field| !names.iter().any(|name| field.is(name.as_ref())));
        }
    }

    /// Over the table `t`. The fields are taken to stay as they are.
    pub fn query(&mut self, sql: String) {
        self.add(json!({ "type": "sql", "tables": ["t"], "sql": sql }));
    }

    /// Only these fields, each with its formula over the incoming ones.
    pub fn project(&mut self, fields: Vec<(Field, String)>) {
        let mut rows = Rows { is_known: true, ..Rows::default() };
        let mut listed = Vec::new();
        for (field, formula) in fields {
            let field = field.named(&rows.free(&field.name));
            listed.push(if formula == field.quoted() { formula } else { format!("{formula} as {}", field.quoted()) });
            rows.fields.push(field);
        }
        self.query(format!("select {} from t", listed.join(", ")));
        self.rows = Rows { port: self.rows.port.clone(), ..rows };
    }

    /// Numbers the rows from 1 in a field of its own, and gives its name.
    pub fn number(&mut self, wanted: &str) -> String {
        let name = self.rows.free(wanted);
        self.add(json!({ "type": "sequence", "field": name }));
        self.claim(Field::new(&name, Kind::Integer)).name
    }

    /// Adds `_row`, and `_run`, which grows where a row's `keys` differ from those of the row before. Gives their names.
    pub fn runs(&mut self, keys: &[String]) -> [String; 2] {
        let (row, run) = (self.number("_row"), self.rows.free("_run"));
        let changes = keys.iter().map(|key| format!("{key} is distinct from lag({key}) over (order by {row})"));
        let is_first =
            Vec::from_iter(std::iter::once(format!("{row} = 1")).chain(changes.map(|change| format!("({change})"))))
                .join(" or ");
        self.query(format!("select *, if({is_first}, {row}, 0) as {run} from t"));
        self.query(format!("select * except ({run}), max({run}) over (order by {row} rows unbounded preceding) as {run} from t order by {row}"));
        self.rows.set(Field::new(&run, Kind::Integer));
        [row, run]
    }

    /// One row for each value of `by`, in the order of their first rows.
    pub fn group(&mut self, by: Vec<Field>, fields: Vec<(Field, String)>) {
        let formulas =
            Map::from_iter(fields.iter().map(|(field, formula)| (escaped(&field.name), formula.as_str().into())));
        self.add(json!({ "type": "group", "by": Vec::from_iter(by.iter().map(|key| escaped(&key.name))), "fields": formulas, "keep-order": true }));
        (self.rows.fields, self.rows.is_known) =
            (by.into_iter().chain(fields.into_iter().map(|(field, _)| field)).collect(), true);
    }

    /// An output passes its input on, as Kettle's do.
    pub fn end(&mut self, passed: Rows, settings: Value) {
        self.add(settings);
        self.rows = passed;
    }
}
