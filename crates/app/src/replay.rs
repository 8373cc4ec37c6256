//! Saved bad rows. To replay them is to run the part of their pipeline that they never reached, with them as its input.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::Path;

use chrono::NaiveDateTime;
use indexmap::IndexMap;
use samovar_engine::{Context, Mode};
use samovar_model::controls::Controls;
use samovar_model::dirty::{Heading, Line, State};
use samovar_model::graph::{Graph, MAIN, Port};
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

use crate::{QUERY_STEP, codes, documents};

#[derive(Serialize, JsonSchema)]
pub struct BadRowFile {
    pub path: String,
    pub step: String,
    pub saved: String,
    pub rows: u64,
    pub state: State,
    /// Those of its rows, which come last when the file is shown.
    pub fields: Vec<String>,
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
        fields: heading.fields.into_keys().collect(),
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

/// Gives the row with that index other values. A line that could not be cut into fields then has these.
pub fn correct(path: &Path, index: usize, values: IndexMap<String, Option<String>>, cx: &Context) -> Result<()> {
    let file = Place::from(path.to_owned());
    // Or else a replay could rename the file in between, and this would bring it back.
    let _held = samovar_engine::hold_saved_rows(&file, cx)?;
    Heading::read(file.stream(), &file)?;
    refuse_unless_pending(&file, cx)?;
    let text = std::fs::read_to_string(path).map_err(|cause| file.cannot_read(cause))?;
    let mut lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let is_that_row =
        |line: &Line| values.len() == line.row.len() && values.keys().all(|name| line.row.contains_key(name));
    let old = lines.get(index.saturating_add(1)).and_then(|line| serde_json::from_str(line).ok()).filter(is_that_row);
    let old = old.ok_or_else(|| Problem::new(codes::NO_SUCH_SAVED_ROW).arg("path", file.shown(&cx.project)))?;
    let new = serde_json::to_string(&Line { row: values, malformed: None, ..old }).map_err(Problem::internal)?;
    lines[index + 1] = &new;
    documents::replace(path, &(lines.join("\n") + "\n"), false).map_err(|cause| file.cannot_write(cause).into())
}

fn refuse_unless_pending(file: &Place, cx: &Context) -> Result<()> {
    match State::of(&file.name()) {
        Some(State::Pending) => Ok(()),
        _ => Err(Problem::new(codes::NOT_PENDING).arg("path", file.shown(&cx.project)).into()),
    }
}

/// What to run to replay `file`, with the parameters and the `${bizdate}` of the run that saved it.
pub fn replay(pipeline: &Pipeline, cx: &Context, file: &Place) -> Result<(Pipeline, Context)> {
    let real =
        file.local().map(|path| samovar_model::real_path(path).map_err(|cause| file.cannot_read(cause))).transpose()?;
    let file = real.map_or(file.clone(), Place::from);
    let (heading, _) = Heading::read(file.stream(), &file)?;
    refuse_unless_pending(&file, cx)?;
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
        // A query calls its input by name. Otherwise that name would show a step as run that was not.
        let name = match steps[at].kind == "sql" {
            true => steps[at].upstream()[0].replace('.', "_"),
            false => unused_name("saved_rows", &steps),
        };
        steps[at].from = Some(Upstream::One(name.clone()));
        steps.retain(|step| !names::same(&step.name, &name));
        steps.push(reader(&name, &file, json!({ "fields": {} }))?);
        steps.iter().position(|step| names::same(&step.name, origin)).unwrap_or(at)
    };
    empty_other_inputs(&mut steps, start, pipeline, &cx)?;
    let graph = Graph::new(&steps, &mut Problems::default());
    let reached = (0..steps.len()).map(|step| graph.leading_to(step)).filter(|leading| leading[start]);
    let kept: HashSet<_> = reached.flat_map(|leading| (0..leading.len()).filter(move |step| leading[*step])).collect();
    let steps = steps.into_iter().enumerate().filter(|(index, _)| kept.contains(index)).map(|(_, step)| step).collect();
    let replay = Pipeline { steps, restore: None, ..pipeline.clone() }.declaring(cx.given.keys());
    Ok((replay, Context { mode: Mode::Replay(file.clone()), ..reaching(&file, cx) }))
}

fn unused_name(wanted: &str, steps: &[StepEntry]) -> String {
    names::Unique::after(steps.iter().map(|step| step.name.as_str())).take(wanted)
}

/// The rows of a union's other inputs have been loaded. Their fields still decide the union's own.
fn empty_other_inputs(steps: &mut Vec<StepEntry>, start: usize, pipeline: &Pipeline, cx: &Context) -> Result<()> {
    let graph = Graph::new(steps, &mut Problems::default());
    let is_reached = |step: usize| graph.leading_to(step)[start];
    let is_union = |step: &usize| *step != start && steps[*step].kind == "union" && is_reached(*step);
    let unions = Vec::from_iter((0..steps.len()).filter(is_union));
    if unions.is_empty() {
        return Ok(());
    }
    let outline = samovar_engine::outline(pipeline, cx)?;
    for union in unions {
        let mut hops = Vec::from_iter(steps[union].upstream().iter().map(ToString::to_string));
        for hop in &mut hops {
            if Port::find(hop, steps).is_ok_and(|port| is_reached(port.step)) {
                continue;
            }
            let port = Port::find(hop, &pipeline.steps)?;
            let ports = outline.steps.get(&pipeline.steps[port.step].name);
            let schema = ports.and_then(|ports| ports.get(&*port.name)).ok_or_else(|| outline.problems.clone())?;
            let fields =
                schema.fields().iter().map(|field| (field.name().clone(), types::name(field.data_type()).into()));
            *hop = unused_name("no_rows", steps);
            let empty = json!({ "name": hop, "type": "rows", "fields": Map::from_iter(fields) });
            steps.push(serde_json::from_value(empty).map_err(Problem::internal)?);
        }
        steps[union].from = Some(Upstream::Many(hops));
    }
    Ok(())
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
