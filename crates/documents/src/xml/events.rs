//! A well-formed document as a stream. A DOCTYPE is passed over, so no entity of its own is known and nothing is fetched.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event as Raw};
use samovar_files::MAX_ROW_MEGABYTES;
use samovar_files::csv;
use samovar_model::{Problem, Problems, Result};

use crate::codes;
use crate::reading::{Document, MAX_DEPTH, line_breaks};

/// An element's name and attributes.
pub type Tag = (String, Vec<(String, String)>);

pub enum Event {
    /// With its attributes.
    Start(String, Vec<(String, String)>),
    /// All that stands between two tags.
    Text(String),
    End,
}

/// Knows its line and column, and ends early when too much has been read since a release.
struct Counted<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    place: [u64; 2],
    held: usize,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(out).inspect(|count| self.consume(*count))
    }
}

impl BufRead for Counted<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.held > MAX_ROW_MEGABYTES << 20 { Err(io::ErrorKind::FileTooLarge.into()) } else { self.text.fill_buf() }
    }

    fn consume(&mut self, count: usize) {
        let passed = &self.text.buffer()[..count];
        let last_line = passed.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let (lines, columns) = (line_breaks(passed), last_line.iter().filter(|byte| **byte & 0xc0 != 0x80).count());
        self.place = [self.place[0] + lines, if lines > 0 { 1 } else { self.place[1] } + columns as u64];
        self.held += count;
        self.text.consume(count);
    }
}

pub struct Events<'a> {
    reader: quick_xml::Reader<Counted<'a>>,
    buffer: Vec<u8>,
    /// The tag that ended the last text.
    waiting: Option<(Event, [u64; 2])>,
    depth: usize,
    has_root: bool,
    /// The line and column at which the last event starts.
    pub place: [u64; 2],
}

/// The one that a file's first line names.
fn declared(document: &Document) -> Result<Option<&'static Encoding>> {
    let Document::File(file, _) = document else { return Ok(None) };
    let (document, mut buffer) = (Document::File(file, Default::default()), Vec::new());
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(document.open(UTF_8)?.take(1000)));
    let Ok(Raw::Decl(declaration)) = reader.read_event_into(&mut buffer) else { return Ok(None) };
    let name = declaration.encoding().and_then(Result::ok);
    // What could be read this far without a byte-order mark is not UTF-16, whatever it says.
    name.map(|name| csv::encoding(&String::from_utf8_lossy(&name)).map(Encoding::output_encoding)).transpose()
}

type Cause = Box<dyn std::error::Error>;

fn start(tag: &BytesStart) -> Result<Event, Cause> {
    let attribute = |attribute: Result<quick_xml::events::attributes::Attribute, _>| -> Result<_, Cause> {
        let attribute = attribute.map_err(quick_xml::Error::InvalidAttr)?;
        let value = str::from_utf8(&attribute.value)?.replace("\r\n", " ").replace(['\t', '\r', '\n'], " ");
        Ok((str::from_utf8(attribute.key.0)?.to_owned(), unescape(&value)?.into_owned()))
    };
    let name = str::from_utf8(tag.name().0)?;
    if !super::element::is_name(name) {
        return Err(format!("`{name}` is no name for an element; write a `<` in text as &lt;").into());
    }
    Ok(Event::Start(name.to_owned(), tag.attributes().map(attribute).collect::<Result<_, _>>()?))
}

impl<'a> Events<'a> {
    /// `encoding` is that of a file which declares none.
    pub fn new(document: &'a Document, encoding: &'static Encoding) -> Result<Self> {
        let text = BufReader::new(document.open(declared(document)?.unwrap_or(encoding))?);
        let mut reader = quick_xml::Reader::from_reader(Counted { text, place: [1, 1], held: 0 });
        reader.config_mut().expand_empty_elements = true;
        Ok(Self { reader, buffer: Vec::new(), waiting: None, depth: 0, has_root: false, place: [1, 1] })
    }

    /// Says that what has been read is no longer held.
    pub fn release(&mut self) {
        self.reader.get_mut().held = 0;
    }

    pub fn next(&mut self) -> Result<Option<Event>> {
        if let Some((tag, place)) = self.waiting.take() {
            self.place = place;
            return Ok(Some(tag));
        }
        let (mut text, first) = (String::new(), self.reader.get_ref().place);
        let tag = self.next_tag(&mut text).map_err(|cause| self.blame(&cause))?;
        if self.depth > MAX_DEPTH {
            return Err(Problem::new(codes::NESTED_TOO_DEEP).arg("limit", MAX_DEPTH).line(self.place[0]).into());
        } else if text.is_empty() {
            return Ok(tag);
        }
        self.waiting = tag.map(|tag| (tag, std::mem::replace(&mut self.place, first)));
        Ok(Some(Event::Text(text)))
    }

    fn blame(&self, cause: &Cause) -> Problems {
        let [line, column] = self.place;
        if self.reader.get_ref().held > MAX_ROW_MEGABYTES << 20 {
            return Problem::new(codes::XML_PART_TOO_LARGE).arg("limit", MAX_ROW_MEGABYTES).line(line).into();
        }
        let cause = cause.to_string();
        let hint = if cause.to_lowercase().contains("utf-8") { "; set `encoding` to that of the file" } else { "" };
        Problem::because(codes::MALFORMED_XML, cause + hint).arg("line", line).arg("column", column).into()
    }

    /// Adds what stands before it to `text`.
    fn next_tag(&mut self, text: &mut String) -> Result<Option<Event>, Cause> {
        loop {
            self.buffer.clear();
            self.place = self.reader.get_ref().place;
            match self.reader.read_event_into(&mut self.buffer)? {
                Raw::Start(_) if self.depth == 0 && self.has_root => return Err("there is a second root".into()),
                Raw::Start(tag) | Raw::Empty(tag) => {
                    (self.depth, self.has_root) = (self.depth + 1, true);
                    return start(&tag).map(Some);
                }
                Raw::End(_) => {
                    self.depth -= 1;
                    return Ok(Some(Event::End));
                }
                Raw::Text(part) => text.push_str(&part.xml10_content()?),
                Raw::CData(part) => text.push_str(&part.xml10_content()?),
                Raw::GeneralRef(reference) => match (reference.resolve_char_ref()?, reference.decode()?) {
                    (Some(character), _) => text.push(character),
                    (None, name) => text.push_str(
                        resolve_xml_entity(&name)
                            .ok_or_else(|| format!("&{name}; is not one of XML's five entities"))?,
                    ),
                },
                Raw::Eof if self.depth > 0 => return Err("it ends before its elements do".into()),
                Raw::Eof if !self.has_root => return Err("it has no element".into()),
                Raw::Eof => return Ok(None),
                Raw::Comment(_) | Raw::Decl(_) | Raw::PI(_) | Raw::DocType(_) => {}
            }
            if self.depth == 0 && !std::mem::take(text).trim().is_empty() {
                return Err("text stands outside the root element".into());
            }
        }
    }
}
