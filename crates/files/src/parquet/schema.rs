//! The types that a file gets.

use std::sync::Arc;

use arrow::datatypes::Schema;
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};

pub fn modern(schema: &Schema) -> Result<TypePtr> {
    Ok(ArrowSchemaConverter::new().with_coerce_types(true).convert(schema)?.root_schema_ptr())
}

/// The fewest bytes that hold so many digits.
pub fn decimal_bytes(precision: i32) -> i32 {
    (1..16).find(|bytes| 10u128.pow(precision as u32) <= 1 << (8 * bytes - 1)).unwrap_or(16)
}

/// With decimals as bytes, as Avro's readers need them; and `with_int96` times too in the only form that Hive 1 and 2 read.
pub fn older(kind: &TypePtr, with_int96: bool) -> Result<TypePtr> {
    let info = kind.get_basic_info();
    let leaf = |physical| Type::primitive_type_builder(info.name(), physical).with_repetition(info.repetition());
    Ok(Arc::new(match info.logical_type_ref() {
        logical if kind.is_group() => {
            let fields = kind.get_fields().iter().map(|field| older(field, with_int96)).collect::<Result<_>>()?;
            let group = Type::group_type_builder(info.name()).with_logical_type(logical.cloned()).with_fields(fields);
            if info.has_repetition() { group.with_repetition(info.repetition()) } else { group }.build()?
        }
        Some(LogicalType::Timestamp { .. }) if with_int96 => leaf(Physical::INT96).build()?,
        Some(logical @ LogicalType::Decimal { scale, precision }) => leaf(Physical::FIXED_LEN_BYTE_ARRAY)
            .with_length(decimal_bytes(*precision))
            .with_logical_type(Some(logical.clone()))
            .with_precision(*precision)
            .with_scale(*scale)
            .build()?,
        _ => return Ok(kind.clone()),
    }))
}
