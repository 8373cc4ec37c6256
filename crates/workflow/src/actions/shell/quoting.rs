//! The quoting of POSIX shells.

use std::collections::VecDeque;

/// What encloses a place in a script, and so how a variable is written there.
#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Command,
    Backquotes,
    SingleQuotes,
    DoubleQuotes,
    Arithmetic,
    /// A here-document, which expands nothing if its end mark is quoted.
    Document {
        expands: bool,
    },
}

/// What encloses the end of `script`, innermost.
pub fn within(script: &str) -> Within {
    let (mut open, mut rest, mut before) = (Vec::new(), script, ' ');
    // The end marks of here-documents: those that begin on the next line, and those that are open.
    let (mut announced, mut marks) = (VecDeque::new(), Vec::new());
    while let Some(character) = rest.chars().next() {
        let inner = open.last().copied().unwrap_or(Within::Command);
        rest = &rest[character.len_utf8()..];
        let is_code = matches!(inner, Within::Command | Within::Backquotes);
        match (inner, character) {
            (_, '\n') if is_code || matches!(inner, Within::Document { .. }) => {
                let mut is_free = is_code;
                loop {
                    if is_free {
                        let Some((mark, expands)) = announced.pop_front() else { break };
                        marks.push(mark);
                        open.push(Within::Document { expands });
                    }
                    let end = rest
                        .split_once('\n')
                        .filter(|(line, _)| marks.last().is_some_and(|mark| mark == line.trim_start_matches('\t')));
                    let Some((_, after)) = end else { break };
                    (rest, is_free, _, _) = (after, true, marks.pop(), open.pop());
                }
            }
            (Within::SingleQuotes, '\'') | (Within::DoubleQuotes, '"') | (Within::Backquotes, '`') => _ = open.pop(),
            (Within::Command | Within::Arithmetic, ')') => _ = open.pop(),
            (Within::SingleQuotes | Within::Document { expands: false }, _) => {}
            (_, '\\') => rest = &rest[rest.chars().next().map_or(0, char::len_utf8)..],
            (_, '$') if rest.starts_with("((") => {
                open.extend([Within::Arithmetic; 2]);
                rest = &rest[2..];
            }
            (_, '$') if rest.starts_with('(') => {
                open.push(Within::Command);
                rest = &rest[1..];
            }
            (Within::Command | Within::Arithmetic, '(') => open.push(inner),
            (_, '`') => open.push(Within::Backquotes),
            _ if !is_code => {}
            (_, '\'') => open.push(Within::SingleQuotes),
            (_, '"') => open.push(Within::DoubleQuotes),
            (_, '#') if before.is_whitespace() => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            (_, '<') if before != '<' && rest.starts_with('<') && !rest.starts_with("<<") => {
                let word = rest[1..].trim_start_matches('-').trim_start_matches([' ', '\t']);
                let length = word.find(|c: char| c.is_whitespace() || ";|&<>)".contains(c)).unwrap_or(word.len());
                let mark = word[..length].replace(['\'', '"', '\\'], "");
                let expands = mark.len() == length;
                announced.push_back((mark, expands));
                rest = &word[length..];
            }
            _ => {}
        }
        before = character;
    }
    open.pop().unwrap_or(Within::Command)
}
