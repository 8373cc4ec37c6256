use std::sync::Arc;

use arrow::array::{AsArray, RecordBatch};
use indexmap::IndexMap;
use samovar_files::codec::Codec;
use samovar_files::csv;
use samovar_files::lines::{LineFile, Mappable, Render};
use samovar_files::sink::Destination;
use samovar_model::{Problems, Result, names};
use samovar_step::formula::kernel;
use samovar_step::plan::Expr;
use samovar_step::{Category, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::element::{self, Element};
use crate::stamp::{Stamp, stamped};
use crate::values;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct Layout {
    /// The name of each row's element.
    #[serde(default = "row")]
    row: String,
    /// Where each value goes, and its formula: `name` is an element, `@id` an attribute, `a/b` lies inside `a`, and `.` is the row's own text. If unset, each field is an element.
    #[serde(default)]
    values: IndexMap<String, Formula>,
    /// Leaves out the element of a NULL, which is otherwise empty. Such an attribute is always left out.
    #[serde(default)]
    omit_nulls: bool,
}

fn row() -> String {
    "row".to_owned()
}

fn rows() -> String {
    "rows".to_owned()
}

impl Layout {
    /// The text of a row, and the places of its values.
    fn plan(&self, input: &Rows, cx: &PlanContext) -> Result<(Expr, Vec<String>)> {
        let (places, values): (Vec<_>, Vec<_>) = values::chosen(input, &self.values, cx)?.into_iter().unzip();
        let texts = Problems::gather(values.into_iter().map(|value| values::text(input, value, cx)))?;
        Ok((kernel::function(Element::new(&self.row, places.iter(), self.omit_nulls)?).call(texts), places))
    }
}

/// Adds a field with the row as an XML element.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ToXml {
    /// The name of the new field.
    field: String,
    #[serde(flatten)]
    layout: Layout,
}

impl Step for ToXml {
    const TYPE: &str = "to-xml";
    const TITLE: &str = "Row to XML";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Add XML", "增加XML"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let (mut fields, (text, _)) = (input.columns(), self.layout.plan(&input, cx)?);
        match names::position(&self.field, input.names())? {
            Some(place) => fields[place].1 = text,
            None => fields.push((self.field.clone(), text)),
        }
        input.project(fields).map(Plan::Rows)
    }
}

/// Writes XML, with an element for each row. The file is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct XmlOutput {
    /// The file. Its folders are made, and a name that ends in `.gz`, `.bz2` or `.zst` is compressed.
    #[schemars(extend("format" = "path"))]
    path: String,
    stamp: Option<Stamp>,
    /// The name of the element around the rows.
    #[serde(default = "rows")]
    root: String,
    #[serde(flatten)]
    layout: Layout,
    /// The default namespace.
    namespace: Option<String>,
    /// Such as utf-8 or gbk. A character that it lacks is written by its number.
    #[serde(default = "csv::utf8")]
    encoding: String,
}

impl Step for XmlOutput {
    const TYPE: &str = "xml-output";
    const TITLE: &str = "XML output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["XML输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, encoding) = (cx.input(0)?, csv::encoding(&self.encoding)?.output_encoding());
        let (root, (text, places)) = (element::name(&self.root, "root")?, self.layout.plan(&input, cx)?);
        let names = places.concat() + &root + &self.layout.row;
        Mappable(encoding).check(&names).map_err(|problems| problems.at("encoding"))?;
        let namespace = self.namespace.as_ref().map(|uri| format!(" xmlns=\"{}\"", element::escape(uri, true)));
        let (label, namespace) = (encoding.name(), namespace.unwrap_or_default());
        let start = format!("<?xml version=\"1.0\" encoding=\"{label}\"?>\n<{root}{namespace}>\n");
        let render: Render = Arc::new(|rows: &RecordBatch| {
            Ok(rows.column(0).as_string::<i32>().iter().flatten().flat_map(|row| [row, "\n"]).collect())
        });
        Destination::plan(
            input.project(vec![("xml".to_owned(), text)])?,
            &stamped(&self.path, self.stamp.as_ref(), cx)?,
            cx,
            move |to| {
                let codec = Codec::of(&to.target.name());
                let file = LineFile::create(to, start.clone(), render.clone(), encoding, codec)?;
                Ok(file.framed(0, format!("</{root}>\n")))
            },
        )
    }
}
