//! What an ORC file says of a column's values. Readers skip rows by it, and old ones take missing bounds for no values,
//! so bounds are always given, and never too tight.

use arrow::datatypes::DataType;
use orc_rust::proto::{self, ColumnStatistics};
use samovar_step::convert::text::write_decimal;

const MAX_BOUND_BYTES: usize = 1024;

#[derive(Clone, Default)]
pub struct Statistics {
    pub values: u64,
    pub has_null: bool,
    numbers: Option<[i128; 2]>,
    floats: Option<[f64; 2]>,
    texts: Option<[Vec<u8>; 2]>,
    /// Of the numbers, of the lengths, or how many are true. It sticks at its limits.
    sum: i128,
    float_sum: f64,
}

fn widen<T: PartialOrd>(bounds: &mut Option<[T; 2]>, [least, most]: [T; 2]) {
    *bounds = Some(match bounds.take() {
        Some([low, high]) => [if least < low { least } else { low }, if most > high { most } else { high }],
        None => [least, most],
    });
}

impl Statistics {
    pub fn add_sum(&mut self, more: i128) {
        let is_lost = |sum: i128| sum == i128::MAX;
        self.sum = self.sum.checked_add(more).filter(|_| !is_lost(self.sum) && !is_lost(more)).unwrap_or(i128::MAX);
    }

    pub fn add_integers(&mut self, values: &[i64]) {
        let fold = |(least, most, sum): (i64, i64, i128), value: &i64| {
            (least.min(*value), most.max(*value), sum + i128::from(*value))
        };
        let (least, most, sum) = values.iter().fold((i64::MAX, i64::MIN, 0), fold);
        widen(&mut self.numbers, [least.into(), most.into()]);
        self.add_sum(sum);
    }

    /// Gives the greatest distance from zero.
    pub fn add_decimals(&mut self, values: &[i128]) -> u128 {
        let fold = |(least, most, sum): (i128, i128, i128), value: &i128| {
            (least.min(*value), most.max(*value), sum.wrapping_add(*value))
        };
        let (least, most, sum) = values.iter().fold((i128::MAX, i128::MIN, 0), fold);
        let size = least.unsigned_abs().max(most.unsigned_abs());
        widen(&mut self.numbers, [least, most]);
        self.add_sum(if size < 1 << 96 { sum } else { i128::MAX });
        size
    }

    pub fn add_floats(&mut self, values: impl Iterator<Item = f64>) {
        for value in values {
            // Readers do not agree on where NaN sorts.
            widen(&mut self.floats, if value.is_nan() { [f64::NEG_INFINITY, f64::INFINITY] } else { [value; 2] });
            self.float_sum += value;
        }
    }

    pub fn add_texts(&mut self, bounds: Option<[&[u8]; 2]>) {
        let Some(bounds) = bounds else { return };
        let [least, mut most] = bounds.map(|text| {
            let start = &text[..text.len().min(MAX_BOUND_BYTES)];
            start.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned()
        });
        most.extend((most.len() < bounds[1].len()).then_some(char::MAX));
        widen(&mut self.texts, [least.into_bytes(), most.into_bytes()]);
    }

    pub fn merge(&mut self, other: &Self) {
        (self.values, self.has_null) = (self.values + other.values, self.has_null | other.has_null);
        other.numbers.into_iter().for_each(|bounds| widen(&mut self.numbers, bounds));
        other.floats.into_iter().for_each(|bounds| widen(&mut self.floats, bounds));
        other.texts.clone().into_iter().for_each(|bounds| widen(&mut self.texts, bounds));
        self.add_sum(other.sum);
        self.float_sum += other.float_sum;
    }

    pub fn message(&self, kind: &DataType) -> ColumnStatistics {
        let mut out = ColumnStatistics {
            number_of_values: Some(self.values),
            has_null: Some(self.has_null),
            ..Default::default()
        };
        let (numbers, sum) = ([0, 1].map(|side| Some(self.numbers?[side])), i64::try_from(self.sum).ok());
        let [minimum, maximum] = numbers.map(|bound| Some(bound? as i64));
        match kind {
            DataType::Boolean => out.bucket_statistics = Some(proto::BucketStatistics { count: vec![self.sum as u64] }),
            DataType::Binary => out.binary_statistics = Some(proto::BinaryStatistics { sum }),
            DataType::Utf8 => {
                let [minimum, maximum] =
                    [0, 1].map(|side| Some(String::from_utf8_lossy(&self.texts.as_ref()?[side]).into_owned()));
                out.string_statistics = Some(proto::StringStatistics { minimum, maximum, sum, ..Default::default() });
            }
            DataType::Float32 | DataType::Float64 => {
                let [minimum, maximum] = [0, 1].map(|side| Some(self.floats?[side]));
                out.double_statistics = Some(proto::DoubleStatistics { minimum, maximum, sum: Some(self.float_sum) });
            }
            DataType::Date32 => {
                let [minimum, maximum] = numbers.map(|day| Some(day? as i32));
                out.date_statistics = Some(proto::DateStatistics { minimum, maximum });
            }
            DataType::Decimal128(_, scale) => {
                let sum = Some(self.sum).filter(|sum| sum.unsigned_abs() < 10u128.pow(38));
                let [minimum, maximum, sum] = [numbers[0], numbers[1], sum].map(|number| {
                    let mut text = String::new();
                    write_decimal(number?, *scale as u8, &mut text);
                    Some(text)
                });
                out.decimal_statistics = Some(proto::DecimalStatistics { minimum, maximum, sum });
            }
            DataType::Timestamp(..) => {
                const DAY_MILLIS: i64 = 86_400_000;
                let [minimum_utc, maximum_utc] = [minimum, maximum].map(|micros| Some(micros?.div_euclid(1000)));
                // Stored plus one.
                let [minimum_nanos, maximum_nanos] =
                    [minimum, maximum].map(|micros| Some(micros?.rem_euclid(1000) as i32 * 1000 + 1));
                // Old readers have only these two, which they take to be in their own zone.
                let (minimum, maximum) = (minimum_utc.map(|at| at - DAY_MILLIS), maximum_utc.map(|at| at + DAY_MILLIS));
                out.timestamp_statistics = Some(proto::TimestampStatistics {
                    minimum,
                    maximum,
                    minimum_utc,
                    maximum_utc,
                    minimum_nanos,
                    maximum_nanos,
                });
            }
            _ if kind.is_integer() => out.int_statistics = Some(proto::IntegerStatistics { minimum, maximum, sum }),
            _ => {}
        }
        out
    }
}
