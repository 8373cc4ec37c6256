//! The lines of a text table, as Spark's SQL reads and spells them.

use arrow::datatypes::{DataType, Field};
use encoding_rs::UTF_8;
use samovar_files::fit::Times;
use samovar_files::spark::{Clock, decoded};
use samovar_model::{Problem, Result};
use samovar_step::declared::{self, Limit};
use samovar_step::spark::{failure, lacking, parsed, text};

use super::settings::Rule;
use super::{Layout, Speller};
use crate::codes;
use crate::table::Column;

impl Layout {
    fn refuse_for_spark(&self) -> Result<()> {
        match (self.escape, self.header_lines) {
            (Some(_), _) => Err(lacking("ESCAPED BY").into()),
            (_, 1..) => Err(lacking("skip.header.line.count").into()),
            _ if self.encoding != UTF_8.name() => Err(lacking(&self.encoding).into()),
            _ => Ok(()),
        }
    }

    /// The `columns` of each line of `view`, followed by the values `keys`.
    pub fn query_for_spark(&self, view: &str, columns: &[Column], keys: Vec<String>) -> Result<String> {
        self.refuse_for_spark()?;
        let cell = |index: usize| format!("nullif(get(cells, {index}), {}) t{index}", text(&self.null_text));
        let value = |(index, Column { field, .. }): (usize, &Column)| match declared::limit(field) {
            Some(Limit::Char(_)) => Ok(format!("rtrim(t{index})")),
            _ => parsed(&format!("t{index}"), field, false),
        };
        let values = [columns.iter().enumerate().map(value).collect::<Result<_>>()?, keys].concat().join(", ");
        let cells =
            format!("split({}, {})", decoded("value", UTF_8), text(&format!("\\x{:02x}", self.delimiters[0] as u8)));
        let texts = Vec::from_iter((0..columns.len()).map(cell)).join(", ");
        Ok(format!("select {values} from (select {texts} from (select {cells} cells from {view}))"))
    }
}

impl Speller {
    /// The line of a row whose first fields are `columns`.
    pub fn for_spark(&self, columns: &[Field], clock: Clock) -> Result<String> {
        let (Layout { delimiters: [delimiter, ..], null_text, .. }, settings) = (&self.layout, &self.settings);
        self.layout.refuse_for_spark()?;
        let (null, of_delimiter) = (text(null_text), format!("\\x{:02x}", *delimiter as u8));
        let rules = [
            (settings.on_delimiter, of_delimiter.as_str(), &settings.delimiter_replacement, codes::DELIMITER_IN_VALUE),
            (settings.on_line_break, r"[\r\n]", &settings.line_break_replacement, codes::LINE_BREAK_IN_VALUE),
        ];
        let cell = |(index, column): (usize, &Field)| {
            let value = clock.stored(&format!("c{index}"), column, Times::AsText)?;
            let mut cell = match column.data_type() {
                DataType::Binary => format!("replace(base64({value}), '\\r\\n')"),
                kind if kind.is_nested() => {
                    return Err(lacking(samovar_step::types::name(kind)).field(column.name()).into());
                }
                _ => format!("cast({value} as string)"),
            };
            let unless = |is_bad: String, problem: Problem, cell: &str| {
                format!("if({is_bad}, {}, {cell})", failure(&problem.field(column.name()), &format!("c{index}")))
            };
            let plain = cell.clone();
            for (rule, marks, replacement, code) in rules {
                let replaced = |by: &str| format!("regexp_replace({cell}, {}, {})", text(marks), text(by));
                cell = match rule {
                    None => unless(
                        format!("{plain} rlike {}", text(marks)),
                        Problem::new(code).arg("character", marks),
                        &cell,
                    ),
                    Some(Rule::Remove) => replaced(""),
                    Some(Rule::Replace) => replaced(&replacement.replace('\\', "\\\\").replace('$', "\\$")),
                    Some(Rule::Keep) => return Err(lacking("keep").into()),
                };
            }
            if settings.null_text.as_ref() != Some(null_text) {
                cell = unless(format!("{cell} = {null}"), Problem::new(codes::READ_AS_NULL), &cell);
            }
            let meant = settings.null_text.as_ref().map(|own| format!("{plain} = {}", text(own)));
            Ok(meant.map_or(format!("coalesce({cell}, {null})"), |meant| {
                format!("if({meant}, {null}, coalesce({cell}, {null}))")
            }))
        };
        let cells = columns.iter().enumerate().map(cell).collect::<Result<Vec<_>>>()?;
        Ok(format!("concat_ws({}, {})", text(&delimiter.to_string()), cells.join(", ")))
    }
}
