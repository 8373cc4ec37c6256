use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Fields;
use arrow::row::{OwnedRow, RowConverter};
use parking_lot::Mutex;
use samovar_model::codes::OUT_OF_BOUNDS;
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step, codes};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::emitting;

/// The sample is held in memory.
const MOST_ROWS: usize = 1_000_000;

/// Gives rows that are chosen at random, in no particular order.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// How many, up to a million. If there are fewer, all come out.
    size: usize,
    /// The same seed and input give the same sample, which is that of Kettle's reservoir sampling.
    #[serde(default)]
    seed: u64,
}

impl Step for Sample {
    const TYPE: &str = "sample";
    const TITLE: &str = "Sample";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Reservoir sampling", "random rows", "数据采样"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if !(1..=MOST_ROWS).contains(&self.size) {
            return Err(Problem::new(OUT_OF_BOUNDS).arg("least", 1).arg("most", MOST_ROWS).at("size").into());
        }
        let input = cx.input(0)?;
        let fields = emitting::held(&input, [])?;
        let converter = emitting::converter(fields.iter().map(|field| field.data_type().clone()))?;
        let operator = Arc::new(Sampler { size: self.size, seed: self.seed, fields, converter });
        Ok(Plan::Operate { arguments: Some(input), operator })
    }
}

/// The generator that `java.util.Random` specifies.
struct Random(u64);

impl Random {
    const FACTOR: u64 = 0x5_DEEC_E66D;

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::FACTOR).wrapping_add(11) & ((1 << 48) - 1);
        self.0 >> (48 - count)
    }

    fn fraction(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1_u64 << 53) as f64
    }
}

struct Sampler {
    size: usize,
    seed: u64,
    fields: Fields,
    converter: RowConverter,
}

struct Reservoir {
    random: Random,
    seen: u64,
    rows: Vec<OwnedRow>,
}

struct Sampling(Arc<Sampler>, Mutex<Reservoir>);

impl Operator for Sampler {
    fn fields(&self) -> Fields {
        self.fields.clone()
    }

    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        let mut random = Random(self.seed ^ Random::FACTOR);
        // As Kettle does: the first numbers of neighbouring seeds are alike.
        for _ in 0..100 {
            random.fraction();
        }
        Ok(Arc::new(Sampling(self, Reservoir { random, seen: 0, rows: Vec::new() }.into())))
    }
}

impl Worker for Sampling {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let offered = self.0.converter.convert_columns(rows.columns()).map_err(codes::arrow)?;
        Ok(Box::new(move |_| {
            let (Reservoir { random, seen, rows }, size) = (&mut *self.1.lock(), self.0.size);
            for row in &offered {
                if rows.len() < size {
                    rows.push(row.owned());
                } else if random.fraction() < size as f64 / *seen as f64 {
                    rows[(size as f64 * random.fraction()) as usize] = row.owned();
                }
                *seen += 1;
            }
            Ok(())
        }))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        let rows = std::mem::take(&mut self.1.lock().rows);
        emitting::in_batches(outlet, rows.iter().map(|row| (0, row.row())), |_, rows| {
            self.0.converter.convert_rows(rows).map_err(codes::arrow)
        })
    }
}
