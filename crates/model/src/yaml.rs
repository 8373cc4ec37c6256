//! YAML text to a JSON value and back. A scalar becomes a number only if that number prints as the
//! same text, so `007`, `0.10` and 20-digit amounts reach their settings as they were typed.

use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::path::Path;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Number, Value};
use serde_saphyr::granit_parser::Parser;
use serde_saphyr::{Location, Spanned};

use crate::{Problem, Problems, Result, codes};

const MAX_MEGABYTES: u64 = 16;

/// JavaScript holds larger integers inexactly, and documents pass through the designer.
const MAX_EXACT_INTEGER: f64 = 9e15;

/// Where each value of a document stands, by paths such as `steps/2/by/0`.
#[derive(Debug, Default)]
pub struct Places {
    file: String,
    by_path: HashMap<String, Location>,
}

impl Places {
    /// Points each problem at its setting, whose path starts at the top of the document.
    pub fn locate_all(&self, problems: Problems) -> Problems {
        problems.map(|problem| {
            let at = problem.at.clone().unwrap_or_default();
            self.locate(problem, &at)
        })
    }

    /// Points a problem that has no place in a data file at its setting. Its step is one of `names`, in the list `list`.
    pub fn locate_entry<'a>(&self, problem: Problem, list: &str, names: impl Iterator<Item = &'a String>) -> Problem {
        if problem.file.is_some() || problem.row.is_some() {
            return problem;
        }
        let entry = names.enumerate().filter(|(_, name)| Some(*name) == problem.step.as_ref()).last();
        let path = match (entry, &problem.at) {
            (Some((index, _)), at) => format!("{list}/{index}/{}", at.as_deref().unwrap_or_default()),
            (None, Some(at)) => at.clone(),
            (None, None) => return problem,
        };
        self.locate(problem, &path)
    }

    /// Points `problem` at `path`, or at the nearest value that holds it.
    pub fn locate(&self, mut problem: Problem, mut path: &str) -> Problem {
        loop {
            if let Some(location) = self.by_path.get(path) {
                problem.column = Some(location.column());
                return problem.file(&self.file).line(location.line());
            }
            match path.rsplit_once('/') {
                Some((parent, _)) => path = parent,
                None => return problem.file(&self.file),
            }
        }
    }
}

pub fn read(path: &Path) -> Result<(Value, Places)> {
    let mut bytes = Vec::new();
    let size = std::fs::metadata(path).map_err(|cause| Problem::cannot_read(path, cause))?.len();
    if size > MAX_MEGABYTES << 20 {
        return Err(Problem::new(codes::DOCUMENT_TOO_LARGE).arg("limit", MAX_MEGABYTES).file(path.display()).into());
    }
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_MEGABYTES << 20).read_to_end(&mut bytes))
        .map_err(|cause| Problem::cannot_read(path, cause))?;
    let text = String::from_utf8(bytes).map_err(|_| Problem::new(codes::DOCUMENT_NOT_UTF8).file(path.display()))?;
    parse(&text, &path.display().to_string())
}

pub fn parse(text: &str, file: &str) -> Result<(Value, Places)> {
    let text = text.trim_start_matches('\u{feff}');
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough,
    };
    let root: Spanned<Node> = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let mut problem = Problem::because(codes::BAD_YAML, cause).file(file);
        problem.line = error.location().map(|location| location.line());
        problem.column = error.location().map(|location| location.column());
        problem
    })?;
    let mut events = Parser::new_from_str(text).map_while(Result::ok);
    if let Some((_, span)) = events.find(|(event, _)| event.tag().is_some()) {
        return Err(Problem::new(codes::YAML_TAG).file(file).line(span.start.line() as u64).into());
    }
    let mut places = Places { file: file.to_owned(), by_path: HashMap::new() };
    let value = flatten(root, "", text, &mut places);
    Ok((value, places))
}

pub fn write(value: &impl Serialize) -> Result<String> {
    // Folding would not change a value, but it makes a one-word edit a many-line diff.
    let options = serde_saphyr::ser_options! { compact_list_indent: false, min_fold_chars: usize::MAX, folded_wrap_chars: usize::MAX };
    serde_saphyr::to_string_with_options(value, options).map_err(|cause| Problem::internal(cause).into())
}

pub fn child(path: &str, key: impl fmt::Display) -> String {
    if path.is_empty() { key.to_string() } else { format!("{path}/{key}") }
}

fn flatten(node: Spanned<Node>, path: &str, text: &str, places: &mut Places) -> Value {
    places.by_path.entry(path.to_owned()).or_insert(node.referenced);
    match node.value {
        Node::Plain(value) => value,
        Node::Scalar => {
            let span = node.defined.span();
            let (start, length) = (span.byte_offset().unwrap_or(0) as usize, span.byte_len().unwrap_or(0) as usize);
            let typed = text.get(start..start + length).unwrap_or_default();
            let exact = |number: &Number| {
                number.as_f64().is_some_and(|value| value.abs() < MAX_EXACT_INTEGER && value.to_string() == typed)
            };
            typed
                .parse()
                .ok()
                .filter(exact)
                .map(Value::Number)
                .or(typed.parse().ok().map(Value::Bool))
                .unwrap_or_else(|| typed.into())
        }
        Node::List(items) => items
            .into_iter()
            .enumerate()
            .map(|(index, item)| flatten(item, &child(path, index), text, places))
            .collect(),
        Node::Map(entries) => {
            let mut map = Map::new();
            for (key, value) in entries {
                let path = child(path, &key.value);
                places.by_path.insert(path.clone(), key.referenced);
                map.insert(key.value, flatten(value, &path, text, places));
            }
            Value::Object(map)
        }
    }
}

enum Node {
    Plain(Value),
    /// A number or a boolean. It is read again from the source text, which the parsed value may not print as.
    Scalar,
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E>(self, _: $scalar) -> Result<Node, E> { Ok(Node::Scalar) })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a number, a list or a map")
    }

    visit_scalars!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64, visit_bool: bool);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Plain(Value::Null))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Plain(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
