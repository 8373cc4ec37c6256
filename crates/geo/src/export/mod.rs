//! Features as a file in a folder of its own.

mod avro;
mod columnar;
mod folder;
mod gml;
mod lines;

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, StringArray};
use arrow::datatypes::{DataType, TimestampMicrosecondType};
pub use folder::export_folder;
use samovar_files::fit::{self, Times};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::{Expr, literal};
use samovar_step::{Category, FieldName, Plan, PlanContext, Rows, Step, declared};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{self, Form, Geometries};
use crate::kind::Kind;
use crate::{ID, codes};

/// Exports features as one file. All that its folder held is replaced, and only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SpatialExport {
    /// The folder, here or on HDFS.
    #[schemars(extend("format" = "path"))]
    path: String,
    /// The file's name, without its suffix.
    file_name: String,
    /// What kind of file it is.
    #[serde(default)]
    #[schemars(extend("default" = "csv"))]
    format: Format,
    /// The fields, in order, where `id` is the feature's id. If unset, the id and all others.
    #[serde(default)]
    attributes: Vec<FieldName>,
    /// The field that the features are sorted by. NULL counts as the least value.
    sort_by: Option<FieldName>,
    /// Sorts from the largest.
    #[serde(default)]
    descending: bool,
    /// For CSV and TSV, leaves out the header.
    #[serde(default)]
    no_header: bool,
    /// The field that tells features apart. If unset, `feature_id`, if there is one.
    id_field: Option<FieldName>,
    /// The fields of WKB or WKT, and their types; the first is the default geometry. If unset, each binary field is a geometry of any type.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    geometries: Geometries,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ExportFormat")]
pub enum Format {
    /// With WKT, and GeoMesa's header of names and types.
    #[default]
    Csv,
    /// Likewise, with tabs.
    Tsv,
    /// GML 3.
    Gml,
    /// A GeoJSON feature collection.
    Json,
    /// GeoMesa's records, with WKB.
    Avro,
    /// A web page with a map. It takes its scripts and tiles from the internet.
    Leaflet,
    /// With a geometry as its `_x` and `_y`, or as WKB if it may be of any type.
    Orc,
    /// GeoParquet.
    Parquet,
    /// An Arrow IPC stream, with GeoArrow's WKB.
    Arrow,
}

#[derive(Clone)]
struct Attribute {
    name: String,
    kind: Kind,
    field: DataType,
}

/// What a file holds. Its rows are the id and then the attributes.
struct Contents {
    name: String,
    attributes: Vec<Attribute>,
    /// The place of the default geometry among them.
    geometry: Option<usize>,
    /// For the formats that can do without.
    has_id: bool,
    has_header: bool,
}

impl Contents {
    /// As GeoMesa describes each attribute.
    fn specs(&self) -> Vec<String> {
        let spec = |(place, Attribute { name, kind, .. }): (usize, &Attribute)| {
            let system = if matches!(kind, Kind::Geometry(_)) { ":srid=4326" } else { "" };
            format!("{}{name}:{kind}{system}", if self.geometry == Some(place) { "*" } else { "" })
        };
        self.attributes.iter().enumerate().map(spec).collect()
    }

    fn create(self: Arc<Self>, format: Format, to: Destination) -> Result<Box<dyn RowFile>> {
        match format {
            Format::Csv => lines::delimited(self, b',', to),
            Format::Tsv => lines::delimited(self, b'\t', to),
            Format::Json | Format::Leaflet => lines::geojson(self, format == Format::Leaflet, to),
            Format::Gml => gml::create(self, to),
            Format::Avro => avro::create(self, to),
            Format::Orc => columnar::orc(self, to),
            Format::Parquet => columnar::parquet(&self, to),
            Format::Arrow => columnar::arrow(&self, to),
        }
    }
}

/// Passes on what a format can hold.
impl Kernel for Format {
    fn name(&self) -> &str {
        "exportable"
    }

    fn result(&self, arguments: &[DataType]) -> Result<DataType> {
        Ok(arguments[0].clone())
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let (texts, times) =
            (arguments[0].as_string_opt::<i32>(), arguments[0].as_primitive_opt::<TimestampMicrosecondType>());
        match self {
            Self::Gml if texts.into_iter().flatten().flatten().any(|text| !text.chars().all(gml::is_allowed)) => {
                Err(Problem::new(codes::NOT_IN_XML).into())
            }
            Self::Avro if times.into_iter().flatten().flatten().any(|micros| micros % 1000 != 0) => {
                Err(Problem::new(codes::FINER_THAN_MILLIS).into())
            }
            _ => Ok(arguments[0].clone()),
        }
    }
}

impl SpatialExport {
    fn fitted(&self, value: Expr, name: &str, kind: &DataType) -> Expr {
        match self.format {
            Format::Orc => fit::checked(value, &arrow::datatypes::Field::new(name, kind.clone(), true), Times::Orc),
            Format::Gml | Format::Avro => kernel::function(self.format).call(vec![value]),
            _ => value,
        }
    }

    /// `values` are computed row by row first, so that a failure is a bad row.
    fn sorted(&self, input: Rows, mut values: Vec<(String, Expr)>, by: Option<usize>) -> Result<Rows> {
        let Some(field) = by else { return input.arguments(values) };
        let width = values.len();
        values.push((
            String::new(),
            samovar_step::formula::comparable(input.column(field), input.field(field).data_type()),
        ));
        let rows = input.arguments(values)?;
        let (kept, key) =
            (rows.columns()[..width].to_vec(), rows.column(width).sort(!self.descending, !self.descending));
        Rows::build(rows.builder().sort([key]))?.project(kept)
    }
}

impl Step for SpatialExport {
    const TYPE: &str = "spatial-export";
    const TITLE: &str = "Spatial export";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["GeoJSON", "GML", "GeoParquet", "Leaflet", "时空数据导出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let own = names::position(ID, input.names())?;
        let id = self
            .id_field
            .as_ref()
            .map(|field| input.find(&field.0))
            .transpose()
            .map_err(|problems| problems.at("id-field"))?
            .or(own);
        let is_id = |name: &str| names::same(name, ID) || (names::same(name, "id") && input.find(name).is_err());
        let find = |name: &str| id.filter(|_| is_id(name)).map_or_else(|| input.find(name), Ok);
        let listed =
            Problems::gather(self.attributes.iter().filter(|name| !is_id(&name.0)).map(|name| input.find(&name.0)));
        let listed = listed.map_err(|problems| problems.at("attributes"))?;
        let fields = if self.attributes.is_empty() {
            (0..input.names().count()).filter(|field| Some(*field) != own).collect()
        } else {
            listed
        };
        samovar_step::rows::unique(fields.iter().map(|field| input.field(*field).name().as_str()).chain([ID]))
            .map_err(|problems| problems.at("attributes"))?;

        let (geometries, text) = (geometry::fields(&self.geometries, &input)?, DataType::Utf8);
        let spelled = id.map_or_else(
            || literal(&StringArray::new_null(1)),
            |id| cx.cast(&input, id, &text.clone().into(), "id-field"),
        )?;
        let (mut values, mut attributes) = (vec![(ID.to_owned(), self.fitted(spelled, ID, &text))], Vec::new());
        for &index in &fields {
            let (name, field) = (input.field(index).name().clone(), declared::plain(input.field(index).data_type()));
            let (value, kind, field) = match geometries.get(&index) {
                Some(kind) => {
                    (geometry::checked(&input, index, *kind, Form::Wkb)?, Kind::Geometry(*kind), DataType::Binary)
                }
                None => (
                    self.fitted(cx.cast(&input, index, &field.clone().into(), "attributes")?, &name, &field),
                    Kind::of(&field),
                    field,
                ),
            };
            values.push((name.clone(), value));
            attributes.push(Attribute { name, kind, field });
        }
        let by =
            self.sort_by.as_ref().map(|name| find(&name.0)).transpose().map_err(|problems| problems.at("sort-by"))?;
        let has_id = id.is_some() && (self.attributes.is_empty() || self.attributes.iter().any(|name| is_id(&name.0)));
        let geometry = geometries.keys().find_map(|geometry| fields.iter().position(|field| field == geometry));
        let suffix = if self.format == Format::Leaflet {
            ".html".to_owned()
        } else {
            format!(".{:?}", self.format).to_lowercase()
        };
        let name = self.file_name.trim().strip_suffix(&suffix).unwrap_or(self.file_name.trim()).to_owned();
        let contents = Contents { name: name.clone(), attributes, geometry, has_id, has_header: !self.no_header };
        let sink = folder::FolderSink::new(&self.path, name + &suffix, (contents.into(), self.format), cx)?;
        Ok(Plan::Sink { rows: self.sorted(input, values, by)?, clustered_by: Vec::new(), sink: Arc::new(sink) })
    }
}
