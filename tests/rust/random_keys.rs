//! Sorting, numbering, `unique` and joins agree with the standard library, whatever the keys' lengths and shared starts,
//! and however little memory there is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use samovar_engine::Options;
use serde_json::{Value, json};

use crate::harness::{Sandbox, pipeline};

/// Two keys, and the row's number.
type Row = (Option<String>, Option<i64>, usize);

fn rows(rng: &mut Rng) -> Vec<Row> {
    let (start, longest, shift) =
        ("x".repeat(rng.choice([0, 7, 30, 70, 300]).unwrap()), rng.usize(1..30), rng.u32(..64));
    let text = |rng: &mut Rng| {
        let end = String::from_iter((0..rng.usize(..=longest)).map(|_| rng.choice(['a', 'b', '\0', '中']).unwrap()));
        format!("{start}{end}")
    };
    let texts = Vec::from_iter((0..rng.usize(1..60)).map(|_| text(rng)));
    let row = |index| {
        let text = (rng.u8(..10) > 0).then(|| rng.choice(&texts).unwrap().clone());
        (text, (rng.u8(..10) > 0).then(|| rng.i64(..) >> shift), index)
    };
    (0..300).map(row).collect()
}

fn options(rng: &mut Rng) -> Options {
    Options { batch_rows: 1 << rng.u8(..9), memory: 1 << rng.u8(10..23), ..Options::default() }
}

fn table(name: &str, rows: &[Row]) -> Value {
    json!({ "name": name, "type": "rows", "fields": { "a": "string", "b": "bigint", "n": "bigint" }, "rows": rows })
}

#[test]
fn random_keys_are_sorted_numbered_and_told_apart() {
    let sandbox = Sandbox::new();
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, options) = (rows(rng), options(rng));
        let column = |mut step: Value, index: usize| {
            (step["name"], step["from"]) = (json!("step"), json!("t"));
            let table = sandbox.preview(&pipeline(json!([table("t", &rows), step])), "step", options);
            Vec::from_iter(table.rows.iter().map(|row| row[index].as_ref().unwrap().parse::<usize>().unwrap()))
        };

        let mut sorted = rows.clone();
        sorted.sort_by_key(|(a, b, _)| (Reverse(a.clone()), *b));
        let wanted = Vec::from_iter(sorted.iter().map(|row| row.2));
        assert_eq!(column(json!({ "type": "sort", "by": ["a desc", "b"] }), 2), wanted, "seed {seed}");

        let mut seen = HashSet::new();
        let wanted = Vec::from_iter(rows.iter().filter(|(a, b, _)| seen.insert((a, b))).map(|row| row.2));
        assert_eq!(column(json!({ "type": "unique", "by": ["a", "b"] }), 2), wanted, "seed {seed}");

        let mut counts = HashMap::new();
        let wanted = Vec::from_iter(rows.iter().map(|(a, ..)| *counts.entry(a).and_modify(|n| *n += 1).or_insert(1)));
        let sql = "select row_number() over (partition by a order by n), n from t order by n";
        assert_eq!(column(json!({ "type": "sql", "sql": sql }), 0), wanted, "seed {seed}");
    }
}

#[test]
fn random_keys_are_joined() {
    let (sandbox, mut spills) = (Sandbox::new(), 0);
    for seed in 0..72 {
        let rng = &mut Rng::with_seed(seed);
        let (mut left, options, matches_nulls, has_two_keys) = (rows(rng), options(rng), rng.bool(), rng.bool());
        left.iter_mut().for_each(|row| row.1 = row.1.filter(|_| has_two_keys).map(|b| b % 3));
        let right = left.split_off(rng.usize(30..270));
        let kind = ["inner", "left", "right", "full", "semi", "anti"][seed as usize % 6];
        let keys = if has_two_keys { json!({ "a": "a", "b": "b" }) } else { json!({ "a": "a" }) };
        let join = json!({
            "name": "step", "type": "join", "from": ["l", "r"], "kind": kind, "keys": keys, "match-nulls": matches_nulls,
        });
        let joined = sandbox.preview(&pipeline(json!([table("l", &left), table("r", &right), join])), "step", options);
        let number = |row: &[Option<String>], name: &str| {
            row[joined.fields.iter().position(|field| *field == format!("{name} bigint"))?].as_ref()?.parse().ok()
        };
        let mut found = Vec::from_iter(joined.rows.iter().map(|row| (number(row, "n"), number(row, "n_2"))));
        spills += joined.report.steps.iter().filter(|step| step.name == "step" && step.spilled_bytes > 0).count();

        let matches = |one: &Row, other: &Row| {
            let is_known = one.0.is_some() && (one.1.is_some() || !has_two_keys);
            (&one.0, one.1) == (&other.0, other.1) && (is_known || matches_nulls)
        };
        let mut wanted = Vec::new();
        for row in &left {
            let pairs = Vec::from_iter(right.iter().filter(|other| matches(row, other)).map(|other| Some(other.2)));
            let partners = match (kind, pairs.is_empty()) {
                ("left" | "full" | "anti", true) | ("semi", false) => vec![None],
                ("anti", false) => Vec::new(),
                _ => pairs,
            };
            wanted.extend(partners.into_iter().map(|partner| (Some(row.2), partner)));
        }
        let lone = right.iter().filter(|row| !left.iter().any(|other| matches(row, other)));
        wanted.extend(lone.filter(|_| ["right", "full"].contains(&kind)).map(|row| (None, Some(row.2))));
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "seed {seed}");
    }
    assert!(spills > 15, "only {spills} joins spilled");
}
