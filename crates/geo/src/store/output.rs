use std::sync::Arc;

use arrow::array::new_null_array;
use arrow::datatypes::{DataType, Field, Fields, Schema};
use samovar_databases::{TableOutput, ask, browse};
use samovar_files::fit::{self, Times};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::mapping::{Column, Mapping};
use samovar_step::plan::literal;
use samovar_step::{Category, FieldName, Plan, PlanContext, Rows, Step, declared, types};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::merge::TableSink;
use super::{geoparquet, postgis};
use crate::geometry::{self, Form, Geometries};
use crate::{ID, codes, wkb};

/// Writes features to a spatial table, which is made if it is missing. A feature replaces the one with its id. The table changes only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SpatialOutput {
    /// A PostGIS database: a name from `samovar.yaml`, or a URL. If unset, the project's own warehouse.
    #[schemars(extend("format" = "connection"))]
    connection: Option<String>,
    /// In PostGIS, as `table` or `schema.table`. Fields fill the columns of their names.
    #[schemars(extend("format" = "spatial-table"))]
    table: String,
    /// The field that tells features apart. If unset, `feature_id`.
    id_field: Option<FieldName>,
    /// For a new table, the fields of WKB or WKT, and their types. If unset, each binary field is a geometry of any type.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    geometries: Geometries,
}

impl SpatialOutput {
    /// The id as text, and the other fields.
    fn identified(&self, input: Rows, cx: &PlanContext) -> Result<Rows> {
        let field = input
            .find(self.id_field.as_ref().map_or(ID, |field| &field.0))
            .map_err(|problems| problems.at("id-field"))?;
        let id = fit::checked(
            cx.cast(&input, field, &DataType::Utf8.into(), "id-field")?,
            &Field::new(ID, DataType::Utf8, false),
            Times::Exactly,
        );
        let others = input.columns().into_iter().filter(|(name, _)| !names::same(name, ID));
        input.project([(ID.to_owned(), id)].into_iter().chain(others).collect())
    }

    fn own_geometries(&self, rows: &Rows) -> Result<Geometries> {
        let found: Geometries = geometry::fields(&self.geometries, rows)?
            .into_iter()
            .map(|(field, kind)| (rows.field(field).name().clone(), kind))
            .collect();
        if found.is_empty() { Err(Problem::new(codes::NO_GEOMETRY).at("geometries").into()) } else { Ok(found) }
    }

    fn to_new_table(&self, connection: &str, rows: Rows, cx: &PlanContext) -> Result<Plan> {
        let geometries = self.own_geometries(&rows)?;
        let mut settings = json!({ "connection": connection, "table": self.table });
        // Keys and indexes are built much faster after their rows, but a later epoch no longer finds the table missing.
        let is_whole = cx.controls.restore.is_none();
        let (ddl, closing) = postgis::creation(&self.table, &rows, &geometries, is_whole)?;
        (settings["create"], settings["post-sql"]) = (json!({ "ddl": ddl }), json!(closing));
        if !is_whole {
            (settings["mode"], settings["keys"]) = (json!("upsert"), json!([ID]));
        }
        let mut fields = rows.columns();
        let form = if is_whole { Form::Extended(wkb::WGS84) } else { Form::Hex(wkb::WGS84) };
        for (name, kind) in &geometries {
            let field = rows.find(name)?;
            fields[field].1 = geometry::checked(&rows, field, *kind, form)?;
        }
        let mut output = postgis::step::<TableOutput>(settings)?;
        if is_whole {
            (output.promises.merges, output.promises.binary) = (true, geometries.into_keys().collect());
        }
        output.writing(rows.project(fields)?, cx)
    }

    fn to_postgis(&self, connection: &str, input: Rows, cx: &PlanContext) -> Result<Plan> {
        if !ask::has_table(connection, &self.table, cx.project, cx.parameters)? {
            return self.to_new_table(connection, self.identified(input, cx)?, cx);
        }
        let columns = browse::columns(connection, &self.table, cx.project)?;
        let has_id = columns.iter().any(|column| column.name == ID);
        let rows = if has_id { self.identified(input, cx)? } else { input };
        let mut settings = json!({ "connection": connection, "table": self.table });
        let mut keys = columns.iter().filter(|column| column.key).peekable();
        if has_id {
            (settings["mode"], settings["keys"]) = (json!("upsert"), json!([ID]));
        } else if keys.peek().is_some() && keys.all(|column| rows.find(&column.name).is_ok()) {
            settings["mode"] = json!("upsert");
        }
        let (mut fields, geometries) = (rows.columns(), postgis::layout(&columns).geometries);
        for column in &columns {
            if let Some((kind, field)) = geometries.get(&column.name).zip(names::position(&column.name, rows.names())?)
            {
                let srid = postgis::degrees(column)
                    .ok_or_else(|| geometry::bad(wkb::NOT_DEGREES).field(&column.name).at("table"))?;
                fields[field].1 = geometry::checked(&rows, field, *kind, Form::Hex(srid))?;
            }
        }
        if !geometries.keys().any(|name| rows.find(name).is_ok()) {
            let missing =
                |(name, _): (&String, _)| names::unknown(samovar_step::codes::COLUMN_NOT_MAPPED, name, rows.names());
            return Err(geometries.first().map_or(Problem::new(codes::NO_GEOMETRY), missing).at("table").into());
        }
        fields.retain(|(name, _)| has_id || name != ID);
        postgis::step::<TableOutput>(settings)?.writing(rows.project(fields)?, cx)
    }

    fn to_warehouse(&self, rows: Rows, cx: &PlanContext) -> Result<Plan> {
        let file = geoparquet::file(&self.table, cx.project).map_err(|problems| problems.at("table"))?;
        let (fields, geometries) = if file.place.exists().map_err(|cause| file.cannot_read(cause))? {
            geoparquet::open(&self.table, cx.project).map(|(fields, layout)| (fields, layout.geometries))?
        } else {
            let geometries = self.own_geometries(&rows)?;
            let kind = |field: &Field| {
                if geometries.contains_key(field.name()) {
                    DataType::Binary
                } else {
                    declared::plain(field.data_type())
                }
            };
            (
                Fields::from_iter(
                    rows.schema().fields().iter().map(|field| Field::new(field.name(), kind(field), true)),
                ),
                geometries,
            )
        };
        if fields.first().is_none_or(|first| first.name() != ID || *first.data_type() != DataType::Utf8) {
            return Err(Problem::new(codes::FOREIGN_GEOPARQUET).arg("path", &file.shown).at("table").into());
        }
        let columns = Vec::from_iter(fields.iter().map(|field| Column {
            name: field.name(),
            declared: types::name(field.data_type()),
            holds: None,
            is_required: geometries.get_index_of(field.name()) == Some(0),
        }));
        let value = |(column, field): (&Arc<Field>, Option<usize>)| {
            let value = match (field, geometries.get(column.name())) {
                (Some(field), Some(kind)) => geometry::checked(&rows, field, *kind, Form::Wkb),
                (Some(field), None) => cx.convert(&rows, field, &column.data_type().clone().into(), "table"),
                (None, _) => literal(&new_null_array(column.data_type(), 1)),
            };
            Ok((column.name().clone(), value?))
        };
        let values =
            Problems::gather(fields.iter().zip(Mapping::ByName.fields_for(&rows, &columns, 0, cx)?).map(value))?;
        let schema = Arc::new(Schema::new(Vec::from_iter(fields.iter().map(|field| declared::plain_field(field)))));
        Ok(Plan::Sink {
            rows: rows.project(values)?,
            clustered_by: vec![0],
            sink: Arc::new(TableSink { file, schema, geometries }),
        })
    }
}

impl Step for SpatialOutput {
    const TYPE: &str = "spatial-output";
    const TITLE: &str = "Spatial output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["PostGIS", "GeoParquet", "GIS", "时空表输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        match self.connection.as_deref().filter(|name| !name.is_empty()) {
            Some(connection) => self.to_postgis(connection, cx.input(0)?, cx),
            None => self.to_warehouse(self.identified(cx.input(0)?, cx)?, cx),
        }
    }
}
