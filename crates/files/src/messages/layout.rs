//! The fields of messages, declared or guessed from a sample, and their decoding.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use arrow::array::{ArrayRef, UInt64Array};
use arrow::datatypes::{DataType, Field};
use chrono_tz::Tz;
use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::PlanContext;
use samovar_step::codes::WIDENED;
use samovar_step::convert::{Conversion, Converted, Rules, text};
use samovar_step::formula::json_path::{self, Turn};
use samovar_step::source::{self, Decoded, ReadContext};
use samovar_step::types::{self, Cast};

use super::cells::Texts;
use super::delimited::Splitter;
use super::{Messages, object};
use crate::codes;
use crate::csv::infer::{Guess, Inferred};

/// Past this the keys are data, as in an object that is keyed by ids.
const MAX_FIELDS: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    Csv(u8),
    /// The whole message is the one field.
    Raw,
}

/// A step's settings.
pub struct Shape<'a> {
    pub syntax: Syntax,
    pub encoding: &'static Encoding,
    pub fields: &'a IndexMap<String, Cast>,
    pub paths: &'a IndexMap<String, String>,
    pub other_fields: Option<bool>,
}

struct Column {
    name: String,
    /// Below its member of the message, or below the message itself.
    member: Option<usize>,
    path: Vec<Turn>,
    conversion: Conversion,
    inferred: Option<Inferred>,
}

pub struct Layout {
    syntax: Syntax,
    encoding: &'static Encoding,
    /// The keys that are read of each object.
    members: Vec<String>,
    by_lower_name: HashMap<String, usize>,
    columns: Vec<Column>,
    /// Whether a key that is not among the members becomes a field.
    takes_others: bool,
    zone: Tz,
}

/// The values of each member, and what is wrong with some messages.
struct Split<'a> {
    members: Vec<Vec<&'a str>>,
    problems: Vec<(usize, Problem)>,
    /// Each key that is not a member, with a row that has it and its value there.
    others: IndexMap<String, (usize, &'a str)>,
}

/// In JSON a number in quotes is text.
fn guess_of(value: &str) -> Guess {
    match (object::cell(value).flatten().map(|cell| Guess::of(cell.as_bytes())), value.starts_with('"')) {
        (None, _) => Guess::Blank,
        (Some(guess @ (Guess::Blank | Guess::Date | Guess::Timestamp | Guess::Instant)), true)
        | (Some(guess), false) => guess,
        _ => Guess::Text,
    }
}

impl Shape<'_> {
    fn takes_others(&self) -> bool {
        self.syntax == Syntax::Json && self.other_fields.unwrap_or(self.fields.is_empty())
    }

    pub fn needs_sample(&self) -> bool {
        self.syntax != Syntax::Raw
            && (self.takes_others()
                || self.fields.is_empty()
                || self.paths.keys().any(|name| !self.fields.contains_key(name)))
    }

    pub fn layout(&self, sample: &Messages, cx: &PlanContext) -> Result<Layout> {
        let (members, by_lower_name, columns) = Default::default();
        let (syntax, encoding, takes_others, zone) = (self.syntax, self.encoding, self.takes_others(), cx.project.zone);
        let mut layout = Layout { syntax, encoding, members, by_lower_name, columns, takes_others, zone };
        if !self.paths.is_empty() && syntax != Syntax::Json || self.fields.len() > 1 && syntax == Syntax::Raw {
            return Err(Problem::new(codes::ONLY_FOR_JSON)
                .at(if self.paths.is_empty() { "fields" } else { "paths" })
                .into());
        }
        let texts = layout.texts(sample);
        let lines = layout.lines(&texts);
        let mut found: Vec<String> = match syntax {
            Syntax::Json if takes_others => {
                let later = cx.widened_fields().filter(|name| !self.paths.contains_key(*name));
                let objects = texts.iter().flatten().map(|text| object::keys(text));
                object::distinct(objects.chain(later.map(|name| vec![name.into()])))
            }
            _ if !self.fields.is_empty() => Vec::new(),
            Syntax::Csv(_) => {
                let mut widths = BTreeMap::<_, usize>::new();
                lines.iter().flatten().for_each(|cells| *widths.entry(cells.len()).or_default() += 1);
                let width = widths.into_iter().max_by_key(|(_, count)| *count).map_or(0, |(width, _)| width);
                (1..=width).map(|number| format!("column{number}")).collect()
            }
            Syntax::Json => Vec::new(),
            Syntax::Raw => vec!["value".to_owned()],
        };
        for name in self.fields.keys().chain(self.paths.keys()) {
            match found.iter().position(|known| names::same(known, name)) {
                Some(place) => found[place] = name.clone(),
                None => found.push(name.clone()),
            }
        }
        if found.is_empty()
            && let Some((_, problem)) = layout.split(&texts, &lines).problems.into_iter().next()
        {
            return Err(problem.at("fields").into());
        } else if found.is_empty() || found.len() > MAX_FIELDS {
            let code = if found.is_empty() { codes::NO_MESSAGE_FIELDS } else { codes::TOO_MANY_KEYS };
            return Err(Problem::new(code).arg("limit", MAX_FIELDS).at("fields").into());
        }
        layout.columns = Problems::gather(found.into_iter().map(|name| self.column(name, &mut layout, cx)))?;

        let split = layout.split(&texts, &lines);
        for index in 0..layout.columns.len() {
            let (values, column) = (layout.values(index, &split, &texts), &mut layout.columns[index]);
            if syntax == Syntax::Json
                && split.problems.len() < values.len()
                && values.iter().all(|value| value.is_empty())
                && cx.widened(&column.name).is_none()
            {
                cx.warn(Problem::new(codes::NEVER_FOUND).arg("count", values.len()).field(&column.name).at("fields"));
            }
            let Some(inferred) = &mut column.inferred else { continue };
            let guess =
                |value: &&str| if syntax == Syntax::Json { guess_of(value) } else { Guess::of(value.as_bytes()) };
            inferred.guess = values.iter().map(guess).fold(Guess::Blank, Guess::or);
            column.conversion.to = cx.widened(&column.name).cloned().unwrap_or_else(|| inferred.guess.data_type());
        }
        Ok(layout)
    }

    fn column(&self, name: String, layout: &mut Layout, cx: &PlanContext) -> Result<Column> {
        let bad_path = |path| Problem::new(codes::BAD_JSON_PATH).arg("path", path).at(format!("paths/{name}"));
        let path =
            self.paths.get(&name).map(|path| json_path::turns(path).ok_or_else(|| bad_path(path))).transpose()?;
        let mut path = path.unwrap_or_else(|| vec![Turn::Member(name.clone())]);
        let member = match path.first().cloned() {
            Some(Turn::Member(key)) => {
                path.remove(0);
                let place = layout.members.iter().position(|known| *known == key).unwrap_or(layout.members.len());
                layout.by_lower_name.entry(key.to_lowercase()).or_insert(place);
                layout.members.extend((place == layout.members.len()).then_some(key));
                Some(place)
            }
            _ => None,
        };
        let declared = self.fields.get(&name).map(|cast| match cast.to.0.is_nested() && self.syntax == Syntax::Json {
            true => cx.conversion(cast),
            false => cx.conversion_from_text(cast),
        });
        let declared = declared.transpose().map_err(|problems| problems.at(&format!("fields/{name}")))?;
        let inferred =
            (declared.is_none() && self.syntax != Syntax::Raw).then_some(Inferred { guess: Guess::Blank, mask: None });
        let conversion = declared.unwrap_or_else(|| Conversion::new(DataType::Utf8, Rules::Exact, layout.zone));
        Ok(Column { name, member, path, conversion, inferred })
    }
}

type Text<'a> = Result<Cow<'a, str>, Problem>;

impl Layout {
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.columns.iter().map(|column| Field::new(&column.name, column.conversion.to.clone(), true))
    }

    pub fn is_inferred(&self, field: usize) -> bool {
        self.columns
            .get(field)
            .is_some_and(|column| column.inferred.is_some() && column.conversion.to != DataType::Utf8)
    }

    /// A message without a value is empty here.
    fn texts<'a>(&self, messages: &'a Messages) -> Vec<Text<'a>> {
        let text = |message: Option<&'a [u8]>| {
            let message = message.unwrap_or_default();
            let message =
                message.strip_prefix("\u{feff}".as_bytes()).filter(|_| self.syntax != Syntax::Raw).unwrap_or(message);
            let text = self.encoding.decode_without_bom_handling_and_without_replacement(message);
            text.ok_or_else(|| Problem::new(codes::WRONG_ENCODING).arg("encoding", self.encoding.name()))
        };
        messages.iter().map(text).collect()
    }

    /// Of CSV, the cells of each message.
    fn lines(&self, texts: &[Text]) -> Vec<Result<Vec<String>, Problem>> {
        let Syntax::Csv(delimiter) = self.syntax else { return Vec::new() };
        let mut splitter = Splitter::new(delimiter);
        texts.iter().map(|text| splitter.split(text.as_ref().map_err(Problem::clone)?)).collect()
    }

    fn split<'a>(&self, texts: &'a [Text], lines: &'a [Result<Vec<String>, Problem>]) -> Split<'a> {
        let mut split = Split {
            members: vec![vec![""; texts.len()]; self.members.len()],
            problems: Vec::new(),
            others: IndexMap::new(),
        };
        for (row, text) in texts.iter().enumerate() {
            let read = match (text, self.syntax, lines.get(row)) {
                (Err(problem), ..) | (.., Some(Err(problem))) => Err(problem.clone()),
                (_, _, Some(Ok(cells))) if cells.len() != self.members.len() => {
                    Err(Problem::new(codes::OTHER_CELL_COUNT)
                        .arg("found", cells.len())
                        .arg("expected", self.members.len()))
                }
                (_, _, Some(Ok(cells))) => {
                    split.members.iter_mut().zip(cells).for_each(|(values, cell)| values[row] = cell);
                    Ok(())
                }
                (Ok(text), Syntax::Json, _) => self.split_object(text, row, &mut split),
                (Ok(text), ..) => {
                    split.members[0][row] = text;
                    Ok(())
                }
            };
            if let Err(problem) = read {
                split.members.iter_mut().for_each(|values| values[row] = "");
                split.others.retain(|_, (own, _)| *own != row);
                split.problems.push((row, problem));
            }
        }
        split
    }

    fn split_object<'a>(&self, text: &'a str, row: usize, split: &mut Split<'a>) -> Result<(), Problem> {
        let (mut next, mut twice) = (0, None);
        let visit = |key: Cow<'a, str>, value: &'a str| {
            // Most messages have their keys in one order.
            let place = match self.members.get(next) {
                Some(expected) if *expected == key => Some(next),
                _ => self.by_lower_name.get(&key.to_lowercase()).map(|like| {
                    self.members[*like..].iter().position(|known| *known == key).map_or(*like, |place| like + place)
                }),
            };
            match place {
                Some(place) => {
                    next = place + 1;
                    let before = std::mem::replace(&mut split.members[place][row], value);
                    twice = twice.take().or((!before.is_empty() && before != value).then_some(key));
                }
                None if self.takes_others && value != "null" => {
                    _ = split.others.entry(key.into_owned()).or_insert((row, value))
                }
                None => {}
            }
        };
        let read = match self.members.is_empty() && !self.takes_others {
            true => serde_json::from_str::<serde::de::IgnoredAny>(text).map(drop),
            false => object::members(text, visit),
        };
        read.map_err(|cause| Problem::because(codes::BAD_JSON_TEXT, cause))?;
        twice.map_or(Ok(()), |key| Err(Problem::new(codes::KEY_TWICE).field(key)))
    }

    fn values<'a>(&self, column: usize, split: &Split<'a>, texts: &'a [Text]) -> Vec<&'a str> {
        let Column { member, path, .. } = &self.columns[column];
        let mut values = match member {
            Some(member) => split.members[*member].clone(),
            None => texts.iter().map(|text| text.as_deref().unwrap_or_default()).collect(),
        };
        if !path.is_empty() || member.is_none() {
            values.iter_mut().for_each(|value| *value = json_path::follow(value, path).unwrap_or_default());
        }
        values
    }

    /// `added` are the fields that follow the messages' own. A message without a value has NULL in those, if `takes_empty`.
    pub fn decode(
        &self,
        messages: &Messages,
        positions: Vec<u64>,
        added: &[ArrayRef],
        takes_empty: bool,
        cx: &ReadContext,
    ) -> Result<Decoded> {
        let is_binary = self.syntax == Syntax::Raw && self.columns[0].conversion.to == DataType::Binary;
        let texts = if is_binary { vec![Ok("".into()); messages.count()] } else { self.texts(messages) };
        let lines = self.lines(&texts);
        let mut split = self.split(&texts, &lines);
        let widened = |name: &str, kind: &DataType, row: usize, value: &str| {
            cx.origins
                .place(Problem::new(WIDENED).arg("type", types::name(kind)).field(name).value(value), positions[row])
        };
        if !split.others.is_empty() {
            let others = split.others.iter().take(MAX_FIELDS);
            return Err(Vec::from_iter(
                others.map(|(key, (row, value))| widened(key, &guess_of(value).data_type(), *row, value)),
            )
            .into());
        }
        split.problems.retain(|(row, _)| !takes_empty || messages.get(*row).is_some());
        let whole = |(row, problem): (usize, Problem)| match messages.get(row) {
            Some(message) => (row, problem.value(String::from_utf8_lossy(message))),
            None => (row, Problem::new(codes::NO_VALUE)),
        };
        let (mut problems, mut columns) =
            (Vec::from_iter(std::mem::take(&mut split.problems).into_iter().map(whole)), Vec::new());
        for &index in &cx.columns {
            let Some(column) = self.columns.get(index) else {
                columns.push(added[index - self.columns.len()].clone());
                continue;
            };
            let (values, to) = (self.values(index, &split, &texts), &column.conversion.to);
            let Converted { array, faults } = if to.is_nested() {
                object::nested(&values, to, self.zone)?
            } else {
                let (mut texts, faults) = if self.syntax == Syntax::Json {
                    object::texts(&values)
                } else {
                    (Texts::new(values.len()), Vec::new())
                };
                for (message, value) in messages.iter().zip(&values).filter(|_| self.syntax != Syntax::Json) {
                    texts.push(message.map(|message| if is_binary { message } else { value.as_bytes() }));
                }
                let cells = texts.cells();
                let mut converted = column.conversion.parse(&cells);
                if let Some((row, wider)) =
                    column.inferred.as_ref().and_then(|own| own.widest(to, &converted.faults, &cells))
                {
                    return Err(widened(&column.name, &wider, row, values[row]).into());
                }
                converted.faults.extend(faults);
                converted
            };
            let problem = |(row, fault): (usize, _)| {
                (
                    row,
                    column
                        .conversion
                        .problem(fault, self.shown(values[row]).unwrap_or_else(|| values[row].to_owned()))
                        .field(&column.name),
                )
            };
            problems.extend(faults.into_iter().map(problem));
            columns.push(array);
        }
        let rows = source::batch(cx.schema.clone(), columns, messages.count())?;
        let mut decoded = Decoded {
            rows,
            positions: UInt64Array::from(positions),
            bad: Vec::new(),
            bytes: messages.bytes.len() as u64,
        };
        let all: Vec<_> = (0..self.columns.len())
            .filter(|_| !problems.is_empty())
            .map(|column| self.values(column, &split, &texts))
            .collect();
        let cells = |row: usize| {
            let added = added.iter().map(|array| array.is_valid(row).then(|| text::shown(array, row, self.zone)));
            all.iter().map(|values| self.shown(values[row])).chain(added).collect()
        };
        decoded.reject(problems, cells).map(|()| decoded)
    }

    fn shown(&self, value: &str) -> Option<String> {
        match self.syntax {
            Syntax::Json => object::cell(value).unwrap_or(Some(value.into())).map(Cow::into_owned),
            _ => Some(value.to_owned()),
        }
    }
}
