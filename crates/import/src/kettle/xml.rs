//! A step's XML, which remembers the elements that were asked for. One that was not has no counterpart.

use std::cell::RefCell;
use std::collections::HashSet;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;
use roxmltree::{Document, Node, NodeId};
use samovar_model::{Problem, Result, secrets};

use crate::codes;
use crate::options::{self, Converted};

const MAX_DEPTH: usize = 100;

/// How the tools write that an option is not in use. The last is an empty password.
const OFF: [&str; 9] = ["", "n", "no", "false", "none", "-1", "-2", "-", "encrypted"];

pub type Asked = RefCell<HashSet<NodeId>>;

#[derive(Clone, Copy)]
pub struct Xml<'a> {
    node: Node<'a, 'a>,
    asked: &'a Asked,
}

/// In the encoding that a byte order mark or the XML declaration names, or else in UTF-8. None if it is not in that.
pub fn decoded(bytes: &[u8]) -> Option<String> {
    let declared = match quick_xml::Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoding().and_then(|label| Encoding::for_label(&label.ok()?)),
        _ => None,
    };
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    let (text, _, is_malformed) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    (!is_malformed).then(|| text.into_owned())
}

/// A DTD, and so any entity, is refused.
pub fn parse(text: &str) -> Result<Document<'_>> {
    // That parser recurses, and this one does not. What is malformed is left to the other.
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0_usize);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                return Err(Problem::new(codes::XML_TOO_DEEP).arg("limit", MAX_DEPTH).into());
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    Document::parse(text).map_err(|cause| {
        let (words, place) = (cause.to_string(), cause.pos());
        let problem = Problem::because(codes::BAD_XML, words.split(" at ").next().unwrap_or_default());
        Problem { column: Some(place.col.into()), ..problem.line(place.row.into()) }.into()
    })
}

impl<'a> Xml<'a> {
    pub fn of(node: Node<'a, 'a>, asked: &'a Asked) -> Self {
        Self { node, asked }
    }

    /// `paths` are such as `fields/field`, with `|` between them.
    pub fn all(self, paths: &str) -> Vec<Self> {
        let below = |nodes: Vec<Node<'a, 'a>>, name: &str| {
            nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
        };
        paths
            .split('|')
            .flat_map(|path| path.split('/').fold(vec![self.node], below))
            .map(|node| Self { node, ..self })
            .collect()
    }

    /// For settings that change no row.
    pub fn ignore(self, paths: &str) {
        self.asked
            .borrow_mut()
            .extend(self.all(paths).iter().flat_map(|found| found.node.descendants()).map(|node| node.id()));
    }

    pub fn own_text(self) -> &'a str {
        self.asked.borrow_mut().insert(self.node.id());
        self.node.text().unwrap_or_default()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    /// That of the first which has any.
    pub fn text(self, paths: &str) -> &'a str {
        self.all(paths)
            .into_iter()
            .map(Self::own_text)
            .fold("", |first, text| if first.is_empty() { text } else { first })
    }

    pub fn texts(self, paths: &str) -> Vec<&'a str> {
        self.all(paths).into_iter().map(Self::own_text).collect()
    }

    pub fn needed(self, paths: &str) -> Converted<&'a str> {
        Some(self.text(paths))
            .filter(|text| !text.is_empty())
            .ok_or_else(|| Problem::new(codes::OPTION_NEEDED).arg("name", paths.split('|').next().unwrap_or(paths)))
    }

    pub fn word(self, paths: &str) -> String {
        self.text(paths).trim().to_lowercase()
    }

    pub fn flag(self, paths: &str) -> bool {
        ["y", "yes", "true", "t"].contains(&self.word(paths).as_str())
    }

    /// None if it is empty.
    pub fn number(self, paths: &str) -> Converted<Option<i64>> {
        Some(self.word(paths))
            .filter(|text| !text.is_empty())
            .map(|text| text.parse().map_err(|_| self.lacking(paths)))
            .transpose()
    }

    pub fn lacking(self, paths: &str) -> Problem {
        options::lacking(paths.split('|').next().unwrap_or(paths), &self.text(paths).into())
    }

    /// Fails for the first setting that is in use, but was never asked for.
    pub fn finish(self) -> Converted<()> {
        let is_left = |node: &Node| {
            let is_leaf = node.is_element() && node.first_element_child().is_none();
            is_leaf
                && !self.asked.borrow().contains(&node.id())
                && !OFF.contains(&node.text().unwrap_or_default().trim().to_lowercase().as_str())
        };
        self.node
            .descendants()
            .find(is_left)
            .map_or(Ok(()), |node| Err(options::lacking(node.tag_name().name(), &node.text().into())))
    }

    /// Each setting that has a value, on a line, without passwords.
    pub fn settings(self) -> String {
        let line = |node: Node| {
            let text = node
                .text()
                .filter(|text| node.is_element() && node.first_element_child().is_none() && !text.trim().is_empty())?;
            let mut path = Vec::from_iter(
                node.ancestors().take_while(|above| *above != self.node).map(|above| above.tag_name().name()),
            );
            path.reverse();
            let path = path.join("/");
            let text = if text.starts_with("Encrypted ") {
                secrets::MASK.to_owned()
            } else {
                options::text(&options::masked(&path, &text.into()))?
            };
            Some(format!("{path}: {text}\n"))
                .filter(|_| !["GUI", "xloc", "yloc"].iter().any(|place| path.starts_with(place)))
        };
        self.node.descendants().filter_map(line).collect()
    }
}
