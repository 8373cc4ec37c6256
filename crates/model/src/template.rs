//! The syntax of `${...}`, and how a value stays text inside SQL.

use std::ops::Range;

use crate::{Problem, Result, codes, names};

const MAX_MEGABYTES: usize = 16;

/// What surrounds the references of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quoting {
    Text,
    /// `backslash`: whether a backslash escapes the next character in a string.
    Sql {
        backslash: bool,
    },
    /// Hive's SQL, in which a doubled quote is two strings.
    Hive,
}

/// A setting that gives `text` as it is, with no parameter filled in.
pub fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

impl Quoting {
    pub const SPARK: Self = Self::Sql { backslash: true };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    Months(i64),
    Seconds(i64),
}

impl Shift {
    /// Such as `- 2 days`.
    pub fn parse(term: &str) -> Option<Self> {
        let (count, unit) = term.split_at(term.find(char::is_alphabetic)?);
        let count = i64::from(count.replace(' ', "").parse::<i32>().ok()?);
        Some(match unit.trim() {
            "y" | "year" | "years" => Shift::Months(count * 12),
            "M" | "month" | "months" => Shift::Months(count),
            "w" | "week" | "weeks" => Shift::Seconds(count * 7 * 86_400),
            "d" | "day" | "days" => Shift::Seconds(count * 86_400),
            "h" | "hour" | "hours" => Shift::Seconds(count * 3_600),
            "minute" | "minutes" => Shift::Seconds(count * 60),
            "s" | "second" | "seconds" => Shift::Seconds(count),
            _ => return None,
        })
    }

    pub fn times(self, count: i64) -> Option<Self> {
        match self {
            Self::Months(months) => months.checked_mul(count).map(Self::Months),
            Self::Seconds(seconds) => seconds.checked_mul(count).map(Self::Seconds),
        }
    }
}

/// `${name - 1 month + 2 days:mask}`, or `${name:raw}`.
#[derive(Debug, PartialEq)]
pub struct Reference<'a> {
    pub name: &'a str,
    pub shifts: Vec<Shift>,
    pub mask: Option<&'a str>,
    pub raw: bool,
}

impl<'a> Reference<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (head, format) = text.split_once(':').map_or((text, None), |(head, format)| (head, Some(format)));
        let (name, mut rest) = head.split_at(head.find(['+', '-']).unwrap_or(head.len()));
        let mut shifts = Vec::new();
        while !rest.is_empty() {
            let (term, next) = rest.split_at(rest[1..].find(['+', '-']).map_or(rest.len(), |index| index + 1));
            shifts.push(Shift::parse(term)?);
            rest = next;
        }
        let (name, raw) = (name.trim(), format == Some("raw"));
        name.split('.').all(names::is_word).then_some(Self { name, shifts, mask: format.filter(|_| !raw), raw })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    /// Whether a backslash escapes there.
    Quotes(char, bool),
    Comment {
        until: &'static str,
    },
}

/// Replaces each reference in `text` by what `value` gives for it and for the text so far. References in SQL comments stay.
pub fn fill(text: &str, quoting: Quoting, mut value: impl FnMut(&Reference, &str) -> Result<String>) -> Result<String> {
    let mut filled = String::with_capacity(text.len());
    let mut problems = crate::Problems::default();
    let (mut rest, mut within) = (text, Within::Code);
    while let Some(next) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix("$${") {
            filled.push_str("${");
            rest = after;
        } else if let Some(after) = rest.strip_prefix("${").filter(|_| !matches!(within, Within::Comment { .. })) {
            let bad =
                || Problem::new(codes::BAD_REFERENCE).arg("text", rest.split_inclusive('}').next().unwrap_or(rest));
            let (inside, after) = after.split_once('}').ok_or_else(bad)?;
            let reference = Reference::parse(inside).ok_or_else(bad)?;
            filled.extend(
                problems.keep(value(&reference, &filled).and_then(|value| escape(value, &reference, quoting, within))),
            );
            if filled.len() > MAX_MEGABYTES << 20 {
                return Err(Problem::new(codes::PARAMETER_TOO_LONG).arg("limit", MAX_MEGABYTES).into());
            }
            rest = after;
        } else {
            let length;
            (within, length) = advance(rest, next, quoting, within);
            filled.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    problems.or(filled)
}

/// Where each `?` stands that is outside quotes and comments.
pub fn question_marks(sql: &str, quoting: Quoting) -> Vec<usize> {
    let (mut marks, mut at, mut within) = (Vec::new(), 0, Within::Code);
    while let Some(next) = sql[at..].chars().next() {
        marks.extend((next == '?' && within == Within::Code).then_some(at));
        let (after, length) = advance(&sql[at..], next, quoting, within);
        (within, at) = (after, at + length);
    }
    marks
}

/// Each word of Spark SQL that is outside text, comments and references, with where it stands. Backticks are taken off.
pub fn words(sql: &str) -> Vec<(Range<usize>, String)> {
    let (mut words, mut at, mut opened, mut within) = (Vec::new(), 0, 0, Within::Code);
    while let Some(next) = sql[at..].chars().next() {
        let (rest, before) = (&sql[at..], within);
        let mut length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        if before == Within::Code && length > 0 {
            words.extend((!next.is_ascii_digit()).then(|| (at..at + length, rest[..length].to_owned())));
        } else if before == Within::Code && rest.starts_with("${") {
            length = rest.find('}').unwrap_or(rest.len());
        } else {
            (within, length) = advance(rest, next, Quoting::SPARK, within);
            match (before, within) {
                (Within::Code, _) => opened = at,
                (Within::Quotes('`', _), Within::Code) => {
                    words.push((opened..at + 1, sql[opened + 1..at].replace("``", "`")))
                }
                _ => {}
            }
        }
        at += length;
    }
    words
}

/// The state after the token that opens `rest`, and that token's length.
fn advance(rest: &str, next: char, quoting: Quoting, within: Within) -> (Within, usize) {
    let backslash = matches!(quoting, Quoting::Hive | Quoting::Sql { backslash: true });
    match within {
        _ if quoting == Quoting::Text => (within, next.len_utf8()),
        Within::Code if rest.starts_with("--") => (Within::Comment { until: "\n" }, 2),
        Within::Code if rest.starts_with("/*") => (Within::Comment { until: "*/" }, 2),
        // MySQL's other comment, and PostgreSQL's strings with escapes.
        Within::Code if quoting == Quoting::SPARK && next == '#' => (Within::Comment { until: "\n" }, 1),
        Within::Code if rest.starts_with("E'") || rest.starts_with("e'") => (Within::Quotes('\'', true), 2),
        Within::Code if next.is_alphabetic() => {
            (within, rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()))
        }
        Within::Code if matches!(next, '\'' | '"' | '`') => (Within::Quotes(next, backslash && next != '`'), 1),
        Within::Comment { until } if rest.starts_with(until) => (Within::Code, until.len()),
        Within::Quotes(quote, _) if next == quote && rest[1..].starts_with(quote) => (within, 2),
        Within::Quotes(quote, _) if next == quote => (Within::Code, 1),
        Within::Quotes(_, true) if next == '\\' => (within, 1 + rest[1..].chars().next().map_or(0, char::len_utf8)),
        _ => (within, next.len_utf8()),
    }
}

fn escape(value: String, reference: &Reference, quoting: Quoting, within: Within) -> Result<String> {
    let is_number = || value.bytes().all(|byte| b"0123456789.-".contains(&byte)) && value.parse::<f64>().is_ok();
    match within {
        _ if reference.raw || quoting == Quoting::Text => Ok(value),
        // The server would fill in a `${` of its own.
        Within::Quotes(quote, true) if quoting == Quoting::Hive => {
            Ok(value.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")).replace("${", "\\044{"))
        }
        Within::Quotes(quote, backslash) => {
            let value = if backslash { value.replace('\\', "\\\\") } else { value };
            Ok(value.replace(quote, &format!("{quote}{quote}")))
        }
        _ if value.split('.').all(names::is_word) => Ok(value),
        // The space keeps `a-${n}` from becoming a comment.
        _ if is_number() => Ok(format!(" {value}")),
        _ => Err(Problem::new(codes::UNSAFE_PARAMETER).arg("name", reference.name).value(value).into()),
    }
}
