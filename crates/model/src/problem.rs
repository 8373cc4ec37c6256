//! Errors as data, so that the canvas can mark the place and either language can word the cause.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::codes;

pub type Result<T, E = Problems> = std::result::Result<T, E>;

/// Longer values are cut in messages. The `errors` port carries the whole row.
const SHOWN_CHARACTERS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}

/// A kind of problem and its wording: the cause, then the remedy, with `{arg}` holes.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub id: &'static str,
    pub en: &'static str,
    pub zh: &'static str,
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

/// Declares a crate's problem codes, and `ALL` as the list of them.
#[macro_export]
macro_rules! codes {
    ($($name:ident: $en:literal, $zh:literal;)*) => {
        $(pub const $name: &$crate::Code = &$crate::Code { id: stringify!($name), en: $en, zh: $zh };)*
        pub const ALL: &[&$crate::Code] = &[$($name),*];
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(remote = "Self")]
pub struct Problem {
    #[schemars(with = "String")]
    pub code: &'static Code,
    pub severity: Severity,
    pub args: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The path of the setting, such as `keys/0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    /// The number of the row, where its source has no lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
    /// That of a message, whose topic and partition are then the `file`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// The fields, and the whole English text as `message`.
impl Serialize for Problem {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Worded<'a> {
            #[serde(flatten, with = "Problem")]
            problem: &'a Problem,
            message: String,
        }
        Worded { problem: self, message: self.to_string() }.serialize(serializer)
    }
}

impl Problem {
    pub fn new(code: &'static Code) -> Self {
        Self {
            code,
            severity: Severity::Error,
            args: BTreeMap::new(),
            step: None,
            at: None,
            suggestion: None,
            file: None,
            line: None,
            column: None,
            row: None,
            offset: None,
            field: None,
            value: None,
        }
    }

    /// A failure that a library words for itself.
    pub fn because(code: &'static Code, cause: impl Display) -> Self {
        Self::new(code).arg("cause", cause)
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::because(codes::INTERNAL, cause)
    }

    pub fn cannot_read(path: &Path, cause: impl Display) -> Self {
        Self::because(codes::CANNOT_READ, cause).arg("path", path.display())
    }

    pub fn cannot_write(path: &Path, cause: impl Display) -> Self {
        Self::because(codes::CANNOT_WRITE, cause).arg("path", path.display())
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn arg(mut self, name: &'static str, value: impl Display) -> Self {
        self.args.insert(name, value.to_string());
        self
    }

    pub fn step(self, step: impl Into<String>) -> Self {
        Self { step: Some(step.into()), ..self }
    }

    pub fn at(self, at: impl Into<String>) -> Self {
        Self { at: Some(at.into()), ..self }
    }

    pub fn suggest(self, suggestion: Option<&str>) -> Self {
        Self { suggestion: suggestion.map(str::to_owned), ..self }
    }

    pub fn file(self, file: impl Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    pub fn line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn value(self, value: impl Into<String>) -> Self {
        Self { value: Some(value.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The cause and the remedy, without the place.
    pub fn reason(&self, language: Language) -> String {
        let mut pieces = language.pick(self.code.en, self.code.zh).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.args.get(name)?, rest))) {
                Some((value, rest)) => text.extend([value, rest]),
                None => text.extend(["{", piece]),
            }
        }
        text
    }

    /// The place, the cause and the remedy.
    pub fn text(&self, language: Language) -> String {
        let value = self.value.as_ref().map(|value| {
            let shown: String = value.chars().take(SHOWN_CHARACTERS).collect();
            format!("{shown:?}{}", if shown.len() < value.len() { "…" } else { "" })
        });
        let position = [self.file.clone(), self.line.map(|n| n.to_string()), self.column.map(|n| n.to_string())];
        let position = position.into_iter().flatten().reduce(|left, right| format!("{left}:{right}"));
        let labelled = [
            (("", ""), position),
            (("row ", "行 "), self.row.map(|row| row.to_string())),
            (("offset ", "偏移量 "), self.offset.map(|offset| offset.to_string())),
            (("step ", "步骤 "), self.step.clone()),
            (("setting ", "设置 "), self.at.clone()),
            (("field ", "字段 "), self.field.clone()),
            (("value ", "值 "), value),
        ];
        let place: Vec<_> = labelled
            .into_iter()
            .filter_map(|((en, zh), part)| Some(language.pick(en, zh).to_owned() + &part?))
            .collect();
        let mut text = place.join(language.pick(", ", "，"));
        if !text.is_empty() {
            text.push_str(language.pick(": ", "："));
        }
        text.push_str(&self.reason(language));
        if let Some(name) = &self.suggestion {
            let (before, after) = language.pick((" Did you mean `", "`?"), ("是否要用 `", "`？"));
            let _ = write!(text, "{before}{name}{after}");
        }
        text
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text(Language::En))
    }
}

/// Every problem found, not only the first.
#[derive(Clone, Debug, Default, Serialize, thiserror::Error)]
#[error("{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Problems {
    pub problems: Vec<Problem>,
}

impl Problems {
    pub fn add(&mut self, more: impl Into<Problems>) {
        self.problems.extend(more.into());
    }

    /// The value of `result`, or `None` with its problems kept for later.
    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problems| self.add(problems)).ok()
    }

    /// `value`, unless an error was kept.
    pub fn or<T>(self, value: T) -> Result<T> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }

    /// Every value, or the problems of all that failed.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut problems = Self::default();
        let values = results.into_iter().filter_map(|result| problems.keep(result)).collect();
        problems.or(values)
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    pub fn map(self, change: impl FnMut(Problem) -> Problem) -> Self {
        Self { problems: self.into_iter().map(change).collect() }
    }

    /// Places those that have no setting yet.
    pub fn at(self, at: &str) -> Self {
        self.map(|problem| if problem.at.is_none() { problem.at(at) } else { problem })
    }

    /// Places those that have no step yet.
    pub fn step(self, step: &str) -> Self {
        self.map(|problem| if problem.step.is_none() { problem.step(step) } else { problem })
    }

    pub fn into_first(self) -> Problem {
        self.into_iter().next().unwrap_or_else(|| Problem::internal("a failure without a cause"))
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

impl From<Vec<Problem>> for Problems {
    fn from(problems: Vec<Problem>) -> Self {
        Self { problems }
    }
}

impl IntoIterator for Problems {
    type Item = Problem;
    type IntoIter = std::vec::IntoIter<Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.problems.into_iter()
    }
}
