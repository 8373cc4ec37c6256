//! Paths into JSON. A value is cut out of the text and never built, so a number keeps every digit.

use std::borrow::Cow;

use samovar_model::{Problem, Result};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::codes;

/// The value that opens `text`, its spelling, and what follows it.
fn take<T: DeserializeOwned>(text: &str) -> Option<(T, &str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    let (spelling, rest) = text.split_at_checked(values.byte_offset())?;
    Some((value, spelling.trim_start(), rest.trim_start()))
}

/// What follows the value that opens `text`, and its comma.
fn skip(text: &str) -> Option<&str> {
    take::<IgnoredAny>(text)?.2.strip_prefix(',')
}

fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = object.trim_start().strip_prefix('{')?;
    loop {
        let (key, _, after) = take::<String>(rest)?;
        let value = after.strip_prefix(':')?;
        if key == name {
            return Some(value);
        }
        rest = skip(value)?;
    }
}

#[derive(Clone)]
pub enum Turn {
    Member(String),
    Item(usize),
}

/// Reads `$.a['b'][0]`, where the `$.` may be left out.
pub fn turns(path: &str) -> Option<Vec<Turn>> {
    let whole = match path.trim() {
        path if path == "$" || path.starts_with("$.") || path.starts_with("$[") => path[1..].to_owned(),
        path if path.is_empty() || path.starts_with('[') => path.to_owned(),
        path => format!(".{path}"),
    };
    let (mut path, mut turns) = (whole.as_str(), Vec::new());
    while !path.is_empty() {
        let step;
        if let Some(quoted) = path.strip_prefix("['") {
            (step, path) = quoted.split_once("']")?;
            turns.push(Turn::Member(step.to_owned()));
        } else if let Some(index) = path.strip_prefix('[') {
            (step, path) = index.split_once(']')?;
            turns.push(Turn::Item(step.parse().ok()?));
        } else {
            let name = path.strip_prefix('.')?;
            (step, path) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            turns.push(Turn::Member(Some(step).filter(|step| !["", "*"].contains(step))?.to_owned()));
        }
    }
    Some(turns)
}

/// The value that `turns` lead to, as it is written.
pub fn follow<'a>(json: &'a str, turns: &[Turn]) -> Option<&'a str> {
    let found = turns.iter().try_fold(json, |json, turn| match turn {
        Turn::Member(name) => member(json, name),
        Turn::Item(index) => (0..*index).try_fold(json.trim_start().strip_prefix('[')?, |rest, _| skip(rest)),
    });
    Some(take::<IgnoredAny>(found?)?.1)
}

fn without_spaces(json: &str) -> String {
    let (mut in_text, mut is_escaped) = (false, false);
    let is_kept = |next: &char| {
        in_text ^= *next == '"' && !is_escaped;
        is_escaped = *next == '\\' && !is_escaped;
        in_text || !next.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}

/// Text comes without its quotes. Anything that is not JSON, or not there, is `None`.
pub fn value<'a>(json: &'a str, path: &str) -> Result<Option<Cow<'a, str>>> {
    if path.contains("[*]") || path.contains(".*") {
        return Err(Problem::new(codes::JSON_WILDCARD).arg("path", path).into());
    }
    let turns = turns(path)
        .filter(|_| path.starts_with('$') && path[1..].chars().next().is_none_or(|next| ".[".contains(next)));
    let found = take::<IgnoredAny>(json).zip(turns).and_then(|((_, whole, _), turns)| follow(whole, &turns));
    Ok(found.and_then(|found| match found.bytes().next()? {
        b'n' if path.ends_with(|last: char| last != ']') || path.ends_with("']") => None,
        b'"' => Some(take::<String>(found)?.0.into()),
        b'{' | b'[' => Some(without_spaces(found).into()),
        _ => Some(found.into()),
    }))
}
