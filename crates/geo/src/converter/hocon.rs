//! Reads HOCON, and finds the line of a mistake, which its library does not name.

use hocon_rs::error::Error;
use hocon_rs::parser::HoconParser;
use hocon_rs::parser::read::StrRead;
use regex::Regex;
use samovar_model::{Problem, Result};
use serde_json::Value;

use super::file::bad;

/// Texts and comments, and what matters outside them.
const TOKEN: &str = r#""{3}(?s:.*?)"{3,}|"(\\.|[^"\\\n])*"|(#|//).*|["\[\]{}]|\binclude\s*("|\w+\()"#;

/// The library takes a file that ends too early for an empty one, and lets a text run over its line.
fn check_tokens(text: &str) -> Result<()> {
    let wrong = |cause: &str, at: usize| {
        Err(bad(cause).map(|problem| problem.line(text[..at].matches('\n').count() as u64 + 1)))
    };
    let mut open = Vec::new();
    for token in Regex::new(TOKEN).map_err(Problem::internal)?.find_iter(text) {
        match token.as_str() {
            "\"" => return wrong("a quote is not closed", token.start()),
            "{" => open.push(("}", token.start())),
            "[" => open.push(("]", token.start())),
            close @ ("}" | "]") if open.pop().is_none_or(|(wanted, _)| wanted != close) => {
                return wrong(&format!("`{close}` matches no bracket"), token.start());
            }
            word if word.starts_with("include") => return wrong("it includes another file", token.start()),
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |(_, at)| wrong("a bracket is not closed", at))
}

fn mistake(text: &str) -> Option<String> {
    Some(match HoconParser::new(StrRead::new(text)).parse().err()? {
        Error::UnexpectedToken { found_beginning: sign, .. } if sign.is_ascii_graphic() => {
            format!("`{}` is out of place", char::from(sign))
        }
        other => other.to_string(),
    })
}

pub fn parse(text: &str) -> Result<Value> {
    check_tokens(text)?;
    if let Some(cause) = mistake(text) {
        // The shortest start of the file that has the same mistake.
        let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end + 1));
        let line = 1 + ends.partition_point(|end| mistake(&text[..*end]).as_ref() != Some(&cause));
        return Err(bad(cause).map(|problem| problem.line(line as u64)));
    }
    let options = hocon_rs::ConfigOptions { use_system_environment: false, ..Default::default() };
    hocon_rs::Config::parse_str(text, Some(options)).map_err(bad)
}
