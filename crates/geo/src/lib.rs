//! Spatial tables, GeoMesa's converters and filters, and exports. A geometry is a binary field that holds WKB, in two
//! dimensions: longitude, then latitude.

pub mod codes;
pub mod converter;
mod cql;
mod export;
mod expression;
mod functions;
mod geojson;
mod geometry;
mod kind;
pub mod store;
mod text;
mod value;
mod wkb;
mod wkt;

pub use converter::ConverterInput;
pub use cql::{Cql, check as check_cql};
pub use export::{Format as ExportFormat, SpatialExport, export_folder};
pub use store::{SpatialInput, SpatialOutput};

/// The field and the column that tell features apart.
const ID: &str = "feature_id";
