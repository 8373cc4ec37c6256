//! Sorting, numbering and `unique` agree with the standard library, whatever the keys' lengths and shared starts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use samovar_engine::Options;
use serde_json::{Value, json};

use crate::harness::{Sandbox, pipeline};

/// Two keys, and the row's number.
type Row = (Option<String>, Option<i64>, usize);

fn rows(rng: &mut Rng) -> Vec<Row> {
    let (start, longest, shift) = ("x".repeat(rng.choice([0, 7, 30, 70]).unwrap()), rng.usize(1..30), rng.u32(..64));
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

#[test]
fn random_keys_are_sorted_numbered_and_told_apart() {
    let sandbox = Sandbox::new();
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (rows, options) = (rows(rng), Options { batch_rows: rng.usize(1..200), ..Options::default() });
        let column = |mut step: Value, index: usize| {
            (step["name"], step["from"]) = (json!("step"), json!("t"));
            let fields = json!({ "a": "string", "b": "bigint", "n": "bigint" });
            let steps = json!([{ "name": "t", "type": "rows", "fields": fields, "rows": rows }, step]);
            let table = sandbox.preview(&pipeline(steps), "step", options);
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
