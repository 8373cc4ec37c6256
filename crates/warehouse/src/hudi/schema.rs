//! A table's columns as Avro spells them, and as Spark does.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, Fields};
use samovar_files::parquet::decimal_bytes;
use samovar_model::{Problem, Result};
use samovar_step::{declared, types};
use serde_json::{Value, json};

use super::META;
use crate::codes;

/// Each flat type, with Avro's physical and logical names for it, and Spark's.
fn flat_types() -> [(DataType, &'static str, &'static str, &'static str); 10] {
    [
        (DataType::Utf8, "string", "", "string"),
        (DataType::Boolean, "boolean", "", "boolean"),
        (DataType::Int32, "int", "", "integer"),
        (DataType::Int64, "long", "", "long"),
        (DataType::Float32, "float", "", "float"),
        (DataType::Float64, "double", "", "double"),
        (DataType::Binary, "bytes", "", "binary"),
        (DataType::Date32, "int", "date", "date"),
        (types::instant(), "long", "timestamp-micros", "timestamp"),
        (types::TIMESTAMP, "long", "local-timestamp-micros", "timestamp_ntz"),
    ]
}

fn is_name(name: &str) -> bool {
    samovar_model::names::is_word(name) && !name.starts_with(|first: char| first.is_numeric())
}

/// The schema of a new table. `comments` go with the `fields`.
pub fn avro(table: &str, fields: &Fields, comments: &[Option<&str>]) -> Result<Value> {
    let table = if is_name(table) { table.to_owned() } else { format!("_{table}") };
    let (name, namespace) = (format!("{table}_record"), format!("hoodie.{table}"));
    let mut record = record(&name, &namespace, fields)?;
    for (index, comment) in comments.iter().enumerate().filter_map(|(index, text)| Some((index, (*text)?))) {
        record["fields"][index]["doc"] = comment.into();
    }
    Ok(record)
}

fn record(name: &str, namespace: &str, fields: &Fields) -> Result<Value> {
    let field = |field: &Field| {
        if !is_name(field.name()) || META.contains(&field.name().as_str()) {
            return Err(Problem::new(codes::NOT_A_HUDI_NAME).field(field.name()).into());
        }
        let kind = avro_type(field, field.name(), &format!("{namespace}.{name}"))?;
        Ok(json!({ "name": field.name(), "type": kind, "default": null }))
    };
    let fields = fields.iter().map(|own| field(own)).collect::<Result<Vec<_>>>()?;
    Ok(json!({ "type": "record", "name": name, "namespace": namespace, "fields": fields }))
}

fn avro_type(field: &Field, name: &str, namespace: &str) -> Result<Value> {
    let children = declared::children(field.data_type());
    let lost = || Problem::new(codes::TYPE_NOT_IN_FORMAT).arg("type", types::name(field.data_type()));
    let lost = || lost().arg("format", "hudi").field(name);
    let kind = match field.data_type() {
        DataType::Decimal128(precision, scale) => json!({
            "type": "fixed", "name": "fixed", "namespace": format!("{namespace}.{name}"),
            "size": decimal_bytes((*precision).into()), "logicalType": "decimal", "precision": precision, "scale": scale,
        }),
        DataType::List(_) => json!({ "type": "array", "items": avro_type(&children[0], name, namespace)? }),
        DataType::Map(..) if *children[0].data_type() == DataType::Utf8 => {
            json!({ "type": "map", "values": avro_type(&children[1], name, namespace)? })
        }
        DataType::Struct(fields) if !declared::is_union(field) => record(name, namespace, fields)?,
        DataType::Int8 | DataType::Int16 => "int".into(),
        other => match flat_types().into_iter().find(|(kind, ..)| kind == other).ok_or_else(lost)? {
            (_, physical, "", _) => physical.into(),
            (_, physical, logical, _) => json!({ "type": physical, "logicalType": logical }),
        },
    };
    Ok(json!(["null", kind]))
}

/// `schema` with the columns that start every file.
pub fn with_meta(schema: &Value) -> Value {
    let meta = META.map(|name| json!({ "name": name, "type": ["null", "string"], "doc": "", "default": null }));
    let mut whole = schema.clone();
    whole["fields"] = meta.into_iter().chain(members(schema).iter().cloned()).collect();
    whole
}

pub fn without_meta(mut schema: Value) -> Value {
    if let Some(fields) = schema.get_mut("fields").and_then(Value::as_array_mut) {
        fields.retain(|field| !META.iter().any(|name| field["name"] == *name));
    }
    schema
}

pub fn members(record: &Value) -> &[Value] {
    record["fields"].as_array().map_or(&[], Vec::as_slice)
}

/// The columns of a schema.
#[derive(Default)]
pub struct Reading {
    named: HashMap<String, DataType>,
    /// The first type that can be read, but whose stored form is not the one written here.
    pub foreign: Option<String>,
}

impl Reading {
    pub fn fields(&mut self, record: &Value) -> Result<Fields> {
        members(record)
            .iter()
            .map(|field| self.field(field["name"].as_str().unwrap_or_default(), &field["type"]))
            .collect()
    }

    fn field(&mut self, name: &str, kind: &Value) -> Result<Field> {
        let unknown = || Problem::new(codes::TYPE_NOT_KNOWN).arg("type", kind).field(name);
        if let Some(variants) = kind.as_array() {
            return match variants.iter().filter(|variant| *variant != "null").collect::<Vec<_>>().as_slice() {
                [only] => Ok(self.field(name, only)?.with_nullable(variants.len() > 1)),
                _ => Err(unknown().into()),
            };
        }
        let physical = kind.as_str().or(kind["type"].as_str()).ok_or_else(unknown)?;
        let (logical, number) = (kind["logicalType"].as_str().unwrap_or_default(), |key: &str| kind[key].as_u64());
        let flat = flat_types().into_iter().find(|(_, own, meaning, _)| (*own, *meaning) == (physical, logical));
        let mut foreign = |read_as| {
            self.foreign
                .get_or_insert_with(|| format!("{name}: {}", if logical.is_empty() { physical } else { logical }));
            read_as
        };
        let data_type = match (physical, logical) {
            (_, "decimal") => {
                let precision = number("precision").filter(|digits| (1..=38).contains(digits)).ok_or_else(unknown)?;
                let decimal = DataType::Decimal128(precision as u8, number("scale").unwrap_or(0) as i8);
                let is_usual = number("size").is_none_or(|size| size == decimal_bytes(precision as i32) as u64);
                if is_usual { decimal } else { foreign(decimal) }
            }
            (_, "timestamp-millis") => foreign(types::instant()),
            (_, "local-timestamp-millis") => foreign(types::TIMESTAMP),
            ("enum", _) | ("string", "uuid") => foreign(DataType::Utf8),
            ("fixed", "") => foreign(DataType::Binary),
            ("record", _) => DataType::Struct(self.fields(kind)?),
            ("array", _) => DataType::List(self.field("item", &kind["items"])?.into()),
            ("map", _) => {
                let pair = vec![Field::new("key", DataType::Utf8, false), self.field("value", &kind["values"])?];
                declared::with_children(&DataType::Null, pair)
            }
            _ => flat.map(|(kind, ..)| kind).or_else(|| self.named.get(physical).cloned()).ok_or_else(unknown)?,
        };
        if let Some(own) = kind["name"].as_str() {
            let whole = kind["namespace"].as_str().map(|namespace| format!("{namespace}.{own}"));
            self.named.extend(whole.into_iter().chain([own.to_owned()]).map(|name| (name, data_type.clone())));
        }
        Ok(Field::new(name, data_type, false))
    }
}

/// As Spark keeps a table's schema among its properties.
pub fn of_spark(kind: &DataType) -> Value {
    let children = declared::children(kind);
    let child = |index: usize| of_spark(children[index].data_type());
    match kind {
        DataType::List(_) => json!({ "type": "array", "elementType": child(0), "containsNull": true }),
        DataType::Map(..) => {
            json!({ "type": "map", "keyType": child(0), "valueType": child(1), "valueContainsNull": true })
        }
        DataType::Struct(fields) => {
            let field = |index: usize| json!({ "name": fields[index].name(), "type": child(index), "nullable": true, "metadata": {} });
            json!({ "type": "struct", "fields": Vec::from_iter((0..fields.len()).map(field)) })
        }
        _ => flat_types()
            .into_iter()
            .find(|(own, ..)| own == kind)
            .map_or(types::name(kind), |(.., name)| name.into())
            .into(),
    }
}
