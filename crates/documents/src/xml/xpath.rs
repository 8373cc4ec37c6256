//! XPath 1.0 on trees in which a name counts as it is written: a prefix stands for itself, and a default namespace for none.

use std::sync::LazyLock;

use regex::Regex;
use samovar_model::{Problem, Problems, Result};
use sxd_document::QName;
use sxd_document::dom::{ChildOfElement, Document, Element};
use sxd_xpath::nodeset::Node;
use sxd_xpath::{Context, Factory, Value, XPath};

use super::element::escape;
use crate::codes;
use crate::reading::MAX_PATH_BYTES;

/// The trees hold nothing that these could find.
const LACKING: [&str; 4] = ["comment(", "processing-instruction(", "namespace-uri(", "namespace::"];

static PREFIX: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?<prefix>\w[\w.-]*):[\w*]").ok());

pub struct Path<'a> {
    text: &'a str,
    compiled: XPath,
}

fn bad(path: &str, cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::NOT_AN_XPATH, cause).arg("path", path).into()
}

impl<'a> Path<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        if let Some(part) = LACKING.iter().find(|part| text.contains(*part)) {
            return Err(bad(text, format!("`{}` is not available", part.trim_end_matches(['(', ':']))));
        }
        if text.len() > MAX_PATH_BYTES {
            return Err(bad(text, format!("it has over {MAX_PATH_BYTES} bytes")));
        }
        let compiled = Factory::new().build(text.trim()).map_err(|cause| bad(text, cause))?;
        Ok(Self { text, compiled: compiled.ok_or_else(|| bad(text, "it is empty"))? })
    }

    /// Makes its prefixes known.
    pub fn prepare(&self, context: &mut Context) {
        for found in PREFIX.iter().flat_map(|prefix| prefix.captures_iter(self.text)) {
            context.set_namespace(&found["prefix"], &found["prefix"]);
        }
    }

    fn evaluate<'d>(&self, context: &Context<'d>, node: Node<'d>) -> Result<Value<'d>> {
        self.compiled.evaluate(context, node).map_err(|cause| bad(self.text, cause))
    }

    pub fn nodes<'d>(&self, context: &Context<'d>, node: Node<'d>) -> Result<Vec<Node<'d>>> {
        match self.evaluate(context, node)? {
            Value::Nodeset(nodes) => Ok(nodes.document_order()),
            _ => Err(bad(self.text, "it gives a value, and no elements")),
        }
    }

    /// That of the first node that it finds, with the tags if `as_markup`.
    pub fn text<'d>(&self, context: &Context<'d>, node: Node<'d>, as_markup: bool) -> Result<Option<String>> {
        Ok(match self.evaluate(context, node)? {
            Value::Nodeset(nodes) => nodes.document_order_first().map(|first| match first {
                Node::Element(element) if as_markup => markup(element),
                other => other.string_value(),
            }),
            other => Some(other.into_string()),
        })
    }
}

/// The names from the root down, if `rows` is no more than those and no field looks beyond its row, but for the
/// attributes above it.
pub fn streamed<'a>(rows: &str, mut fields: impl Iterator<Item = &'a String>) -> Option<Vec<String>> {
    let stays_inside = |path: &String| {
        let above = path.trim().trim_start_matches("../");
        let starts_anew =
            |(place, _)| !path[..place].ends_with(|last: char| last.is_alphanumeric() || "_.*])".contains(last));
        above.strip_prefix('@').is_some_and(super::element::is_name)
            || !(path.contains("..") || path.contains("::") || path.match_indices('/').any(starts_anew))
    };
    let names = rows.trim().strip_prefix('/').unwrap_or(rows.trim()).split('/');
    (names.clone().all(super::element::is_name) && fields.all(stays_inside)).then(|| names.map(str::to_owned).collect())
}

fn qualified(name: &str) -> QName<'_> {
    let (prefix, local) = name.split_once(':').map_or((None, name), |(prefix, local)| (Some(prefix), local));
    QName::with_namespace_uri(prefix, local)
}

fn written(name: QName) -> String {
    name.namespace_uri().map(|prefix| format!("{prefix}:")).unwrap_or_default() + name.local_part()
}

/// A new last child of `parent`, or the root.
pub fn append<'d>(
    document: Document<'d>,
    parent: Option<&Element<'d>>,
    name: &str,
    attributes: &[(String, String)],
) -> Element<'d> {
    let element = document.create_element(qualified(name));
    for (name, value) in attributes {
        element.set_attribute_value(qualified(name), value);
    }
    let names = attributes.iter().map(|(name, _)| name.as_str()).chain([name]);
    names.filter_map(|name| qualified(name).namespace_uri()).for_each(|prefix| element.register_prefix(prefix, prefix));
    parent.map_or_else(|| document.root().append_child(element), |parent| parent.append_child(element));
    element
}

/// With the namespaces that it has from above.
fn markup(element: Element) -> String {
    fn write(element: Element, inherited: Vec<(String, &str)>, out: &mut String) {
        let name = written(element.name());
        let mut attributes = Vec::from_iter(element.attributes().iter().map(|own| (written(own.name()), own.value())));
        for declaration in inherited {
            if attributes.iter().all(|(name, _)| *name != declaration.0) {
                attributes.push(declaration);
            }
        }
        out.extend(["<", &name]);
        for (name, value) in attributes {
            out.extend([" ", &name, "=\"", &escape(value, true), "\""]);
        }
        if element.children().is_empty() {
            return out.push_str("/>");
        }
        out.push('>');
        for child in element.children() {
            match child {
                ChildOfElement::Element(child) => write(child, Vec::new(), out),
                other => out.extend(other.text().map(|text| escape(text.text(), false))),
            }
        }
        out.extend(["</", &name, ">"]);
    }
    let above = std::iter::successors(Some(element), |element| element.parent()?.element()).skip(1);
    let attributes = above.flat_map(|above| above.attributes()).map(|own| (written(own.name()), own.value()));
    let mut out = String::new();
    write(element, attributes.filter(|(name, _)| name.split(':').next() == Some("xmlns")).collect(), &mut out);
    out
}
