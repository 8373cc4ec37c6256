//! What is said to PostGIS. Rows travel by the database steps.

use samovar_databases::Dialect::Postgres;
use samovar_databases::browse::DatabaseColumn;
use samovar_model::template::escaped;
use samovar_model::{Problem, Result};
use samovar_step::{Rows, types};
use serde::de::DeserializeOwned;

use super::Layout;
use crate::cql::Hint;
use crate::geometry::{Geometries, GeometryType};
use crate::value::{Value, spell_time};
use crate::{ID, wkb};

/// A column that numbers the rows while a table gets its first load.
const ORDER: &str = "samovar_order";

/// The settings of a database step. Its SQL is filled with parameters once more, and so is escaped.
pub fn step<T: DeserializeOwned>(settings: serde_json::Value) -> Result<T> {
    Ok(serde_json::from_value(settings).map_err(Problem::internal)?)
}

/// The type's name without its schema, and what stands in its brackets.
fn declared(column: &DatabaseColumn) -> (&str, &str) {
    let (name, rest) = column.declared.split_once('(').unwrap_or((&column.declared, ""));
    (name.rsplit('.').next().unwrap_or(name), rest)
}

pub fn layout(columns: &[DatabaseColumn]) -> Layout {
    let geometry = |column: &DatabaseColumn| {
        let (name, details) = declared(column);
        let kind = details.split([',', ')']).next().and_then(GeometryType::named).unwrap_or(GeometryType::Geometry);
        ["geometry", "geography"].contains(&name).then(|| (column.name.clone(), kind))
    };
    let keys = Vec::from_iter(columns.iter().filter(|column| column.key));
    let id = columns.iter().find(|column| column.name == ID).or(keys.first().copied().filter(|_| keys.len() == 1));
    Layout { geometries: columns.iter().filter_map(geometry).collect(), id: id.map(|column| column.name.clone()) }
}

/// A condition that its indexes can serve, and that leaves out no feature that the filter takes. `columns` are by slot.
pub fn condition(hint: &Hint, columns: &[&DatabaseColumn]) -> String {
    let joined = |hints: &[Hint], word, empty: &str| match hints {
        [] => empty.to_owned(),
        _ => format!("({})", Vec::from_iter(hints.iter().map(|hint| condition(hint, columns))).join(word)),
    };
    match hint {
        Hint::All(hints) => joined(hints, " and ", "true"),
        Hint::Any(hints) => joined(hints, " or ", "false"),
        // A box of degrees would find nothing in another system, and hide that its features cannot be read.
        Hint::Touches(slot, bounds)
            if declared(columns[*slot]).0 == "geometry" && degrees(columns[*slot]).is_some() =>
        {
            let (least, most) = (bounds.min(), bounds.max());
            let corners = [least.x, least.y, most.x, most.y].map(|degrees| degrees.clamp(-360.0, 360.0).to_string());
            format!("{} && ST_MakeEnvelope({})", Postgres.name(&columns[*slot].name), corners.join(", "))
        }
        Hint::Touches(..) => "true".to_owned(),
        Hint::Compares(slot, operator, value) => {
            let literal = match (value, declared(columns[*slot]).0) {
                (Value::Long(_), "smallint" | "integer" | "bigint" | "double precision") => value.text().into_owned(),
                (Value::Double(number), "smallint" | "integer" | "double precision") if number.is_finite() => {
                    value.text().into_owned()
                }
                (Value::Time(micros), _) if columns[*slot].kind == "instant" => {
                    format!("timestamptz '{}'", spell_time(*micros))
                }
                (Value::Time(micros), _) => format!("timestamp '{}'", spell_time(*micros)),
                // The order of text is that of the column's collation.
                (Value::Text(text), "text" | "character varying") if *operator == "=" && !text.contains('\0') => {
                    Postgres.text(text)
                }
                _ => return "true".to_owned(),
            };
            format!("{} {operator} {literal}", Postgres.name(&columns[*slot].name))
        }
    }
}

/// The SRID that a column takes, unless it is not one of degrees.
pub fn degrees(column: &DatabaseColumn) -> Option<u32> {
    let srid = declared(column).1.split([',', ')']).nth(1).and_then(|srid| srid.parse().ok());
    Some(srid.unwrap_or(wkb::WGS84)).filter(|srid| wkb::DEGREES.contains(srid))
}

/// The statements before and after `rows`, whose first field is the id, that make their table. If the load `is_whole`, its
/// rows are only added, and those that a later one replaces are removed at the end.
pub fn creation(table: &str, rows: &Rows, geometries: &Geometries, is_whole: bool) -> Result<(String, Vec<String>)> {
    let line = |(index, name): (usize, &str)| {
        let kind = rows.field(index).data_type();
        let declared =
            geometries.get(name).map(|kind| format!("geometry({kind:?}, 4326)")).or(Postgres.column_type(kind, false));
        let declared = declared.ok_or_else(|| {
            Problem::new(samovar_databases::codes::NO_COLUMN_TYPE).arg("type", types::name(kind)).field(name)
        })?;
        Ok(format!("{} {declared}{}", Postgres.name(name), if index == 0 { " collate \"C\" not null" } else { "" }))
    };
    let (lines, table) = (rows.names().enumerate().map(line).collect::<Result<Vec<_>>>()?, Postgres.table(table));
    let indexes = geometries.keys().map(|name| format!("create index on {table} using gist ({})", Postgres.name(name)));
    let (lines, key) = (lines.join(", "), format!("alter table {table} add primary key ({ID})"));
    if !is_whole {
        let all = Vec::from_iter([format!("create table {table} ({lines})"), key].into_iter().chain(indexes));
        return Ok((escaped(&all.join("; ")), Vec::new()));
    }
    let marked = format!("select ctid, {ORDER} < max({ORDER}) over (partition by {ID}) is_old from {table}");
    let delete = format!("delete from {table} where ctid in (select ctid from ({marked}) q where is_old)");
    let keyed = Postgres.text(&format!("begin {key}; exception when unique_violation then {delete}; {key}; end"));
    let closing = [format!("do {keyed}"), format!("alter table {table} drop {ORDER}")].into_iter().chain(indexes);
    let ddl = format!("create table {table} ({lines}, {ORDER} bigint generated always as identity (cache 10000))");
    Ok((escaped(&ddl), closing.map(|sql| escaped(&sql)).collect()))
}
