use std::collections::BTreeSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::compute::{filter, filter_record_batch};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use samovar_databases::{TableInput, browse};
use samovar_files::ParquetInput;
use samovar_model::template::escaped;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::convert::text;
use samovar_step::source::{self, Chunk, Chunks, Decoded, ReadContext, Source};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Layout, geoparquet, postgis};
use crate::cql::{Cql, Filter};
use crate::kind::Kind;
use crate::value::Value;
use crate::{geometry, wkb};

/// Reads the features of a spatial table that meet a CQL filter. Geometries are WKB.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpatialInput {
    /// A PostGIS database: a name from `samovar.yaml`, or a URL. If unset, the project's own warehouse.
    #[schemars(extend("format" = "connection"))]
    connection: Option<String>,
    /// In PostGIS, as `table` or `schema.table`.
    #[schemars(extend("format" = "spatial-table"))]
    table: String,
    /// Such as `BBOX(geom, 116, 39, 117, 41) AND level = 'city'`. If unset, every feature.
    #[serde(default)]
    cql: Cql,
}

struct Features {
    stored: Arc<dyn Source>,
    attributes: Vec<(String, Kind)>,
    filter: Filter,
}

fn source(plan: Plan) -> Result<Arc<dyn Source>> {
    if let Plan::Source(source) = plan { Ok(source) } else { Err(Problem::internal("an input gave no source").into()) }
}

impl SpatialInput {
    fn filtered(&self, stored: Arc<dyn Source>, layout: &Layout, cx: &PlanContext) -> Result<Features> {
        let kind = |field: &Field| {
            layout.geometries.get(field.name()).map_or(Kind::of(field.data_type()), |_| Kind::ANY_GEOMETRY)
        };
        let attributes =
            Vec::from_iter(stored.schema().fields().iter().map(|field| (field.name().clone(), kind(field))));
        let filter = self
            .cql
            .filled(cx.parameters)
            .and_then(|text| Filter::new(&text, &attributes, layout.id.as_deref()))
            .map_err(|problems| problems.at("cql"))?;
        Ok(Features { stored, attributes, filter })
    }

    fn of_postgis(&self, connection: &str, cx: &PlanContext) -> Result<Features> {
        let read = |condition: Option<String>| {
            source(
                postgis::step::<TableInput>(
                    json!({ "connection": connection, "table": self.table, "where": condition }),
                )?
                .plan(cx)?,
            )
        };
        let (all, columns) = (read(None)?, browse::columns(connection, &self.table, cx.project)?);
        let features = self.filtered(all, &postgis::layout(&columns), cx)?;
        let used = Vec::from_iter(features.filter.used.iter().map(|place| &columns[*place]));
        Ok(Features {
            stored: read(Some(escaped(&postgis::condition(&features.filter.test.hint, &used))))?,
            ..features
        })
    }
}

impl Step for SpatialInput {
    const TYPE: &str = "spatial-input";
    const TITLE: &str = "Spatial input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["PostGIS", "GeoParquet", "CQL", "GIS", "时空表输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if let Some(connection) = self.connection.as_deref().filter(|name| !name.is_empty()) {
            return Ok(Plan::Source(Arc::new(self.of_postgis(connection, cx)?)));
        }
        let (_, layout) = geoparquet::open(&self.table, cx.project).map_err(|problems| problems.at("table"))?;
        let path = geoparquet::file(&self.table, cx.project)?.shown;
        Ok(Plan::Source(Arc::new(self.filtered(
            source(postgis::step::<ParquetInput>(json!({ "path": path }))?.plan(cx)?)?,
            &layout,
            cx,
        )?)))
    }
}

/// A geometry that cannot be read is NULL, and has an entry in `problems`.
fn geometries(array: &ArrayRef, name: &str, problems: &mut Vec<(usize, Problem)>) -> Vec<Value<'static>> {
    let read = |row| match array.as_string_opt::<i32>() {
        Some(texts) => geometry::parse(texts.value(row)),
        None => wkb::read(array.as_binary::<i32>().value(row)).map_err(geometry::bad),
    };
    let mut value =
        |row| read(row).map_err(|problem| problems.push((row, problem.field(name)))).map_or(Value::Null, Value::from);
    (0..array.len()).map(|row| if array.is_valid(row) { value(row) } else { Value::Null }).collect()
}

impl Features {
    /// `decoded` has the stored attributes `read`.
    fn select(&self, mut decoded: Decoded, read: &[usize], cx: &ReadContext) -> Result<Decoded> {
        let (stored, count, mut problems) = (decoded.rows.clone(), decoded.rows.num_rows(), Vec::new());
        let (mut columns, mut tested) = (Vec::new(), vec![Vec::new(); self.filter.used.len()]);
        for (place, array) in read.iter().zip(stored.columns()) {
            let ((name, kind), slot) =
                (&self.attributes[*place], self.filter.used.iter().position(|used| used == place));
            let is_spelled = *kind == Kind::ANY_GEOMETRY && *array.data_type() == DataType::Utf8;
            let values = match (kind, slot) {
                (Kind::Geometry(_), _) if is_spelled || slot.is_some() => geometries(array, name, &mut problems),
                (_, Some(_)) => kind.values(array)?,
                _ => Vec::new(),
            };
            columns.extend(
                cx.columns.contains(place).then(|| if is_spelled { kind.array(values.iter()) } else { array.clone() }),
            );
            slot.into_iter().zip([values]).for_each(|(slot, values)| tested[slot] = values);
        }
        let (mut record, mut kept) = (Vec::new(), Vec::with_capacity(count));
        for row in 0..count {
            record.clear();
            record.extend(tested.iter_mut().map(|values| std::mem::take(&mut values[row])));
            kept.push(
                (self.filter.test.holds)(&record).map_err(|problem| problems.push((row, problem))).unwrap_or(true),
            );
        }
        problems.iter().for_each(|(row, _)| kept[*row] = true);
        let (rows, kept) = (Vec::from_iter((0..count).filter(|row| kept[*row])), BooleanArray::from(kept));
        decoded.rows =
            filter_record_batch(&source::batch(cx.schema.clone(), columns, count)?, &kept).map_err(failed)?;
        decoded.positions = filter(&decoded.positions, &kept).map_err(failed)?.as_primitive().clone();
        let cell = |place, row| {
            Some(stored.column(read.binary_search(&place).ok()?))
                .filter(|array| array.is_valid(row))
                .map(|array| text::shown(array, row, chrono_tz::UTC))
        };
        let problems = problems.into_iter().map(|(row, problem)| (rows.partition_point(|kept| *kept < row), problem));
        decoded
            .reject(problems.collect(), |row| (0..self.attributes.len()).map(|place| cell(place, rows[row])).collect())
            .map(|()| decoded)
    }
}

impl Source for Features {
    fn schema(&self) -> SchemaRef {
        let stored = self.stored.schema();
        let field = |(own, (name, kind)): (&Arc<Field>, &(String, Kind))| {
            if *kind == Kind::ANY_GEOMETRY { Field::new(name, kind.field(), true).into() } else { own.clone() }
        };
        Arc::new(Schema::new(Vec::from_iter(stored.fields().iter().zip(&self.attributes).map(field))))
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let columns = Vec::from_iter(BTreeSet::from_iter(cx.columns.iter().chain(&self.filter.used).copied()));
        let schema = self.stored.schema().project(&columns).map_err(failed)?.into();
        let chunks = self.stored.clone().read(ReadContext { columns: columns.clone(), schema, ..cx.clone() })?;
        Ok(Box::new(chunks.map(move |chunk| {
            let (chunk, source, columns, cx) = (chunk?, self.clone(), columns.clone(), cx.clone());
            Ok(Box::new(move || chunk()?.into_iter().map(|decoded| source.select(decoded, &columns, &cx)).collect())
                as Chunk)
        })))
    }
}
