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
            "any_cast_like",
        ];
        all.into_iter().chain(CHOICES.map(|(name, _)| name)).find(|known| *known == name).map(Self)
    }
}

type Test = fn(&DataType) -> bool;

/// Each gives its second argument if its first has such a type, and else its third.
const CHOICES: [(&str, Test); 5] = [
    ("any_if_text", |of| *of == DataType::Utf8),
    ("any_if_number", DataType::is_numeric),
    ("any_if_integer", |of| of.is_integer() || matches!(of, DataType::Decimal128(..=18, 0))),
    ("any_if_time", types::is_time),
    ("any_if_boolean", |of| *of == DataType::Boolean),
];

/// If `name` chooses by a type, the place of the argument that it gives for one.
pub fn choice(name: &str) -> Option<impl Fn(&DataType) -> usize + use<>> {
    let (_, test) = CHOICES.into_iter().find(|(known, _)| *known == name)?;
    Some(move |of: &DataType| if *of != DataType::Null && test(&types::canonical(of)) { 1 } else { 2 })
}

impl Kernel for Deferred {
    fn name(&self) -> &str {
        self.0
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        let first = arguments[0].clone();
        if let Some(chosen) = choice(self.0) {
            return Ok(arguments[chosen(&first)].clone());
        }
        Ok(match self.0 {
            "any_cast_like" => types::canonical(&arguments[1]),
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
