//! A place in the text of a transform or a filter, which every problem names.

use samovar_model::{Language, Problem, Problems};

use crate::codes;
use crate::value::Value;

const MAX_DEPTH: usize = 200;

pub type Parsed<T> = Result<T, Problem>;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    whole: &'a str,
    pub rest: &'a str,
    depth: usize,
}

fn is_of_word(sign: char) -> bool {
    sign.is_alphanumeric() || sign == '_'
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self { whole, rest: whole.trim_start(), depth: 0 }
    }

    /// Another text, at the same depth.
    pub fn within<'b>(&self, whole: &'b str) -> Text<'b> {
        Text { depth: self.depth, ..Text::new(whole) }
    }

    fn placed(&self, problem: Problem) -> Problem {
        let position = self.whole[..self.whole.len() - self.rest.len()].chars().count() + 1;
        let near = if self.rest.is_empty() {
            String::from_iter(self.whole.chars().skip(position.saturating_sub(21)))
        } else {
            self.rest.chars().take(20).collect()
        };
        problem.arg("position", position).arg("near", near)
    }

    pub fn expected(&self, what: &str) -> Problem {
        self.placed(Problem::new(codes::EXPECTED_HERE).arg("expected", what))
    }

    pub fn wrong(&self, problems: impl Into<Problems>) -> Problem {
        let problem = problems.into().into_first();
        self.placed(Problem::because(codes::WRONG_HERE, problem.reason(Language::En)))
            .suggest(problem.suggestion.as_deref())
    }

    /// For each bracket, and each operator of a chain, since evaluating recurses as deep.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(Problem::new(codes::EXPRESSION_TOO_DEEP).arg("limit", MAX_DEPTH))
        } else {
            Ok(())
        }
    }

    /// Goes on from where an `inner` copy has got, at its own depth.
    pub fn follow(&mut self, inner: Self) {
        self.rest = inner.rest;
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    pub fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|sign| !is_part(sign)).unwrap_or(self.rest.len()))
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(is_of_word)
    }

    /// Takes signs or whole words, in any case and with any spaces between them, if they all come next.
    pub fn takes(&mut self, tokens: &str) -> bool {
        let mut ahead = *self;
        for token in tokens.split(' ') {
            match ahead.rest.split_at_checked(token.len()) {
                Some((next, rest))
                    if next.eq_ignore_ascii_case(token)
                        && !(token.ends_with(is_of_word) && rest.starts_with(is_of_word)) =>
                {
                    _ = ahead.take(token.len())
                }
                _ => return false,
            }
        }
        *self = ahead;
        true
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.takes(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// If a `quote` comes next, the text up to its partner. `escaped` stands for a quote within.
    pub fn quoted(&mut self, quote: char, escaped: &str) -> Parsed<Option<String>> {
        let (Some(mut rest), mut text) = (self.rest.strip_prefix(quote), String::new()) else { return Ok(None) };
        loop {
            let mut signs = rest.chars();
            let sign;
            (sign, rest) = match (rest.strip_prefix(escaped), signs.next()) {
                (Some(after), _) => (quote, after),
                (_, Some(sign)) if sign != quote => (sign, signs.as_str()),
                (_, Some(_)) => {
                    self.rest = signs.as_str().trim_start();
                    return Ok(Some(text));
                }
                (_, None) => return Err(self.expected(&format!("{quote}…{quote}"))),
            };
            text.push(sign);
        }
    }

    pub fn number(&mut self) -> Option<Value<'static>> {
        let bytes = self.rest.as_bytes();
        let is_part = |index: &usize| match bytes[*index] {
            b'-' | b'+' => *index == 0 || b"eE".contains(&bytes[index - 1]),
            byte => byte.is_ascii_digit() || b".eE".contains(&byte),
        };
        let text = &self.rest[..(0..bytes.len()).take_while(is_part).count()];
        let value = text.parse().map(Value::Long).or_else(|_| text.parse().map(Value::Double)).ok()?;
        self.take(text.len());
        Some(value)
    }

    /// Items between brackets, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let (mut inner, mut items) = (*self, Vec::new());
        inner.expect("(").and_then(|()| inner.descend())?;
        while !inner.takes(")") {
            if !items.is_empty() && !inner.takes(",") {
                return Err(inner.expected("`,` / `)`"));
            }
            items.push(item(&mut inner)?);
        }
        self.follow(inner);
        Ok(items)
    }
}
