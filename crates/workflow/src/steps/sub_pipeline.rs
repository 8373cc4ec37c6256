//! A pipeline as a step of another. When these plan, the engine has joined the two, and they only pass rows on.

use indexmap::IndexMap;
use samovar_engine::nesting::{self, Call};
use samovar_model::{Problems, Result, names};
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use samovar_transforms::no_rows;
use schemars::JsonSchema;
use serde::Deserialize;

/// Sends its rows through another pipeline, as part of the same run and the same commit.
#[derive(Deserialize, JsonSchema)]
pub struct SubPipeline(Call);

impl Step for SubPipeline {
    const TYPE: &str = nesting::CALL;
    const TITLE: &str = "Sub-pipeline";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs { min: 0, max: None };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Mapping", "Simple mapping", "映射", "子转换"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if cx.hops().is_empty() {
            return no_rows(&IndexMap::new(), cx);
        }
        let input = cx.input(0)?;
        let named = |(name, value): (String, _)| {
            (self.0.rename.iter().find(|(old, _)| names::same(old, &name)).map_or(name, |(_, new)| new.clone()), value)
        };
        input.clone().project(input.columns().into_iter().map(named).collect()).map(Plan::Rows)
    }
}

/// Gives the rows that a `sub-pipeline` step sends in, with all their fields. When the pipeline runs alone there are none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PipelineInput {
    /// The fields that must come, and the types that they have when the pipeline is drawn.
    #[serde(default)]
    fields: IndexMap<String, Cast>,
    /// Puts those first, and the others after them by name.
    #[serde(default)]
    sorted: bool,
}

impl Step for PipelineInput {
    const TYPE: &str = nesting::INPUT;
    const TITLE: &str = "Sub-pipeline input";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = Inputs { min: 0, max: Some(1) };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Mapping input specification", "映射输入规范"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if cx.hops().is_empty() {
            return no_rows(&self.fields, cx);
        }
        let input = cx.input(0)?;
        let find = |name: &String| input.find(name).map_err(|problems| problems.at(&format!("fields/{name}")));
        let (wanted, mut columns) =
            (Problems::gather(self.fields.keys().map(find))?, Vec::from_iter(input.columns().into_iter().enumerate()));
        if self.sorted {
            let place = |index: &usize| wanted.iter().position(|first| first == index).unwrap_or(usize::MAX);
            columns.sort_by_cached_key(|(index, (name, _))| (place(index), name.clone()));
        }
        input.project(columns.into_iter().map(|(_, column)| column).collect()).map(Plan::Rows)
    }
}

/// Gives its rows back to the `sub-pipeline` step that runs this pipeline.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PipelineOutput {}

impl Step for PipelineOutput {
    const TYPE: &str = nesting::OUTPUT;
    const TITLE: &str = "Sub-pipeline output";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Mapping output specification", "映射输出规范"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        cx.input(0).map(Plan::Rows)
    }
}
