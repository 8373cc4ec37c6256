//! A table of the warehouse is one GeoParquet file, in the order of its features' ids.

use arrow::datatypes::Fields;
use samovar_files::paths::Named;
use samovar_model::project::Project;
use samovar_model::{Problem, Result, names};
use samovar_storage::Place;
use serde_json::{Value, json};

use super::Layout;
use crate::geometry::{Geometries, GeometryType};
use crate::{ID, codes};

pub const SUFFIX: &str = ".parquet";

const KEY: &str = "geo";

pub fn folder(project: &Project) -> Place {
    project.root.join("warehouse/spatial").into()
}

pub fn file(table: &str, project: &Project) -> Result<Named> {
    if table.is_empty() || !table.chars().all(|sign| sign.is_alphanumeric() || "_-".contains(sign)) {
        return Err(Problem::new(codes::BAD_SPATIAL_NAME).arg("name", table).into());
    }
    Ok(Named::new(folder(project).join(&(table.to_lowercase() + SUFFIX)), project))
}

/// The key and the value that make a Parquet file a GeoParquet one.
pub fn footer(geometries: &Geometries) -> Option<(&'static str, String)> {
    let column = |kind: &GeometryType| json!({ "encoding": "WKB", "geometry_types": Vec::from_iter(Some(kind).filter(|kind| **kind != GeometryType::Geometry)) });
    let columns: Value = geometries.iter().map(|(name, kind)| (name, column(kind))).collect();
    Some((KEY, json!({ "version": "1.1.0", "primary_column": geometries.first()?.0, "columns": columns }).to_string()))
}

pub fn open(table: &str, project: &Project) -> Result<(Fields, Layout)> {
    let file = file(table, project)?;
    if !file.place.exists().map_err(|cause| file.cannot_read(cause))? {
        return Err(
            names::unknown(codes::NO_SPATIAL_TABLE, table, super::tables(project).iter().map(String::as_str)).into()
        );
    }
    let (fields, footer) = (samovar_files::parquet::fields_of(&file)?, samovar_files::parquet::footer(&file)?);
    let noted = footer.file_metadata().key_value_metadata().into_iter().flatten().find(|pair| pair.key == KEY);
    let noted: Value = noted.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok()).unwrap_or_default();
    let kind = |column: &Value| match column["geometry_types"].as_array().map(Vec::as_slice) {
        Some([only]) => only.as_str().and_then(GeometryType::named),
        _ => None,
    };
    let columns = noted["columns"].as_object().into_iter().flatten().filter(|(_, column)| column["encoding"] == "WKB");
    let mut geometries: Geometries =
        columns.map(|(name, column)| (name.clone(), kind(column).unwrap_or(GeometryType::Geometry))).collect();
    geometries.sort_by_key(|name, _| noted["primary_column"] != **name);
    let id = fields.find(ID).map(|_| ID.to_owned());
    Ok((fields, Layout { geometries, id }))
}
