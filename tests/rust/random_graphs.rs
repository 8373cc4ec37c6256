//! Random drawings always finish, with the rows of a naive interpreter, in its order wherever one is promised.

use fastrand::Rng;
use samovar_engine::Options;
use samovar_model::report::Status;
use serde_json::{Value, json};

use crate::harness::{CRAMPED, Sandbox, pipeline};

const MAX_ROWS: usize = 300;

/// Every port has the fields `k` and `v`.
type Row = (Option<i64>, Option<i64>);

#[derive(Clone)]
struct Port {
    name: String,
    rows: Vec<Row>,
    is_ordered: bool,
}

struct Drawing {
    rng: Rng,
    steps: Vec<Value>,
    ports: Vec<Port>,
}

impl Drawing {
    fn step(&mut self, kind: &str, from: &[&str], mut settings: Value) -> String {
        let name = format!("s{}", self.steps.len());
        (settings["name"], settings["type"], settings["from"]) = (json!(name), json!(kind), json!(from));
        self.steps.push(settings);
        name
    }

    fn port(&mut self, name: String, rows: impl IntoIterator<Item = Row>, is_ordered: bool) {
        let rows: Vec<_> = rows.into_iter().collect();
        self.ports.extend((rows.len() <= MAX_ROWS).then_some(Port { name, rows, is_ordered }));
    }

    fn narrowed(&mut self, from: &str) -> String {
        self.step("select", &[from], json!({ "fields": ["k", "v"] }))
    }

    fn source(&mut self) {
        let cell = |rng: &mut Rng, most| (rng.u8(..8) > 0).then(|| rng.i64(0..most));
        let count = if self.rng.u8(..10) == 0 { 0 } else { self.rng.usize(1..40) };
        let rows: Vec<Row> = (0..count).map(|_| (cell(&mut self.rng, 12), cell(&mut self.rng, 30))).collect();
        let name = self.step("rows", &[], json!({ "fields": { "k": "bigint", "v": "bigint" }, "rows": rows }));
        self.port(name, rows, true);
    }

    fn grow(&mut self) {
        let [a, b] = [0; 2].map(|_| self.ports[self.rng.usize(..self.ports.len())].clone());
        let (rows, keep_order) = (a.rows.iter().copied(), self.rng.bool());
        match self.rng.u8(..9) {
            0 => {
                let bound = self.rng.i64(0..30);
                let name = self.step("filter", &[&a.name], json!({ "condition": format!("v < {bound}") }));
                let (main, rest): (Vec<_>, Vec<_>) = rows.partition(|(_, v)| v.is_some_and(|v| v < bound));
                self.port(format!("{name}.rest"), rest, a.is_ordered);
                self.port(name, main, a.is_ordered);
            }
            1 => {
                let name = self.step("formula", &[&a.name], json!({ "fields": { "v": "(v + 100) div k" } }));
                let (bad, good): (Vec<_>, Vec<_>) = rows.partition(|(k, v)| *k == Some(0) && v.is_some());
                let errors = self.narrowed(&format!("{name}.errors"));
                self.port(errors, bad, a.is_ordered);
                self.port(name, good.into_iter().map(|(k, v)| (k, k.zip(v).map(|(k, v)| (v + 100) / k))), a.is_ordered);
            }
            2 => {
                let name = self.step("sort", &[&a.name], json!({ "by": ["k desc"] }));
                let mut sorted = a.rows;
                sorted.sort_by_key(|(k, _)| std::cmp::Reverse(*k));
                self.port(name, sorted, a.is_ordered);
            }
            3 => {
                let name = self.step(
                    "group",
                    &[&a.name],
                    json!({ "by": ["k"], "fields": { "v": "sum(v) + count(*)" }, "keep-order": keep_order }),
                );
                let firsts = a
                    .rows
                    .iter()
                    .enumerate()
                    .filter(|(index, (k, _))| a.rows[..*index].iter().all(|(other, _)| other != k));
                let groups = firsts.map(|(_, (k, _))| {
                    let group = a.rows.iter().filter(|(other, _)| other == k);
                    (
                        *k,
                        group
                            .clone()
                            .filter_map(|(_, v)| *v)
                            .reduce(|sum, v| sum + v)
                            .map(|sum| sum + group.count() as i64),
                    )
                });
                self.port(name, groups, a.is_ordered && keep_order);
            }
            4 if a.is_ordered => {
                let count = self.rng.usize(..10);
                let name = self.step(
                    "sql",
                    &[&a.name],
                    json!({ "tables": ["t"], "sql": format!("select * from t limit {count}") }),
                );
                self.port(name, rows.take(count), true);
            }
            5 => {
                let name = self.step(
                    "sql",
                    &[&a.name],
                    json!({ "tables": ["t"], "sql": "select * from t where k in (select v from t)" }),
                );
                self.port(name, rows.filter(|(k, _)| k.is_some() && a.rows.iter().any(|(_, v)| v == k)), false);
            }
            _ if a.name == b.name => self.source(),
            6 => {
                let name = self.step("union", &[&a.name, &b.name], json!({}));
                self.port(name, rows.chain(b.rows), a.is_ordered && b.is_ordered);
            }
            _ => self.join(&a, &b, keep_order),
        }
    }

    fn join(&mut self, left: &Port, right: &Port, keep_order: bool) {
        let kind = self.rng.choice(["inner", "left", "right", "full", "semi", "anti"]).unwrap();
        let joined = self.step(
            "join",
            &[&left.name, &right.name],
            json!({ "kind": kind, "keys": { "k": "k" }, "keep-order": keep_order }),
        );
        let matches = |k: Option<i64>, side: &Port| {
            side.rows.iter().filter(|(other, _)| k.is_some() && *other == k).map(|(_, v)| *v).collect::<Vec<_>>()
        };
        let is_ordered = keep_order && left.is_ordered && right.is_ordered;
        if ["semi", "anti"].contains(&kind) {
            return self.port(
                joined,
                left.rows.iter().copied().filter(|(k, _)| matches(*k, right).is_empty() == (kind == "anti")),
                is_ordered,
            );
        }
        let mixed = |ours: Option<i64>, theirs: Option<i64>| Some((3 * ours.unwrap_or(1) + theirs.unwrap_or(2)) % 31);
        let mut rows = Vec::new();
        for &(k, v) in &left.rows {
            let found = matches(k, right);
            rows.extend((found.is_empty() && ["left", "full"].contains(&kind)).then(|| (k, mixed(v, None))));
            rows.extend(found.into_iter().map(|theirs| (k, mixed(v, theirs))));
        }
        let unmatched =
            right.rows.iter().filter(|(k, _)| ["right", "full"].contains(&kind) && matches(*k, left).is_empty());
        rows.extend(unmatched.map(|(k, v)| (*k, mixed(None, *v))));
        let computed =
            self.step("formula", &[&joined], json!({ "fields": { "v": "(3 * nvl(v, 1) + nvl(v_2, 2)) % 31" } }));
        let name = self.narrowed(&computed);
        self.port(name, rows, is_ordered);
    }
}

#[test]
fn random_drawings_finish_with_the_interpreters_rows() {
    let (mut spilled, seeds) = (0, std::env::var("SEEDS").map_or(120, |seeds| seeds.parse().unwrap()));
    for seed in 0..seeds {
        let mut drawing = Drawing { rng: Rng::with_seed(seed), steps: Vec::new(), ports: Vec::new() };
        drawing.source();
        (0..drawing.rng.usize(3..14)).for_each(|_| drawing.grow());
        // Some ports are written whole, some in one field and some not at all, so that pruning differs along the hops.
        let (ports, mut written) = (drawing.ports.clone(), Vec::new());
        for (index, port) in ports.iter().enumerate() {
            let fields = if index + 1 == ports.len() { 2 } else { drawing.rng.usize(..3) };
            if fields > 0 {
                let from = if fields == 1 {
                    drawing.step("select", &[&port.name], json!({ "fields": ["k"] }))
                } else {
                    port.name.clone()
                };
                drawing.step(
                    "csv-output",
                    &[&from],
                    json!({ "path": format!("{index}.csv"), "header": false, "null-text": "-" }),
                );
                written.push((index, port, fields));
            }
        }

        let options = Options {
            memory: [1, 2000, 1 << 30][seed as usize % 3],
            batch_rows: drawing.rng.usize(1..4),
            partitions: drawing.rng.usize(1..4),
            ..CRAMPED
        };
        let (sandbox, steps) = (Sandbox::new(), json!(drawing.steps));
        let report = sandbox.run(&pipeline(steps.clone()), options);
        assert_eq!(report.status, Status::Done, "seed {seed}: {:?}\n{steps}", report.problems);
        spilled += report.steps.iter().filter(|step| step.spilled_bytes > 0).count();
        for (index, port, fields) in written {
            let cell = |value: Option<i64>| value.map_or("-".to_owned(), |value| value.to_string());
            let mut wanted: Vec<_> = port.rows.iter().map(|(k, v)| [cell(*k), cell(*v)][..fields].join(",")).collect();
            let mut found: Vec<_> = sandbox.read(&format!("{index}.csv")).lines().map(str::to_owned).collect();
            if !port.is_ordered {
                wanted.sort();
                found.sort();
            }
            assert_eq!(found, wanted, "seed {seed}, port {}, {options:?}\n{steps}", port.name);
        }
    }
    assert!(spilled > 0, "no drawing had to spill");
}
