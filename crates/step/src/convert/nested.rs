//! Arrays, maps and structs, taken apart and put together, so that code for flat values serves them too.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, ListArray, MapArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::{filter, nullif};
use arrow::datatypes::{DataType, Field};
use samovar_model::{Problem, Result, names};

use super::{Conversion, Converted, library_cast};
use crate::{codes, declared};

/// A nested array whose children hold just the values that its rows have.
pub struct Parts {
    pub children: Vec<ArrayRef>,
    /// From 0. `None` for a struct.
    pub offsets: Option<OffsetBuffer<i32>>,
    pub nulls: Option<NullBuffer>,
}

impl Parts {
    /// `None` for a flat array. The children of a struct are NULL where it is.
    pub fn of(array: &ArrayRef) -> Result<Option<Self>> {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0).cloned();
        let (offsets, children) = match array.data_type() {
            DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                return Self::of(&library_cast(array, &DataType::List(item.clone()))?);
            }
            DataType::List(_) => (array.as_list::<i32>().offsets(), vec![array.as_list::<i32>().values().clone()]),
            DataType::Map(..) => (array.as_map().offsets(), array.as_map().entries().columns().to_vec()),
            DataType::Struct(_) => {
                let is_null = nulls.as_ref().map(|nulls| BooleanArray::from(!nulls.inner()));
                let hide =
                    |child: &ArrayRef| is_null.as_ref().map_or(Ok(child.clone()), |is_null| nullif(child, is_null));
                let children = array.as_struct().columns().iter().map(hide).collect::<Result<_, _>>();
                return Ok(Some(Self { children: children.map_err(codes::arrow)?, offsets: None, nulls }));
            }
            _ => return Ok(None),
        };
        let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
        let mut children: Vec<_> = children.iter().map(|child| child.slice(first, last - first)).collect();
        let lengths = || offsets.lengths().enumerate().map(|(row, length)| (array.is_valid(row), length));
        if lengths().any(|(is_valid, length)| !is_valid && length > 0) {
            let kept: Vec<_> = lengths().flat_map(|(is_valid, length)| std::iter::repeat_n(is_valid, length)).collect();
            let kept = BooleanArray::from(kept);
            children =
                children.iter().map(|child| filter(child, &kept)).collect::<Result<_, _>>().map_err(codes::arrow)?;
        }
        let offsets = OffsetBuffer::from_lengths(lengths().map(|(is_valid, length)| if is_valid { length } else { 0 }));
        Ok(Some(Self { children, offsets: Some(offsets), nulls }))
    }

    /// The row that holds a child's value.
    pub fn row_of(&self, index: usize) -> usize {
        self.offsets.as_ref().map_or(index, |offsets| offsets.partition_point(|start| *start as usize <= index) - 1)
    }

    /// An array like `kind`, with the types that the children now have.
    pub fn join(self, kind: &DataType) -> Result<ArrayRef> {
        let fields = declared::children(kind);
        let retyped = fields.iter().zip(&self.children);
        let fields: Vec<_> =
            retyped.map(|(field, child)| Field::clone(field).with_data_type(child.data_type().clone())).collect();
        let joined = match (kind, self.offsets) {
            (DataType::Map(entries, _), Some(offsets)) => StructArray::try_new(fields.into(), self.children, None)
                .and_then(|pairs| {
                    let entries = Field::new(entries.name(), pairs.data_type().clone(), false);
                    Ok(Arc::new(MapArray::try_new(entries.into(), offsets, pairs, self.nulls, false)?) as ArrayRef)
                }),
            (_, Some(offsets)) => {
                ListArray::try_new(fields[0].clone().into(), offsets, self.children[0].clone(), self.nulls)
                    .map(|list| Arc::new(list) as ArrayRef)
            }
            (_, None) => {
                StructArray::try_new(fields.into(), self.children, self.nulls).map(|all| Arc::new(all) as ArrayRef)
            }
        };
        joined.map_err(codes::arrow)
    }
}

/// `array` with each flat array in it changed by `leaf`, which is given its part of `field`.
pub fn map_leaves(
    array: &ArrayRef,
    field: &Field,
    leaf: &mut impl FnMut(&ArrayRef, &Field) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let Some(mut parts) = Parts::of(array)? else { return leaf(array, field) };
    for (child, field) in parts.children.iter_mut().zip(&declared::children(field.data_type())) {
        *child = map_leaves(child, field, leaf)?;
    }
    parts.join(array.data_type())
}

/// The rows that hold a flat value which `find` names.
pub fn rows_where(array: &ArrayRef, find: &impl Fn(&ArrayRef) -> Vec<usize>) -> Result<Vec<usize>> {
    let Some(parts) = Parts::of(array)? else { return Ok(find(array)) };
    let found = parts.children.iter().map(|child| rows_where(child, find)).collect::<Result<Vec<_>>>()?;
    Ok(found.into_iter().flatten().map(|index| parts.row_of(index)).collect())
}

impl Conversion {
    /// For each child of the target, the child of `from` that fills it. A struct's fields go by name.
    pub(super) fn sources(&self, from: &DataType) -> Option<Vec<(usize, Conversion)>> {
        let (given, wanted) = (declared::children(from), declared::children(&self.to));
        let is_struct = |kind: &DataType| matches!(kind, DataType::Struct(_));
        if given.len() != wanted.len() || is_struct(from) != is_struct(&self.to) {
            return None;
        }
        let source = |(place, field): (usize, &Arc<Field>)| {
            let names = given.iter().map(|field| field.name().as_str());
            let index = if is_struct(from) { names::position(field.name(), names).ok()?? } else { place };
            let conversion = Self::new(field.data_type().clone(), self.rules, self.zone);
            conversion.check(&crate::types::canonical(given[index].data_type())).ok().map(|()| (index, conversion))
        };
        wanted.iter().enumerate().map(source).collect()
    }

    pub(super) fn convert_nested(&self, array: &ArrayRef) -> Result<Converted> {
        let (Some(mut parts), Some(sources)) = (Parts::of(array)?, self.sources(array.data_type())) else {
            let problem = Problem::new(codes::CANNOT_CONVERT).arg("from", crate::types::name(array.data_type()));
            return Err(problem.arg("type", crate::types::name(&self.to)).into());
        };
        let (mut children, mut faults) = (Vec::new(), Vec::new());
        for (index, conversion) in sources {
            let Converted { array: child, faults: found } = conversion.apply(&parts.children[index])?;
            faults.extend(found.into_iter().map(|(index, fault)| (parts.row_of(index), fault)));
            children.push(child);
        }
        if faults.is_empty() {
            parts.children = children;
            return parts.join(&self.to).map(Converted::from);
        }
        // A map's key cannot be NULL, so the rows with a fault are emptied, and the others converted again.
        faults.sort_by_key(|(row, _)| *row);
        faults.dedup_by_key(|(row, _)| *row);
        let is_good = super::without(array.len(), faults.iter().map(|(row, _)| *row));
        let good = is_good.map_or(Ok(array.clone()), |is_good| nullif(array, &BooleanArray::from(!&is_good)));
        Ok(Converted { array: self.convert_nested(&good.map_err(codes::arrow)?)?.array, faults })
    }
}
