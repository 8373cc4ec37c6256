//! Cuts a file into the values that are its rows, holding one at a time. It only matches brackets and quotes: whether a
//! value is well formed is found when it is decoded, and concerns that row alone.

use std::io::Read;
use std::ops::Range;

use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::json_path::Turn;

use crate::MAX_ROW_MEGABYTES;
use crate::codes;
use crate::paths::Named;

const READ_BYTES: u64 = 256 << 10;

pub struct Cutter {
    file: Named,
    text: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    at: usize,
    line: u64,
    /// To the rows, as it is written and as it is followed.
    path: (String, Vec<Turn>),
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    /// Each line is a row, so that a broken one leaves the next whole.
    Lines,
    /// Between the file's outermost values.
    Outside,
    /// In the array of rows, before its first or a later one.
    Inside {
        is_first: bool,
    },
    /// After the rows, and so many brackets deep.
    Leaving(usize),
}

impl Cutter {
    pub fn new(file: Named, text: Box<dyn Read + Send>, path: (String, Vec<Turn>)) -> Self {
        Self { file, text, buffer: Vec::new(), at: 0, line: 1, path, state: State::Start }
    }

    fn here(&self, problem: Problem) -> Problems {
        problem.file(&self.file.shown).line(self.line).into()
    }

    fn broken(&self, cause: &str) -> Problems {
        self.here(Problem::because(codes::BAD_JSON, cause))
    }

    /// Drops what has been passed, and reads on. False at the end.
    fn fill(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        if self.buffer.len() > MAX_ROW_MEGABYTES << 20 {
            return Err(self.here(Problem::new(codes::JSON_TOO_LONG).arg("limit", MAX_ROW_MEGABYTES)));
        }
        let read = self.text.by_ref().take(READ_BYTES).read_to_end(&mut self.buffer);
        Ok(read.map_err(|cause| self.file.cannot_unpack(cause))? > 0)
    }

    /// The next byte that is not a space.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(byte) if byte.is_ascii_whitespace() => {
                    (self.at, self.line) = (self.at + 1, self.line + u64::from(byte == b'\n'))
                }
                None if self.fill()? => {}
                found => return Ok(found),
            }
        }
    }

    fn takes(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    /// How far from here the first byte is that `find` stops at, or the end. It is shown each byte once.
    fn until(&mut self, mut find: impl FnMut(&[u8]) -> Option<usize>) -> Result<(usize, bool)> {
        let mut seen = 0;
        loop {
            if let Some(place) = find(&self.buffer[self.at + seen..]) {
                return Ok((seen + place, true));
            }
            seen = self.buffer.len() - self.at;
            if !self.fill()? {
                return Ok((seen, false));
            }
        }
    }

    fn line_length(&mut self) -> Result<usize> {
        Ok(self.until(|bytes| memchr::memchr2(b'\n', b'\r', bytes))?.0)
    }

    /// Passes the next value, and gives its place in the buffer.
    fn value(&mut self) -> Result<Range<usize>> {
        let is_bare = self.peek()?.is_some_and(|first| !b"{[\"".contains(&first));
        let (mut depth, mut is_in_text, mut is_escaped, mut lines) = (0, false, false, 0);
        let is_last = |byte: &u8| {
            match byte {
                _ if is_in_text => {
                    (is_in_text, is_escaped) = (is_escaped || *byte != b'"', !is_escaped && *byte == b'\\')
                }
                b'"' => is_in_text = true,
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b'\n' => lines += 1,
                _ => {}
            }
            depth == 0 && !is_in_text
        };
        let mut is_last = is_last;
        let (length, is_whole) = match is_bare {
            true => self
                .until(|bytes| bytes.iter().position(|byte| b",:]} \t\r\n".contains(byte)))
                .map(|(length, _)| (length, length > 0))?,
            false => self.until(|bytes| bytes.iter().position(&mut is_last).map(|place| place + 1))?,
        };
        if !is_whole {
            return Err(self.broken(if is_bare {
                "a value is missing"
            } else {
                "the value that starts here never ends"
            }));
        }
        (self.at, self.line) = (self.at + length, self.line + lines);
        Ok(self.at - length..self.at)
    }

    /// Goes from the start of an outermost value to that of its rows.
    fn enter(&mut self) -> Result<()> {
        if !self.path.1.is_empty() && self.peek()?.is_some_and(|first| !b"{[".contains(&first)) {
            return Err(self.broken("an object or an array must start here, with no comment or title before it"));
        }
        for turn in self.path.1.clone() {
            let missing =
                |this: &Self| this.here(Problem::new(codes::NO_SUCH_JSON_PATH).arg("path", &this.path.0).at("rows"));
            if !self.takes(if let Turn::Member(_) = turn { b'{' } else { b'[' })?
                || matches!(self.peek()?, Some(b'}' | b']'))
            {
                return Err(missing(self));
            }
            for index in 0.. {
                let is_found = match &turn {
                    Turn::Item(wanted) => *wanted == index,
                    Turn::Member(wanted) => {
                        let key = self.value()?;
                        let key = serde_json::from_slice::<String>(&self.buffer[key]).ok();
                        let key = key.ok_or_else(|| self.broken("a key is not text"))?;
                        self.takes(b':')? && samovar_model::names::same(&key, wanted)
                    }
                };
                if is_found {
                    break;
                } else if self.value().is_ok() && self.takes(b',')? {
                    continue;
                }
                return Err(missing(self));
            }
        }
        Ok(())
    }

    /// A file is one of lines unless its first value is an array, or is spread over several lines.
    fn has_lines(&mut self) -> Result<bool> {
        if !self.path.1.is_empty() || self.peek()? == Some(b'[') {
            return Ok(false);
        }
        let length = self.line_length()?;
        if self.buffer.len() - self.at < length + 3 {
            self.fill()?;
        }
        let (first, rest) = self.buffer[self.at..].split_at(length);
        let next = rest.iter().find(|byte| !b"\r\n".contains(byte));
        Ok(match serde_json::from_slice::<serde::de::IgnoredAny>(first) {
            Ok(_) => true,
            Err(cause) if cause.is_eof() => next == Some(&b'{') && !first.trim_ascii_end().ends_with(b"["),
            // Several values on the line, or none.
            Err(_) => !first.starts_with(b"{") || next == Some(&b'{'),
        })
    }

    /// The next row, and its line.
    pub fn next_row(&mut self) -> Result<Option<(u64, &[u8])>> {
        loop {
            let Some(byte) = self.peek()? else {
                let is_whole = matches!(self.state, State::Start | State::Lines | State::Outside | State::Leaving(0));
                return if is_whole {
                    Ok(None)
                } else {
                    Err(self.broken("the file ends before its brackets are closed"))
                };
            };
            let (line, depth) = (self.line, self.path.1.len());
            self.state = match (self.state, byte) {
                (State::Start, _) if self.has_lines()? => State::Lines,
                (State::Start | State::Leaving(0), _) => State::Outside,
                (State::Lines, _) => {
                    let length = self.line_length()?;
                    self.at += length;
                    return Ok(Some((line, &self.buffer[self.at - length..self.at])));
                }
                (State::Outside, _) => {
                    self.enter()?;
                    if self.takes(b'[')? {
                        State::Inside { is_first: true }
                    } else {
                        let (line, value) = (self.line, self.value()?);
                        self.state = State::Leaving(depth);
                        if self.buffer[value.clone()] == *b"null" {
                            continue;
                        }
                        return Ok(Some((line, &self.buffer[value])));
                    }
                }
                (State::Inside { .. }, b']') => {
                    self.at += 1;
                    State::Leaving(depth)
                }
                (State::Inside { is_first }, _) => {
                    if !is_first && !self.takes(b',')? {
                        return Err(self.broken("a comma is missing"));
                    } else if self.peek()? == Some(b']') {
                        continue;
                    }
                    let (line, value) = (self.line, self.value()?);
                    self.state = State::Inside { is_first: false };
                    return Ok(Some((line, &self.buffer[value])));
                }
                (State::Leaving(depth), b',' | b':' | b']' | b'}') => {
                    self.at += 1;
                    State::Leaving(depth - usize::from(b"]}".contains(&byte)))
                }
                (leaving, _) => self.value().map(|_| leaving)?,
            };
        }
    }
}
