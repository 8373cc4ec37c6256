//! Delimited text on Spark. Its own reader and writer cannot tell a quoted value from a bare one, so they only pass
//! lines, which SQL takes apart and puts together.

use arrow::datatypes::{DataType, Field};
use samovar_model::{Problem, Result};
use samovar_step::spark::{Reading, failure, lacking, parsed, spelling, text};
use samovar_step::{PlanContext, Rows};

use super::Encoder;
use super::decode::{Column, Fields};
use super::dialect::Dialect;
use crate::codes;

/// Fails unless Spark reads the `sample` of each column as we do.
pub fn refuse_samples(fields: &Fields, sample: &[Vec<String>]) -> Result<()> {
    for (Column { name, conversion, inferred }, cells) in fields.columns.iter().zip(sample) {
        let form = match (&conversion.to, conversion.mask()) {
            (_, Some(mask)) => return Err(lacking(mask).field(name).into()),
            (DataType::Utf8, _) => "^[^\n]*$".to_owned(),
            (kind, _) => spelling(kind, inferred.is_some())?,
        };
        let form = regex::Regex::new(&form).map_err(Problem::internal)?;
        if let Some(cell) = cells.iter().find(|cell| !form.is_match(cell)) {
            return Err(lacking(cell.escape_debug()).field(name).into());
        }
    }
    Ok(())
}

/// The fields of each of the `lines`.
pub fn rows(lines: Reading, fields: &Fields, dialect: &Dialect) -> Result<Reading> {
    let (&[delimiter], None, b'\n', false) = (&*dialect.delimiter, dialect.escape, dialect.line_end, dialect.is_padded)
    else {
        return Err(lacking(if dialect.escape.is_some() { "escape" } else { "delimiter" }).into());
    };
    let (width, end, separator) =
        (fields.columns.len(), format!("\\x{delimiter:02x}"), text(&char::from(delimiter).to_string()));
    let (split, quote) =
        (format!("split(line, {})", text(&end)), dialect.quote.map(|quote| char::from(quote).to_string()));
    let cells = match dialect.quote.map(|quote| format!("\\x{quote:02x}")).zip(quote.as_ref()) {
        Some((q, quote)) => {
            let cell = text(&format!("\\G({q}[^{q}]*+(?:{q}{q}[^{q}]*+)*+{q}|(?!{q})[^{end}]*+){end}"));
            format!(
                "if(contains(line, {}), regexp_extract_all(concat(line, {separator}), {cell}), {split})",
                text(quote)
            )
        }
        None => split,
    };
    let has_width = format!(
        "size(cells) = {width} or size(cells) > {width} and forall(slice(cells, {}, size(cells)), cell -> trim(cell) = '')",
        width + 1
    );
    let checked = format!(
        "if(array_join(cells, {separator}) = line and ({has_width}), cells, {})",
        failure(&Problem::new(codes::SPARK_NEEDS_LINES), "line"),
    );
    let unquoted = |index: usize| {
        let cell = format!("cells[{index}]");
        let null = fields.null_text.as_ref().map(|null| format!("when {cell} = {} then null ", text(null)));
        let quoted = quote.as_ref().map_or("false then null".to_owned(), |quote| {
            let (one, two) = (text(quote), text(&quote.repeat(2)));
            format!("startswith({cell}, {one}) then replace(substr({cell}, 2, length({cell}) - 2), {two}, {one})")
        });
        format!("case {}when {quoted} else {cell} end t{index}", null.unwrap_or_default())
    };
    let value = |(index, column): (usize, &Column)| {
        let field = Field::new(&column.name, column.conversion.to.clone(), true);
        parsed(&format!("t{index}"), &field, column.inferred.is_some())
    };
    let values = fields.columns.iter().enumerate().map(value).collect::<Result<Vec<_>>>()?.join(", ");
    let rows =
        format!("select line, {cells} cells from ({}) where line rlike {}", lines.query, text(&format!("[^\\s{end}]")));
    // As a generator it is computed once, and also where no field is read.
    let rows = format!("select explode(array({checked})) cells from ({rows})");
    let texts = Vec::from_iter((0..width).map(unquoted)).join(", ");
    Ok(Reading { query: format!("select {values} from (select {texts} from ({rows}))"), ..lines })
}

impl Encoder {
    /// The input as text, and the line of each such row without its last character.
    pub(super) fn for_spark(&self, input: &Rows, cx: &PlanContext) -> Result<(Rows, String)> {
        if self.for_spreadsheet || self.delimiter.len() > 1 {
            return Err(lacking(if self.for_spreadsheet { "for-spreadsheet" } else { "delimiter" }).into());
        }
        let (separator, null, mut fields, mut cells) =
            (text(&self.delimiter), text(&self.null_text), input.columns(), Vec::new());
        let marks = format!("[\\x{:02x}\\r\\n{}]", self.delimiter.as_bytes()[0], if self.quotes { "\"" } else { "" });
        let needs_quotes = text(&if self.quotes && self.quote_blanks { marks + "|^[ \\t\\f]*$" } else { marks });
        for (index, (_, value)) in fields.iter_mut().enumerate() {
            let (kind, mut cell) = (input.field(index).data_type(), format!("c{index}"));
            if kind.is_floating() {
                // Java spells them otherwise.
                return Err(lacking(samovar_step::types::name(kind)).field(input.field(index).name()).into());
            } else if *kind == DataType::Binary {
                cell = format!("lower(hex({cell}))");
            } else {
                *value = cx.conversion(&DataType::Utf8.into())?.expr(value.clone(), kind)?;
            }
            let cell = if self.quotes {
                let quoted = format!("concat('\"', replace({cell}, '\"', '\"\"'), '\"')");
                format!("if({cell} rlike {needs_quotes} or {cell} = {null}, {quoted}, {cell})")
            } else {
                let problem = Problem::new(codes::NEEDS_QUOTES).field(input.field(index).name());
                format!("if({cell} rlike {needs_quotes}, {}, {cell})", failure(&problem, &cell))
            };
            cells.push(format!("coalesce({cell}, {null})"));
        }
        let mut line = format!("concat_ws({separator}, {})", cells.join(", "));
        if self.quotes {
            let empty = format!("^(?=\\x{:02x}{{{}}}\\z)", self.delimiter.as_bytes()[0], cells.len() - 1);
            line = format!("regexp_replace({line}, {}, '\"\"')", text(&empty));
        }
        Ok((input.clone().project(fields)?, format!("concat({line}, {})", text(self.line_end.trim_end_matches('\n')))))
    }
}
