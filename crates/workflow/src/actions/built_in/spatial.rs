use samovar_geo::converter::Converter;
use samovar_geo::{Cql, ExportFormat};
use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Built, Located, required};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};

/// Imports files into a spatial table, or exports the features that meet a filter.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DataLoad {
    /// What it does.
    loadtype: LoadType,
    /// As `connection.table` in PostGIS; `warehouse` stands for the project's own. An import makes it if it is missing.
    #[schemars(extend("format" = "source-table", "x-sources" = ["spatial", "database"]))]
    table: String,
    /// A GeoMesa converter file, here or on HDFS. Unless it says `raise-errors`, bad records are saved and left out.
    #[schemars(extend("format" = "path", "x-when" = { "loadtype": "import" }))]
    converter: Option<String>,
    /// A file, a folder, or a pattern such as `in/*.csv`.
    #[schemars(extend("format" = "path", "x-when" = { "loadtype": "import" }))]
    files: Option<String>,
    /// Such as `BBOX(geom, 116, 39, 117, 41) AND level = 'city'`. If unset, `INCLUDE`.
    #[serde(default)]
    #[schemars(extend("x-when" = { "loadtype": "export" }))]
    cql: Cql,
    /// With commas between them, where `id` is the feature's id. If unset, the id and all others.
    #[serde(default)]
    #[schemars(extend("format" = "attributes", "x-when" = { "loadtype": "export" }))]
    attributes: String,
    /// What kind of file is written.
    #[serde(default)]
    #[schemars(extend("x-when" = { "loadtype": "export" }))]
    oformat: ExportFormat,
    /// A folder, here or on HDFS. All that it held is replaced once the export is complete.
    #[schemars(extend("format" = "path", "x-when" = { "loadtype": "export" }))]
    output: Option<String>,
    /// The attribute that the features are sorted by.
    #[schemars(extend("format" = "attribute", "x-when" = { "loadtype": "export" }))]
    sortby: Option<String>,
    /// Sorts from the largest.
    #[serde(default)]
    #[schemars(extend("x-when" = { "loadtype": "export" }))]
    desc: bool,
    /// For CSV and TSV, leaves out the header.
    #[serde(default)]
    #[schemars(extend("x-when" = { "loadtype": "export" }))]
    noheader: bool,
    /// The file's name, without its suffix. If unset, this action's `name`.
    #[schemars(extend("x-when" = { "loadtype": "export" }))]
    filename: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LoadType {
    /// From files into the table. A feature replaces the one with its id.
    Import,
    /// From the table into a file.
    Export,
}

impl DataLoad {
    fn cql(&self, parameters: &Parameters) -> Result<String> {
        let text = self.cql.filled(parameters);
        text.and_then(|text| samovar_geo::check_cql(&text).map(|()| text)).map_err(|problems| problems.at("cql"))
    }

    fn import(&self, cx: &ActionContext) -> Result<Outcome> {
        let (table, file, files) = (
            Located::target(&self.table, "table", cx.project())?,
            required(&self.converter, "converter")?,
            required(&self.files, "files")?,
        );
        let name = table.name.rsplit('.').next();
        let converter = samovar_engine::apart(|| Converter::read(file, name, cx.project()))
            .map_err(|problems| problems.at("converter"))?;
        let is_folder =
            Place::of(files, cx.project())?.stat().is_ok_and(|stat| stat.is_some_and(|stat| stat.is_folder));
        let path = if is_folder { format!("{}/[!_.]*", files.trim_end_matches('/')) } else { files.clone() };
        let steps = vec![
            json!({ "type": "converter-input", "path": path, "converter": file, "converter-name": name }),
            json!({ "type": "spatial-output", "connection": table.connection, "table": table.name, "geometries": converter.geometries() }),
        ];
        // A converter that fits no record at all is a mistake, and not dirty data.
        let lenient = [("error-limit", json!({ "percent": 99.999 })), ("dirty", json!({}))];
        let controls = lenient
            .into_iter()
            .filter(|_| converter.skips_bad_records)
            .map(|(key, value)| (key.to_owned(), value))
            .collect();
        let settings = &[
            ("path", "files"),
            ("converter", "converter"),
            ("connection", "table"),
            ("table", "table"),
            ("geometries", "converter"),
        ];
        Built { steps, controls, settings }.run(cx)
    }

    fn export(&self, cx: &ActionContext) -> Result<Outcome> {
        let table = Located::of(&self.table, "table", cx.project())?;
        let layout = samovar_geo::store::layout(table.connection, table.name, cx.project())
            .map_err(|problems| problems.map(|problem| problem.at("table")))?;
        let attributes =
            Vec::from_iter(self.attributes.split([',', '，']).map(str::trim).filter(|name| !name.is_empty()));
        let name = self.filename.as_ref().filter(|name| !name.is_empty()).unwrap_or(&cx.entry.action);
        let input = json!({ "type": "spatial-input", "connection": table.connection, "table": table.name, "cql": self.cql(&cx.parameters)? });
        let output = json!({
            "type": "spatial-export", "path": required(&self.output, "output")?, "file-name": name, "format": self.oformat,
            "attributes": attributes, "sort-by": self.sortby.as_ref().filter(|name| !name.is_empty()), "descending": self.desc, "no-header": self.noheader,
            "id-field": layout.id, "geometries": layout.geometries,
        });
        let settings = &[
            ("connection", "table"),
            ("table", "table"),
            ("cql", "cql"),
            ("path", "output"),
            ("file-name", "filename"),
            ("attributes", "attributes"),
            ("sort-by", "sortby"),
        ];
        Built { steps: vec![input, output], settings, ..Built::default() }.run(cx)
    }
}

impl Action for DataLoad {
    const TYPE: &str = "STDB_EXPORT_DATALOAD";
    const TITLE: &str = "Spatial import or export";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["STDB_EXPORT_DATALOAD", "GeoMesa", "时空引擎批量导入导出"];

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        match self.loadtype {
            LoadType::Import => {
                let (table, file) =
                    (Located::target(&self.table, "table", project)?, required(&self.converter, "converter")?);
                required(&self.files, "files")?;
                // An earlier action may fetch it.
                let is_here = Place::of(file, project).is_ok_and(|file| file.local().is_some_and(|path| path.exists()));
                let read = is_here.then(|| Converter::read(file, table.name.rsplit('.').next(), project)).transpose();
                read.map(drop).map_err(|problems| problems.at("converter"))
            }
            LoadType::Export => {
                Located::of(&self.table, "table", project)?;
                let output = samovar_geo::export_folder(required(&self.output, "output")?, project);
                output.and_then(|output| output.refuse_read_only(project)).map_err(|problems| problems.at("output"))?;
                self.cql(parameters).map(drop)
            }
        }
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        match self.loadtype {
            LoadType::Import => self.import(cx),
            LoadType::Export => self.export(cx),
        }
    }
}
