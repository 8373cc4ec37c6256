//! Where Spark's tokens differ from the tokenizer's: escapes in text, raw text, and the type suffix of a number.

use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

/// Each suffix of a number, and the type that it gives.
pub const SUFFIXES: [(&str, &str); 5] =
    [("BD", ""), ("D", "double"), ("F", "float"), ("S", "smallint"), ("Y", "tinyint")];

/// `written` must still hold its escapes, and its white space.
pub fn as_spark_reads(written: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let mut tokens: Vec<TokenWithSpan> = Vec::with_capacity(written.len());
    for mut next in written {
        let quote = if matches!(next.token, Token::DoubleQuotedString(_)) { '"' } else { '\'' };
        match (tokens.last_mut().map(|last| &mut last.token), &mut next.token) {
            (Some(Token::Word(prefix)), Token::SingleQuotedString(_) | Token::DoubleQuotedString(_))
                if prefix.quote_style.is_none() && prefix.value.eq_ignore_ascii_case("r") =>
            {
                tokens.pop();
            }
            (_, Token::SingleQuotedString(text) | Token::DoubleQuotedString(text)) => *text = unescaped(text, quote),
            (_, Token::Word(name)) if name.quote_style.is_some() => name.value = name.value.replace("``", "`"),
            (Some(Token::Number(digits, false)), Token::Word(word))
                if SUFFIXES.iter().any(|(suffix, _)| word.value.eq_ignore_ascii_case(suffix)) =>
            {
                digits.push_str(&word.value.to_uppercase());
                continue;
            }
            _ => {}
        }
        tokens.push(next);
    }
    tokens
}

fn unescaped(written: &str, quote: char) -> String {
    // In UTF-16, since two `\u` escapes may spell one character.
    let (mut units, mut rest) = (Vec::new(), written.chars());
    while let Some(mut character) = rest.next() {
        if character == '\\' {
            let text = rest.as_str();
            let number = |digits: Option<&str>, radix| {
                u32::from_str_radix(digits.filter(|digits| !digits.starts_with('+'))?, radix).ok()
            };
            let (code, length) = match text.as_bytes().first() {
                Some(b'u') => (number(text.get(1..5), 16), 5),
                Some(b'U') => (number(text.get(1..9), 16), 9),
                Some(b'0' | b'1') => (number(text.get(..3), 8), 3),
                _ => (None, 0),
            };
            if let Some(code) = code {
                match char::from_u32(code) {
                    Some(whole) => units.extend_from_slice(whole.encode_utf16(&mut [0; 2])),
                    None => units.push(u16::try_from(code).unwrap_or(0xfffd)),
                }
                rest = text[length..].chars();
                continue;
            }
            character = match rest.next().unwrap_or('\\') {
                '0' => '\0',
                'b' => '\x08',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'Z' => '\x1a',
                // These keep their backslash for `like`.
                wildcard @ ('%' | '_') => {
                    units.push(b'\\'.into());
                    wildcard
                }
                other => other,
            };
        } else if character == quote {
            rest.next();
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
