//! JSONPath over a document's text. Values are cut out and never built, so a number keeps every digit. Filters and slices
//! are the library's, which is asked only which items they keep.

use indexmap::IndexMap;
use samovar_model::{Problem, Result};
use samovar_step::formula::json_path::{self, Turn};
use serde_json::Value;
use serde_json::value::RawValue;
use serde_json_path::JsonPath;

use crate::codes;
use crate::reading::MAX_DEPTH;
use crate::reading::MAX_PATH_BYTES;

enum Segment {
    One(Turn),
    All,
    /// The value itself, and every one inside it.
    Deep,
    Indices(JsonPath),
    Filter(JsonPath),
}

pub struct Path {
    pub text: String,
    segments: Vec<Segment>,
}

/// An array's items, or an object's values.
pub fn children(value: &str) -> Vec<&str> {
    let found = match value.as_bytes().first() {
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(value).ok(),
        Some(b'{') => {
            serde_json::from_str::<IndexMap<String, &RawValue>>(value).ok().map(|all| all.into_values().collect())
        }
        _ => None,
    };
    found.into_iter().flatten().map(RawValue::get).collect()
}

/// What stands between the bracket that opens `text` and its partner, and what follows.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let end = text.find(|sign| {
        match sign {
            _ if is_escaped => {}
            '\'' | '"' if quote.is_none_or(|open| open == sign) => quote = quote.xor(Some(sign)),
            '[' if quote.is_none() => depth += 1,
            ']' if quote.is_none() => depth -= 1,
            _ => {}
        }
        is_escaped = sign == '\\' && !is_escaped;
        depth == 0
    })?;
    Some((text[1..end].trim(), &text[end + 1..]))
}

fn selector(text: &str) -> Option<Segment> {
    let of_library = || (text.len() <= MAX_PATH_BYTES).then(|| JsonPath::parse(&format!("$[{text}]")).ok())?;
    Some(match text.chars().next()? {
        '*' if text == "*" => Segment::All,
        // The library sees one item, so to it `$` would not be the document.
        '?' if !text.contains("$.") && !text.contains("$[") => Segment::Filter(of_library()?),
        quote @ ('\'' | '"') => {
            let (name, escaped) = (text[1..].strip_suffix(quote)?, format!("\\{quote}"));
            let name = Some(name).filter(|name| !name.replace(&escaped, "").contains(quote))?;
            Segment::One(Turn::Member(name.replace(&escaped, &quote.to_string()).replace("\\\\", "\\")))
        }
        _ if !text.chars().all(|sign| sign.is_ascii_digit() || ",:- ".contains(sign)) => return None,
        _ => text.parse().ok().map(Turn::Item).map(Segment::One).or_else(|| of_library().map(Segment::Indices))?,
    })
}

fn segments(text: &str) -> Option<Vec<Segment>> {
    let is_rooted = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '[']);
    let (mut rest, mut segments) = (text.strip_prefix('$').filter(is_rooted).unwrap_or(text), Vec::new());
    while !rest.is_empty() {
        segments.extend(rest.starts_with("..").then_some(Segment::Deep));
        rest = rest.strip_prefix("..").or(rest.strip_prefix('.')).unwrap_or(rest);
        let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let (segment, after) = match name {
            "" if rest.starts_with('[') => {
                bracketed(rest).and_then(|(inner, after)| Some((selector(inner)?, after)))?
            }
            "*" => (Segment::All, after),
            _ if name.is_empty() || name.ends_with("()") => return None,
            _ => (Segment::One(Turn::Member(name.to_owned())), after),
        };
        segments.push(segment);
        rest = after;
    }
    Some(segments)
}

impl Segment {
    fn select<'a>(&self, value: &'a str, found: &mut Vec<&'a str>) -> Result<()> {
        let is_array = value.starts_with('[');
        match self {
            Self::One(turn) => found.extend(json_path::follow(value, std::slice::from_ref(turn))),
            Self::All => found.extend(children(value)),
            Self::Deep => {
                let mut left = vec![(value, 0)];
                while let Some((value, depth)) = left.pop() {
                    if depth > MAX_DEPTH {
                        return Err(Problem::new(codes::NESTED_TOO_DEEP).arg("limit", MAX_DEPTH).into());
                    }
                    found.push(value);
                    left.extend(children(value).into_iter().rev().map(|child| (child, depth + 1)));
                }
            }
            Self::Indices(path) if is_array => {
                let items = children(value);
                let indices = Value::from_iter(0..items.len());
                found.extend(path.query(&indices).iter().filter_map(|index| items.get(index.as_u64()? as usize)));
            }
            Self::Indices(_) => {}
            Self::Filter(path) => {
                for item in if is_array { children(value) } else { vec![value] } {
                    let built = serde_json::from_str(item);
                    let built = built.map_err(|cause| Problem::because(codes::MALFORMED_JSON, cause))?;
                    found.extend((!path.query(&Value::Array(vec![built])).is_empty()).then_some(item));
                }
            }
        }
        Ok(())
    }
}

impl Path {
    /// The `$.` at its start may be left out.
    pub fn new(text: &str, at: &str) -> Result<Self> {
        let segments = segments(text.trim());
        let segments = segments.ok_or_else(|| Problem::new(codes::NOT_A_JSON_PATH).arg("path", text).at(at))?;
        Ok(Self { text: text.to_owned(), segments })
    }

    /// Whether it can find at most one value.
    pub fn is_single(&self) -> bool {
        self.segments.iter().all(|segment| matches!(segment, Segment::One(_)))
    }

    /// With `keeps_gaps`, each object that lacks the path's last key gives a `None`.
    pub fn select<'a>(&self, json: &'a str, keeps_gaps: bool) -> Result<Vec<Option<&'a str>>> {
        let mut values = vec![json];
        for (index, segment) in self.segments.iter().enumerate() {
            if let Segment::One(key @ Turn::Member(_)) = segment
                && keeps_gaps
                && index + 1 == self.segments.len()
            {
                let objects = values.into_iter().filter(|value| value.starts_with('{'));
                return Ok(objects.map(|object| json_path::follow(object, std::slice::from_ref(key))).collect());
            }
            std::mem::take(&mut values).into_iter().try_for_each(|value| segment.select(value, &mut values))?;
        }
        Ok(values.into_iter().map(Some).collect())
    }
}
