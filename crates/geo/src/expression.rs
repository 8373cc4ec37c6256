//! A value that is computed from those of a record.

use std::sync::Arc;

use samovar_model::Problem;

use crate::kind::Kind;
use crate::value::Value;

pub type Computed<'a> = Result<Value<'a>, Problem>;

type Compute = dyn for<'a> Fn(&[Value<'a>]) -> Computed<'a> + Send + Sync;

#[derive(Clone)]
pub struct Expression {
    pub kind: Kind,
    pub constant: Option<Value<'static>>,
    /// If it is only one of the record's values, which.
    pub slot: Option<usize>,
    compute: Arc<Compute>,
}

impl Expression {
    pub fn new(kind: Kind, compute: impl for<'a> Fn(&[Value<'a>]) -> Computed<'a> + Send + Sync + 'static) -> Self {
        Self { kind, constant: None, slot: None, compute: Arc::new(compute) }
    }

    pub fn constant(value: Value<'static>) -> Self {
        let kind = match value {
            Value::Boolean(_) => Kind::Boolean,
            Value::Long(_) => Kind::Long,
            Value::Double(_) => Kind::Double,
            Value::Time(_) => Kind::Date,
            Value::Geometry(_) => Kind::ANY_GEOMETRY,
            _ => Kind::String,
        };
        Self { constant: Some(value.clone()), ..Self::new(kind, move |_| Ok(value.clone())) }
    }

    pub fn slot(kind: Kind, slot: usize) -> Self {
        Self { slot: Some(slot), ..Self::new(kind, move |record| Ok(record[slot].clone())) }
    }

    pub fn of<'a>(&self, record: &[Value<'a>]) -> Computed<'a> {
        (self.compute)(record)
    }

    pub fn cast(self, kind: Kind) -> Self {
        Self::new(kind, move |record| kind.convert(self.of(record)?))
    }
}
