//! The regular-expression functions, with Java's meaning of groups and replacements.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListBuilder, StringArray, StringBuilder};
use arrow::datatypes::{DataType, Int32Type};
use regex::Regex;
use samovar_model::{Problem, Result};

use super::kernel::{Kernel, at};
use crate::codes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Extract,
    Replace,
    Split,
}

impl Pattern {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Extract, Self::Replace, Self::Split].into_iter().find(|pattern| pattern.name() == name)
    }
}

pub fn compile(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Problem::because(codes::BAD_PATTERN, cause).arg("pattern", pattern).into()
    })
}

thread_local! {
    /// Compiling costs more than matching a batch, and a step's few patterns recur.
    static COMPILED: std::cell::RefCell<Vec<std::rc::Rc<Regex>>> = const { std::cell::RefCell::new(Vec::new()) };
}

fn compiled(pattern: &str) -> Result<std::rc::Rc<Regex>> {
    COMPILED.with_borrow_mut(|known| {
        if let Some(regex) = known.iter().find(|regex| regex.as_str() == pattern) {
            return Ok(regex.clone());
        }
        known.truncate(31);
        known.insert(0, compile(pattern)?.into());
        Ok(known[0].clone())
    })
}

/// Java's `$1` ends at its digit and `\$` is a dollar sign; the regex crate writes those `${1}` and `$$`.
fn replacement(java: &str) -> String {
    let (mut text, mut characters) = (String::new(), java.chars().peekable());
    while let Some(character) = characters.next() {
        match (character, characters.next_if(|next| character == '\\' || (character == '$' && next.is_ascii_digit()))) {
            ('$', Some(digit)) => text.extend(['$', '{', digit, '}']),
            ('\\', Some('$')) | ('$', None) => text.push_str("$$"),
            (_, escaped) => text.push(escaped.unwrap_or(character)),
        }
    }
    text
}

impl Kernel for Pattern {
    fn name(&self) -> &str {
        ["regexp_extract", "regexp_replace", "split"][*self as usize]
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if *self == Self::Split { DataType::new_list(DataType::Utf8, true) } else { DataType::Utf8 })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let text = |index: usize, row| arguments[index].as_string::<i32>().value(at(&arguments[index], row));
        let calls = (0..rows).map(|row| match arguments.iter().all(|argument| argument.is_valid(at(argument, row))) {
            true => Ok(Some((row, text(0, row), compiled(text(1, row))?))),
            false => Ok(None),
        });
        if *self == Self::Split {
            let mut lists = ListBuilder::new(StringBuilder::new());
            for call in calls {
                let call: Result<_> = call;
                match call? {
                    Some((_, value, regex)) if regex.as_str().is_empty() => {
                        lists.append_value(value.matches(|_| true).map(Some))
                    }
                    Some((_, value, regex)) => lists.append_value(regex.split(value).map(Some)),
                    None => lists.append_null(),
                }
            }
            return Ok(Arc::new(lists.finish()));
        }
        let results = calls.map(|call| {
            let Some((row, value, regex)) = call? else { return Ok(None) };
            if *self == Self::Replace {
                return Ok(Some(regex.replace_all(value, replacement(text(2, row)))));
            }
            let group = arguments[2].as_primitive::<Int32Type>().value(at(&arguments[2], row)) as usize;
            if group >= regex.captures_len() {
                return Err(Problem::new(codes::NO_SUCH_GROUP)
                    .arg("pattern", regex.as_str())
                    .arg("group", group as i32)
                    .into());
            }
            Ok(Some(
                regex.captures(value).and_then(|groups| groups.get(group)).map_or("", |found| found.as_str()).into(),
            ))
        });
        Ok(Arc::new(results.collect::<Result<StringArray>>()?))
    }
}
