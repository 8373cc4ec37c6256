//! Progress as users see and edit it.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use chrono::{DateTime, Utc};
use samovar_model::pipeline::Pipeline;
use samovar_model::{Problem, Result, names};
use samovar_step::Plan;
use samovar_step::convert::text::{self};
use samovar_step::convert::{Conversion, Rules};
use samovar_step::progress::{Cursor, Mark};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Claim, Record, tracked};
use crate::check::{Checked, Widened, check};
use crate::context::Context;
use crate::state::State;
use crate::{codes, threads};

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    pub watermarks: Vec<Watermark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<Interrupted>,
}

#[derive(Serialize, JsonSchema)]
pub struct Watermark {
    pub step: String,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated: Option<String>,
}

/// A copy that has committed some of its epochs.
#[derive(Serialize, JsonSchema)]
pub struct Interrupted {
    pub started: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
}

fn checked(pipeline: &Pipeline, cx: &Context) -> Result<Checked> {
    let checked = check(pipeline, cx, None, &Widened::new())?;
    checked.problems.clone().or(checked)
}

/// Changes nothing.
fn records(pipeline: &Pipeline, checked: &Checked, cx: &Context) -> Result<Vec<Record>> {
    let mut state = State::look(&cx.project)?;
    let current = |(_, fresh): (_, Record)| {
        let stored = state.as_mut().map(|state| fresh.stored(state)).transpose()?.flatten();
        Ok(Record { is_watermark: fresh.is_watermark, ..stored.unwrap_or(fresh) })
    };
    tracked(pipeline, checked, cx).into_iter().map(current).collect()
}

/// For a preview: each incremental read's cursor, by step. A watermark belongs to its targets, so there is none while
/// those have problems.
pub fn marks(pipeline: &Pipeline, previewed: &Checked, cx: &Context) -> Result<HashMap<String, Arc<Cursor>>> {
    let has_watermark = tracked(pipeline, previewed, cx).iter().any(|(tracked, _)| tracked.is_watermark);
    let Some(whole) = has_watermark.then(|| checked(pipeline, cx).ok()).flatten() else { return Ok(HashMap::new()) };
    let watermarks =
        records(pipeline, &whole, cx)?.into_iter().filter(|record| record.is_watermark && record.mark.is_some());
    let cursor = |from| Arc::new(Cursor { from, rows: None, reached: Default::default() });
    Ok(watermarks.map(|record| (record.step, cursor(record.mark))).collect())
}

pub fn progress(pipeline: &Pipeline, cx: &Context) -> Result<Progress> {
    let (pipeline, cx) = &crate::nesting::expanded(pipeline.clone(), cx.clone());
    let (records, is_stream) = threads::apart(|| {
        let checked = checked(pipeline, cx)?;
        Ok((records(pipeline, &checked, cx)?, checked.controls.is_stream()))
    })?;
    let shown = |time: DateTime<Utc>| time.with_timezone(&cx.project.zone).format("%F %T").to_string();
    let interrupted = records.iter().filter(|_| !is_stream).find_map(|record| {
        Some(Interrupted { started: shown(record.interrupted()?.started), position: record.value() })
    });
    let watermarks = records.into_iter().filter(|record| record.is_watermark).map(|record| Watermark {
        value: record.value(),
        updated: record.updated.map(shown),
        step: record.step,
        source: record.source,
    });
    Ok(Progress { watermarks: watermarks.collect(), interrupted })
}

/// The next run reads the rows after `value`, or with none all rows. `step` may be left out if only one has a watermark.
pub fn set_watermark(pipeline: &Pipeline, cx: &Context, step: Option<&str>, value: Option<&str>) -> Result<()> {
    set(pipeline, cx, step, value, false)
}

/// As [`set_watermark`], but one that has this value already stays: it also knows which rows of that value it has read.
pub fn move_watermark(pipeline: &Pipeline, cx: &Context, step: &str, value: &str) -> Result<()> {
    set(pipeline, cx, Some(step), Some(value), true)
}

fn set(pipeline: &Pipeline, cx: &Context, step: Option<&str>, value: Option<&str>, keeps_equal: bool) -> Result<()> {
    let (pipeline, cx) = &crate::nesting::expanded(pipeline.clone(), cx.clone());
    threads::apart(|| {
        let checked = checked(pipeline, cx)?;
        let all = tracked(pipeline, &checked, cx);
        let steps = all.iter().map(|(_, record)| record.step.as_str());
        let index = match step {
            None if all.len() == 1 => 0,
            step => names::find(step.unwrap_or_default(), steps, codes::NO_WATERMARK)?,
        };
        let (tracked, Record { step, .. }) = &all[index];
        if !tracked.is_watermark {
            return Err(names::unknown(codes::NO_WATERMARK, step, [].into_iter()).into());
        }
        let plain = |value: &str| -> Result<String> {
            let written: ArrayRef = Arc::new(StringArray::from(vec![value]));
            let typed = Conversion::new(tracked.kind.clone(), Rules::Exact, cx.project.zone).all(&written)?;
            let spelled = text::cells(&typed, cx.project.zone, text::Style::Plain)?.pop().flatten();
            Ok(spelled.ok_or_else(|| Problem::new(codes::EMPTY_WATERMARK))?)
        };
        let wanted = value.filter(|_| keeps_equal).and_then(|value| plain(value).ok());
        let spelled = |value: &str| {
            let spelled = plain(value)?;
            let mut sources = checked.plans().filter(|(own, _)| pipeline.steps[*own].name == *step);
            if let Some((_, Plan::Source(source))) = sources.next() { source.place(&spelled) } else { Ok(spelled) }
        };
        let value = value.map(spelled).transpose().map_err(|problems: samovar_model::Problems| problems.step(step))?;
        let mut claim = Claim::take(pipeline, &checked, cx)?;
        let record = &mut claim.records[index];
        if wanted.is_some() && record.value().and_then(|value| plain(&value).ok()) == wanted {
            return Ok(());
        }
        // Rows with no value lie before every watermark, so those that were read stay read.
        record.mark =
            value.map(|value| Mark { value: Some(value), ties: None, ..record.mark.take().unwrap_or_default() });
        (record.updated, record.copy, record.is_set_by_hand) = (Some(Utc::now()), None, !record.checkpoints.is_empty());
        record.is_given_up = false;
        claim.store(&cx.project)
    })
}
