use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{concat, concat_batches, take, take_arrays};
use arrow::datatypes::{DataType, Fields};
use chrono_tz::Tz;
use parking_lot::Mutex;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::convert::text;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::{Category, FieldName, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, emitting, union};

const MAX_DEPTH: usize = 1000;

/// Walks a tree upwards: gives each row once for itself, and once for each of its ancestors. The input is held in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ancestors {
    /// The field that identifies a row.
    id: FieldName,
    /// The field with the `id` of its parent. It is NULL at the top, which may be 1,000 levels up.
    parent: FieldName,
    /// The new field that gets the ancestor's `id`.
    ancestor: String,
    /// The new field that gets 0 for the row itself, 1 for its parent, and so on.
    distance: String,
}

impl Step for Ancestors {
    const TYPE: &str = "ancestors";
    const TITLE: &str = "Ancestors";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Closure generator", "hierarchy", "tree", "闭包生成器"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let find = |name: &FieldName, at| input.find(&name.0).map_err(|problems| problems.at(at));
        let (id, parent) = (find(&self.id, "id")?, find(&self.parent, "parent")?);
        let shared = union::holding(input.field(id).data_type(), input.field(parent).data_type())?;
        let added = [(self.ancestor.clone(), shared.clone()), (self.distance.clone(), DataType::Int64)];
        let (fields, shared) = (emitting::held(&input, added)?, shared.into());
        let links = vec![
            (self.id.0.clone(), cx.convert(&input, id, &shared, "id")?),
            (self.parent.0.clone(), cx.convert(&input, parent, &shared, "parent")?),
        ];
        let arguments = input.clone().arguments([links, input.columns()].concat())?;
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(Tree { fields, zone: cx.project.zone }) })
    }
}

/// Its arguments are the id, the parent, and all fields.
struct Tree {
    fields: Fields,
    zone: Tz,
}

struct Gathering {
    zone: Tz,
    batches: Mutex<Vec<RecordBatch>>,
}

impl Operator for Tree {
    fn fields(&self) -> Fields {
        self.fields.clone()
    }

    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Gathering { zone: self.zone, batches: Mutex::default() }))
    }
}

impl Worker for Gathering {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |_| {
            self.batches.lock().push(rows);
            Ok(())
        }))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        let batches = std::mem::take(&mut *self.batches.lock());
        let Some(first) = batches.first() else { return Ok(()) };
        let rows = concat_batches(first.schema_ref(), &batches).map_err(failed)?;
        // The id of row `n` stands at `n`, and its parent at `count + n`.
        let (ids, count) =
            (concat(&[rows.column(0).as_ref(), rows.column(1).as_ref()]).map_err(failed)?, rows.num_rows());
        let keys = emitting::converter([ids.data_type().clone()])?;
        let keys = keys.convert_columns(std::slice::from_ref(&ids)).map_err(failed)?;
        let parents = HashMap::<_, _>::from_iter((0..count).map(|row| (keys.row(row), count + row)));
        let line = |row: usize| {
            let given = |place: &usize| ids.is_valid(*place);
            let above = |place: &usize| parents.get(&keys.row(*place)).copied().filter(|place| ids.is_valid(*place));
            [row].into_iter().chain(std::iter::successors(Some(count + row).filter(given), above))
        };
        if let Some(row) = (0..count).find(|row| line(*row).nth(MAX_DEPTH + 1).is_some()) {
            let problem = Problem::new(codes::TREE_TOO_DEEP).arg("limit", MAX_DEPTH);
            return Err(problem
                .field(rows.schema_ref().field(0).name())
                .value(text::shown(&ids, row, self.zone))
                .into());
        }
        let all = (0..count).flat_map(|row| line(row).zip(0_i64..).map(move |ancestor| (row as u32, ancestor)));
        emitting::in_batches(outlet, all, |indices, ancestors| {
            let mut columns = take_arrays(&rows.columns()[2..], indices, None).map_err(failed)?;
            let places = UInt32Array::from_iter_values(ancestors.iter().map(|(place, _)| *place as u32));
            let distances = Int64Array::from_iter_values(ancestors.iter().map(|(_, distance)| *distance));
            columns.extend([take(&ids, &places, None).map_err(failed)?, Arc::new(distances) as ArrayRef]);
            Ok(columns)
        })
    }
}
