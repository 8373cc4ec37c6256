use std::borrow::Cow;

use arrow::datatypes::DataType;
use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::csv;
use samovar_model::{Problems, Result};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::events::{Event, Events};
use crate::reading::{self, Column, Document, Files, Found, Reader, TextField};

/// Reads XML of any size and shape: a row for each start tag, attribute, text and end tag.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub struct XmlEvents {
    #[serde(flatten)]
    files: Files,
    text_field: Option<TextField>,
    /// Each field and what it holds.
    fields: IndexMap<String, Detail>,
    /// Takes the white space off both ends of a text, and leaves out one that has nothing else.
    #[serde(default)]
    trim: bool,
    /// Keeps the prefixes of names, and gives a row for each namespace that is declared.
    #[serde(default)]
    namespaces: bool,
    /// That of a file which declares none, such as utf-8 or gbk.
    #[serde(default = "csv::utf8")]
    encoding: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "XmlDetail")]
enum Detail {
    /// START_DOCUMENT, START_ELEMENT, NAMESPACE, ATTRIBUTE, CHARACTERS, END_ELEMENT or END_DOCUMENT.
    Event,
    /// That of the element or the attribute.
    Name,
    /// The text, or the attribute's value.
    Value,
    /// The names down to the element, as in `/a/b`.
    Path,
    /// The path of the element's parent.
    ParentPath,
    /// The element's number in its document.
    Id,
    /// The number of the element's parent.
    ParentId,
    /// How deep the element lies. The root is 1.
    Level,
    /// The row's number in its document.
    Number,
    /// The line on which the tag or the text starts.
    Line,
    /// The column in which the tag or the text starts.
    Column,
}

impl Step for XmlEvents {
    const TYPE: &str = "xml-events";
    const TITLE: &str = "XML events";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = reading::OPTIONAL_INPUT;
    const ALIASES: &[&str] = &["XML input stream (StAX)", "XML 输入流"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let columns = Problems::gather(self.fields.iter().map(|(name, detail)| {
            let is_text =
                matches!(detail, Detail::Event | Detail::Name | Detail::Value | Detail::Path | Detail::ParentPath);
            Column::new(name, if is_text { DataType::Utf8 } else { DataType::Int64 }, cx)
        }))?;
        let (details, encoding) = (self.fields.values().copied().collect(), csv::encoding(&self.encoding)?);
        let reader = EventReader { details, trims: self.trim, has_namespaces: self.namespaces, encoding };
        self.files.plan(self.text_field.as_ref(), reader, columns, cx)
    }
}

struct EventReader {
    details: Vec<Detail>,
    trims: bool,
    has_namespaces: bool,
    encoding: &'static Encoding,
}

#[derive(Default)]
struct Open {
    id: u64,
    name: String,
    path: String,
}

impl EventReader {
    fn name<'a>(&self, written: &'a str) -> &'a str {
        written.split_once(':').filter(|_| !self.has_namespaces).map_or(written, |(_, local)| local)
    }
}

impl Reader for EventReader {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()> {
        // The first stands for the document.
        let (mut events, mut open) = (Events::new(document, self.encoding)?, vec![Open::default()]);
        let (mut number, mut last_id) = (0, 0);
        let mut row = |open: &[Open], [line, column]: [u64; 2], event, name: Option<&str>, value: Option<&str>| {
            let level = open.len() - 1;
            let (own, parent) = (&open[level], open[..level].last());
            let count = |count: u64| Some(Cow::from(count.to_string()));
            number += 1;
            let cell = |detail: &Detail| match detail {
                Detail::Event => Some(Cow::Borrowed(event)),
                Detail::Name => name.or(parent.map(|_| own.name.as_str())).map(Cow::from),
                Detail::Value => value.map(Cow::from),
                Detail::Path => Some(own.path.as_str().into()),
                Detail::ParentPath => parent.map(|parent| parent.path.as_str().into()),
                Detail::Id => count(own.id),
                Detail::ParentId => count(parent?.id),
                Detail::Level => count(level as u64),
                Detail::Number => count(number),
                Detail::Line => count(line),
                Detail::Column => count(column),
            };
            found.row(line, self.details.iter().map(cell))
        };
        row(&open, events.place, "START_DOCUMENT", None, None)?;
        while let Some(event) = events.next()? {
            match event {
                Event::Start(name, attributes) => {
                    let (name, above) = (self.name(&name).to_owned(), &open[open.len() - 1].path);
                    last_id += 1;
                    open.push(Open { id: last_id, path: format!("{above}/{name}"), name });
                    row(&open, events.place, "START_ELEMENT", None, None)?;
                    let (declared, own): (Vec<_>, Vec<_>) =
                        attributes.iter().partition(|(name, _)| name.split(':').next() == Some("xmlns"));
                    for (name, uri) in declared.into_iter().filter(|_| self.has_namespaces) {
                        let prefix = name.strip_prefix("xmlns:").unwrap_or_default();
                        row(&open, events.place, "NAMESPACE", Some(prefix), Some(uri))?;
                    }
                    for (name, value) in own {
                        row(&open, events.place, "ATTRIBUTE", Some(self.name(name)), Some(value))?;
                    }
                }
                Event::Text(text) if self.trims && text.trim_ascii().is_empty() => {}
                Event::Text(text) => {
                    let text = if self.trims { text.trim_ascii() } else { &text };
                    row(&open, events.place, "CHARACTERS", None, Some(text))?;
                }
                Event::End => {
                    row(&open, events.place, "END_ELEMENT", None, None)?;
                    open.pop();
                }
            }
            events.release();
        }
        row(&open, events.place, "END_DOCUMENT", None, None)
    }
}
