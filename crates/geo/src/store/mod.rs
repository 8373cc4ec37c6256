//! Tables of features: in PostGIS, or as GeoParquet in the project's warehouse.

mod geoparquet;
mod input;
mod merge;
mod output;
mod postgis;

pub(crate) use geoparquet::footer;
pub use input::SpatialInput;
pub use output::SpatialOutput;
use samovar_model::Result;
use samovar_model::project::Project;

use crate::geometry::Geometries;

/// What a table's fields do not say of themselves.
pub struct Layout {
    /// The default one is the first.
    pub geometries: Geometries,
    /// The column that tells features apart.
    pub id: Option<String>,
}

pub fn layout(connection: Option<&str>, table: &str, project: &Project) -> Result<Layout> {
    match connection {
        Some(connection) => Ok(postgis::layout(&samovar_databases::browse::columns(connection, table, project)?)),
        None => Ok(geoparquet::open(table, project)?.1),
    }
}

/// Those of the warehouse.
pub fn tables(project: &Project) -> Vec<String> {
    let files = geoparquet::folder(project).list().unwrap_or_default();
    files.iter().filter_map(|file| Some(file.place.name().strip_suffix(geoparquet::SUFFIX)?.to_owned())).collect()
}
