//! What the designer asks while a document is edited: renames, lineage, mappings, pins, disabled hops and drafts.

use samovar_app::App;
use samovar_engine::Options;
use samovar_model::pipeline::Pipeline;
use samovar_model::report::Status;
use samovar_model::{Result, yaml};
use serde_json::{Value, json};

use crate::harness::Sandbox;

struct Designer {
    sandbox: Sandbox,
    app: App,
}

fn parsed(text: &str) -> Value {
    yaml::parse(text, "").unwrap().0
}

fn document(steps: &str) -> Value {
    json!({ "version": 1, "steps": parsed(steps) })
}

fn codes(problems: &Value) -> Vec<String> {
    let shown = |problem: &Value| ["step", "code"].map(|key| problem[key].as_str().unwrap()).join(" ");
    problems.as_array().unwrap().iter().map(shown).collect()
}

impl Designer {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("in.csv", "id,day,amount\n1,2024-01-01,5\n2,2024-01-02,7\n");
        Self { app: App::open(&sandbox.cx.project.root).unwrap(), sandbox }
    }

    fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(self.app.call(name, arguments))
    }

    fn ask(&self, name: &str, pipeline: &Value, mut arguments: Value) -> Result<Value> {
        arguments["subject"] = json!({ "pipeline": pipeline });
        self.call(name, arguments)
    }

    fn rows(&self, pipeline: &Value, step: &str) -> Value {
        let sample = self.ask("preview", pipeline, json!({ "step": step, "rows": 100 })).unwrap();
        assert!(
            sample["problems"].as_array().unwrap().iter().all(|problem| problem["severity"] == "warning"),
            "{sample}"
        );
        sample["rows"].clone()
    }

    fn rename(&self, pipeline: &Value, step: &str, from: &str, to: &str) -> Result<Value> {
        self.ask("rename_field", pipeline, json!({ "step": step, "from": from, "to": to }))
    }

    fn run(&self, pipeline: &Value) -> Status {
        self.sandbox.run(&Pipeline::from_value(pipeline.clone()).unwrap(), Options::default()).status
    }
}

const EVERY_USE: &str = r#"
- { name: a, type: rows, fields: { id: int, date: string, n: int }, rows: [[1, "2024-01-01", 5], [2, "2024-01-02", 7], [2, "2024-01-03", 1]] }
- { name: b, type: rows, fields: { key: int, label: string }, rows: [[1, n], [2, id]] }
- { name: made, type: formula, from: a, fields: { n: "n * 2", year: "year(cast(date as date))", text: "concat('n id', N) /* n */" } }
- { name: big, type: filter, from: made, condition: "`n` > 2 and date >= date '2024-01-01'" }
- { name: both, type: union, from: [big, big.rest] }
- { name: joined, type: join, from: [both, b], keys: { id: key }, keep-order: true }
- { name: chosen, type: select, from: joined, drop: text, cast: { n: bigint }, rename: { label: tag } }
- { name: summed, type: group, from: chosen, by: [id, tag], fields: { total: sum(n), date: max(date), year: min(year) } }
- { name: asked, type: sql, from: summed, sql: "select s.id, tag, total + id as more, date, year from summed s" }
- { name: last, type: sort, from: asked, by: [more desc, id] }
"#;

#[test]
fn renaming_any_field_anywhere_changes_no_value() {
    let (designer, pipeline) = (Designer::new(), document(EVERY_USE));
    let (expected, outline) = (designer.rows(&pipeline, "last"), designer.ask("check", &pipeline, json!({})).unwrap());
    let fields = |outline: &Value, step: &str| {
        outline["lists"][outline["steps"][step]["main"].as_u64().unwrap() as usize].clone()
    };
    let mut names = ["金额", "order", "a `b`", "1st"].into_iter().cycle();
    for step in outline["steps"].as_object().unwrap().keys() {
        for (place, field) in fields(&outline, step).as_array().unwrap().iter().enumerate() {
            let (from, to) = (field["name"].as_str().unwrap(), names.next().unwrap());
            let renamed = designer.rename(&pipeline, step, from, to).unwrap();
            assert_eq!(renamed["unchanged"], json!([]), "{step} {from}: {renamed}");
            assert_eq!(designer.rows(&renamed["pipeline"], "last"), expected, "{step} {from}");
            let outline = designer.ask("check", &renamed["pipeline"], json!({})).unwrap();
            assert_eq!(fields(&outline, step)[place]["name"], to, "{step} {from}");
        }
    }
    assert_eq!(designer.rename(&pipeline, "a", "n", "YEAR").unwrap_err().problems[0].code.id, "DUPLICATE_FIELD");
}

#[test]
fn a_field_of_a_file_is_renamed_by_a_new_step_and_a_table_keeps_its_column() {
    let designer = Designer::new();
    let pipeline = document(
        "- { name: file, type: csv-input, path: in.csv }
- { name: js, type: script, from: file, code: 'var twice = amount * 2', fields: { twice: int } }
- { name: asked, type: sql, from: file, sql: select * from file where amount > 5 }
- { name: table, type: hive-output, from: asked, table: t, create: {} }",
    );
    let columns =
        |pipeline: &Value| designer.ask("check", pipeline, json!({})).unwrap()["mappings"]["table"][2].clone();
    assert_eq!(columns(&designer.rename(&pipeline, "asked", "amount", "sum").unwrap()["pipeline"])["column"], "sum");

    assert_eq!(designer.run(&pipeline), Status::Done);
    let renamed = designer.rename(&pipeline, "asked", "amount", "sum").unwrap();
    assert_eq!(
        renamed["pipeline"]["steps"][1],
        parsed("{ name: rename, type: select, from: file, rename: { amount: sum } }")
    );
    assert_eq!(
        columns(&renamed["pipeline"]),
        parsed("{ column: amount, type: bigint, field: sum, required: true, lossy: false }")
    );
    assert_eq!(designer.rows(&renamed["pipeline"], "table"), json!([["2", "2024-01-02", "7"]]));
    assert_eq!(codes(&renamed["unchanged"]), ["js USE_NOT_CHANGED"]);
}

#[test]
fn a_name_that_two_inputs_of_a_query_have_is_listed() {
    let pipeline = document(
        "- { name: a, type: rows, fields: { id: int } }
- { name: b, type: rows, fields: { id: int } }
- { name: q, type: sql, from: [a, b], sql: select a.id from a join b on a.id = b.id }",
    );
    let renamed = Designer::new().rename(&pipeline, "a", "id", "key").unwrap();
    assert_eq!(
        (codes(&renamed["unchanged"]), &renamed["pipeline"]["steps"][2]),
        (vec!["q USE_NOT_CHANGED".into()], &pipeline["steps"][2])
    );
}

#[test]
fn queries_follow_a_renamed_step() {
    let designer = Designer::new();
    for name in ["big", "amount"] {
        let pipeline = document(&format!(
            "- {{ name: file, type: csv-input, path: in.csv }}
- {{ name: {name}, type: filter, from: file, condition: amount > 5 }}
- {{ name: q, type: sql, from: [{name}, {name}.rest], sql: 'select {name}.amount, r.id from {name}, {name}_rest r' }}"
        ));
        let renamed = designer.ask("rename_step", &pipeline, json!({ "from": name, "to": "大" })).unwrap();
        assert_eq!(
            (&renamed["unchanged"], &renamed["pipeline"]["steps"][2]["from"]),
            (&json!([]), &json!(["大", "大.rest"]))
        );
        assert_eq!(renamed["pipeline"]["steps"][2].get("tables").is_some(), name == "amount");
        assert_eq!(designer.rows(&renamed["pipeline"], "q"), json!([["7", "1"]]));
        assert!(designer.ask("rename_step", &pipeline, json!({ "from": name, "to": "file" })).is_err());
    }
}

#[test]
fn lineage_reaches_the_inputs() {
    let found =
        Designer::new().ask("lineage", &document(EVERY_USE), json!({ "step": "last", "field": "more" })).unwrap();
    let sorted = |step: &str| {
        let mut fields: Vec<_> = found[step].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        fields.sort_unstable();
        fields.join(" ")
    };
    assert_eq!(["asked", "summed", "both", "a", "b"].map(sorted), ["more", "id total", "id n", "id n", ""]);
}

#[test]
fn a_wrong_mapping_still_lists_the_columns() {
    let designer = Designer::new();
    let load = |fields: &str, mapping: &str| {
        document(&format!(
            "- {{ name: a, type: rows, fields: {fields} }}\n- {{ name: t, type: hive-output, from: a, table: t, create: {{}}, mapping: {mapping} }}"
        ))
    };
    assert_eq!(designer.run(&load("{ x: int, y: int }", "by-name")), Status::Done);
    let shown = |pipeline| {
        let outline = designer.ask("check", &pipeline, json!({})).unwrap();
        json!(Vec::from_iter(
            outline["mappings"]["t"].as_array().unwrap().iter().map(|each| json!([each["field"], each["lossy"]]))
        ))
    };
    assert_eq!(shown(load("{ x: bigint, z: bigint }", "by-name")), json!([["x", true], [null, false]]));
    assert_eq!(shown(load("{ x: int, z: bigint }", "{ y: z }")), json!([["x", false], ["z", true]]));
    assert_eq!(shown(load("{ z: int }", "by-position")), json!([["z", false], [null, false]]));
}

#[test]
fn pinned_rows_serve_checks_and_previews_but_no_run() {
    let designer = Designer::new();
    let mut pipeline = document(
        "- { name: file, type: csv-input, path: in.csv }
- { name: out, type: csv-output, from: file, path: out.csv }",
    );
    let (rows, file) = (designer.rows(&pipeline, "out"), json!({ "step": "file" }));
    designer.ask("pin", &pipeline, file.clone()).unwrap();
    assert!(designer.ask("pin", &pipeline, json!({ "step": "out" })).is_err());
    designer.sandbox.write("in.csv", "other\nx\n");
    assert_eq!(designer.rows(&pipeline, "out"), rows);
    assert_eq!(designer.ask("check", &pipeline, json!({})).unwrap()["pinned"], json!(["file"]));
    assert_eq!(designer.ask("rehearse", &pipeline, json!({})).unwrap()["steps"][0]["rows_out"], 1);

    pipeline["steps"][0]["header"] = true.into();
    assert_eq!(designer.rows(&pipeline, "out"), json!([["x"]]));
    pipeline["steps"][0].as_object_mut().unwrap().remove("header");
    designer.ask("unpin", &pipeline, file).unwrap();
    assert_eq!(designer.rows(&pipeline, "out"), json!([["x"]]));
}

#[test]
fn what_only_a_disabled_hop_leads_to_does_not_run() {
    let designer = Designer::new();
    let mut pipeline = document(
        "- { name: file, type: csv-input, path: in.csv }
- { name: big, type: filter, from: file, disabled: file, condition: no_such_field }
- { name: lost, type: csv-output, from: big, path: lost.csv }
- { name: both, type: union, from: [big, file] }
- { name: out, type: csv-output, from: both, path: out.csv }",
    );
    let outline = designer.ask("check", &pipeline, json!({})).unwrap();
    assert_eq!(
        (&outline["off"], codes(&outline["problems"])),
        (&json!(["big", "lost"]), vec!["big HOP_DISABLED".into()])
    );
    assert_eq!(designer.run(&pipeline), Status::Done);
    assert_eq!(
        (designer.sandbox.read("out.csv"), designer.sandbox.path("lost.csv").exists()),
        (designer.sandbox.read("in.csv"), false)
    );
    pipeline["steps"][1]["disabled"] = "fiel".into();
    assert!(codes(&designer.ask("check", &pipeline, json!({})).unwrap()["problems"]).contains(&"big NOT_A_HOP".into()));

    let actions = parsed(
        "- { name: a, type: shell, command: x }
- { name: b, type: shell, command: x, after: [a, c.failure], disabled: a }
- { name: c, type: shell, command: x, after: b }
- { name: d, type: shell, command: x, after: [a, c] }",
    );
    let outline =
        designer.call("check_workflow", json!({ "subject": { "workflow": { "version": 1, "actions": actions } } }));
    assert_eq!(outline.unwrap()["off"], json!(["b", "c"]));
}

#[test]
fn a_draft_outlives_the_program_and_a_stamp_follows_the_file() {
    let (designer, path) = (Designer::new(), "日报/a.pipeline.yaml");
    let stamp = || designer.call("stamps", json!({ "paths": [path] })).unwrap()[path].clone();
    let stamps = ["a", "b", "a"].map(|text| (designer.sandbox.write(path, text), stamp()).1);
    assert!(stamps[0] != stamps[1] && stamps[0] == stamps[2]);
    std::fs::remove_file(designer.sandbox.path(path)).unwrap();
    assert!(stamp().is_null() && designer.call("stamps", json!({ "paths": ["../a.yaml"] })).is_err());

    designer.call("save_draft", json!({ "path": path, "draft": { "n": 1 } })).unwrap();
    let later = Designer { app: App::open(&designer.sandbox.cx.project.root).unwrap(), ..designer };
    assert_eq!(later.call("drafts", json!({})).unwrap(), json!({ path: { "n": 1 } }));
    later.call("save_draft", json!({ "path": path })).unwrap();
    assert_eq!(later.call("drafts", json!({})).unwrap(), json!({}));
}
