//! The time in the name of an output's file.

use samovar_model::Result;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_step::PlanContext;
use schemars::JsonSchema;
use serde::Deserialize;

/// A date mask such as `_yyyyMMdd`. The present time is put before the last dot of the file's name.
#[derive(Deserialize, JsonSchema)]
pub struct Stamp(String);

pub fn stamped(path: &str, stamp: Option<&Stamp>, cx: &PlanContext) -> Result<String> {
    let Some(Stamp(mask)) = stamp else { return Ok(path.to_owned()) };
    let dot = path.rfind('.').filter(|dot| !path[*dot..].contains(std::path::is_separator));
    let (stem, ending) = path.split_at(dot.unwrap_or(path.len()));
    let (now, mut path) = (chrono::Utc::now().with_timezone(&cx.project.zone).naive_local(), stem.to_owned());
    let mask = DateMask::new(mask).map_err(|problems| problems.at("stamp"))?;
    mask.write(now, || offset_at(now, cx.project.zone), &mut path);
    Ok(path + ending)
}
