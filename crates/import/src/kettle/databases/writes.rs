//! The steps that write rows to a table.

use samovar_model::template::escaped;
use samovar_model::{Problem, names};
use serde_json::{Map, Value, json};

use super::tables::{self, Database, Test};
use crate::codes;
use crate::formulas::literal;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, varying};
use crate::options::Converted;

/// What a step does to its table.
#[derive(Default)]
struct Writing {
    mode: &'static str,
    tests: Vec<Test>,
    /// Each column and its field. With none, all fields go by name.
    values: Vec<(String, Field)>,
    insert_only: Vec<String>,
    ignores_missing: bool,
    /// The settings that only `table-change` has.
    by_row: Map<String, Value>,
}

impl Writing {
    /// From the step's `lookup`.
    fn by_key(flow: &Flow, mode: &'static str) -> Converted<Self> {
        let mut writing = Self { mode, tests: Test::all(flow)?, ..Self::default() };
        for xml in flow.xml.all("lookup/value") {
            let column = tables::column(xml, "name")?;
            writing.insert_only.extend((xml.word("update") == "n").then(|| column.clone()));
            writing.values.push((column, flow.field(xml, "rename|name")?));
        }
        Ok(writing)
    }

    fn value_of(&self, column: &str) -> Option<&Field> {
        self.values.iter().find(|(known, _)| names::same(known, column)).map(|(_, field)| field)
    }

    /// For `table-output`, whose keys are equal to fields, and are written as they are.
    fn keys(&self) -> Option<Vec<(String, Field)>> {
        let mut keys = Vec::<(String, Field)>::new();
        for test in &self.tests {
            let field = test.field.clone().filter(|_| test.is == "equal")?;
            let is_kept = self.value_of(&test.column).map_or(self.mode != "upsert", |written| written.is(&field.name));
            let is_new = !keys.iter().any(|(known, _)| names::same(known, &test.column));
            keys.push((is_kept && is_new).then(|| (test.column.clone(), field))?);
        }
        let has_others = self.values.iter().any(|(column, _)| !keys.iter().any(|(key, _)| names::same(key, column)));
        (self.by_row.is_empty() && (has_others || self.mode != "update")).then_some(keys)
    }

    fn add_to(mut self, flow: &mut Flow) -> Converted<()> {
        flow.xml.ignore("commit|use_batch");
        let database = Database::of(flow)?;
        let table = (!self.by_row.contains_key("table-from")).then(|| tables::table(flow)).transpose()?;
        let pairs = |all: &[(String, Field)]| {
            Map::from_iter(all.iter().map(|(column, field)| (column.clone(), escaped(&field.name).into())))
        };
        let mut settings = json!({
            "type": "table-output", "connection": database.connection, "table": table, "mode": self.mode,
            "ignore-missing": self.ignores_missing.then_some(true), "empty-as-null": true, "round": true,
        });
        if let Some(mut keys) = self.keys().filter(|_| !tables::sorts_out(flow)) {
            let is_key = |column: &String| keys.iter().any(|(key, _)| names::same(key, column));
            self.values.retain(|(column, _)| !is_key(column));
            self.insert_only.retain(|column| !is_key(column));
            (settings["keys"], settings["insert-only"]) =
                (json!(Vec::from_iter(pairs(&keys).keys())), json!(self.insert_only));
            keys.extend(self.values);
            (settings["mapping"], settings["only-mapped"]) =
                (pairs(&keys).into(), json!((!keys.is_empty()).then_some(true)));
            let passed = flow.rows.clone();
            if flow.servers.attribute(flow.xml.text("connection"), "SUPPORTS_BOOLEAN_DATA_TYPE") == "N" {
                for flag in passed.fields.iter().filter(|field| field.kind == Kind::Boolean) {
                    flow.set(Field::new(&flag.name, Kind::Text), Field::new(&flag.name, Kind::Boolean).text()?);
                }
            }
            flow.end(passed, settings);
            return Ok(());
        }
        let conditions = self.tests.iter().map(|test| test.condition(Field::quoted));
        (settings["type"], settings["conditions"]) = ("table-change".into(), conditions.collect());
        (settings["values"], settings["insert-only"]) = (pairs(&self.values).into(), json!(self.insert_only));
        self.by_row.into_iter().for_each(|(key, value)| settings[key] = value);
        flow.add(settings);
        Ok(())
    }

    /// Adds the field at `path`, if it has a name, as the setting `key`.
    fn adding(&mut self, flow: &Flow, path: &str, key: &str, kind: Kind) -> Option<Field> {
        let name = flow.rows.free(Some(flow.xml.text(path)).filter(|name| !name.is_empty())?);
        self.by_row.insert(key.to_owned(), escaped(&name).into());
        Some(Field::new(&name, kind))
    }
}

pub fn output(flow: &mut Flow) -> Converted<()> {
    let (xml, mut writing) = (flow.xml, Writing { mode: "insert", ..Writing::default() });
    xml.ignore("fields|table|partitioning_field|partitioning_monthly|partitioning_daily|return_field|tablename_field|tablename_in_table");
    // Those of Vertica's loader.
    xml.ignore("direct|abort_on_error|exceptions_filename|rejected_data_filename|stream_name");
    for pair in xml.all("fields/field").into_iter().filter(|_| xml.flag("specify_fields")) {
        writing.values.push((tables::column(pair, "column_name")?, flow.field(pair, "stream_name")?));
    }
    let (is_in_field, is_by_date) = (xml.flag("tablename_in_field"), xml.flag("partitioning_enabled"));
    if is_in_field {
        writing.by_row.insert("table-from".into(), tables::in_field(flow, "tablename_field")?.into());
        if !xml.flag("tablename_in_table") && writing.values.is_empty() {
            writing.by_row.insert("except".into(), escaped(xml.text("tablename_field")).into());
        }
    } else if is_by_date {
        let mask = if xml.flag("partitioning_daily") { "yyyyMMdd" } else { "yyyyMM" };
        let (start, day) = (literal(&(tables::table(flow)? + "_")), flow.field(xml, "partitioning_field")?.quoted());
        writing.by_row.insert("table-from".into(), format!("concat({start}, date_format({day}, '{mask}'))").into());
    }
    // Kettle empties no table that the rows choose.
    if xml.flag("truncate") && writing.by_row.is_empty() {
        writing.mode = "replace-all";
    }
    let key =
        xml.flag("return_keys").then(|| writing.adding(flow, "return_field", "key-field", Kind::Integer)).flatten();
    writing.add_to(flow)?;
    key.into_iter().for_each(|key| drop(flow.claim(key)));
    if xml.flag("ignore_errors") && !xml.flag("use_batch") && flow.error_hop.is_none() {
        let (rows, last) = (flow.rows.clone(), flow.steps.len() - 1);
        let errors = format!("{}.errors", flow.steps[last]["name"].as_str().unwrap_or_default());
        flow.add_after(&[errors], json!({ "type": "log-rows" }));
        // The last step stands for Kettle's.
        flow.steps.swap(last, last + 1);
        flow.rows = rows;
    }
    Ok(())
}

pub fn upsert(flow: &mut Flow) -> Converted<()> {
    let mut writing = Writing::by_key(flow, "upsert")?;
    flow.xml.needed("lookup/value/name")?;
    if flow.xml.flag("update_bypassed") {
        writing.insert_only = writing.values.iter().map(|(column, _)| column.clone()).collect();
    }
    writing.add_to(flow)
}

pub fn update(flow: &mut Flow) -> Converted<()> {
    let (xml, mut writing) = (flow.xml, Writing::by_key(flow, "update")?);
    xml.needed("lookup/value/name")?;
    xml.ignore("ignore_flag_field");
    let (is_ignored, is_blind) = (xml.flag("error_ignored"), xml.flag("skip_lookup"));
    writing.ignores_missing = is_ignored || is_blind;
    let flag = is_ignored.then(|| writing.adding(flow, "ignore_flag_field", "found-field", Kind::Boolean)).flatten();
    if is_blind {
        writing.by_row.clear();
    }
    writing.add_to(flow)?;
    match flag {
        // Without its lookup Kettle takes each row for found.
        Some(flag) if is_blind => flow.set(flag, "true".to_owned()),
        Some(flag) => drop(flow.claim(flag)),
        None => {}
    }
    Ok(())
}

pub fn delete(flow: &mut Flow) -> Converted<()> {
    Writing { ignores_missing: true, ..Writing::by_key(flow, "delete")? }.add_to(flow)
}

pub fn synchronize(flow: &mut Flow) -> Converted<()> {
    let (xml, mut writing) = (flow.xml, Writing::by_key(flow, "insert")?);
    xml.needed("lookup/value/name")?;
    xml.ignore("tablename_field|lookup/table");
    let order = |mode: &str| {
        let text = Some(xml.text(&format!("order_{mode}"))).filter(|text| !text.is_empty())?;
        Some(format!(" when {} then '{mode}'", literal(&varying(text))))
    };
    let orders = String::from_iter(["insert", "update", "delete"].into_iter().filter_map(order));
    if orders.is_empty() {
        return Err(xml.lacking("order_insert"));
    }
    let operation = flow.field(xml, "operation_order_field")?;
    let operation = operation.as_text().or_else(|_| operation.text())?;
    writing.by_row.insert("mode-from".into(), format!("case {operation}{orders} end").into());
    if xml.flag("tablename_in_field") {
        writing.by_row.insert("table-from".into(), tables::in_field(flow, "tablename_field")?.into());
    }
    Writing { ignores_missing: !xml.flag("perform_lookup"), ..writing }.add_to(flow)
}

pub fn bulk(flow: &mut Flow) -> Converted<()> {
    let (xml, passed, mut writing) = (flow.xml, flow.rows.clone(), Writing::default());
    // How the rows travel to the loader.
    xml.ignore("PsqlPath|psqlpath|sqlldr|enclosure|delimiter|escape_char|encoding|character_set|alt_rec_term|local|fifo_file_name");
    xml.ignore("control_file|data_file|log_file|bad_file|discard_file|erase_files|bulk_size|bind_size|read_size|direct_path|parallel");
    xml.ignore("errors|stop_on_error|fail_on_warning|fail_on_error");
    if xml.word("load_method") == "manual" {
        return Err(xml.lacking("load_method"));
    }
    // These two tags have each other's names.
    for pair in xml.all("mapping") {
        let mut field = flow.field(pair, "field_name|stream_name")?;
        if pair.word("date_mask|field_format_ok") == "date" && (field.kind.is_time() || field.kind == Kind::Unknown) {
            let day = field.named(&flow.rows.free("_day"));
            flow.set(day.clone(), format!("cast({} as date)", field.quoted()));
            field = day;
        }
        writing.values.push((tables::column(pair, "stream_name")?, field));
    }
    writing.mode = match (xml.word("load_action").as_str(), xml.flag("replace"), xml.flag("ignore")) {
        ("truncate" | "replace", ..) => "replace-all",
        ("" | "insert" | "append", false, false) => "insert",
        ("", true, _) => {
            flow.notes.push(Problem::new(codes::REPLACE_IS_UPSERT));
            "upsert"
        }
        ("", ..) => {
            writing.insert_only = writing.values.iter().map(|(column, _)| column.clone()).collect();
            "upsert"
        }
        _ => return Err(xml.lacking("load_action")),
    };
    writing.add_to(flow)?;
    flow.rows = passed;
    Ok(())
}
