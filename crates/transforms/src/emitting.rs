//! For the operators that give other rows than one for each that comes in.

use arrow::array::{ArrayRef, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use arrow::row::{RowConverter, SortField};
use samovar_model::Result;
use samovar_step::operator::Outlet;
use samovar_step::{Rows, codes};

/// Few, since each may repeat a long text.
const ROWS_AT_ONCE: usize = 2048;

/// Emits a row for each of `rows`: the index of an incoming row, and what `fields` makes the operator's fields from.
pub fn in_batches<T>(
    outlet: &mut dyn Outlet,
    mut rows: impl Iterator<Item = (u32, T)>,
    fields: impl Fn(&UInt32Array, Vec<T>) -> Result<Vec<ArrayRef>>,
) -> Result<()> {
    loop {
        let (indices, parts): (Vec<_>, Vec<_>) = rows.by_ref().take(ROWS_AT_ONCE).unzip();
        let indices = UInt32Array::from(indices);
        if parts.is_empty() || !outlet.emit(&indices, fields(&indices, parts)?)? {
            return Ok(());
        }
    }
}

/// All incoming fields, then `added`. An operator that holds rows beyond their batch must give them all itself.
pub fn held(input: &Rows, added: impl IntoIterator<Item = (String, DataType)>) -> Result<Fields> {
    let own = input.schema().fields().iter().map(|field| (field.name().clone(), field.data_type().clone()));
    let fields = Fields::from_iter(own.chain(added).map(|(name, data_type)| Field::new(name, data_type, true)));
    samovar_step::rows::unique(fields.iter().map(|field| field.name().as_str())).map(|()| fields)
}

/// Turns rows of these types into bytes, which are equal if the rows are.
pub fn converter(types: impl IntoIterator<Item = DataType>) -> Result<RowConverter> {
    RowConverter::new(types.into_iter().map(SortField::new).collect()).map_err(codes::arrow)
}
