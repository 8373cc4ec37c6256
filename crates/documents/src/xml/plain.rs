//! Fields whose paths are only names, which are read as the document passes, with no tree.

use samovar_model::Result;

use super::element::is_name;
use super::events::{Event, Events, Tag};
use crate::reading::Found;

/// Such as `a/b`, `a/@id` or `../@id`.
pub struct Plain {
    above: usize,
    names: Vec<String>,
    attribute: Option<String>,
}

impl Plain {
    pub fn new(path: &str) -> Option<Self> {
        let mut steps = Vec::from_iter(path.trim().split('/'));
        let attribute = steps.pop_if(|last| last.starts_with('@')).map(|last| &last[1..]);
        let (up, names) = steps.split_at(steps.iter().take_while(|step| **step == "..").count());
        let is_plain = names.iter().copied().chain(attribute).all(is_name)
            && (up.is_empty() || names.is_empty() && attribute.is_some());
        is_plain.then(|| Self {
            above: up.len(),
            names: names.iter().map(|name| (*name).to_owned()).collect(),
            attribute: attribute.map(str::to_owned),
        })
    }
}

pub fn has_names(tags: &[Tag], names: &[String]) -> bool {
    tags.len() == names.len() && tags.iter().zip(names).all(|((own, _), name)| own == name)
}

/// `rows` are the names from the root down.
pub fn read(rows: &[String], fields: &[Plain], events: &mut Events, found: &mut Found) -> Result<()> {
    let (mut open, mut cells) = (Vec::<Tag>::new(), vec![None::<String>; fields.len()]);
    // The line of the row that is open, and each field whose element is, with that one's depth.
    let (mut line, mut filling) = (None, Vec::new());
    while let Some(event) = events.next()? {
        match event {
            Event::Start(name, attributes) => {
                open.push((name, attributes));
                line = line.or_else(|| has_names(&open, rows).then_some(events.place[0]));
                for (index, field) in fields.iter().enumerate().take_while(|_| line.is_some()) {
                    if cells[index].is_some() || !has_names(&open[rows.len()..], &field.names) {
                        continue;
                    } else if let Some(wanted) = &field.attribute {
                        let mut attributes = open.iter().rev().nth(field.above).into_iter().flat_map(|(_, own)| own);
                        cells[index] = attributes.find(|(name, _)| name == wanted).map(|(_, value)| value.clone());
                    } else {
                        cells[index] = Some(String::new());
                        filling.push((index, open.len()));
                    }
                }
            }
            Event::Text(text) => filling.iter().for_each(|(index, _)| *cells[*index].get_or_insert_default() += &text),
            Event::End => {
                open.pop();
                filling.retain(|(_, depth)| *depth <= open.len());
                if let Some(line) = line.take_if(|_| open.len() < rows.len()) {
                    found.row(line, cells.iter_mut().map(Option::take))?;
                }
            }
        }
        if line.is_none() {
            events.release();
        }
    }
    Ok(())
}
