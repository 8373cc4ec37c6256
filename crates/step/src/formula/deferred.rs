//! Functions whose meaning depends on their arguments' types. Each stands in while DataFusion plans, which
//! would refuse or coerce those types by its own rules, until `lower` replaces it.

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use samovar_model::{Problem, Result};

use super::kernel::Kernel;
use crate::{codes, types};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Deferred(&'static str);

impl Deferred {
    pub fn named(name: &str) -> Option<Self> {
        let all = [
            "any_coalesce",
            "any_greatest",
            "any_least",
            "any_abs",
            "any_concat",
            "any_reverse",
            "any_length",
            "any_hex",
            "any_tagged",
        ];
        all.into_iter().find(|known| *known == name).map(Self)
    }
}

impl Kernel for Deferred {
    fn name(&self) -> &str {
        self.0
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        let first = arguments[0].clone();
        Ok(match self.0 {
            // Only `lower` knows which arguments are literals, so it is the one to refuse a mixture.
            "any_coalesce" | "any_greatest" | "any_least" => {
                arguments.iter().fold(first, |common, next| types::common(&common, next).unwrap_or(common))
            }
            "any_abs" if !first.is_numeric() => DataType::Float64,
            "any_concat" | "any_reverse" if !first.is_nested() => DataType::Utf8,
            "any_hex" => DataType::Utf8,
            "any_length" => DataType::Int32,
            _ => first,
        })
    }

    fn run(&self, _: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        Err(Problem::because(codes::CANNOT_COMPUTE, self.0).into())
    }
}
