//! Damaged input gets a problem that names it: never a panic, a fault of Samovar's own, or an endless wait.
//! `SEEDS=20000` tries more.

mod files;
mod texts;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use samovar_engine::{Options, Run};
use samovar_model::Problem;
use serde_json::Value;

use crate::harness::{Sandbox, finishing, pipeline};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "'", "\"", "`", "\\", "$", "${", ",", ".", ":", "::", ";", "#", "%", "*", "-", "+", "/", "<", ">", "=", "&", " ",
    "\n", "\0", "茶", "\u{1F375}", "İ", "0", "-1", "255", "2147483648", "9223372036854775807", "-9223372036854775808", "1e400", "null", "E", "S", "y",
];

/// With a few pieces put in, taken out or repeated.
fn edited(text: &str, rng: &mut Rng) -> String {
    let mut signs = Vec::from_iter(text.chars());
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=signs.len());
        let mut end = signs.len().min(start + rng.usize(..6));
        let new = match rng.u8(..5) {
            0 => Vec::new(),
            1 => signs[start..end].repeat(rng.usize(2..30)),
            kind => {
                // In the place of a whole word or number, or else before it.
                end = start + signs[start..].iter().take_while(|sign| kind > 2 && sign.is_alphanumeric()).count();
                rng.choice(PIECES).unwrap().chars().collect()
            }
        };
        signs.splice(start..end, new);
    }
    String::from_iter(signs)
}

/// With a few bytes changed, or cut short. Lengths and counts are mostly near an end.
fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..3) {
        let near = rng.usize(..=bytes.len().min(300));
        let place = rng.choice([near, bytes.len() - near, rng.clone().usize(..=bytes.len())]).unwrap();
        let new = match rng.u8(..10) {
            0 => return bytes[..place].to_vec(),
            1 => vec![0xff, 0xff, 0xff, 0xff, 0x07],
            2 => vec![0x7f, 0xff, 0xff, 0xff],
            3 => vec![0],
            _ => vec![rng.u8(..)],
        };
        bytes.iter_mut().skip(place).zip(new).for_each(|(old, new)| *old = new);
    }
    bytes
}

/// The problems of a preview, which writes nothing.
fn problems(sandbox: &Sandbox, steps: Value, port: &str) -> Vec<Problem> {
    let (run, port) = (Run::new(pipeline(steps), sandbox.cx.clone(), Options::default()), port.to_owned());
    finishing(move || run.preview(&port, 1000).report.problems)
}

/// `attempt` describes its input in the text, and gives the problems that it has met.
fn fuzz(mut attempt: impl FnMut(&mut Rng, &mut String) -> Vec<Problem>) {
    let (seeds, mut refused) = (std::env::var("SEEDS").map_or(300, |seeds| seeds.parse().unwrap()), 0);
    let failures = Vec::from_iter((0..seeds).filter_map(|seed| {
        let mut input = String::new();
        let Ok(problems) = catch_unwind(AssertUnwindSafe(|| attempt(&mut Rng::with_seed(seed), &mut input))) else {
            return Some(format!("seed {seed}, {input}: a panic"));
        };
        refused += u64::from(problems.iter().any(Problem::is_error));
        let own = problems.iter().find(|problem| problem.code.id == "INTERNAL")?;
        Some(format!("seed {seed}, {input}: {own}"))
    }));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(0 < refused && refused < seeds, "{refused} of {seeds} were refused, so the input tries too little");
}
