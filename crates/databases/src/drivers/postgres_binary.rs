//! Values in PostgreSQL's binary form: as the rows of a COPY, or as one array for each column.

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, RecordBatch};
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int16Type, Int32Type, Int64Type,
    TimestampMicrosecondType,
};
use samovar_step::convert::times::DAY;
use sqlx::encode::IsNull;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArgumentBuffer, PgTypeInfo, Postgres};

use super::{Failure, Outcome};
use crate::wire::DAYS_TO_2000;

/// Appends the length and the bytes of a row's value.
type Writer<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

#[inline]
fn cell(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(bytes.len() as i32).to_be_bytes());
    out.extend_from_slice(bytes);
}

fn each<'a, T: ArrowPrimitiveType>(array: &'a ArrayRef, write: impl Fn(T::Native, &mut Vec<u8>) + 'a) -> Writer<'a> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row, out| write(values[row], out))
}

/// With the ids of the value's type and of its array's.
fn writer(array: &ArrayRef) -> Outcome<(Writer<'_>, u32, u32)> {
    let (write, element, list): (Writer, _, _) = match *array.data_type() {
        DataType::Boolean => (Box::new(|row, out| cell(&[array.as_boolean().value(row).into()], out)), 16, 1000),
        DataType::Int16 => (each::<Int16Type>(array, |value, out| cell(&value.to_be_bytes(), out)), 21, 1005),
        DataType::Int32 => (each::<Int32Type>(array, |value, out| cell(&value.to_be_bytes(), out)), 23, 1007),
        DataType::Int64 => (each::<Int64Type>(array, |value, out| cell(&value.to_be_bytes(), out)), 20, 1016),
        DataType::Float32 => (each::<Float32Type>(array, |value, out| cell(&value.to_be_bytes(), out)), 700, 1021),
        DataType::Float64 => (each::<Float64Type>(array, |value, out| cell(&value.to_be_bytes(), out)), 701, 1022),
        DataType::Decimal128(_, scale @ 0..) => {
            (each::<Decimal128Type>(array, move |value, out| numeric(value, scale as u32, out)), 1700, 1231)
        }
        DataType::Date32 => (
            each::<Date32Type>(array, |days, out| cell(&days.saturating_sub(DAYS_TO_2000).to_be_bytes(), out)),
            1082,
            1182,
        ),
        DataType::Timestamp(_, ref zone) => {
            let since_2000 = |micros: i64| micros.saturating_sub(i64::from(DAYS_TO_2000) * DAY);
            let write = each::<TimestampMicrosecondType>(array, move |micros, out| {
                cell(&since_2000(micros).to_be_bytes(), out)
            });
            if zone.is_some() { (write, 1184, 1185) } else { (write, 1114, 1115) }
        }
        DataType::Utf8 => {
            let values = array.as_string::<i32>();
            (Box::new(move |row, out| cell(values.value(row).as_bytes(), out)), 25, 1009)
        }
        DataType::Binary => (Box::new(|row, out| cell(array.as_binary::<i32>().value(row), out)), 17, 1001),
        ref other => return Err(Failure::Other(format!("PostgreSQL has no type for {other}"))),
    };
    let Some(nulls) = array.nulls() else { return Ok((write, element, list)) };
    let write = move |row, out: &mut Vec<u8>| {
        if nulls.is_null(row) { out.extend_from_slice(&[0xff; 4]) } else { write(row, out) }
    };
    Ok((Box::new(write), element, list))
}

/// Its digits in base 10,000, counted from the point. The server drops the zeros at either end.
fn numeric(value: i128, scale: u32, out: &mut Vec<u8>) {
    let (mut digits, mut count, mut rest) = ([0; 12], 0, value.unsigned_abs());
    let mut take = |unit: u32| {
        // Dividing in 64 bits is several times as fast.
        let (above, digit) = match u64::try_from(rest) {
            Ok(small) => ((small / u64::from(unit)).into(), small % u64::from(unit)),
            Err(_) => (rest / u128::from(unit), (rest % u128::from(unit)) as u64),
        };
        (digits[count], count, rest) = ((digit as u32 * (10_000 / unit)) as u16, count + 1, above);
        rest > 0
    };
    let mut has_more = scale.is_multiple_of(4) || take(10u32.pow(scale % 4));
    while has_more {
        has_more = take(10_000);
    }
    let weight = count as i16 - 1 - scale.div_ceil(4) as i16;
    out.extend_from_slice(&(8 + 2 * count as i32).to_be_bytes());
    let head = [count as u16, weight as u16, if value < 0 { 0x4000 } else { 0 }, scale as u16];
    head.iter().chain(digits[..count].iter().rev()).for_each(|word| out.extend_from_slice(&word.to_be_bytes()));
}

pub fn copy_data(rows: &RecordBatch) -> Outcome<Vec<u8>> {
    let writers = rows.columns().iter().map(writer).collect::<Outcome<Vec<_>>>()?;
    let mut data = Vec::with_capacity(samovar_step::source::bytes_of(rows) + rows.num_rows() * (2 + 4 * writers.len()));
    data.extend_from_slice(b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0");
    for row in 0..rows.num_rows() {
        data.extend_from_slice(&(writers.len() as u16).to_be_bytes());
        writers.iter().for_each(|(write, ..)| write(row, &mut data));
    }
    data.extend_from_slice(&[0xff; 2]);
    Ok(data)
}

pub struct PgArray {
    kind: Oid,
    bytes: Vec<u8>,
}

impl PgArray {
    pub fn of(array: &ArrayRef) -> Outcome<Self> {
        let (write, element, list) = writer(array)?;
        // One dimension, whether it has NULLs, its type, its length and its first index.
        let head = [1, (array.null_count() > 0).into(), element, array.len() as u32, 1];
        let mut bytes: Vec<_> = head.into_iter().flat_map(u32::to_be_bytes).collect();
        (0..array.len()).for_each(|row| write(row, &mut bytes));
        Ok(Self { kind: Oid(list), bytes })
    }
}

impl sqlx::Type<Postgres> for PgArray {
    fn type_info() -> PgTypeInfo {
        <Vec<String>>::type_info()
    }
}

impl sqlx::Encode<'_, Postgres> for PgArray {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, sqlx::error::BoxDynError> {
        buffer.extend_from_slice(&self.bytes);
        Ok(IsNull::No)
    }

    fn produces(&self) -> Option<PgTypeInfo> {
        Some(PgTypeInfo::with_oid(self.kind))
    }
}
