use samovar_hive::script;
use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::layout::{self, Layout};
use crate::codes;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TextSettings {
    /// One character; `\t` and `\u0001` stand for those. If unset, the table's, and for a new one `\u0001`.
    #[schemars(extend("examples" = ["\\u0001", "\\t", ",", "|"]))]
    delimiter: Option<String>,
    /// If unset, the table's, and for a new one utf-8. A character that it lacks makes a bad row.
    #[schemars(extend("examples" = ["utf-8", "gbk"]))]
    encoding: Option<String>,
    /// A value that equals this is written as NULL, and a new table marks NULL with it. If unset, a value that equals the table's marker makes a bad row.
    #[schemars(extend("examples" = ["\\N"]))]
    pub(super) null_text: Option<String>,
    /// What is done with a delimiter inside a value. If unset, it makes a bad row.
    pub(super) on_delimiter: Option<Rule>,
    /// What replaces such a delimiter.
    #[serde(default = "space")]
    pub(super) delimiter_replacement: String,
    /// What is done with a line break inside a value. If unset, it makes a bad row.
    pub(super) on_line_break: Option<Rule>,
    /// What replaces such a line break.
    #[serde(default = "space")]
    pub(super) line_break_replacement: String,
}

fn space() -> String {
    " ".to_owned()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// It is written. Hive will then read shifted columns or extra rows.
    Keep,
    /// It is left out.
    Remove,
    /// It is replaced.
    Replace,
}

impl TextSettings {
    fn delimiter(&self) -> Result<Option<char>> {
        let Some(text) = &self.delimiter else { return Ok(None) };
        match script::unescaped(text).as_bytes() {
            [byte] if !byte.is_ascii_alphanumeric() && !b"\r\n\\\x02\x03".contains(byte) => Ok(Some(char::from(*byte))),
            _ => Err(Problem::new(codes::BAD_DELIMITER).value(text).at("text/delimiter").into()),
        }
    }

    /// `base`, with what is set here.
    fn over(&self, mut base: Layout) -> Result<Layout> {
        base.delimiters[0] = self.delimiter()?.unwrap_or(base.delimiters[0]);
        if let Some(name) = &self.encoding {
            base.encoding = layout::encoding(name).map_err(|problems| problems.at("text/encoding"))?.name().to_owned();
        }
        Ok(base)
    }

    pub fn for_new_table(&self) -> Result<Layout> {
        let usual = self.over(Layout::default())?;
        let null_text = self.null_text.clone().unwrap_or(usual.null_text.clone());
        if null_text.contains([usual.delimiters[0], '\r', '\n']) {
            return Err(Problem::new(samovar_files::codes::BAD_NULL_TEXT).at("text/null-text").into());
        }
        Ok(Layout { null_text, ..usual })
    }

    /// Hive reads by the table's settings, whatever was written.
    pub fn agree_with(&self, table: &Layout) -> Result<()> {
        let own = self.over(table.clone())?;
        let differs =
            |at, value: String| Err(Problem::new(codes::OTHER_TEXT_SETTING).arg("known", value).at(at).into());
        if own.delimiters != table.delimiters {
            return differs("text/delimiter", table.delimiters[0].escape_default().to_string());
        } else if own.encoding != table.encoding {
            return differs("text/encoding", table.encoding.clone());
        } else if table.header_lines > 0 {
            return Err(Problem::new(codes::TEXT_PROPERTY).arg("name", "skip.header.line.count").at("table").into());
        }
        let replacements = [
            (&self.delimiter_replacement, "text/delimiter-replacement"),
            (&self.line_break_replacement, "text/line-break-replacement"),
        ];
        let rules = [self.on_delimiter, self.on_line_break].into_iter().zip(replacements);
        let is_unsafe =
            |text: &str| text.bytes().any(|byte| b"\r\n".contains(&byte) || table.separators().contains(&byte));
        match rules.into_iter().find(|(rule, (text, _))| *rule == Some(Rule::Replace) && is_unsafe(text)) {
            Some((_, (_, at))) => Err(Problem::new(codes::BAD_REPLACEMENT).at(at).into()),
            None => Ok(()),
        }
    }
}
