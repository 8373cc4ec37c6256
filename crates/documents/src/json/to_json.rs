use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray, StringBuilder, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_files::JsonEncoder;
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, values};

const MAX_MEGABYTES: usize = 256;

/// Adds a field with the row as a JSON object, or gathers rows into JSON arrays.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ToJson {
    /// The name of the new field.
    field: String,
    /// Each key and the formula of its value. If unset, all fields.
    #[serde(default)]
    values: IndexMap<String, Formula>,
    /// Makes one array of so many rows, or with 0 of all. The other fields are those of its last row, or NULL if the array is not full.
    gather: Option<usize>,
    /// Puts the value in an object, under this key.
    key: Option<String>,
    /// How dates and timestamps are written, such as `yyyy/MM/dd`. If unset, as ISO text.
    time_mask: Option<String>,
}

impl Step for ToJson {
    const TYPE: &str = "to-json";
    const TITLE: &str = "Rows to JSON";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["JSON output", "JSON输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let values = values::chosen(&input, &self.values, cx)?;
        let rows = JsonEncoder::masking_times(input.project(values)?, self.time_mask.as_deref(), cx)?;
        let encoder = JsonEncoder::new(rows.names(), &IndexMap::new(), cx.project.zone)?;
        let ends = JsonEncoder::ends(self.key.as_deref(), self.gather.is_some());
        let packer = Packer { field: self.field.clone(), encoder, ends, size: self.gather.unwrap_or(1) };
        Ok(Plan::Operate { arguments: Some(rows), operator: Arc::new(packer) })
    }
}

struct Packer {
    field: String,
    encoder: JsonEncoder,
    ends: [String; 2],
    size: usize,
}

struct Packing {
    packer: Arc<Packer>,
    /// The text of the value that is not full yet, and the count of its rows.
    open: Mutex<(String, usize)>,
}

impl Operator for Packer {
    fn fields(&self) -> Fields {
        vec![Field::new(&self.field, DataType::Utf8, true)].into()
    }

    fn needs_all_rows(&self) -> bool {
        self.size == 0
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Packing { packer: self, open: Mutex::default() }))
    }
}

impl Worker for Packing {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        // JSON escapes a line break, so each row is one line.
        let objects = self.packer.encoder.rows(&rows, "", "\n")?;
        Ok(Box::new(move |outlet| {
            let (Packer { ends: [start, end], size, .. }, (text, count)) = (&*self.packer, &mut *self.open.lock());
            let (mut last_rows, mut texts) = (Vec::new(), StringBuilder::new());
            for (row, object) in (0_u32..).zip(objects.lines()) {
                text.extend([if *count == 0 { start.as_str() } else { "," }, object]);
                *count += 1;
                if text.len() > MAX_MEGABYTES << 20 {
                    return Err(Problem::new(codes::ARRAY_TOO_LARGE).arg("limit", MAX_MEGABYTES).at("gather").into());
                } else if *count == *size {
                    text.push_str(end);
                    texts.append_value(text.drain(..));
                    last_rows.push(row);
                    *count = 0;
                }
            }
            if last_rows.is_empty() {
                Ok(())
            } else {
                outlet.emit(&last_rows.into(), vec![Arc::new(texts.finish())]).map(drop)
            }
        }))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        let (text, count) = std::mem::take(&mut *self.open.lock());
        let last: ArrayRef = Arc::new(StringArray::from(vec![text + &self.packer.ends[1]]));
        if count == 0 { Ok(()) } else { outlet.emit(&UInt32Array::new_null(1), vec![last]).map(drop) }
    }
}
