//! Our own scalar functions, and the adapter that makes one a DataFusion function.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use arrow::array::{Array, ArrayRef};
use arrow::datatypes::DataType;
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use datafusion::scalar::ScalarValue;
use samovar_model::Result;

use crate::codes;

pub trait Kernel: Debug + Eq + Hash + Send + Sync + 'static {
    fn name(&self) -> &str;

    fn result(&self, arguments: &[DataType]) -> Result<DataType>;

    /// A constant argument comes as an array of one value; [`at`] indexes both kinds.
    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef>;
}

/// Where an argument holds its value for `row`.
#[inline]
pub fn at(argument: &impl Array, row: usize) -> usize {
    if argument.len() == 1 { 0 } else { row }
}

pub fn function(kernel: impl Kernel) -> ScalarUDF {
    let mut hasher = DefaultHasher::new();
    kernel.hash(&mut hasher);
    let signature = Signature::variadic_any(Volatility::Immutable);
    ScalarUDF::new_from_impl(Adapter { identity: hasher.finish(), kernel, signature })
}

/// The kernel that `function` is, if it is one of that type.
pub fn of<K: Kernel>(function: &ScalarUDF) -> Option<&K> {
    function.inner().downcast_ref::<Adapter<K>>().map(|adapter| &adapter.kernel)
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Adapter<K> {
    kernel: K,
    identity: u64,
    signature: Signature,
}

impl<K: Kernel> ScalarUDFImpl for Adapter<K> {
    fn name(&self) -> &str {
        self.kernel.name()
    }

    /// DataFusion tells a plan's expressions apart by this name, so two conversions of one field must differ in it.
    fn schema_name(&self, arguments: &[Expr]) -> datafusion::error::Result<String> {
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.schema_name().to_string()).collect();
        Ok(format!("{}#{:x}({})", self.name(), self.identity as u32, arguments.join(",")))
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, arguments: &[DataType]) -> datafusion::error::Result<DataType> {
        self.kernel.result(arguments).map_err(codes::to_datafusion)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let constant = call.args.iter().all(|argument| matches!(argument, ColumnarValue::Scalar(_)));
        let arguments = call.args.into_iter().map(|argument| argument.into_array(1)).collect::<Result<Vec<_>, _>>()?;
        let result =
            self.kernel.run(&arguments, if constant { 1 } else { call.number_rows }).map_err(codes::to_datafusion)?;
        Ok(if constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?)
        } else {
            ColumnarValue::Array(result)
        })
    }
}
