//! A script without loops bypasses boa's virtual machine. With an idle loop added it does not, and must give the same.

use fastrand::Rng;
use samovar_engine::Options;
use serde_json::json;

use crate::harness::{Sandbox, pipeline};

const VALUES: &str = "n big x price text day flag n x text 0 1 -1 2.5 '' '0' 'Ab中' null undefined true NaN";
const OPERATORS: &str = "+ + - * / % == != === !== < <= > >= && || ??";
const FORMS: [&str; 14] = [
    "(-@)",
    "(+@)",
    "(!@)",
    "(@ ? @ : @)",
    "(@).length",
    "(@).toString()",
    "(@).toFixed(1)",
    "String(@).toUpperCase().substring(@, 3)",
    "text.indexOf(@)",
    "Math.max(@, @)",
    "new Date(+@).getTime()",
    "day.getMonth()",
    "isEmpty(@)",
    "(typeof @)",
];
const STATEMENTS: [&str; 8] = [
    "a = @;",
    "b += @;",
    "a *= @;",
    "n = @;",
    "if (@) { var c = @; b = c } else a = @;",
    "if (@) trans_Status = SKIP_TRANSFORMATION;",
    "if (@ && @ && @) throw 'no';",
    "spare = @; b = spare + @;",
];

fn filled(form: &str, rng: &mut Rng, depth: usize) -> String {
    let mut parts = form.split('@');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + &expression(rng, depth) + part)
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    let word = |rng: &mut Rng, words: &'static str| rng.choice(Vec::from_iter(words.split(' '))).unwrap();
    match rng.u8(..3) {
        kind if kind == 0 || depth == 0 => format!("({})", word(rng, VALUES)),
        1 => filled(&format!("(@ {} @)", word(rng, OPERATORS)), rng, depth - 1),
        _ => filled(rng.choice(FORMS).unwrap(), rng, depth - 1),
    }
}

#[test]
fn random_scripts_give_the_same_rows_and_errors_either_way() {
    let (sandbox, mut counts) = (Sandbox::new(), [0, 0]);
    let fields = json!({
        "n": "int", "big": "bigint", "x": "double", "price": "decimal(30,2)", "text": "string", "day": "date", "flag": "boolean",
    });
    let rows = json!([
        [0, 1, -0.5, "19.99", "", "2024-02-29", true],
        [-7, 9007199254740993i64, 0, "0", "12", "1969-12-31", false],
        [2147483647, -3, 1e300, "12345678901234567890.12", "ß中😀", "2000-01-01", true],
        [null, null, null, null, null, null, null],
    ]);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut code = filled("const k = @; let b = @;\nvar a = k;", rng, 2);
        (0..rng.usize(..4)).for_each(|_| code += &filled(rng.choice(STATEMENTS).unwrap(), rng, 2));
        code += "\nvar kinds = typeof a + ' ' + typeof b + ' ' + (a === 0 && 1 / a);";
        let options = Options { batch_rows: if seed % 3 == 0 { 4 } else { 1 }, ..Options::default() };
        for (port, count) in ["step", "step.errors"].into_iter().zip(&mut counts) {
            let [direct, looped] = ["", "while (false);"].map(|end| {
                let outputs = json!({ "a": "string", "b": "string", "kinds": "string" });
                let steps = json!([
                    { "name": "t", "type": "rows", "fields": fields, "rows": rows },
                    { "name": "step", "type": "script", "from": "t", "code": format!("{code}{end}"), "fields": outputs },
                    { "name": "bad", "type": "filter", "from": "step.errors", "condition": "true" },
                ]);
                sandbox.preview(&pipeline(steps), port, options).rows
            });
            assert_eq!(direct, looped, "seed {seed}: {code}");
            *count += direct.len();
        }
    }
    assert!(counts[0] > 200 && counts[1] > 50, "too few rows were good or bad: {counts:?}");
}
