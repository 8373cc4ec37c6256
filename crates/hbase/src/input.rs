use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{Array, BinaryArray, BinaryBuilder};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use bytes::Bytes;
use indexmap::IndexMap;
use prost::Message;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::WIDENED;
use samovar_step::convert::{Cells, Conversion};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::types::{self, Cast};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::client::Client;
use crate::columns::{Column, Naming};
use crate::messages::{Cell, Family, Row, Scan};
use crate::scanner::Scanner;
use crate::{codes, values};

/// Past this the qualifiers are data.
const MAX_FIELDS: usize = 5000;

/// Reads the newest cells of an HBase table, in the order of the row keys.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HbaseInput {
    /// A name from `samovar.yaml`, or a URL such as `hbase://zookeeper:2181`.
    #[schemars(extend("format" = "hbase-connection"))]
    connection: String,
    /// As `table` or `namespace:table`.
    #[schemars(extend("format" = "database-table"))]
    table: String,
    /// Reads only this column family.
    family: Option<String>,
    /// The columns and their types, each as `family:qualifier`, or as a qualifier where there is one family. If unset, every column is a field of text.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// Those of the fields whose cells hold a number or a boolean as Java's `Bytes.toBytes` gives it, and not as text.
    #[serde(default)]
    as_bytes: Vec<String>,
    /// The name of the row key's field. It is text, unless `fields` gives it a type.
    #[serde(default = "key_field")]
    key_field: String,
    /// The first row key.
    #[serde(default)]
    start: String,
    /// The first row key that is not read.
    #[serde(default)]
    stop: String,
}

fn key_field() -> String {
    "rowkey".to_owned()
}

struct Reading {
    conversion: Conversion,
    is_bytes: bool,
}

struct Rows {
    naming: Naming,
    scan: Scan,
    schema: SchemaRef,
    /// The key's first.
    readings: Vec<Reading>,
    /// The field of each family and qualifier.
    places: HashMap<(Bytes, Bytes), usize>,
    takes_others: bool,
}

fn column_of(cell: &Cell) -> Result<Column> {
    let text = |bytes: &[u8]| {
        String::from_utf8(bytes.to_vec())
            .map_err(|_| Problem::new(codes::COLUMNS_ARE_DATA).value(bytes.escape_ascii().to_string()))
    };
    Ok(Column { family: text(&cell.family)?, qualifier: text(&cell.qualifier)? })
}

fn decoded(row: Bytes) -> Result<Vec<Cell>> {
    Ok(Row::decode(row).map_err(Problem::internal)?.cells)
}

impl Step for HbaseInput {
    const TYPE: &str = "hbase-input";
    const TITLE: &str = "HBase input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["scan", "HBase输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let naming = Naming::new(&self.connection, &self.table, self.family.as_deref(), cx)?;
        let (text, mut fields) = (Cast::from(DataType::Utf8), self.fields.clone());
        let key = fields.shift_remove(&self.key_field).unwrap_or(text.clone());
        let column = |name: &String| naming.column(name).map_err(|problems| problems.at(&format!("fields/{name}")));
        let mut columns = Problems::gather(fields.keys().map(column))?;
        let own =
            self.family.iter().flat_map(|_| naming.family.iter().chain(columns.iter().map(|column| &column.family)));
        let families = BTreeSet::from_iter(own).into_iter().map(|name| Family { name: name.clone().into() }).collect();
        let scan =
            Scan { families, start: self.start.clone().into(), stop: self.stop.clone().into(), ..Scan::default() };
        let takes_others = fields.is_empty();
        if takes_others {
            let first = Scanner::new(Client::new(&naming.hbase, &Default::default()), &naming.table.name, scan.clone())
                .next()?;
            let mut found = cx.widened_fields().map(column).collect::<Result<BTreeSet<_>>>()?;
            for row in first.into_iter().flatten() {
                found.extend(decoded(row)?.iter().map(column_of).collect::<Result<Vec<_>>>()?);
            }
            if found.len() > MAX_FIELDS {
                return Err(Problem::new(codes::COLUMNS_ARE_DATA).at("fields").into());
            }
            columns.extend(found);
            fields.extend(columns.iter().map(|column| (naming.name(column), text.clone())));
        }
        let (is_key_bytes, others): (Vec<_>, Vec<_>) =
            self.as_bytes.iter().cloned().partition(|name| *name == self.key_field);
        let as_bytes = naming.among(&others, &Vec::from_iter(&columns)).map_err(|problems| problems.at("as-bytes"))?;
        let marks =
            [!is_key_bytes.is_empty()].into_iter().chain(columns.iter().map(|column| as_bytes.contains(column)));
        let named = || [(&self.key_field, &key)].into_iter().chain(&fields);
        let reading = |((name, cast), is_bytes): ((&String, &Cast), bool)| {
            let checked = if is_bytes { values::check(&cast.to.0) } else { Ok(()) };
            let conversion = checked
                .and_then(|()| cx.conversion_from_text(cast))
                .map_err(|problems| problems.at(&format!("fields/{name}")))?;
            Ok(Reading { conversion, is_bytes: is_bytes && ![DataType::Utf8, DataType::Binary].contains(&cast.to.0) })
        };
        let readings = Problems::gather(named().zip(marks).map(reading))?;
        samovar_step::rows::unique(named().map(|(name, _)| name.as_str()))
            .map_err(|problems| problems.at("key-field"))?;
        let schema = Arc::new(Schema::new(Vec::from_iter(
            named().map(|(name, cast)| Field::new(name, cast.to.0.clone(), true)),
        )));
        let mut places = HashMap::new();
        for (place, column) in (1..).zip(columns) {
            if places.insert((column.family.clone().into(), column.qualifier.clone().into()), place).is_some() {
                return Err(Problem::new(codes::SAME_CELL).arg("name", naming.name(&column)).at("fields").into());
            }
        }
        Ok(Plan::Source(Arc::new(Rows { naming, scan, schema, readings, places, takes_others })))
    }
}

impl Rows {
    /// The cells of each field.
    fn cells(&self, rows: Vec<Bytes>) -> Result<Vec<BinaryArray>> {
        let mut columns = Vec::from_iter(self.readings.iter().map(|_| BinaryBuilder::with_capacity(rows.len(), 0)));
        let (mut values, mut others) = (vec![None; columns.len()], BTreeSet::new());
        for row in rows {
            for cell in decoded(row)? {
                match self.places.get(&(cell.family.clone(), cell.qualifier.clone())) {
                    Some(place) => values[*place] = Some(cell.value),
                    None if self.takes_others && others.len() <= MAX_FIELDS => {
                        _ = others.insert(self.naming.name(&column_of(&cell)?))
                    }
                    None => {}
                }
                values[0] = Some(cell.row);
            }
            columns.iter_mut().zip(&mut values).for_each(|(column, value)| column.append_option(value.take()));
        }
        let widened = others.into_iter().map(|name| Problem::new(WIDENED).arg("type", "string").field(name));
        Problems::from(Vec::from_iter(widened)).or(columns.iter_mut().map(BinaryBuilder::finish).collect())
    }

    fn decode(&self, rows: Vec<Bytes>, first: u64, cx: &ReadContext) -> Result<Decoded> {
        let (count, cells, mut problems) = (rows.len(), self.cells(rows)?, Vec::new());
        let shown = |column: usize, row: usize| {
            let bytes = cells[column].is_valid(row).then(|| cells[column].value(row))?;
            Some(std::str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string(), str::to_owned))
        };
        let convert = |&column: &usize| {
            let (Reading { conversion, is_bytes }, name) = (&self.readings[column], self.schema.field(column).name());
            let value = |row| shown(column, row).unwrap_or_default();
            if *is_bytes {
                let array = values::from_bytes(&cells[column], &conversion.to);
                let problem = |row| {
                    Problem::new(codes::NOT_JAVAS_BYTES).arg("type", types::name(&conversion.to)).value(value(row))
                };
                let lost = (0..count).filter(|row| cells[column].is_valid(*row) && array.is_null(*row));
                problems.extend(lost.map(|row| (row, problem(row).field(name))));
                return array;
            }
            let converted = conversion.parse(&Cells::of(&cells[column]));
            problems.extend(
                converted
                    .faults
                    .into_iter()
                    .map(|(row, fault)| (row, conversion.problem(fault, value(row)).field(name))),
            );
            converted.array
        };
        let mut decoded = Decoded::numbered(
            source::batch(cx.schema.clone(), cx.columns.iter().map(convert).collect(), count)?,
            first,
        );
        decoded.reject(problems, |row| (0..cells.len()).map(|column| shown(column, row)).collect()).map(|()| decoded)
    }
}

impl Source for Rows {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let Naming { hbase, table, .. } = &self.naming;
        let mut scanner = Scanner::new(Client::new(hbase, &cx.stop), &table.name, self.scan.clone());
        let mut next = cx.origins.add(Origin::Rows(table.name.clone())) + 1;
        let mut chunk = move |rows: Vec<Bytes>| {
            let (source, cx, first) = (self.clone(), cx.clone(), next);
            next += rows.len() as u64;
            Box::new(move || Ok(vec![source.decode(rows, first, &cx)?])) as Chunk
        };
        Ok(Box::new(std::iter::from_fn(move || scanner.next().transpose().map(|rows| rows.map(&mut chunk)))))
    }
}
