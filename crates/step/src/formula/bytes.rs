//! Functions of the bytes of one value.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Int64Array, ListArray};
use arrow::compute::nullif;
use arrow::datatypes::{DataType, Int32Type};
use samovar_model::Result;

use super::kernel::Kernel;
use crate::codes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bytes {
    /// A value that is not text comes through.
    EmptyToNull,
    Values,
    Adler,
}

impl Bytes {
    pub fn named(name: &str) -> Option<Self> {
        [Self::EmptyToNull, Self::Values, Self::Adler].into_iter().find(|function| function.name() == name)
    }
}

fn adler(bytes: &[u8]) -> i64 {
    const PRIME: i64 = 65_521;
    let (low, high) = bytes.iter().fold((1, 0), |(low, high), byte| {
        let low = (low + i64::from(*byte)) % PRIME;
        (low, (high + low) % PRIME)
    });
    high << 16 | low
}

impl Kernel for Bytes {
    fn name(&self) -> &str {
        ["empty_to_null", "bytes", "adler32"][*self as usize]
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(match self {
            Self::EmptyToNull => arguments[0].clone(),
            Self::Values => DataType::new_list(DataType::Int32, true),
            Self::Adler => DataType::Int64,
        })
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let values = &arguments[0];
        let each = || values.as_binary::<i32>().iter();
        Ok(match (self, values.as_string_opt::<i32>()) {
            (Self::EmptyToNull, Some(texts)) => {
                nullif(texts, &BooleanArray::from_unary(texts, str::is_empty)).map_err(codes::arrow)?
            }
            (Self::EmptyToNull, None) => values.clone(),
            (Self::Values, _) => Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(
                each().map(|bytes| bytes.map(|bytes| bytes.iter().map(|byte| Some(i32::from(*byte))))),
            )),
            (Self::Adler, _) => Arc::new(each().map(|bytes| bytes.map(adler)).collect::<Int64Array>()),
        })
    }
}
