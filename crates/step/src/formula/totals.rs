//! `sum` and `avg` with Spark's types. DataFusion's own wrap on overflow and cut off an average's digits.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Decimal128Array, Float64Array, Int64Array};
use arrow::compute::{cast, sum};
use arrow::datatypes::{DataType, Decimal128Type, Field, FieldRef, Int64Type, i256};
use datafusion::error::{DataFusionError, Result};
use datafusion::functions_aggregate::array_agg::DistinctArrayAggAccumulator;
use datafusion::functions_aggregate::{average::avg_udaf, sum::sum_udaf};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};
use datafusion::scalar::ScalarValue;
use samovar_model::Problem;

use super::arithmetic::divide_rounding;
use crate::codes;
use crate::convert::parse::POWERS_OF_TEN;
use crate::types::{self, MAX_DIGITS};

/// Adds up integers and decimals. Lowering hands other types to [`Total::floating`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Total {
    average: bool,
    signature: Signature,
}

impl Total {
    pub fn function(average: bool) -> Arc<AggregateUDF> {
        Arc::new(AggregateUDF::new_from_impl(Self { average, signature: Signature::any(1, Volatility::Immutable) }))
    }

    pub fn floating(&self) -> Arc<AggregateUDF> {
        if self.average { avg_udaf() } else { sum_udaf() }
    }

    fn totals(&self, call: &AccumulatorArgs) -> Totals {
        let scale = types::digits(call.expr_fields[0].data_type()).unwrap_or_default().1;
        Totals {
            average: self.average,
            scale,
            result: call.return_field.data_type().clone(),
            sums: Vec::new(),
            counts: Vec::new(),
        }
    }
}

impl AggregateUDFImpl for Total {
    fn name(&self) -> &str {
        if self.average { "avg" } else { "sum" }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(match arguments[0] {
            DataType::Decimal128(precision, scale) if self.average => {
                DataType::Decimal128((precision + 4).min(MAX_DIGITS), (scale + 4).min(MAX_DIGITS as i8))
            }
            DataType::Decimal128(precision, scale) => DataType::Decimal128((precision + 10).min(MAX_DIGITS), scale),
            ref integer if integer.is_integer() && !self.average => DataType::Int64,
            _ => DataType::Float64,
        })
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let field = |part, data_type| Arc::new(Field::new(format!("{}[{part}]", call.name), data_type, true));
        Ok(match call.is_distinct {
            true => vec![field("values", DataType::new_list(call.input_fields[0].data_type().clone(), true))],
            false => vec![field("sum", SUMS), field("count", DataType::Int64)],
        })
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let totals = self.totals(&call);
        Ok(match call.is_distinct {
            true => Box::new(Distinct {
                values: DistinctArrayAggAccumulator::try_new(call.expr_fields[0].data_type(), None, true)?,
                totals,
            }),
            false => Box::new(totals),
        })
    }

    fn groups_accumulator_supported(&self, call: AccumulatorArgs) -> bool {
        !call.is_distinct
    }

    fn create_groups_accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(self.totals(&call)))
    }
}

const SUMS: DataType = DataType::Decimal128(MAX_DIGITS, 0);

/// A sum and a count for each group. As a plain accumulator it has one group.
#[derive(Clone, Debug)]
struct Totals {
    average: bool,
    scale: u8,
    result: DataType,
    sums: Vec<i128>,
    counts: Vec<i64>,
}

impl Totals {
    fn overflow(&self) -> DataFusionError {
        codes::to_datafusion(Problem::new(codes::OVERFLOW).arg("type", types::name(&self.result)))
    }

    /// Adds each row's value and weight to its group. With `SIGN` -1, takes them away.
    fn add<const SIGN: i64>(
        &mut self,
        values: &ArrayRef,
        weight: impl Fn(usize) -> i64,
        group: impl Fn(usize) -> usize,
        filter: Option<&BooleanArray>,
        groups: usize,
    ) -> Result<()> {
        self.sums.resize(groups, 0);
        self.counts.resize(groups, 0);
        let (nulls, mut overflowed) = (values.nulls(), false);
        let mut add = |(row, value): (usize, i128)| {
            if nulls.is_none_or(|nulls| nulls.is_valid(row))
                && filter.is_none_or(|filter| filter.is_valid(row) && filter.value(row))
            {
                let group = group(row);
                let (sum, wrapped) = self.sums[group].overflowing_add(if SIGN < 0 { -value } else { value });
                self.sums[group] = sum;
                self.counts[group] += SIGN * weight(row);
                overflowed |= wrapped;
            }
        };
        match values.as_primitive_opt::<Decimal128Type>() {
            Some(decimals) => decimals.values().iter().copied().enumerate().for_each(&mut add),
            None => {
                let integers = cast(values, &DataType::Int64)?;
                integers
                    .as_primitive::<Int64Type>()
                    .values()
                    .iter()
                    .map(|value| i128::from(*value))
                    .enumerate()
                    .for_each(&mut add);
            }
        }
        if overflowed { Err(self.overflow()) } else { Ok(()) }
    }

    fn results(&self, sums: &[i128], counts: &[i64]) -> Result<ArrayRef> {
        let groups = sums.iter().zip(counts).map(|(sum, count)| (*count > 0).then_some((*sum, *count)));
        Ok(match self.result {
            DataType::Decimal128(precision, scale) => {
                let up = i256::from_i128(POWERS_OF_TEN[usize::from(scale as u8 - self.scale)]);
                let value = |(sum, count): (i128, i64)| {
                    let value = if self.average {
                        divide_rounding(i256::from_i128(sum) * up, count.into()).to_i128()
                    } else {
                        Some(sum)
                    };
                    value
                        .filter(|value| value.unsigned_abs() < POWERS_OF_TEN[usize::from(precision)].unsigned_abs())
                        .ok_or_else(|| self.overflow())
                };
                Arc::new(
                    groups
                        .map(|group| group.map(value).transpose())
                        .collect::<Result<Decimal128Array>>()?
                        .with_data_type(self.result.clone()),
                )
            }
            DataType::Int64 => {
                let value = |(sum, _)| i64::try_from(sum).map_err(|_| self.overflow());
                Arc::new(groups.map(|group| group.map(value).transpose()).collect::<Result<Int64Array>>()?)
            }
            _ => Arc::new(
                groups.map(|group| group.map(|(sum, count)| sum as f64 / count as f64)).collect::<Float64Array>(),
            ),
        })
    }
}

impl GroupsAccumulator for Totals {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        indices: &[usize],
        filter: Option<&BooleanArray>,
        groups: usize,
    ) -> Result<()> {
        self.add::<1>(&values[0], |_| 1, |row| indices[row], filter, groups)
    }

    fn merge_batch(
        &mut self,
        state: &[ArrayRef],
        indices: &[usize],
        filter: Option<&BooleanArray>,
        groups: usize,
    ) -> Result<()> {
        let counts = state[1].as_primitive::<Int64Type>();
        self.add::<1>(&state[0], |row| counts.value(row), |row| indices[row], filter, groups)
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        let (sums, counts) = (emit.take_needed(&mut self.sums), emit.take_needed(&mut self.counts));
        self.results(&sums, &counts)
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        let sums = Decimal128Array::from(emit.take_needed(&mut self.sums)).with_data_type(SUMS);
        Ok(vec![Arc::new(sums), Arc::new(Int64Array::from(emit.take_needed(&mut self.counts)))])
    }

    fn supports_convert_to_state(&self) -> bool {
        true
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let mut each = Self { result: self.result.clone(), sums: Vec::new(), counts: Vec::new(), ..*self };
        each.add::<1>(&values[0], |_| 1, |row| row, filter, values[0].len())?;
        GroupsAccumulator::state(&mut each, EmitTo::All)
    }

    fn size(&self) -> usize {
        self.sums.capacity() * size_of::<i128>() + self.counts.capacity() * size_of::<i64>()
    }
}

impl Accumulator for Totals {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.add::<1>(&values[0], |_| 1, |_| 0, None, 1)
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.add::<-1>(&values[0], |_| 1, |_| 0, None, 1)
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        self.add::<1>(&state[0], |_| 0, |_| 0, None, 1)?;
        self.counts[0] += sum(state[1].as_primitive::<Int64Type>()).unwrap_or(0);
        Ok(())
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.results(&[self.sums.iter().sum()], &[self.counts.iter().sum()])?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![
            ScalarValue::Decimal128(Some(self.sums.iter().sum()), MAX_DIGITS, 0),
            self.counts.iter().sum::<i64>().into(),
        ])
    }

    fn size(&self) -> usize {
        size_of::<Self>()
    }
}

#[derive(Debug)]
struct Distinct {
    values: DistinctArrayAggAccumulator,
    /// Empty: each evaluation fills a copy.
    totals: Totals,
}

impl Accumulator for Distinct {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.values.update_batch(values)
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        self.values.merge_batch(state)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let mut totals = self.totals.clone();
        if let ScalarValue::List(list) = self.values.evaluate()? {
            Accumulator::update_batch(&mut totals, &[list.value(0)])?;
        }
        Accumulator::evaluate(&mut totals)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.values.state()
    }

    fn size(&self) -> usize {
        self.values.size()
    }
}
