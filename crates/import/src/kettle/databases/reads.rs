//! The steps that read a database.

use samovar_model::Problem;
use samovar_model::template::{self, escaped};
use serde_json::{Map, Value, json};

use super::codes;
use super::tables::{self, Database, Test};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;
use crate::{draft, formulas};

/// How statements start that may write, which a preview must not.
const WRITING: [&str; 12] = [
    "insert", "update", "delete", "merge", "replace", "create", "alter", "drop", "truncate", "call", "exec", "execute",
];

/// The step's SQL, as a step that only reads takes it.
fn query(xml: Xml, flag: &str, database: &Database) -> Converted<String> {
    let sql = tables::sql(xml, flag)?;
    let statements = database.statements(&sql);
    let mut firsts =
        statements.iter().filter_map(|statement| Some(template::words(statement).first()?.1.to_lowercase()));
    if let Some(word) = firsts.find(|word| WRITING.contains(&word.as_str())) {
        return Err(Problem::new(codes::QUERY_WRITES).arg("word", word.to_uppercase()));
    }
    match statements[..] {
        [only] => Ok(only.to_owned()),
        _ if database.scheme == "sqlserver" => Ok(sql.clone()),
        _ => Err(Problem::new(codes::SEVERAL_STATEMENTS)),
    }
}

/// A number above 0, or a variable.
fn limit(xml: Xml, path: &str) -> Option<Value> {
    let text = Some(xml.text(path).trim()).filter(|text| !text.is_empty())?;
    text.parse::<i64>().map_or_else(|_| Some(varying(text).into()), |limit| (limit > 0).then(|| limit.into()))
}

/// The fields that Kettle saw when the step was last edited, unless the result may have others by now.
fn remembered(xml: Xml, sql: &str) -> Option<Vec<Field>> {
    let words = template::words(sql);
    let selected =
        &sql[..words.iter().find(|(_, word)| word.eq_ignore_ascii_case("from")).map_or(sql.len(), |(at, _)| at.start)];
    let (lower, metas) = (selected.to_lowercase(), xml.all("row-meta/value-meta"));
    let mut rest = lower.as_str();
    let is_listed =
        metas.iter().all(|meta| rest.split_once(&meta.word("name")).map(|(_, after)| rest = after).is_some());
    let is_plain = !lower.contains(['*', '$']) && lower.matches(',').count() + 1 == metas.len();
    let field = |meta: Xml| {
        // Drivers give a Boolean for a tinyint too.
        let kind = Kind::of(meta, "type").ok().filter(|kind| *kind != Kind::Boolean).unwrap_or_default();
        let mut field = Field::new(meta.text("name"), kind);
        field.mask = meta.text("conversion_Mask").to_owned();
        field.length =
            meta.number("length").ok().flatten().filter(|length| kind == Kind::Text && (1..9999).contains(length));
        field
    };
    let is_trusted = !metas.is_empty() && (xml.flag("cached_row_meta_active") || (is_listed && is_plain));
    is_trusted.then(|| metas.into_iter().map(field).collect())
}

/// Leaves one field for each of `count` marks, and gives their names. Unless `is_for_each`, all the rows fill the marks together.
fn parameters(flow: &mut Flow, count: usize, is_for_each: bool) -> Converted<Vec<Field>> {
    let (names, given) = (Vec::from_iter((1..=count).map(|number| format!("_{number}"))), flow.rows.all().ok());
    let kind = |place: usize| given.as_ref().and_then(|all| Some(all.get(place.checked_rem(all.len())?)?.kind));
    let fields =
        Vec::from_iter(names.iter().enumerate().map(|(place, name)| Field::new(name, kind(place).unwrap_or_default())));
    match given.as_ref().filter(|given| given.len() != count) {
        None => flow.add(json!({ "type": "select", "names": names })),
        Some(given) if !is_for_each && count.checked_rem(given.len()) == Some(0) => {
            let row = flow.number("_row");
            let picked = fields.iter().enumerate().map(|(place, field)| {
                let (number, source) = (place / given.len() + 1, given[place % given.len()].quoted());
                (field.clone(), format!("max(if({row} = {number}, {source}, null))"))
            });
            flow.group(Vec::new(), picked.collect());
        }
        Some(given) => {
            return Err(Problem::new(codes::OTHER_PARAMETER_COUNT).arg("marks", count).arg("count", given.len()));
        }
    }
    Ok(fields)
}

pub fn input(flow: &mut Flow) -> Converted<()> {
    let (xml, database) = (flow.xml, Database::of(flow)?);
    xml.ignore("lazy_conversion_active|cached_row_meta_active|row-meta");
    let (sql, limit) = (query(xml, "variables_active", &database)?, limit(xml, "limit"));
    let (fields, is_for_each) = (remembered(xml, &sql), xml.flag("execute_each_row"));
    let numbers = fields.iter().flatten().filter(|field| matches!(field.kind, Kind::Integer | Kind::Number));
    let types = Map::from_iter(numbers.map(|field| (escaped(&field.name), field.kind.name().into())));
    let mut settings = json!({ "type": "table-input", "connection": database.connection, "sql": sql, "fields": types });
    let (count, has_source) = (database.marks(&sql).len(), !xml.text("lookup").is_empty());
    let source = (has_source && (count > 0 || is_for_each)).then(|| flow.take("lookup")).transpose()?;
    // Kettle reads no other hop.
    flow.inputs.clear();
    if let Some(source) = source {
        flow.rows = source;
        let given = if count > 0 { parameters(flow, count, is_for_each)? } else { flow.rows.all()? };
        let arguments = Vec::from_iter(given.iter().take(count).map(Field::value));
        (settings["type"], settings["arguments"], settings["limit"]) =
            ("table-join".into(), arguments.into(), limit.into());
        flow.add(settings);
        flow.drop(&Vec::from_iter(given.iter().map(|field| &field.name)));
        (flow.rows.is_known, flow.rows.fields) = (fields.is_some(), fields.unwrap_or_default());
        return Ok(());
    }
    flow.start(settings, fields)?;
    match limit {
        Some(Value::String(variable)) => {
            // Kettle takes what is no number for no limit.
            let (row, limit) = (flow.number("_row"), format!("try_cast({} as bigint)", formulas::literal(&variable)));
            flow.add(
                json!({ "type": "filter", "condition": format!("{row} <= {limit} or coalesce({limit}, 0) <= 0") }),
            );
            flow.drop(&[row]);
        }
        Some(limit) => flow.query(format!("select * from t limit {limit}")),
        None => {}
    }
    Ok(())
}

pub fn join(flow: &mut Flow) -> Converted<()> {
    let (xml, database) = (flow.xml, Database::of(flow)?);
    xml.ignore("parameter/field/type|cache|cache_size");
    let arguments = Vec::from_iter(flow.fields("parameter/field/name").iter().map(Field::value));
    flow.add(json!({
        "type": "table-join", "connection": database.connection, "sql": query(xml, "replace_vars", &database)?,
        "arguments": arguments, "outer": xml.flag("outer_join").then_some(true), "limit": limit(xml, "rowlimit"),
    }));
    flow.rows.is_known = false;
    Ok(())
}

/// Adds a `table-lookup` with the further `settings`. Each of `added` is a column, its field and its default.
pub fn look_up(flow: &mut Flow, added: Vec<(String, Field, String)>, mut settings: Value) -> Converted<()> {
    let (mut columns, mut names, mut types, mut defaults) = (Vec::new(), Vec::new(), Map::new(), Map::new());
    // Only a formula can tell whether a name is taken.
    let mut moved = Vec::new();
    for (column, wanted, default) in added {
        let is_moved = flow.rows.may_hide(&wanted.name);
        let field = wanted.named(&flow.rows.free(&format!("{}{}", if is_moved { "_" } else { "" }, wanted.name)));
        moved.extend(is_moved.then(|| (wanted, field.clone())));
        let name = escaped(&field.name);
        if ![Kind::Unknown, Kind::BigNumber].contains(&field.kind) {
            types.insert(name.clone(), field.kind.name().into());
        }
        defaults.extend((!default.is_empty()).then(|| (name.clone(), escaped(&default).into())));
        columns.push(column);
        names.push(name);
        flow.rows.set(field);
    }
    let own = json!({
        "type": "table-lookup", "connection": Database::of(flow)?.connection, "table": tables::table(flow)?,
        "names": (names != columns).then_some(&names), "columns": columns, "defaults": defaults, "fields": types,
    });
    draft::extend(&mut settings, &own);
    flow.add(settings);
    moved.iter().for_each(|(wanted, field)| flow.append(wanted.clone(), field.quoted()));
    flow.drop(&Vec::from_iter(moved.iter().map(|(_, field)| &field.name)));
    Ok(())
}

pub fn lookup(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("cache|cache_load_all|cache_size");
    let (tests, mut added) = (Test::all(flow)?, Vec::new());
    for xml in own.all("lookup/value") {
        let field = Field::new(xml.needed("rename|name")?, Kind::of(xml, "type")?);
        let default = match xml.text("default") {
            "" => String::new(),
            _ if field.kind == Kind::Boolean => (xml.flag("default") || xml.word("default") == "1").to_string(),
            text if field.kind.is_time() => text.replace('/', "-"),
            text => text.to_owned(),
        };
        added.push((tables::column(xml, "name")?, field, default));
    }
    // One that only filters needs a column all the same.
    let spare = tests.first().filter(|_| added.is_empty()).map(|test| (test.column.clone(), flow.rows.free("_found")));
    added.extend(spare.iter().map(|(column, name)| (column.clone(), Field::new(name, Kind::Unknown), String::new())));
    let (order, takes_one) = (own.text("lookup/orderby").trim(), !own.flag("lookup/fail_on_multiple"));
    let settings = json!({
        "conditions": Vec::from_iter(tests.iter().map(|test| test.condition(Field::value))),
        "missing": own.flag("lookup/eat_row_on_failure").then_some("drop"),
        "order-by": (takes_one && !order.is_empty()).then(|| escaped(order)),
        "any-match": (takes_one && order.is_empty()).then_some(true),
    });
    look_up(flow, added, settings)?;
    flow.drop(&Vec::from_iter(spare.map(|(_, name)| name)));
    Ok(())
}

pub fn exists(flow: &mut Flow) -> Converted<()> {
    let (xml, database) = (flow.xml, Database::of(flow)?);
    xml.ignore("tablename|tablenamefield");
    let is_of_column = xml.word("type") == "columnexists";
    let table = match xml.flag("istablenameInfield") || !is_of_column {
        true => tables::in_field(flow, "tablenamefield")?,
        false => formulas::literal(&tables::table(flow)?),
    };
    let column = is_of_column.then(|| flow.field(xml, "columnnamefield")).transpose()?.map(|field| field.quoted());
    let field = Field::new(&flow.rows.free(xml.needed("resultfieldname")?), Kind::Boolean);
    flow.add(json!({
        "type": "table-exists", "connection": database.connection, "table": table, "column": column, "field": escaped(&field.name),
    }));
    flow.claim(field);
    Ok(())
}
