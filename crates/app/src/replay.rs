//! Saved bad rows. To replay them is to run the part of their pipeline that they never reached, with them as its input.

use std::collections::HashSet;
use std::io::BufRead;

use chrono::NaiveDateTime;
use samovar_engine::{Context, Mode};
use samovar_model::controls::Controls;
use samovar_model::dirty::{Heading, State};
use samovar_model::graph::{Graph, MAIN};
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{Pipeline, StepEntry, Upstream};
use samovar_model::project::Connection;
use samovar_model::template::escaped;
use samovar_model::{Language, Problem, Problems, Result, names, secrets};
use samovar_step::types::{self, FieldType};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{QUERY_STEP, codes};

#[derive(Serialize, JsonSchema)]
pub struct BadRowFile {
    pub path: String,
    pub step: String,
    pub saved: String,
    pub rows: u64,
    pub state: State,
}

/// The pipeline's files, from the oldest to the newest.
pub fn files(pipeline: &Pipeline, cx: &Context) -> Result<Vec<Place>> {
    let parameters = Parameters::new(pipeline, &cx.project, &cx.given, cx.now, &mut Problems::default());
    let Some(dirty) = Controls::of(pipeline, &parameters)?.dirty else { return Ok(Vec::new()) };
    let folder = cx.dirty_folder(&dirty)?;
    let found = folder.list().map_err(|cause| folder.cannot_read(cause))?.into_iter().map(|entry| entry.place);
    Ok(found.filter(|file| State::of(&file.name()).is_some()).collect())
}

/// The one of [`files`] that is on HDFS or S3, and is shown as `path`.
pub fn remote_file(path: &str, pipeline: &Pipeline, cx: &Context) -> Result<Option<Place>> {
    let files = if samovar_storage::is_storage_url(path) { files(pipeline, cx)? } else { Vec::new() };
    Ok(files.into_iter().find(|file| file.to_string() == path))
}

/// With a connection to the file's store, by which a step reaches it as it was saved.
pub fn reaching(file: &Place, mut cx: Context) -> Context {
    if let Place::Remote { root, hadoop, .. } = file {
        let connection =
            Connection { url: root.clone(), hadoop: Some(hadoop.as_ref().clone()), ..Connection::default() };
        cx.project.connections.shift_insert(0, String::new(), connection);
    }
    cx
}

/// `None` for a file that holds no bad rows.
pub fn describe(path: &Place, cx: &Context) -> Option<BadRowFile> {
    let (heading, rest) = Heading::read(path.stream(), path).ok()?;
    let named = NaiveDateTime::parse_and_remainder(&path.name(), "%Y%m%d-%H%M%S").map(|(time, _)| time);
    let saved = named.unwrap_or(heading.started.with_timezone(&cx.project.zone).naive_local());
    Some(BadRowFile {
        path: path.shown(&cx.project),
        step: heading.step,
        saved: saved.format("%F %T").to_string(),
        rows: rest.split(b'\n').map_while(Result::ok).filter(|line| !line.trim_ascii().is_empty()).count() as u64,
        state: State::of(&path.name())?,
    })
}

fn reader(name: &str, file: &Place, mut settings: Value) -> Result<StepEntry> {
    (settings["name"], settings["type"]) = (name.into(), "bad-rows-input".into());
    settings["path"] = escaped(&file.to_string()).into();
    serde_json::from_value(settings).map_err(|cause| Problem::internal(cause).into())
}

/// A pipeline that gives the file's rows with their reasons.
pub fn viewer(file: &Place, language: Language) -> Result<Pipeline> {
    Pipeline::from_value(json!({ "version": 1, "steps": [reader(QUERY_STEP, file, json!({ "reasons": language }))?] }))
}

/// What to run to replay `file`, with the parameters and the `${bizdate}` of the run that saved it.
pub fn replay(pipeline: &Pipeline, cx: &Context, file: &Place) -> Result<(Pipeline, Context)> {
    let real =
        file.local().map(|path| samovar_model::real_path(path).map_err(|cause| file.cannot_read(cause))).transpose()?;
    let file = real.map_or(file.clone(), Place::from);
    let (heading, _) = Heading::read(file.stream(), &file)?;
    if State::of(&file.name()) != Some(State::Pending) {
        return Err(Problem::new(codes::NOT_PENDING).arg("path", file.shown(&cx.project)).into());
    }
    if let Some((name, kind)) = heading.fields.iter().find(|(_, kind)| kind.parse::<FieldType>().is_err()) {
        return Err(Problem::new(codes::NOT_REPLAYABLE).arg("type", kind).field(name).into());
    }
    let cx = Context { given: secrets::restored(&heading.parameters, &cx.given)?, now: heading.started, ..cx.clone() };
    let mut steps = pipeline.steps.clone();
    let origin = &heading.step;
    let at = names::find(origin, steps.iter().map(|step| step.name.as_str()), samovar_model::codes::UNKNOWN_STEP)?;
    let start = if steps[at].upstream().is_empty() {
        steps[at] = reader(&steps[at].name, &file, json!({ "fields": casts(pipeline, &cx, &heading)? }))?;
        at
    } else {
        // Under its upstream step's name, which a query may use.
        let name = steps[at].upstream()[0].replace('.', "_");
        steps[at].from = Some(Upstream::One(name.clone()));
        steps.retain(|step| !names::same(&step.name, &name));
        steps.push(reader(&name, &file, json!({ "fields": {} }))?);
        steps.iter().position(|step| names::same(&step.name, origin)).unwrap_or(at)
    };
    let graph = Graph::new(&steps, &mut Problems::default());
    let reached = (0..steps.len()).map(|step| graph.leading_to(step)).filter(|leading| leading[start]);
    let kept: HashSet<_> = reached.flat_map(|leading| (0..leading.len()).filter(move |step| leading[*step])).collect();
    let steps = steps.into_iter().enumerate().filter(|(index, _)| kept.contains(index)).map(|(_, step)| step).collect();
    let replay = Pipeline { steps, restore: None, ..pipeline.clone() }.declaring(cx.given.keys());
    Ok((replay, Context { mode: Mode::Replay(file.clone()), ..reaching(&file, cx) }))
}

/// How an input step now reads each of its fields from text.
fn casts(pipeline: &Pipeline, cx: &Context, heading: &Heading) -> Result<Map<String, Value>> {
    let outline = samovar_engine::outline(pipeline, cx)?;
    let Some((step, ports)) = outline.steps.iter().find(|(name, _)| names::same(name, &heading.step)) else {
        return Err(outline.problems);
    };
    let fields = ports[MAIN].fields().iter().filter(|field| heading.fields.contains_key(field.name()));
    let mask = |field: &String| outline.masks.get(step).and_then(|masks| masks.get(field));
    Ok(fields
        .map(|field| {
            (field.name().clone(), json!({ "type": types::name(field.data_type()), "mask": mask(field.name()) }))
        })
        .collect())
}
