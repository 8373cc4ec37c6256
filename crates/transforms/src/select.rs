use std::collections::HashMap;

use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::types::Cast;
use samovar_step::{Category, FieldName, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Keeps, drops, renames and converts fields. Every setting names the fields as they come in.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Select {
    /// The fields to keep, in this order. With none listed, all are kept.
    #[serde(default)]
    fields: Vec<FieldName>,
    /// Keeps the fields that are not listed too, after those, in the order of their names.
    #[serde(default)]
    others_sorted: bool,
    /// The fields to leave out.
    #[serde(default)]
    drop: Vec<FieldName>,
    /// Each field and its new name.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    rename: IndexMap<String, String>,
    /// Each field and its new type, with a date or number mask if its text needs one. A value that would change makes a bad row.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    cast: IndexMap<String, Cast>,
    /// New names by position, one for each field that is kept.
    #[serde(default)]
    names: Vec<String>,
    /// Leaves out the fields after the last of `names`.
    #[serde(default)]
    drop_unnamed: bool,
}

impl Step for Select {
    const TYPE: &str = "select";
    const TITLE: &str = "Select fields";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Select values", "rename", "cast", "字段选择"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let mut problems = Problems::default();
        let mut find = |name: &str, at: String| problems.keep(input.find(name).map_err(|problems| problems.at(&at)));
        let mut listed = |names: &[FieldName], setting: &str| -> Vec<usize> {
            names.iter().enumerate().filter_map(|(index, name)| find(&name.0, format!("{setting}/{index}"))).collect()
        };
        let (mut kept, dropped) = (listed(&self.fields, "fields"), listed(&self.drop, "drop"));
        let renamed: HashMap<_, _> =
            self.rename.iter().filter_map(|(old, new)| Some((find(old, format!("rename/{old}"))?, new))).collect();

        let mut columns = input.columns();
        if self.others_sorted {
            let mut others = Vec::from_iter((0..columns.len()).filter(|index| !kept.contains(index)));
            others.sort_by_key(|index| &columns[*index].0);
            kept.extend(others);
        }
        for (name, cast) in &self.cast {
            let at = format!("cast/{name}");
            let converted = input
                .find(name)
                .and_then(|index| cx.convert(&input, index, cast, &at).map(|value| columns[index].1 = value));
            problems.keep(converted.map_err(|problems| problems.at(&at)));
        }
        problems.or(())?;
        renamed.into_iter().for_each(|(index, name)| columns[index].0.clone_from(name));
        let kept = if kept.is_empty() { (0..columns.len()).collect() } else { kept };
        let mut kept = Vec::from_iter(
            kept.into_iter().filter(|index| !dropped.contains(index)).map(|index| columns[index].clone()),
        );
        if !self.names.is_empty() {
            if kept.len() < self.names.len() || (kept.len() > self.names.len() && !self.drop_unnamed) {
                return Err(Problem::new(codes::OTHER_NAME_COUNT)
                    .arg("fields", kept.len())
                    .arg("names", self.names.len())
                    .at("names")
                    .into());
            }
            kept = self.names.iter().zip(kept).map(|(name, (_, value))| (name.clone(), value)).collect();
        }
        input.project(kept).map(Plan::Rows)
    }
}
