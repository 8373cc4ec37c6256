//! The parsers of settings and of text files.

use std::collections::BTreeMap;

use samovar_import::Request;
use samovar_model::parameters::Parameters;
use samovar_model::template::Quoting;
use samovar_model::{Language, yaml};
use serde_json::{Value, json};

use super::{edited, fuzz, problems};
use crate::formulas;
use crate::harness::{Sandbox, pipeline, repository};

fn files(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let mut found = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    found.sort();
    found
}

#[test]
fn parameters() {
    let sandbox = Sandbox::new();
    let parameters = Parameters::of_project(&sandbox.cx.project);
    let texts = ["${bizdate - 1 year + 2d:yyyy-MM-dd}", "a = '${bizdate+3600s:HH 'h'}' -- $${x}", "${bizdate-1M:raw}"];
    fuzz(|rng, input| {
        *input = edited(rng.choice(texts).unwrap(), rng);
        let filled = parameters.fill(input, rng.choice([Quoting::Text, Quoting::SPARK]).unwrap());
        filled.err().unwrap_or_default().problems
    });
}

#[test]
fn formulas_with_their_masks() {
    let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(repository("tests/cases/formulas.txt")).unwrap());
    let all = Vec::from_iter(text.lines().filter_map(|line| Some(line.rsplit_once(" => ")?.0)));
    fuzz(|rng, input| {
        *input = edited(rng.choice(&all).unwrap(), rng);
        let formula = json!({ "name": "new", "type": "formula", "from": "one", "fields": { "value": input } });
        problems(&sandbox, json!([formulas::source(), formula]), "new")
    });
}

#[test]
fn masks_of_types() {
    let sandbox = Sandbox::new();
    let masks = [
        ("timestamp", "EEE, dd MMM yyyy hh:mm:ss.SSS a 'Q'Q", "Wed, 31 Jan 2024 11:59:58.250 PM Q1"),
        ("instant", "yyyy-DDD'T'HH:mmXXX", "2024-031T23:59+08:00"),
        ("decimal(12,2)", "¥#,##0.00", "¥1,234.50"),
        ("double", "#.##0,0%", "1.234,5%"),
    ];
    fuzz(|rng, input| {
        let (kind, mut mask, mut value) = rng.choice(masks).map(|(a, b, c)| (a, b.to_owned(), c.to_owned())).unwrap();
        let changed = if rng.bool() { &mut mask } else { &mut value };
        *changed = edited(changed, rng);
        *input = format!("{value:?} as {mask:?}");
        let cast = |kind| json!({ "a": { "type": kind, "mask": mask } });
        let steps = json!([
            { "name": "text", "type": "rows", "fields": { "a": "string" }, "rows": [[value]] },
            { "name": "read", "type": "select", "from": "text", "cast": cast(kind) },
            { "name": "written", "type": "select", "from": "read", "cast": cast("string") },
        ]);
        problems(&sandbox, steps, "written")
    });
}

#[test]
fn cql() {
    let sandbox = Sandbox::new();
    let fields = json!({ "feature_id": "string", "n": "int", "s": "string", "at": "instant", "geom": "string" });
    let row = json!(["a", 1, "茶", "2024-01-01T12:00:00Z", "POLYGON ((0 0, 2 0, 2 2, 0 0))"]);
    let steps = json!([
        { "name": "a", "type": "rows", "fields": fields, "rows": [row] },
        { "name": "b", "type": "spatial-output", "from": "a", "table": "t", "geometries": { "geom": "Polygon" } },
    ]);
    sandbox.run(&pipeline(steps), Default::default());
    let filters = [
        "BBOX(geom, 170, -10, -170, 10) OR NOT (n BETWEEN 1 AND 2 * abs(n - 4)) AND IN ('a', 'b')",
        "strSubstring(strConcat(s, 'x''y'), 0, 2) ILIKE '_%' AND n / 2 IN (1, 2.5e0) AND \"s\" IS NOT NULL",
        "at DURING 2024-01-01T00:00:00Z/P1Y2M3DT4H5M6S OR at BEFORE OR DURING P1D/2024-01-01T00:00:00+08:00",
        "DWITHIN(geom, MULTILINESTRING ((0 1, 2 3), (4 5, 6 7)), 10, kilometers) AND CROSSES(geom, ENVELOPE(0, 1, 1, 0))",
        "RELATE(geom, GEOMETRYCOLLECTION (POINT (1 2), POLYGON ((0 0, 1 0, 1 2, 0 0))), T*F**F***)",
    ];
    fuzz(|rng, input| {
        *input = edited(rng.choice(filters).unwrap(), rng);
        problems(&sandbox, json!([{ "name": "a", "type": "spatial-input", "table": "t", "cql": input }]), "a")
    });
}

#[test]
fn converters() {
    let sandbox = Sandbox::new();
    let transforms = [
        "try($1::int, 0)",
        "substr(concat(uppercase(trim($2)), '-', md5(stringToBytes($0))), 0, 3)",
        "regexReplace('[a-z]+'::r, '_', withDefault(emptyToNull($2), 'x'))",
        "date('yyyy-MM-dd HH:mm', $5)",
        "millisToDate(add($1::long, 1000))",
        "geometry(concat('POINT (', $3, ' ', $4, ')'))",
    ];
    let line = "1,北京,116.4,39.9,2024-01-31 23:59\n";
    fuzz(|rng, input| {
        let mut parts = [rng.choice(transforms).unwrap().to_owned(), line.to_owned()];
        let changed = usize::from(rng.u8(..4) == 0);
        parts[changed] = edited(&parts[changed], rng);
        *input = format!("{parts:?}");
        let point = json!({ "name": "geom", "transform": "point($3::double, $4::double)" });
        let fields = json!([{ "name": "a", "transform": parts[0] }, point]);
        sandbox.write("c.conf", json!({ "type": "delimited-text", "id-field": "$1", "fields": fields }).to_string());
        sandbox.write("in.csv", &parts[1]);
        problems(
            &sandbox,
            json!([{ "name": "a", "type": "converter-input", "path": "in.csv", "converter": "c.conf" }]),
            "a",
        )
    });
}

/// But for those that say where to look, which must stay inside the sandbox, and for programs, which may never end.
fn settings(value: &mut Value) -> Vec<&mut String> {
    const KEPT: &[&str] = &["name", "type", "from", "path", "connection", "converter", "run", "code", "start", "end"];
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(settings).collect(),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| !KEPT.contains(&key.as_str()))
            .flat_map(|(_, it)| settings(it))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_settings_and_files_of_the_cases() {
    let mut cases = Vec::new();
    for file in files(&repository("tests/cases")).iter().filter(|file| file.extension().unwrap() == "yaml") {
        cases.extend(yaml::read(file).unwrap().0.as_object().unwrap().values().cloned());
    }
    // None may reach a server, or be asked for billions of rows or seconds.
    let is_quick =
        |steps: String| !["://", "repeat-rows", "generate-rows", "delay"].iter().any(|it| steps.contains(it));
    cases.retain(|case| case["rows"].is_object() && case["before"].is_null() && is_quick(case["steps"].to_string()));
    fuzz(|rng, input| {
        let (case, sandbox) = (rng.choice(&cases).unwrap(), Sandbox::new());
        let mut parts = json!([case["steps"], case["files"]]);
        if let Some(text) = rng.choice(settings(&mut parts)) {
            *text = edited(text, rng);
            *input = format!("{text:?} in {}", case["steps"]);
        }
        for (name, text) in parts[1].as_object().into_iter().flatten() {
            sandbox.write(name, text.as_str().unwrap_or_default());
        }
        let port = rng.choice(Vec::from_iter(case["rows"].as_object().unwrap().keys())).unwrap();
        problems(&sandbox, parts[0].take(), port)
    });
}

/// `JOBS=FOLDER` takes other files. They are only converted.
#[test]
fn importers() {
    let folder = std::env::var("JOBS").map_or_else(|_| repository("tests/rust/fuzz/jobs"), Into::into);
    let (sandbox, jobs) = (Sandbox::new(), files(&folder));
    fuzz(|rng, input| {
        let job = rng.choice(&jobs).unwrap();
        let (name, text) = (job.file_name().unwrap().to_str().unwrap(), std::fs::read(job).unwrap());
        // Mostly inside values, since a broken tag ends the reading before anything is converted.
        let (text, mark) = (String::from_utf8_lossy(&text), if name.ends_with(".json") { "\"" } else { "</" });
        let mut parts = Vec::from_iter(text.split(mark).map(str::to_owned));
        for _ in 0..1 + parts.len() / 100 {
            let part = rng.choice(&mut parts).unwrap();
            let value = part.split_off(part.rfind('>').map_or(0, |end| end + 1));
            *part += &edited(&value, rng)
                .replace(if rng.u8(..20) == 0 { &[][..] } else { &['<', '&', '\0', '"', '\\', '\n'] }, "");
        }
        *input = name.to_owned();
        sandbox.write(name, parts.join(mark));
        let request = Request {
            given: &BTreeMap::new(),
            dialect: None,
            language: Language::En,
            folder: None,
            has_bad_rows: |_| true,
            connections: &mut Default::default(),
        };
        samovar_import::read(&sandbox.path(name), request).err().unwrap_or_default().problems
    });
}
