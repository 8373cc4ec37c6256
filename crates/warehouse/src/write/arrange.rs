//! From the values of a table's columns to the rows that its writer takes.

use arrow::array::ArrayRef;
use arrow::datatypes::Schema;
use samovar_files::fit::{self, Times};
use samovar_model::{Problems, Result};
use samovar_step::Rows;
use samovar_step::plan::{Expr, literal};

use super::encoding::Encoding;
use super::handover::Handover;
use super::sink::{Level, Source};
use crate::catalog::Found;
use crate::hudi::Loading;
use crate::table::{Column, Table};

/// The rows; the columns of the files; and where each level of a partition comes from.
type Arranged = (Rows, Schema, Vec<Level>);

pub struct Mapped<'a> {
    /// The columns that fields fill, the dynamic keys last. Each value has its column's plain type, but may not yet fit.
    pub values: Vec<(&'a Column, Expr)>,
    /// For each of the table's keys its value, or `None` where each row has its own.
    pub fixed: Vec<Option<ArrayRef>>,
}

impl<'a> Mapped<'a> {
    fn fixed_values(&self, table: &'a Table) -> Result<Vec<(&'a Column, Expr)>> {
        let fixed = table.partitions.iter().zip(&self.fixed).filter_map(|(key, value)| Some((key, value.as_ref()?)));
        fixed.map(|(key, value)| Ok((key, literal(value)?))).collect()
    }

    pub fn with_fixed(&self, table: &'a Table) -> Result<Vec<(&'a Column, Expr)>> {
        Ok([self.values.clone(), self.fixed_values(table)?].concat())
    }
}

/// For Spark to load. `values` are those of the `handover`'s columns.
pub fn staged(input: Rows, table: &Table, values: &[(&Column, Expr)], handover: &Handover) -> Result<Arranged> {
    let level = |(key, value): (&Column, &Option<ArrayRef>)| {
        let place = values.iter().position(|(column, _)| *column == key).unwrap_or_default();
        Level { key: key.name().to_owned(), source: value.clone().map_or(Source::Column(place), Source::Fixed) }
    };
    let checked = values.iter().zip(&handover.columns);
    let checked = checked
        .map(|((_, value), column)| (column.name().clone(), fit::checked(value.clone(), column, Times::Exactly)));
    Ok((
        input.project(checked.collect())?,
        Schema::empty(),
        table.partitions.iter().zip(&handover.fixed).map(level).collect(),
    ))
}

/// The rows as the files take them, followed by the values of the dynamic keys.
pub fn arranged(
    input: Rows,
    (found, loading): (&Found, Option<&mut Loading>),
    mapped: &Mapped,
    encoding: &Encoding,
) -> Result<Arranged> {
    let (table, fixed) = (&found.table, mapped.fixed.clone());
    let checked = |(column, value): &(&Column, Expr)| {
        let value = match found.iceberg.is_some() || !table.partitions.contains(column) {
            true => encoding.checked(value.clone(), &column.field)?,
            false => fit::checked(value.clone(), &column.field, Times::Exactly),
        };
        Ok((column.name().to_owned(), value))
    };
    let mut values = Problems::gather(mapped.values.iter().map(checked))?;
    if let Some((hudi, loading)) = found.hudi.as_ref().zip(loading) {
        values.extend(mapped.fixed_values(table)?.into_iter().map(|(key, value)| (key.name().to_owned(), value)));
        let (values, places) = hudi.arrange(values, loading)?;
        let level = |((key, value), place): ((&Column, Option<_>), usize)| Level {
            key: key.name().to_owned(),
            source: value.map_or(Source::Column(place), Source::Fixed),
        };
        return Ok((
            input.project(values)?,
            Schema::empty(),
            table.partitions.iter().zip(fixed).zip(places).map(level).collect(),
        ));
    } else if let Some(iceberg) = &found.iceberg {
        let fixed = table.partitions.iter().zip(fixed).filter_map(|(key, value)| Some((key.name().to_owned(), value?)));
        let (values, levels) = iceberg.arrange(values, fixed.collect())?;
        let levels = levels
            .into_iter()
            .map(|(key, source)| Level { key, source: source.map_or_else(Source::Column, Source::Fixed) });
        return Ok((input.project(values)?, iceberg.file_schema()?, levels.collect()));
    }
    let mut next = table.columns.len()..;
    let level = |(key, value): (&Column, Option<_>)| Level {
        key: key.name().to_owned(),
        source: value.map_or_else(|| Source::Column(next.next().unwrap_or_default()), Source::Fixed),
    };
    let columns = Schema::new(table.columns.iter().map(|column| column.field.clone()).collect::<Vec<_>>());
    Ok((input.project(values)?, columns, table.partitions.iter().zip(fixed).map(level).collect()))
}
