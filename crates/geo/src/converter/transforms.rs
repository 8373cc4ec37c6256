//! A converter's fields, in an order in which each follows those that it uses.
//!
//! A record has a slot for each field and one for the id, then NULL, the line, the file, and `$0`, `$1` and so on.

use indexmap::{IndexMap, IndexSet};
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::formula::json_path::{self, Turn};
use serde_json::Value as Setting;

use super::file::{bad, text};
use crate::expression::{Computed, Expression};
use crate::functions;
use crate::kind::Kind;
use crate::text::{Parsed, Text};
use crate::value::Value;
use crate::{ID, codes};

const MAX_FIELDS: usize = 1000;

pub struct Extract {
    pub turns: Vec<Turn>,
    pub is_from_root: bool,
    pub kind: Kind,
}

pub struct Transform {
    pub name: String,
    /// For JSON, what `$0` is.
    pub extract: Option<Extract>,
    pub value: Expression,
}

pub struct Transforms {
    /// By slot.
    pub ordered: IndexMap<usize, Transform>,
    pub id: usize,
    pub uses_whole_record: bool,
}

struct Compiler<'a> {
    names: Vec<String>,
    fields: Vec<&'a Setting>,
    begun: IndexSet<usize>,
    is_json: bool,
    done: Transforms,
}

impl Transforms {
    pub fn new(block: &Setting, is_json: bool) -> Result<Self> {
        let listed = block["fields"]
            .as_array()
            .filter(|all| all.len() <= MAX_FIELDS)
            .ok_or_else(|| bad(format!("it needs a list of up to {MAX_FIELDS} `fields`")))?;
        let id = serde_json::json!({ "name": ID, "transform": text(&block["id-field"]).unwrap_or_else(|| "uuid()".to_owned()) });
        let fields = Vec::from_iter(listed.iter().chain([&id]));
        let names = fields
            .iter()
            .map(|field| text(&field["name"]).ok_or_else(|| bad("a field has no name")))
            .collect::<Result<Vec<_>>>()?;
        samovar_step::rows::unique(names.iter().map(String::as_str))?;
        let done = Self { ordered: IndexMap::new(), id: listed.len(), uses_whole_record: false };
        let mut compiler = Compiler { names, fields, begun: IndexSet::new(), is_json, done };
        (0..=listed.len()).try_for_each(|slot| compiler.field(slot, Text::new("")).map(drop))?;
        Ok(compiler.done)
    }

    /// In the file's order.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Kind)> {
        (0..self.id).map(|slot| (self.ordered[&slot].name.as_str(), self.ordered[&slot].value.kind))
    }

    /// That of NULL, if there is no such field.
    pub fn slot(&self, name: &str) -> usize {
        self.fields().position(|(own, _)| own == name).unwrap_or(self.id + 1)
    }

    /// That of `$0`.
    pub fn first_cell(&self) -> usize {
        self.id + 4
    }

    /// Without its cells.
    pub fn begin<'a>(&self, line: u64, file: &'a str, record: &mut Vec<Value<'a>>) {
        record.clear();
        record.resize(self.id + 2, Value::Null);
        record.extend([Value::Long(line as i64), Value::Text(file.into())]);
    }

    /// `extracted` gives `$0` for a field of JSON.
    pub fn compute<'a>(
        &self,
        record: &mut [Value<'a>],
        extracted: impl Fn(Option<&Extract>) -> Option<Computed<'a>>,
    ) -> Result<(), Problem> {
        for (slot, Transform { name, extract, value }) in &self.ordered {
            if let Some(cell) = extracted(extract.as_ref()) {
                record[self.first_cell()] = cell.map_err(|problem| problem.field(name))?;
            }
            record[*slot] = value.of(record).map_err(|problem| problem.field(name))?;
        }
        Ok(())
    }
}

impl Compiler<'_> {
    fn extract(&self, field: &Setting) -> Parsed<Option<Extract>> {
        let paths = [("path", false), ("root-path", true)]
            .into_iter()
            .find_map(|(key, is_from_root)| Some((text(&field[key])?, is_from_root)));
        let Some((path, is_from_root)) = paths.filter(|_| self.is_json) else { return Ok(None) };
        let (turns, kind) = (json_path::turns(&path), text(&field["json-type"]).unwrap_or_else(|| "string".to_owned()));
        let turns = turns
            .ok_or_else(|| Problem::new(samovar_files::codes::BAD_JSON_PATH).arg("path", &path).arg("text", &path))?;
        let kind = Kind::named(&kind)
            .ok_or_else(|| bad(format!("there is no json-type `{kind}`")).into_first().arg("text", &kind))?;
        Ok(Some(Extract { turns, is_from_root, kind }))
    }

    /// `user` is the transform that needs it, within whose depth it is compiled.
    fn field(&mut self, slot: usize, mut user: Text) -> Parsed<Kind> {
        let (field, name) = (self.fields[slot], self.names[slot].clone());
        if let Some(done) = self.done.ordered.get(&slot) {
            return Ok(done.value.kind);
        } else if !self.begun.insert(slot) {
            return Err(Problem::new(codes::FIELDS_IN_CIRCLE).arg("name", name));
        }
        let extract = self.extract(field).map_err(|problem| problem.field(&name))?;
        let source =
            text(&field["transform"]).unwrap_or_else(|| if extract.is_some() { "$0" } else { "null" }.to_owned());
        let mut text = user.descend().map(|()| user.within(&source))?;
        let value = self.expression(&mut text, extract.as_ref().map_or(Kind::String, |extract| extract.kind));
        let value = value.and_then(|value| if text.rest.is_empty() { Ok(value) } else { Err(text.expected("`::`")) });
        let value =
            value.map_err(
                |problem| if problem.field.is_none() { problem.field(&name).arg("text", &source) } else { problem },
            )?;
        Ok(self.done.ordered.entry(slot).or_insert(Transform { name, extract, value }).value.kind)
    }

    fn reference(&mut self, text: &mut Text, zero: Kind) -> Parsed<Expression> {
        let (start, id) = (*text, self.done.id);
        let name = if text.takes("{") { text.take_while(|sign| sign != '}') } else { text.word() };
        start.rest.starts_with('{').then(|| text.expect("}")).transpose()?;
        if let Ok(number) = name.parse::<u16>() {
            let slot = self.done.first_cell() + usize::from(number);
            self.done.uses_whole_record |= number == 0;
            let missing = move || Problem::new(codes::NO_SUCH_CELL).arg("number", number);
            return Ok(Expression::new(if number == 0 { zero } else { Kind::String }, move |record| {
                record.get(slot).cloned().ok_or_else(missing)
            }));
        }
        match names::find(name, self.names[..id].iter().map(String::as_str), UNKNOWN_FIELD) {
            Err(_) if name == "inputFilePath" => Ok(Expression::slot(Kind::String, id + 3)),
            slot => slot
                .map_err(|problems| start.wrong(problems))
                .and_then(|slot| Ok(Expression::slot(self.field(slot, start)?, slot))),
        }
    }

    /// `zero` is the kind of `$0`.
    fn expression(&mut self, outer: &mut Text, zero: Kind) -> Parsed<Expression> {
        let (start, text) = (*outer, &mut { *outer });
        let word = [("null", Value::Null), ("true", Value::Boolean(true)), ("false", Value::Boolean(false))]
            .into_iter()
            .find(|(word, _)| text.takes(word));
        let mut value = if let Some((_, value)) = word {
            Expression::constant(value)
        } else if text.takes("$") {
            self.reference(text, zero)?
        } else if let Some(quoted) = text.quoted('\'', "\\'")? {
            Expression::constant(quoted.into())
        } else if let Some(number) = text.number() {
            let suffix = [("l", Kind::Long), ("f", Kind::Float), ("d", Kind::Double)]
                .into_iter()
                .find(|(suffix, _)| text.takes(suffix));
            suffix.into_iter().fold(Expression::constant(number), |value, (_, kind)| value.cast(kind))
        } else {
            match (text.word(), text.rest.starts_with('(')) {
                ("", _) | (_, false) => return Err(start.expected("$1 / $field / 'text' / 123 / function(…)")),
                ("lineNo" | "lineNumber", _) => {
                    text.expect("( )").map(|()| Expression::slot(Kind::Long, self.done.id + 2))?
                }
                (name, _) => functions::call(name, text.list(|text| self.expression(text, zero))?)
                    .map_err(|problems| start.wrong(problems))?,
            }
        };
        while text.takes("::") {
            text.descend()?;
            value = match (*text, text.word()) {
                (_, "r") => value,
                (at, name) => value
                    .cast(Kind::named(name).ok_or_else(|| at.expected("int / long / float / double / boolean / r"))?),
            };
        }
        outer.follow(*text);
        Ok(value)
    }
}
