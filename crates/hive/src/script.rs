//! Hive's SQL as text: its statements, its words and its literals.

use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::template::Quoting;

/// Words, quoted texts with their quotes, comments, and single other characters. Together they are all of `sql`.
fn pieces(mut sql: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_letter = |character: char| character.is_alphanumeric() || character == '_';
        let end = match sql.chars().next()? {
            _ if sql.starts_with("--") => sql.find('\n'),
            _ if sql.starts_with("/*") => sql.find("*/").map(|start| start + 2),
            '`' => sql[1..].replace("``", "__").find('`').map(|at| at + 2),
            quote @ ('\'' | '"') => {
                let mut is_escaped = false;
                let closes = |character| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && character == '\\';
                    !was_escaped && character == quote
                };
                sql[1..].find(closes).map(|at| at + 2)
            }
            first if is_letter(first) => sql.find(|character| !is_letter(character)),
            first => Some(first.len_utf8()),
        };
        let piece;
        (piece, sql) = sql.split_at(end.unwrap_or(sql.len()));
        Some(piece)
    })
}

/// Without spaces and comments.
pub fn tokens(sql: &str) -> Vec<&str> {
    pieces(sql)
        .filter(|piece| !piece.trim().is_empty() && !piece.starts_with("--") && !piece.starts_with("/*"))
        .collect()
}

/// The server takes one at a time, and no comment before `set`. Hints stay.
pub fn statements(mut script: &str) -> Vec<String> {
    let mut all = Vec::new();
    while !script.is_empty() {
        let (mut statement, mut used) = (String::new(), 0);
        for piece in pieces(script) {
            let is_comment = piece.starts_with("--") || (piece.starts_with("/*") && !piece.starts_with("/*+"));
            // A value such as `/data/*` opens no comment.
            let is_value = verb(&statement) == "set" && !statement.ends_with(char::is_whitespace);
            let piece = if is_comment && is_value { piece.split(';').next().unwrap_or(piece) } else { piece };
            used += piece.len();
            if piece == ";" {
                break;
            }
            statement.push_str(if is_comment && !is_value { " " } else { piece });
            if is_comment && is_value && script[used..].starts_with(';') {
                break;
            }
        }
        script = &script[used..];
        all.extend(Some(statement.trim().trim_start_matches('\u{feff}').to_owned()).filter(|text| !text.is_empty()));
    }
    all
}

/// The first word, in lower case.
pub fn verb(statement: &str) -> String {
    let start = statement.trim_start_matches(|character: char| !character.is_alphabetic());
    start.chars().take_while(|character| character.is_alphabetic()).take(16).collect::<String>().to_lowercase()
}

/// The statements of a setting, with their parameters. Hive's own, as in `${hivevar:day}`, are left to it.
pub fn filled(script: &str, parameters: &Parameters) -> Result<Vec<String>> {
    let spared = ["hivevar", "hiveconf"].iter().fold(script.to_owned(), |script, kind| {
        script
            .replace(&format!("$${{{kind}:"), &format!("${{{kind}:"))
            .replace(&format!("${{{kind}:"), &format!("$${{{kind}:"))
    });
    Ok(statements(&parameters.fill(&spared, Quoting::Hive)?))
}

/// For a statement that only reads, one that gives its columns at little cost.
pub fn describing(statement: &str) -> Option<String> {
    let (mut depth, mut at) = (0, 0);
    match verb(statement).as_str() {
        "show" | "describe" | "desc" => return Some(statement.to_owned()),
        "select" | "values" | "from" if !tokens(statement).iter().any(|word| word.eq_ignore_ascii_case("insert")) => {}
        // Hive has no `with` inside a subquery.
        "with" => {
            let is_main = |piece: &&str| {
                depth += i32::from(*piece == "(") - i32::from(*piece == ")");
                let is_verb = depth == 0 && ["select", "insert", "from"].contains(&piece.to_lowercase().as_str());
                at += if is_verb { 0 } else { piece.len() };
                is_verb
            };
            pieces(statement).find(is_main).filter(|verb| verb.eq_ignore_ascii_case("select"))?;
        }
        _ => return None,
    }
    Some(format!("{}select * from (\n{}\n) q limit 0", &statement[..at], &statement[at..]))
}

pub fn name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

pub fn literal(text: &str) -> String {
    // Old Hive knows no doubled quote. A `$` could start one of the server's variables.
    let escape = |(at, character): (usize, char)| match character {
        '\\' | '\'' => format!("\\{character}"),
        '\0'..' ' | ';' => format!("\\{:03o}", character as u8),
        '$' if text[at..].starts_with("${") => "\\044".to_owned(),
        _ => character.to_string(),
    };
    format!("'{}'", text.char_indices().map(escape).collect::<String>())
}

/// What a token stands for: a name without its backticks, or the text of a literal.
pub fn unquoted(token: &str) -> String {
    let inner = token.get(1..token.len().max(2) - 1).unwrap_or_default();
    match token.chars().next() {
        Some('`') => inner.replace("``", "`"),
        Some('\'' | '"') => unescaped(inner),
        _ => token.to_owned(),
    }
}

/// With `\t`, `\001` and `\u0001` as their characters.
pub fn unescaped(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, rest)) = text.split_once('\\').filter(|(_, rest)| !rest.is_empty()) {
        let code = |digits: Option<&str>, radix| char::from_u32(u32::from_str_radix(digits?, radix).ok()?);
        let (character, length) = match rest.chars().next().unwrap_or_default() {
            'u' if let Some(character) = code(rest.get(1..5), 16) => (character, 5),
            _ if let Some(character) = code(rest.get(..3), 8) => (character, 3),
            't' => ('\t', 1),
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            other => (other, other.len_utf8()),
        };
        plain.push_str(before);
        plain.push(character);
        text = &rest[length..];
    }
    plain + text
}
