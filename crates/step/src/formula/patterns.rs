//! The regular-expression functions, with Java's meaning of classes, groups, empty matches and replacements.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, ListBuilder, StringArray, StringBuilder};
use arrow::datatypes::{DataType, Int32Type};
use regex::{Match, Regex, RegexBuilder};
use samovar_model::{Problem, Problems, Result};

use super::kernel::{Kernel, at};
use crate::codes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Like,
    Extract,
    ExtractAll,
    Replace,
    Split,
}

impl Pattern {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Like, Self::Extract, Self::ExtractAll, Self::Replace, Self::Split];
        all.into_iter().find(|pattern| pattern.name() == name)
    }
}

/// Java's short and POSIX classes hold only ASCII, and its backslash makes any sign literal.
fn translated(java: &str) -> String {
    const POSIX: [&str; 13] = [
        "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Cntrl", "XDigit",
        "Space",
    ];
    let (mut pattern, mut rest) = (String::new(), java);
    while let Some((before, escaped)) = rest.split_once('\\') {
        pattern += before;
        let mut characters = escaped.chars();
        let Some(letter) = characters.next() else { return pattern + "\\" };
        rest = characters.as_str();
        let class =
            |name: &str| format!("[[:{}{}:]]", if letter.is_uppercase() { "^" } else { "" }, name.to_lowercase());
        let named =
            rest.strip_prefix('{').and_then(|open| open.split_once('}')).filter(|(name, _)| POSIX.contains(name));
        pattern += &match (letter, named) {
            ('d' | 'D', _) => class("digit"),
            ('w' | 'W', _) => class("word"),
            ('s' | 'S', _) => class("space"),
            ('p' | 'P', Some((name, after))) => {
                rest = after;
                class(name)
            }
            ('Q', _) => {
                let quoted;
                (quoted, rest) = rest.split_once("\\E").unwrap_or((rest, ""));
                regex::escape(quoted)
            }
            _ if letter.is_ascii_alphanumeric() => format!("\\{letter}"),
            _ => format!("\\x{{{:x}}}", u32::from(letter)),
        };
    }
    pattern + rest
}

pub fn compile(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(&translated(pattern)).crlf(true).build().map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Problem::because(codes::BAD_PATTERN, cause).arg("pattern", pattern).into()
    })
}

thread_local! {
    /// Compiling costs more than matching a batch, and a step's few patterns recur.
    static COMPILED: RefCell<Vec<(String, Rc<Regex>)>> = const { RefCell::new(Vec::new()) };
}

fn compiled(pattern: &str) -> Result<Rc<Regex>> {
    COMPILED.with_borrow_mut(|known| {
        if let Some((_, regex)) = known.iter().find(|(written, _)| written == pattern) {
            return Ok(regex.clone());
        }
        known.truncate(31);
        known.insert(0, (pattern.to_owned(), compile(pattern)?.into()));
        Ok(known[0].1.clone())
    })
}

/// Unlike `find_iter`, this gives an empty match that directly follows another match.
fn matches<'a>(regex: &Regex, text: &'a str) -> impl Iterator<Item = Match<'a>> {
    std::iter::successors(regex.find(text), move |last| {
        let step = if last.is_empty() { text[last.end()..].chars().next()?.len_utf8() } else { 0 };
        regex.find_at(text, last.end() + step)
    })
}

fn no_such_group(pattern: &str, group: i32) -> Problems {
    Problem::new(codes::NO_SUCH_GROUP).arg("pattern", pattern).arg("group", group).into()
}

/// In `replacement`, `$1` is a group and a backslash makes the next character literal. The error is a missing group.
fn replace<'a>(regex: &Regex, text: &'a str, replacement: &str) -> Result<Cow<'a, str>, i32> {
    let (mut replaced, mut end) = (String::new(), None);
    for found in matches(regex, text) {
        replaced += &text[end.replace(found.end()).unwrap_or(0)..found.start()];
        let (mut characters, mut groups) = (replacement.chars().peekable(), None);
        while let Some(character) = characters.next() {
            let digit = |next: Option<&char>| Some(next?.to_digit(10)? as usize);
            match (character, digit(characters.peek())) {
                ('\\', _) => replaced.extend(characters.next()),
                ('$', Some(group)) if group >= regex.captures_len() => return Err(group as i32),
                ('$', Some(_)) => {
                    let mut group = 0;
                    while let Some(longer) = digit(characters.peek()).map(|digit| group * 10 + digit)
                        && longer < regex.captures_len()
                    {
                        group = longer;
                        characters.next();
                    }
                    let groups = groups.get_or_insert_with(|| regex.captures_at(text, found.start()));
                    replaced.extend(groups.as_ref().and_then(|groups| Some(groups.get(group)?.as_str())));
                }
                _ => replaced.push(character),
            }
        }
    }
    Ok(end.map_or(text.into(), |end| (replaced + &text[end..]).into()))
}

/// At most `limit` parts, if that is positive.
fn split(regex: &Regex, text: &str, limit: i32, parts: &mut StringBuilder) {
    let is_between_all = regex.as_str().is_empty();
    let cuts = matches(regex, text).filter(|cut| cut.end() > 0 && !(is_between_all && cut.end() == text.len()));
    let mut start = 0;
    for cut in cuts.take(if limit > 0 { limit as usize - 1 } else { usize::MAX }) {
        parts.append_value(&text[start..cut.start()]);
        start = cut.end();
    }
    parts.append_value(&text[start..]);
}

impl Kernel for Pattern {
    fn name(&self) -> &str {
        ["rlike", "regexp_extract", "regexp_extract_all", "regexp_replace", "split"][*self as usize]
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(match self {
            Self::Like => DataType::Boolean,
            Self::Extract | Self::Replace => DataType::Utf8,
            Self::ExtractAll | Self::Split => DataType::new_list(DataType::Utf8, true),
        })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let texts: Vec<_> = arguments.iter().filter_map(|argument| argument.as_string_opt::<i32>()).collect();
        let text = |index: usize, row| texts[index].value(at(texts[index], row));
        let number = |row| Some(arguments.get(2)?.as_primitive::<Int32Type>().value(at(&arguments[2], row)));
        let group = |regex: &Regex, row, start| -> Result<_> {
            let group = number(row).unwrap_or(1);
            let Some(groups) = regex.captures_at(text(0, row), start) else { return Ok("") };
            let index = usize::try_from(group).ok().filter(|index| *index < groups.len());
            Ok(groups.get(index.ok_or_else(|| no_such_group(text(1, row), group))?).map_or("", |found| found.as_str()))
        };
        let calls = (0..rows).map(|row| match arguments.iter().all(|argument| argument.is_valid(at(argument, row))) {
            true => compiled(text(1, row)).map(|regex| Some((row, regex))),
            false => Ok(None),
        });
        Ok(match self {
            Self::Like => {
                let found = calls.map(|call| Ok(call?.map(|(row, regex)| regex.is_match(text(0, row)))));
                Arc::new(found.collect::<Result<BooleanArray>>()?)
            }
            Self::Extract => {
                let found = calls.map(|call| call?.map(|(row, regex)| group(&regex, row, 0)).transpose());
                Arc::new(found.collect::<Result<StringArray>>()?)
            }
            Self::Replace => {
                let each = |(row, regex): (usize, Rc<Regex>)| {
                    replace(&regex, text(0, row), text(2, row)).map_err(|group| no_such_group(text(1, row), group))
                };
                Arc::new(calls.map(|call| call?.map(each).transpose()).collect::<Result<StringArray>>()?)
            }
            Self::ExtractAll | Self::Split => {
                let mut lists = ListBuilder::new(StringBuilder::new());
                for call in calls {
                    let Some((row, regex)) = call? else {
                        lists.append_null();
                        continue;
                    };
                    if *self == Self::Split {
                        split(&regex, text(0, row), number(row).unwrap_or(0), lists.values());
                    } else {
                        for found in matches(&regex, text(0, row)) {
                            lists.values().append_value(group(&regex, row, found.start())?);
                        }
                    }
                    lists.append(true);
                }
                Arc::new(lists.finish())
            }
        })
    }
}
