//! From the cells of a result to fields.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray, new_null_array};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::PlanContext;
use samovar_step::codes::{UNKNOWN_FIELD, WIDENED};
use samovar_step::convert::{Conversion, Fault, parse};
use samovar_step::types::{self, Cast, MAX_DIGITS};

use crate::drivers::{Column, Failure, Fetched, Outcome};
use crate::wire::{Raw, Wire};

pub struct Decoder {
    pub columns: Vec<Column>,
    pub conversions: Vec<Conversion>,
    pub schema: SchemaRef,
}

/// The arrays, NULL where a row has a problem.
pub type Decoding = (Vec<ArrayRef>, Vec<(usize, Problem)>);

pub fn find(name: &str, columns: &[Column]) -> Result<usize> {
    names::find(name, columns.iter().map(|column| column.name.as_str()), UNKNOWN_FIELD)
}

/// For a table's columns. The driver formats an unused error message for every date that it receives, which costs more
/// than the rest of a row.
pub fn ask_for_dates_as_text(columns: &mut [Column]) {
    let dates =
        columns.iter_mut().filter(|column| matches!(column.wire, Wire::MyDateTime { offset: None } | Wire::MyTime));
    dates.for_each(|column| column.wire = Wire::Cast);
}

pub fn cells(fetched: Fetched) -> Outcome<Raw> {
    (fetched.cells)().ok_or_else(|| Failure::Other("the server sent a row that is cut short".to_owned()))
}

impl Decoder {
    /// `fields` is the setting `at`, which gives some columns other types.
    pub fn new(mut columns: Vec<Column>, fields: &IndexMap<String, Cast>, at: &str, cx: &PlanContext) -> Result<Self> {
        let mut casts: Vec<Cast> =
            columns.iter().map(|column| cx.widened(&column.name).unwrap_or(&column.natural).clone().into()).collect();
        for (name, cast) in fields {
            let index = find(name, &columns).map_err(|problems| problems.at(&format!("{at}/{name}")))?;
            (casts[index], columns[index].is_guessed) = (cast.clone(), false);
        }
        let conversions = casts.iter().map(|cast| cx.conversion_from_text(cast));
        let conversions = Problems::gather(conversions).map_err(|problems| problems.at(at))?;
        let fields = columns.iter().zip(casts).map(|(column, cast)| Field::new(&column.name, cast.to.0, true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Ok(Self { columns, conversions, schema })
    }

    /// One value for each field: that of its text in the setting `at`, or else NULL.
    pub fn row_of(&self, texts: &IndexMap<String, String>, at: &str) -> Result<Vec<ArrayRef>> {
        let mut row = Vec::from_iter(self.schema.fields().iter().map(|field| new_null_array(field.data_type(), 1)));
        for (name, text) in texts {
            let (text, place): (ArrayRef, _) =
                (Arc::new(StringArray::from(vec![text.as_str()])), format!("{at}/{name}"));
            let index = find(name, &self.columns).map_err(|problems| problems.at(&place))?;
            row[index] = self.conversions[index].all(&text).map_err(|problems| problems.at(&place))?;
        }
        Ok(row)
    }

    pub fn shown(&self, column: usize, cell: &[u8]) -> String {
        let text = self.columns[column].wire.spelled(cell);
        if self.conversions[column].to == DataType::Binary {
            hex::encode(text)
        } else {
            String::from_utf8_lossy(&text).into_owned()
        }
    }

    /// The first cells of each row of `raw` are those of `wanted`.
    pub fn decode(&self, raw: &Raw, wanted: &[usize]) -> Result<Decoding> {
        let (mut arrays, mut problems) = (Vec::new(), Vec::new());
        for (place, &index) in wanted.iter().enumerate() {
            let (cells, column, conversion) = (raw.column(place), &self.columns[index], &self.conversions[index]);
            let converted = column.wire.decode(&cells, conversion, column.natural == DataType::Date32);
            let shown =
                |(row, fault): &(usize, Fault)| (*row, *fault, self.shown(index, cells.get(*row).unwrap_or_default()));
            let faults: Vec<_> = converted.faults.iter().map(shown).collect();
            if let Some((wider, value)) = wider(&faults, &conversion.to).filter(|_| column.is_guessed) {
                return Err(Problem::new(WIDENED)
                    .arg("type", types::name(&wider))
                    .field(&column.name)
                    .value(value)
                    .into());
            }
            let problem = |(row, fault, value)| (row, conversion.problem(fault, value).field(&column.name));
            problems.extend(faults.into_iter().map(problem));
            arrays.push(converted.array);
        }
        Ok((arrays, problems))
    }
}

/// The type that a guessed decimal needs for the values that did not fit: more places, or else text.
fn wider<'a>(faults: &'a [(usize, Fault, String)], current: &DataType) -> Option<(DataType, &'a str)> {
    let places = |(_, fault, value): &'a (usize, Fault, String)| {
        let number = parse::spelling(value.as_bytes())?;
        let places = number.fraction.len() as i32 - number.exponent.unwrap_or(0);
        Some((if *fault == Fault::Lossy { places } else { i32::MAX }, value.as_str()))
    };
    let (places, value) =
        faults.iter().filter_map(places).max().filter(|_| matches!(current, DataType::Decimal128(..)))?;
    Some((
        if places < MAX_DIGITS.into() { DataType::Decimal128(MAX_DIGITS, places as i8) } else { DataType::Utf8 },
        value,
    ))
}
