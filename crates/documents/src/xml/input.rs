use std::collections::HashMap;

use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::csv;
use samovar_model::{Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use sxd_document::Package;
use sxd_document::dom::Element;
use sxd_xpath::Context;
use sxd_xpath::nodeset::Node;

use super::events::{Event, Events, Tag};
use super::plain::{self, Plain};
use super::xpath::{self, Path};
use crate::reading::{self, Column, Document, Files, Found, Reader, TextField};

/// A tree frees nothing until it is dropped, so one that is streamed through is begun anew after so many bytes.
const TREE_BYTES: usize = 256 << 10;

/// Reads XML from files or from a field: a row for each element that an XPath finds.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub struct XmlInput {
    #[serde(flatten)]
    files: Files,
    text_field: Option<TextField>,
    /// The XPath of the rows, such as `/orders/order`. Names are written as in the document, with or without a prefix.
    rows: String,
    /// Each field and its XPath from the row, such as `name`, `@id` or `../@date`. `$id` is the text of an earlier field.
    fields: IndexMap<String, String>,
    /// The types of the fields that are not text.
    #[serde(default)]
    types: IndexMap<String, Cast>,
    /// The fields that hold their element as XML, and not only its text.
    #[serde(default)]
    markup: Vec<String>,
    /// That of a file which declares none, such as utf-8 or gbk.
    #[serde(default = "csv::utf8")]
    encoding: String,
}

impl Step for XmlInput {
    const TYPE: &str = "xml-input";
    const TITLE: &str = "XML input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = reading::OPTIONAL_INPUT;
    const ALIASES: &[&str] = &["Get data from XML", "XPath", "XML 文件输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let own = |(name, path): (&String, &String)| (name.clone(), if path.is_empty() { name } else { path }.clone());
        let fields = IndexMap::<_, _>::from_iter(self.fields.iter().map(own));
        let paths = fields.iter().map(|(name, path)| (format!("fields/{name}"), path));
        let paths = [("rows".to_owned(), &self.rows)].into_iter().chain(paths);
        Problems::gather(paths.map(|(at, path)| Path::new(path).map(drop).map_err(|problems| problems.at(&at))))?;
        let find = |name: &String| names::find(name, fields.keys().map(String::as_str), UNKNOWN_FIELD);
        let markup = Problems::gather(self.markup.iter().map(find)).map_err(|problems| problems.at("markup"))?;
        let (streamed, encoding) = (xpath::streamed(&self.rows, fields.values()), csv::encoding(&self.encoding)?);
        let reader = XmlReader { rows: self.rows.clone(), fields, markup, streamed, encoding };
        self.files.plan(self.text_field.as_ref(), reader, Column::all(self.fields.keys(), &self.types, cx)?, cx)
    }
}

struct XmlReader {
    rows: String,
    fields: IndexMap<String, String>,
    markup: Vec<usize>,
    streamed: Option<Vec<String>>,
    encoding: &'static Encoding,
}

impl Reader for XmlReader {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()> {
        let paths = self.fields.values().map(|path| Path::new(path)).collect::<Result<Vec<_>>>()?;
        let mut events = Events::new(document, self.encoding)?;
        let Some(names) = &self.streamed else { return self.read_whole(&paths, &mut events, found) };
        let plain: Option<Vec<_>> = self.fields.values().map(|path| Plain::new(path)).collect();
        if let Some(fields) = plain.filter(|_| self.markup.is_empty()) {
            return plain::read(names, &fields, &mut events, found);
        }
        let mut above = Vec::new();
        while self.read_some(names, &paths, &mut above, &mut events, found)? {}
        Ok(())
    }
}

fn context<'d>(paths: &[Path]) -> Context<'d> {
    let mut context = Context::new();
    paths.iter().for_each(|path| path.prepare(&mut context));
    context
}

/// About what an element with these takes.
fn size(attributes: &[(String, String)]) -> usize {
    100 + attributes.iter().map(|(_, value)| value.len()).sum::<usize>()
}

/// Reads on until `element` ends, and shows `visit` each that is added to it, with its line. Gives about their size.
fn fill<'d>(element: Element<'d>, events: &mut Events, mut visit: impl FnMut(Element<'d>, u64)) -> Result<usize> {
    let (document, mut open, mut bytes) = (element.document(), vec![element], 0);
    while let Some(parent) = open.last() {
        match events.next()? {
            Some(Event::Start(name, attributes)) => {
                let child = xpath::append(document, Some(parent), &name, &attributes);
                bytes += size(&attributes);
                visit(child, events.place[0]);
                open.push(child);
            }
            Some(Event::Text(text)) => {
                bytes += text.len();
                parent.append_child(document.create_text(&text));
            }
            Some(Event::End) | None => _ = open.pop(),
        }
    }
    Ok(bytes)
}

impl XmlReader {
    fn cells<'d>(&self, paths: &[Path], context: &mut Context<'d>, row: Node<'d>) -> Result<Vec<Option<String>>> {
        let has_variables = self.fields.values().any(|path| path.contains('$'));
        let cell = |(index, (name, path)): (usize, (&String, &Path))| {
            let text = path.text(context, row, self.markup.contains(&index))?;
            if has_variables {
                context.set_variable(name.as_str(), text.clone().unwrap_or_default());
            }
            Ok(text)
        };
        self.fields.keys().zip(paths).enumerate().map(cell).collect()
    }

    fn read_whole(&self, paths: &[Path], events: &mut Events, found: &mut Found) -> Result<()> {
        let (package, rows) = (Package::new(), Path::new(&self.rows)?);
        let (document, mut context, mut lines) = (package.as_document(), context(paths), HashMap::new());
        while let Some(Event::Start(name, attributes)) = events.next()? {
            let root = xpath::append(document, None, &name, &attributes);
            fill(root, events, |element, line| _ = lines.insert(element, line))?;
        }
        rows.prepare(&mut context);
        for row in rows.nodes(&context, document.root().into())? {
            let element = row.element().or_else(|| row.parent()?.element());
            let line = element.and_then(|element| lines.get(&element).copied()).unwrap_or(1);
            found.row(line, self.cells(paths, &mut context, row)?)?;
        }
        Ok(())
    }

    /// Holds one row at a time, below the elements that are open `above` it. False at the document's end.
    fn read_some(
        &self,
        names: &[String],
        paths: &[Path],
        above: &mut Vec<Tag>,
        events: &mut Events,
        found: &mut Found,
    ) -> Result<bool> {
        let package = Package::new();
        let (document, mut context, mut open, mut bytes) = (package.as_document(), context(paths), Vec::new(), 0);
        while bytes < TREE_BYTES {
            events.release();
            match events.next()? {
                Some(Event::Start(name, attributes)) => above.push((name, attributes)),
                Some(Event::End) => _ = above.pop(),
                Some(Event::Text(_)) => continue,
                None => return Ok(false),
            }
            if plain::has_names(above, names) {
                for (name, attributes) in &above[open.len()..] {
                    open.push(xpath::append(document, open.last(), name, attributes));
                    bytes += size(attributes);
                }
                let (row, line) = (open[above.len() - 1], events.place[0]);
                bytes += fill(row, events, |_, _| {})?;
                found.row(line, self.cells(paths, &mut context, row.into())?)?;
                above.pop();
            }
            open.drain(above.len().min(open.len())..).for_each(|closed: Element| closed.remove_from_parent());
        }
        Ok(true)
    }
}
