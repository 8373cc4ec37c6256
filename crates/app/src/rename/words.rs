//! A name in a formula or a query.

use samovar_model::template::escaped;
use samovar_model::{names, template};

/// These need backticks to be a name.
const RESERVED: &str = "all and as asc between by case cast cross current_date current_timestamp desc distinct else end except \
    exists false from full group having in inner intersect interval is join left like limit not null on or order right select \
    then true union using when where with";

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// In which a name after a dot is a struct's member.
    Formula,
    Query,
}

/// Functions, types, text and `${...}` keep the word.
pub fn renamed(text: &str, from: &str, to: &str, syntax: Syntax) -> String {
    let is_plain = names::is_word(to) && !to.starts_with(|c: char| c.is_numeric()) && !is_reserved(to);
    let to = if is_plain { to.to_owned() } else { format!("`{}`", escaped(&to.replace('`', "``"))) };
    let (mut renamed, mut done, mut previous) = (String::new(), 0, String::new());
    for (place, word) in template::words(text) {
        let (before, after) = (text[..place.start].trim_end(), text[place.end..].trim_start());
        let is_type = previous.eq_ignore_ascii_case("as") && before.ends_with(['s', 'S']) && after.starts_with(')');
        let is_syntax = is_type || is_reserved(&word) || after.starts_with(['(', '\'', '"']);
        let is_member = syntax == Syntax::Formula && before.ends_with('.');
        if names::same(&word, from) && !is_member && (!is_syntax || text[place.start..].starts_with('`')) {
            renamed.extend([&text[done..place.start], &to]);
            done = place.end;
        }
        previous = word;
    }
    renamed + &text[done..]
}
