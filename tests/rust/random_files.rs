//! Random text survives the file formats, however the reader's chunks fall.

use fastrand::Rng;
use samovar_engine::Options;
use samovar_model::report::Status;
use serde_json::json;

use crate::harness::{Sandbox, pipeline};

fn text(rng: &mut Rng, pieces: &[&str]) -> String {
    let most = if rng.u8(..20) == 0 { 90 } else { 5 };
    (0..rng.usize(..most)).map(|_| *rng.choice(pieces).unwrap()).collect()
}

#[test]
fn csv_of_any_dialect_is_read_with_its_cells_and_lines() {
    let sandbox = Sandbox::new();
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (delimiter, line_end) =
            (rng.choice([",", ",", "\t", "@|@", "，"]).unwrap(), rng.choice(["\n", "\r\n"]).unwrap());
        let escape = if rng.u8(..4) == 0 { "\\" } else { "" };
        let pieces = &["a", "bc", "茶", " ", ",", "\t", "@", "|", "，", "\n", "\r\n", "\\", "\""][..rng.usize(2..=13)];
        let (mut file, mut wanted) = (["id", "a", "b"].join(delimiter) + line_end, Vec::new());
        for id in 0..rng.usize(..60) {
            file.push_str(if rng.u8(..15) == 0 { line_end } else { "" });
            let cells = [format!("#{id}"), text(rng, pieces), text(rng, pieces)];
            let written = cells.clone().map(|cell| {
                let needs_quotes = cell.starts_with('"')
                    || cell.contains(['\n', '\\'])
                    || cell.contains(delimiter.chars().next().unwrap());
                match escape {
                    _ if !needs_quotes && rng.bool() => cell,
                    "" => format!("\"{}\"", cell.replace('"', "\"\"")),
                    _ => format!("\"{}\"", cell.replace('\\', "\\\\").replace('"', "\\\"")),
                }
            });
            wanted.push(
                cells.into_iter().chain([(file.matches('\n').count() + 1).to_string()]).map(Some).collect::<Vec<_>>(),
            );
            file += &(written.join(delimiter) + line_end);
        }
        sandbox.write("in.csv", if rng.bool() { file.trim_end_matches(line_end) } else { &file });
        let step = json!({
            "name": "file", "type": "csv-input", "path": "in.csv", "delimiter": delimiter, "escape": escape, "line-field": "line",
            "fields": { "a": "string", "b": "string" },
        });
        let table = sandbox.preview(
            &pipeline(json!([step])),
            "file",
            Options { batch_rows: rng.usize(1..40), ..Options::default() },
        );
        assert_eq!(table.rows, wanted, "seed {seed}: {:?}\n{file}", table.report.problems);
    }
}

#[test]
fn noise_never_breaks_the_csv_reader_and_no_line_goes_missing() {
    let sandbox = Sandbox::new();
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let pieces: [&[u8]; 12] = [b"x", b"1", b"0", b".", b",", b",", b";", b"\"", b"\n", b"\r", b"\xff", b"\\"];
        let body: Vec<u8> = (0..rng.usize(..300)).flat_map(|_| rng.choice(pieces).unwrap().to_vec()).collect();
        sandbox.write("in.csv", [b"a,b\n", &body[..]].concat());
        let steps = json!([
            { "name": "file", "type": "csv-input", "path": "in.csv", "delimiter": ",", "skip-lines": 0, "fields": { "a": "string", "b": "string" } },
            { "name": "bad", "type": "select", "from": "file.errors", "fields": ["error_value"] },
        ]);
        let options = Options { batch_rows: rng.usize(1..40), ..Options::default() };
        let [good, bad] = ["file", "bad"].map(|port| sandbox.preview(&pipeline(steps.clone()), port, options));
        match good.report.problems.first() {
            Some(problem) => assert_eq!(problem.code.id, "UNCLOSED_QUOTE", "seed {seed}"),
            None => {
                let kept: usize =
                    good.rows.iter().chain(&bad.rows).flatten().flatten().map(|cell| cell.matches('1').count()).sum();
                assert_eq!(kept, body.iter().filter(|byte| **byte == b'1').count(), "seed {seed}");
            }
        }
    }
}

#[test]
fn rows_of_every_type_come_back_from_csv_parquet_and_hive() {
    let fields = json!({
        "s": "string", "b": "boolean", "t": "tinyint", "i": "int", "l": "bigint", "f": "float", "d": "double", "small": "decimal(9,2)",
        "middle": "decimal(18,4)", "wide": "decimal(38,6)", "day": "date", "at": "timestamp", "when": "instant",
    });
    for seed in 0..16 {
        let (sandbox, rng) = (Sandbox::new(), &mut Rng::with_seed(seed));
        let (count, nulls) = (rng.choice([0, 1, 9, 70, 2500]).unwrap(), rng.choice([0, 1, 5, 10]).unwrap());
        let (distinct, spread) =
            (rng.choice([1, 3, 300, u64::MAX]).unwrap(), rng.choice([5, 100_000, i64::MAX]).unwrap());
        let mut row = || {
            let one = &mut Rng::with_seed(rng.u64(..distinct));
            let (number, digits) = (one.i64(-spread..=spread), one.i128(1 - 10i128.pow(38)..10i128.pow(38)));
            let day = format!("{:04}-{:02}-{:02}", one.u32(1..=9999), one.u32(1..=12), one.u32(1..=28));
            let at = format!("{day} {:02}:30:59.{:06}", one.u32(..24), one.u32(..1_000_000));
            let cells = [
                text(one, &["a", "茶", "🫖", " ", ",", "\"", "\n", "\\N"]),
                one.bool().to_string(),
                (number as i8).to_string(),
                (number as i32).to_string(),
                number.to_string(),
                format!("{:e}", f32::from_bits(one.u32(..))),
                format!("{:e}", f64::from_bits(one.u64(..))),
                format!("{}e-2", number % 1_000_000_000),
                format!("{}e-4", number % 10i64.pow(18)),
                format!("{digits}e-6"),
                day,
                at.clone(),
                at + "Z",
            ];
            cells.map(|cell| (rng.u8(..10) >= nulls).then_some(cell))
        };
        let rows: Vec<_> = (0..count).map(|_| row()).collect();
        let compression = rng.choice(["snappy", "zstd", "gzip", "none"]).unwrap();
        let written = pipeline(json!([
            { "name": "rows", "type": "rows", "fields": fields, "rows": rows },
            { "name": "csv", "type": "csv-output", "from": "rows", "path": "rows.csv.gz", "null-text": "\\N", "encoding": "gb18030" },
            { "name": "parquet", "type": "parquet-output", "from": "rows", "path": "rows.parquet", "compression": compression },
            { "name": "hive", "type": "hive-output", "from": "rows", "table": "rows", "create": {} },
        ]));
        let options = Options { batch_rows: rng.choice([7, 2100, 8192]).unwrap(), ..Options::default() };
        let report = sandbox.run(&written, options);
        assert_eq!(report.status, Status::Done, "seed {seed}: {:?}", report.problems);
        let back = pipeline(json!([
            { "name": "csv", "type": "csv-input", "path": "rows.csv.gz", "null-text": "\\N", "encoding": "gb18030", "fields": fields },
            { "name": "parquet", "type": "parquet-input", "path": "rows.parquet" },
            { "name": "hive", "type": "hive-input", "table": "rows" },
        ]));
        let wanted = sandbox.preview(&written, "rows", options);
        assert_eq!(wanted.rows.len(), count);
        for format in ["csv", "parquet", "hive"] {
            let found = sandbox.preview(&back, format, options);
            assert!(
                found.fields == wanted.fields && found.rows == wanted.rows,
                "seed {seed}, {format}: {:?}",
                found.report.problems
            );
        }
    }
}
