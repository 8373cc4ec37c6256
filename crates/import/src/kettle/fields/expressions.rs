//! The syntax of a spreadsheet's formulas and of Java's expressions, which differ only in their signs.

use regex::Regex;
use samovar_model::Problem;

use super::codes;
use crate::kettle::values::Kind;

const MAX_DEPTH: usize = 80;
/// A translation may repeat an operand, and so could grow without bound.
const MAX_LENGTH: usize = 100_000;

/// What cannot be translated, as it is written.
pub type Translated<T> = Result<T, String>;

pub enum Node {
    Number(String),
    /// As it stands between its quotes.
    Text(String),
    /// A word, `[a field]` or `${a variable}`.
    Name(String),
    /// A function, an operator, or with a dot before it a method, whose object comes first.
    Call(String, Vec<Node>),
}

/// A formula, with its type.
#[derive(Clone)]
pub struct Term {
    pub kind: Kind,
    pub sql: String,
}

pub struct Grammar {
    /// The pattern of a token that is neither a number nor a single sign.
    pub tokens: &'static str,
    /// The operators, from the loosest to the tightest.
    pub levels: &'static [&'static [&'static str]],
}

struct Parser<'a> {
    grammar: &'a Grammar,
    /// The last comes next.
    tokens: Vec<&'a str>,
}

pub fn lacking(name: &str, part: &str) -> Problem {
    Problem::new(codes::EXPRESSION_LACKING).arg("name", name).arg("part", String::from_iter(part.chars().take(40)))
}

impl Term {
    pub fn new(kind: Kind, sql: String) -> Translated<Self> {
        if sql.len() > MAX_LENGTH { Err(sql) } else { Ok(Self { kind, sql }) }
    }

    pub fn is_null(&self) -> bool {
        self.sql == "null"
    }
}

/// `formula`, in which `{0}` is the first of `arguments`.
pub fn filled(formula: &str, arguments: &[String]) -> String {
    let mut parts = formula.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |filled, part| {
        let (hole, rest) = part.split_once('}').unwrap_or_default();
        filled + hole.parse().ok().and_then(|place: usize| arguments.get(place)).map_or("", String::as_str) + rest
    })
}

impl Grammar {
    pub fn parse(&self, text: &str) -> Translated<Node> {
        let pattern = format!(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[LlDd]?|{}|\S", self.tokens);
        let pattern = Regex::new(&pattern).map_err(|cause| cause.to_string())?;
        let mut parser =
            Parser { grammar: self, tokens: pattern.find_iter(text).map(|token| token.as_str()).collect() };
        parser.tokens.reverse();
        let node = parser.expression(0, 0)?;
        parser.tokens.pop().map_or(Ok(node), |token| Err(token.to_owned()))
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, signs: &[&str]) -> Option<&'a str> {
        self.tokens.pop_if(|token| signs.contains(token))
    }

    fn next(&mut self) -> Translated<&'a str> {
        self.tokens.pop().ok_or_else(|| "…".to_owned())
    }

    fn expect(&mut self, signs: &[&str]) -> Translated<&'a str> {
        self.next().and_then(|token| if signs.contains(&token) { Ok(token) } else { Err(token.to_owned()) })
    }

    /// With the operators from `least` on.
    fn expression(&mut self, least: usize, mut depth: usize) -> Translated<Node> {
        let mut left = self.operand(depth + 1)?;
        while let Some(level) =
            self.tokens.last().and_then(|token| self.grammar.levels.iter().position(|signs| signs.contains(token)))
            && level >= least
        {
            depth += 1;
            let sign = self.next()?;
            let mut operands = vec![left, self.expression(if sign == "?" { 0 } else { level + 1 }, depth)?];
            if sign == "?" {
                self.expect(&[":"])?;
                operands.push(self.expression(0, depth)?);
            }
            left = Node::Call(sign.to_owned(), operands);
        }
        Ok(left)
    }

    /// Adds those in parentheses, if any follow.
    fn arguments(&mut self, mut all: Vec<Node>, depth: usize) -> Translated<Vec<Node>> {
        if self.take(&["("]).is_some() && self.take(&[")"]).is_none() {
            all.push(self.expression(0, depth)?);
            while self.expect(&[",", ";", ")"])? != ")" {
                all.push(self.expression(0, depth)?);
            }
        }
        Ok(all)
    }

    fn operand(&mut self, mut depth: usize) -> Translated<Node> {
        let token = self.next()?;
        let mut node = match token {
            _ if depth > MAX_DEPTH => return Err(token.to_owned()),
            "-" | "!" => return Ok(Node::Call(token.to_owned(), vec![self.operand(depth + 1)?])),
            "+" | "new" => return self.operand(depth + 1),
            "(" => (self.expression(0, depth)?, self.expect(&[")"])?).0,
            _ if token.len() > 1 && token.starts_with('"') => Node::Text(token[1..token.len() - 1].to_owned()),
            _ if token.trim_start_matches('.').starts_with(|sign: char| sign.is_ascii_digit()) => {
                Node::Number(token.to_owned())
            }
            _ if self.tokens.last() == Some(&"(") => Node::Call(token.to_owned(), self.arguments(Vec::new(), depth)?),
            _ if token.len() > 1 || token.starts_with(char::is_alphabetic) => Node::Name(token.to_owned()),
            _ => return Err(token.to_owned()),
        };
        while depth <= MAX_DEPTH && self.take(&["."]).is_some() {
            depth += 1;
            node = Node::Call(format!(".{}", self.next()?), self.arguments(vec![node], depth)?);
        }
        Ok(node)
    }
}

/// A number as it is written in either language.
pub fn number(written: &str) -> Translated<Term> {
    match written.trim_end_matches(['L', 'l']).parse::<i64>() {
        Ok(whole) => Term::new(Kind::Integer, format!("{whole}L")),
        Err(_) => {
            let double = written.trim_end_matches(['D', 'd']).parse::<f64>().map_err(|_| written.to_owned())?;
            Term::new(Kind::Number, format!("{double}D"))
        }
    }
}
