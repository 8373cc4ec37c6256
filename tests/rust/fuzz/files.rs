//! The readers of binary files and of servers' replies.

use samovar_hive::wire::{self, Properties, Struct};
use samovar_model::Problem;
use samovar_model::report::Status;
use serde_json::{Value, json};

use super::{damaged, fuzz, problems};
use crate::harness::{Sandbox, pipeline};

/// Has `output` write twice, and `input` read with one of the files whose names hold `part` damaged.
fn fuzz_files(mut output: Value, mut input: Value, part: &str) {
    let sandbox = Sandbox::new();
    let fields = json!({ "id": "int", "s": "string", "d": "decimal(20,2)", "at": "timestamp", "is": "boolean" });
    let row = |id: usize| {
        json!([
            id,
            (!id.is_multiple_of(5)).then(|| "茶".repeat(id % 3)),
            "1.5",
            "2024-01-31 23:59:58",
            id.is_multiple_of(2)
        ])
    };
    (output["name"], output["from"], input["name"]) = ("out".into(), "rows".into(), "in".into());
    let rows = json!({ "name": "rows", "type": "rows", "fields": fields, "rows": Vec::from_iter((0..40).map(row)) });
    for _ in 0..2 {
        let report = sandbox.run(&pipeline(json!([rows, output])), Default::default());
        assert_eq!(report.status, Status::Done, "{:?}", report.problems);
    }
    let mut files = Vec::from_iter(sandbox.contents());
    files.retain(|(name, bytes)| name.contains(part) && !bytes.is_empty());
    fuzz(|rng, told| {
        let (name, whole) = rng.choice(&files).unwrap();
        told.clone_from(name);
        sandbox.write(name, damaged(whole, rng));
        let problems = problems(&sandbox, json!([input]), "in");
        sandbox.write(name, whole);
        problems
    });
}

fn fuzz_file(format: &str, path: &str, mut output: Value) {
    (output["type"], output["path"]) = (format!("{format}-output").into(), path.into());
    fuzz_files(output, json!({ "type": format!("{format}-input"), "path": path }), path);
}

fn fuzz_table(create: Value, load: &str, part: &str) {
    let output = json!({ "type": "hive-output", "table": "d.t", "create": create, "load": load });
    fuzz_files(output, json!({ "type": "hive-input", "table": "d.t" }), part);
}

#[test]
fn parquet() {
    fuzz_file("parquet", "a.parquet", json!({}));
}

#[test]
fn orc() {
    fuzz_file("orc", "a.orc", json!({ "compression": "none" }));
}

#[test]
fn excel() {
    fuzz_file("excel", "a.xlsx", json!({}));
}

#[test]
fn hudi_logs() {
    fuzz_table(json!({ "format": "hudi", "keys": ["id"] }), "update", ".log.");
}

#[test]
fn hudi_timelines() {
    fuzz_table(json!({ "format": "hudi", "keys": ["id"] }), "update", ".hoodie/");
}

#[test]
fn iceberg_metadata() {
    fuzz_table(json!({ "format": "iceberg" }), "append", "metadata/");
}

#[test]
fn thrift_replies() {
    let column = Struct::of("name").with(2, vec![1_i64, 2]).with(3, Properties::from([("a".into(), "b".into())]));
    let whole = wire::request("get_table", Struct::of(vec![column.clone(), column]).with(2, true)).unwrap();
    fuzz(|rng, _| {
        let reply = wire::reply(&damaged(&whole, rng)[..]);
        Vec::from_iter(reply.err().map(|cause| Problem::cannot_read("reply".as_ref(), cause)))
    });
}
