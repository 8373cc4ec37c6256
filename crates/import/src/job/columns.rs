//! A plugin's `column`, in all its forms.

use samovar_model::names::Unique;
use serde_json::{Map, Value, json};

use super::Part;
use crate::formulas::literal;
use crate::options::{self, Converted, Options};

#[derive(Clone, Default)]
pub struct Column {
    /// A name; in DataX also any SQL.
    pub name: Option<String>,
    /// From 0.
    pub index: Option<usize>,
    /// In lower case.
    pub kind: String,
    pub constant: Option<String>,
    pub mask: Option<String>,
    /// The least and the most of a value that is made up: of a number itself, and of a text its length.
    pub range: Option<String>,
    /// Whether its value is in the name of a folder.
    pub is_partition: bool,
}

impl Column {
    fn of(value: &Value) -> Converted<Self> {
        if let Some(name) = value.as_str() {
            return Ok(Self { name: Some(name.trim().to_owned()), ..Self::default() });
        }
        let options = Options::of(value);
        options.ignore("comment|notNull|length");
        let index = options.number("index")?.filter(|index| *index >= 0.0).map(|index| index as usize);
        let constant = options::text(options.get("value"));
        let column = Self {
            name: options.text("name|key"),
            index,
            kind: options.word("type"),
            constant,
            mask: options.text("format|dateFormat|parseFormat"),
            range: options.text("random"),
            is_partition: options.flag("isPart"),
        };
        options.finish().map(|()| column)
    }

    /// None for `*`.
    pub fn all(value: &Value) -> Converted<Vec<Self>> {
        match *options::list(value) {
            [only] if only == "*" || only["name"] == "*" => Ok(Vec::new()),
            ref all => all.iter().map(|column| Self::of(column)).collect(),
        }
    }

    /// Samovar's, for a type of Hive, Flink or DataX.
    pub fn field_type(&self) -> Converted<String> {
        let (word, sizes) = self.kind.split_at(self.kind.find('(').unwrap_or(self.kind.len()));
        Ok(match word.trim() {
            "" | "string" | "varchar" | "char" | "text" | "varchar2" | "character" => "string",
            "long" | "id" => "bigint",
            "integer" => "int",
            "short" => "smallint",
            "byte" => "tinyint",
            "bool" => "boolean",
            "bytes" => "binary",
            "datetime" => "timestamp",
            "decimal" | "numeric" if !sizes.is_empty() => return Ok(format!("decimal{}", sizes.replace(' ', ""))),
            "decimal" | "numeric" | "bigdecimal" => "decimal(38,18)",
            own @ ("tinyint" | "smallint" | "int" | "bigint" | "float" | "double" | "boolean" | "binary" | "date"
            | "timestamp") => own,
            _ => return Err(options::lacking("type", &self.kind.as_str().into())),
        }
        .to_owned())
    }

    /// From text. DataX's `date` has a time of day, and its `double` keeps its digits as they are written.
    pub fn parsing(&self) -> Converted<Value> {
        let has_time = self.mask.as_ref().is_none_or(|mask| mask.contains(['H', 'h']));
        let kind = match self.field_type()?.as_str() {
            "date" if has_time => "timestamp".to_owned(),
            "double" | "decimal(38,18)" => "string".to_owned(),
            other => other.to_owned(),
        };
        Ok(match self.mask.as_ref().filter(|_| ["date", "timestamp"].contains(&kind.as_str())) {
            Some(mask) => json!({ "type": kind, "mask": mask }),
            None => kind.into(),
        })
    }
}

impl Part<'_, '_> {
    /// Gives the rows the `columns`, in order. `source` is the formula of one that is no constant, and `cast` its type.
    pub(super) fn arrange(
        &mut self,
        columns: &[Column],
        source: impl Fn(usize, &Column) -> Converted<String>,
        cast: impl Fn(&Column) -> Converted<Value>,
    ) -> Converted<()> {
        let (mut unique, mut formulas, mut casts, mut fields) = (Unique::default(), Map::new(), Map::new(), Vec::new());
        let sources = columns.iter().enumerate().map(|(place, column)| {
            column.constant.as_deref().map_or_else(|| source(place, column), |text| Ok(literal(text)))
        });
        let sources = sources.collect::<Converted<Vec<_>>>()?;
        // A new field must not take the place of one that a later column reads.
        let mut others = Unique::after(sources.iter().map(|source| source.trim_matches('`')));
        for (place, (column, source)) in columns.iter().zip(&sources).enumerate() {
            let bare = source
                .strip_prefix('`')
                .and_then(|rest| rest.strip_suffix('`'))
                .filter(|name| !name.contains('`') && unique.take(name) == *name);
            let name = bare.map_or_else(
                || others.take(&column.name.clone().unwrap_or(format!("value{}", place + 1))),
                str::to_owned,
            );
            formulas.extend(bare.is_none().then(|| (name.clone(), source.as_str().into())));
            let kind = if column.constant.is_some() { column.parsing()? } else { cast(column)? };
            casts.extend((!kind.is_null() && kind != "string").then(|| (name.clone(), kind)));
            fields.push(name);
        }
        if !formulas.is_empty() {
            self.draft.then("values", json!({ "type": "formula", "fields": formulas }));
        }
        if !fields.is_empty() {
            self.draft.then("columns", json!({ "type": "select", "fields": fields, "cast": casts }));
        }
        Ok(())
    }

    /// Names the fields by position, as a writer does.
    pub(super) fn rename(&mut self, names: &[String]) {
        if !names.is_empty() {
            self.draft.then("named", json!({ "type": "select", "names": names }));
        }
    }

    /// Also gives them the columns' types.
    pub(super) fn declare(&mut self, columns: &[Column]) -> Converted<Vec<String>> {
        let name = |column: &Column| {
            column
                .name
                .clone()
                .filter(|_| column.constant.is_none() && column.mask.is_none())
                .ok_or_else(|| self.options.lacking("column"))
        };
        let names = columns.iter().map(name).collect::<Converted<Vec<_>>>()?;
        let casts = names
            .iter()
            .zip(columns)
            .map(|(name, column)| Ok((name.clone(), column.field_type()?.into())))
            .collect::<Converted<Map<_, _>>>()?;
        self.rename(&names);
        self.draft.then("typed", json!({ "type": "select", "cast": casts }));
        Ok(names)
    }
}
