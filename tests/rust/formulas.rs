//! What formulas mean, from `tests/cases/formulas.txt`.

use samovar_engine::Options;
use serde_json::{Value, json};

use crate::harness::{Sandbox, pipeline, repository};

/// The step `one`, with the fields that the formulas use.
pub fn source() -> Value {
    let fields = json!({
        "i": "int", "big": "bigint", "zero": "int", "none": "int", "d": "decimal(10,2)", "f": "double", "s": "string", "digits": "string",
        "day": "date", "at": "timestamp", "金额": "decimal(5,1)", "two words": "string",
    });
    let row = json!([
        7,
        "9223372036854775807",
        0,
        null,
        "12.50",
        "2.675",
        "Tea 茶",
        "007",
        "2024-01-31",
        "2024-01-31 23:59:58.25",
        "1.5",
        "x"
    ]);
    json!({ "name": "one", "type": "rows", "fields": fields, "rows": [row, row] })
}

#[test]
fn every_formula_gives_its_value_and_type() {
    let sandbox = Sandbox::new();
    let text = std::fs::read_to_string(repository("tests/cases/formulas.txt")).unwrap();
    let mut failures = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (formula, wanted) = line.rsplit_once(" => ").unwrap();
        let steps = json!([
            source(),
            { "name": "computed", "type": "formula", "from": "one", "fields": { "value": formula } },
            { "name": "kept", "type": "select", "from": "computed", "fields": ["value"] },
            { "name": "queried", "type": "sql", "from": "one", "sql": format!("select {formula} as value from (select * from one limit 2)") },
        ]);
        for step in ["kept", "queried"] {
            let table = sandbox.preview(&pipeline(steps.clone()), step, Options::default());
            let found = match table.report.problems.first() {
                Some(problem) => problem.code.id.to_owned(),
                None => format!("{} : {}", table.lines()[2], &table.fields[0]["value ".len()..]),
            };
            if found != wanted {
                failures.push(format!(
                    "{line}, but `{step}` gives {found} {}",
                    table.report.problems.first().map(ToString::to_string).unwrap_or_default()
                ));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_formula_too_deep_or_too_large_is_refused_and_a_long_one_runs() {
    let sandbox = Sandbox::new();
    let outcome = |formula: String| {
        let steps = json!([
            { "name": "one", "type": "rows", "fields": { "n": "int" }, "rows": [[1]] },
            { "name": "computed", "type": "formula", "from": "one", "fields": { "n": formula } },
        ]);
        let table = sandbox.preview(&pipeline(steps), "computed", Options::default());
        table.report.problems.first().map_or_else(|| table.lines()[1].clone(), |problem| problem.code.id.to_owned())
    };
    assert_eq!(outcome(vec!["n"; 200].join(" + ")), "200");
    assert_eq!(
        outcome(format!("case {} end", (0..600).map(|n| format!("when n = {n} then {} ", n + 5)).collect::<String>())),
        "6"
    );
    assert_eq!(outcome(vec!["n"; 100_000].join(" + ")), "FORMULA_TOO_DEEP");
    assert_eq!(outcome(format!("{}n{}", "(".repeat(100_000), ")".repeat(100_000))), "FORMULA_TOO_DEEP");
    assert_eq!(outcome(format!("{}n{}", "pmod(".repeat(30), ", 3)".repeat(30))), "FORMULA_TOO_LARGE");
}
