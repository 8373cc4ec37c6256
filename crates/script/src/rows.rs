//! Runs a step's scripts over batches, on one thread. A loop in JavaScript drives the rows, so that a stop can interrupt
//! it anywhere.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::{ArrayRef, BooleanArray, RecordBatch, UInt32Array};
use arrow::compute::filter;
use boa_engine::object::builtins::{JsArray, JsDate};
use boa_engine::{Context, JsArgs, JsResult, JsString, JsValue, NativeFunction, js_string};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow;
use samovar_step::convert::{Fault, text};
use serde_json::json;

use crate::codes;
use crate::direct::Direct;
use crate::interpreter::{Ending, Host, Interpreter, internal};
use crate::library::{self, failure};
use crate::program::{Given, Program};
use crate::values::{Cell, Input, Output};

/// The collector does not count an array's elements, and by itself would let hundreds of batches pile up.
const MOST_LITTER: usize = 100_000;

/// At the stop, while no driver runs.
const ROWS_BETWEEN_LOOKS: usize = 64;

/// What one batch, or the start or end script, has given.
pub struct Made {
    /// For each row made, the row that it was made of.
    pub owners: UInt32Array,
    pub fields: Vec<ArrayRef>,
    pub bad: Vec<(Option<u32>, Problem)>,
}

/// What the native functions work on.
struct State {
    program: Arc<Program>,
    zone: Tz,
    inputs: Vec<Input>,
    /// The inputs that have been asked for whole. They are kept, since the driver starts anew after each bad row.
    columns: HashMap<usize, JsValue>,
    /// The values of such columns that are garbage, and may not have been collected.
    litter: usize,
    count: usize,
    /// How many rows the batches before had.
    before: usize,
    /// The script for each row, if it stands alone.
    code: Option<boa_engine::Script>,
    /// `None` in the start and the end script.
    row: Option<usize>,
    is_skipped: bool,
    is_aborted: bool,
    /// The cells of what this row has given so far, which count only if it ends well.
    pending: Vec<Cell>,
    pending_rows: usize,
    outputs: Vec<Output>,
    owners: Vec<Option<u32>>,
    bad: Vec<(Option<u32>, Problem)>,
    progress: Arc<AtomicU64>,
}

type Shared = Rc<RefCell<State>>;

thread_local!(static STATE: RefCell<Option<Shared>> = const { RefCell::new(None) });

fn state() -> JsResult<Shared> {
    STATE.with_borrow(Clone::clone).ok_or_else(|| failure("no rows"))
}

impl State {
    /// Keeps what the row has given, unless a field cannot take it.
    fn settle(&mut self) {
        let (owner, width) = (self.row.map(|row| row as u32), self.outputs.len());
        let refused = self
            .pending
            .iter_mut()
            .enumerate()
            .find_map(|(place, cell)| Some((place % width, self.outputs[place % width].check(cell)?)));
        if let Some((place, value)) = refused {
            let Given { field, conversion, .. } = &self.program.outputs[place];
            self.bad.push((owner, conversion.problem(Fault::Invalid, value).field(&field.name)));
        } else {
            self.pending.drain(..).enumerate().for_each(|(place, cell)| self.outputs[place % width].push(cell));
            self.owners.extend(std::iter::repeat_n(owner, self.pending_rows));
        }
        self.forget();
    }

    /// Moves to the next row, if there is one.
    fn advance(&mut self) -> Option<usize> {
        self.settle();
        self.row = Some(self.row.map_or(0, |row| row + 1));
        self.progress.store(self.progress.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        self.row.filter(|row| *row < self.count)
    }

    fn forget(&mut self) {
        self.pending.clear();
        (self.pending_rows, self.is_skipped) = (0, false);
    }
}

/// Moves to the next row, and gives its number from 1; or 0 if there is none.
fn next(_: &JsValue, _: &[JsValue], _: &mut Context) -> JsResult<JsValue> {
    Ok(state()?.borrow_mut().advance().map_or(0, |row| row as i32 + 1).into())
}

fn get(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let state = shared.borrow();
    let input = arguments.get_or_undefined(0).as_i32().and_then(|place| state.inputs.get(place as usize));
    input
        .zip(state.row.filter(|row| *row < state.count))
        .map_or(Ok(JsValue::null()), |(input, row)| input.value(row, state.zone, context))
}

fn column(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let (shared, place) = (state()?, arguments.get_or_undefined(0).as_i32().unwrap_or(-1) as usize);
    let state = &mut *shared.borrow_mut();
    if let Some(known) = state.columns.get(&place) {
        return Ok(known.clone());
    }
    let input = state.inputs.get(place).ok_or_else(|| failure("no such column"))?;
    let values = (0..state.count).map(|row| input.value(row, state.zone, context)).collect::<JsResult<Vec<_>>>()?;
    Ok(state.columns.entry(place).or_insert(JsArray::from_iter(values, context).into()).clone())
}

fn current_row(this: &JsValue, _: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let width = state()?.borrow().program.inputs.len() as i32;
    let values = (0..width).map(|place| get(this, &[place.into()], context)).collect::<JsResult<Vec<_>>>()?;
    Ok(JsArray::from_iter(values, context).into())
}

fn rows_read(_: &JsValue, _: &[JsValue], _: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let state = shared.borrow();
    Ok(((state.before + state.row.map_or(0, |row| row + 1)) as f64).into())
}

fn code(_: &JsValue, _: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let script = state()?.borrow().code.clone();
    script.ok_or_else(|| failure("no code"))?.evaluate(context)
}

/// What a field is to get of a value, by the step's settings.
fn fitted(value: &JsValue, output: &Given, program: &Program, context: &mut Context) -> JsResult<JsValue> {
    if program.has_objects
        && let Some(object) = value.as_object()
        && let Some(convert) = object.get(js_string!("$as"), context)?.as_callable()
    {
        return convert.call(value, &[JsString::from(output.field.kind).into()], context);
    }
    match (value.as_number().filter(|_| program.is_lenient), output.field.kind) {
        (Some(number), "Integer") => Ok(number.trunc().into()),
        (Some(millis), "Date") => {
            let date = JsDate::new(context);
            date.set_time(millis.round(), context).map(|_| date.into())
        }
        _ => Ok(value.clone()),
    }
}

fn put(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let (program, zone, start) = {
        let state = shared.borrow();
        (state.program.clone(), state.zone, state.pending.len())
    };
    for (place, output) in program.outputs.iter().enumerate() {
        // Nothing is borrowed here, since a value's `toString` may be the user's.
        let value = fitted(values.get_or_undefined(place), output, &program, context);
        match value.and_then(|value| Output::cell(&output.conversion.to, &value, zone, context)) {
            Ok(cell) => shared.borrow_mut().pending.push(cell),
            Err(error) => {
                shared.borrow_mut().pending.truncate(start);
                return Err(error
                    .as_native()
                    .map(|native| failure(format!("field {}: {}", output.field.name, native.message())))
                    .unwrap_or(error));
            }
        }
    }
    shared.borrow_mut().pending_rows += 1;
    Ok(JsValue::undefined())
}

/// Gives the row itself. The first value is Kettle's status.
fn emit(this: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    match values.get_or_undefined(0).as_number().unwrap_or(0.0) {
        ..0.0 => {
            state()?.borrow_mut().is_aborted = true;
            Err(failure("aborted"))
        }
        0.0 if !state()?.borrow().is_skipped => put(this, values.get(1..).unwrap_or_default(), context),
        _ => Ok(JsValue::undefined()),
    }
}

fn skip(_: &JsValue, _: &[JsValue], _: &mut Context) -> JsResult<JsValue> {
    state()?.borrow_mut().is_skipped = true;
    Ok(JsValue::undefined())
}

pub struct Machine {
    interpreter: Interpreter,
    driver: boa_engine::Script,
    direct: Option<Direct>,
    state: Shared,
}

impl Machine {
    pub fn new(program: Arc<Program>, host: &Host, progress: Arc<AtomicU64>) -> Result<Self> {
        let mut interpreter = Interpreter::new(host, &program.wanted)?;
        internal(install(&program, &mut interpreter.context))?;
        let (inputs, pending, outputs, owners, bad) = Default::default();
        let (zone, count, row, is_skipped, pending_rows) = (host.zone, 0, None, false, 0);
        let driver = interpreter.compile(&program.driver(), "code")?;
        let code = program.stands_alone.then(|| interpreter.compile(&program.code, "code")).transpose()?;
        let direct = Direct::new(&program, &mut interpreter.context);
        let state = State {
            program,
            zone,
            inputs,
            columns: HashMap::new(),
            litter: 0,
            count,
            before: 0,
            code,
            row,
            is_skipped,
            is_aborted: false,
            pending,
            pending_rows,
            outputs,
            owners,
            bad,
            progress,
        };
        let state = Rc::new(RefCell::new(state));
        STATE.set(Some(state.clone()));
        Ok(Self { interpreter, driver, direct, state })
    }

    /// The start or the end script.
    pub fn run_once(&mut self, part: &str, text: &str) -> Result<Made> {
        self.load(Vec::new(), 0);
        let script = self.interpreter.compile(text, part)?;
        self.interpreter.evaluate(&script).map_err(|ending| samovar_model::Problems::from(ending).at(part))?;
        self.state.borrow_mut().settle();
        self.made()
    }

    pub fn run(&mut self, rows: &RecordBatch) -> Result<Made> {
        let zone = self.state.borrow().zone;
        self.load(
            rows.columns().iter().map(|column| Input::new(column, zone)).collect::<Result<_>>()?,
            rows.num_rows(),
        );
        if self.run_directly().is_some() {
            return self.made();
        }
        loop {
            match self.interpreter.evaluate(&self.driver) {
                Ok(_) => return self.made(),
                Err(Ending::Thrown(_)) if self.state.borrow().is_aborted => {
                    return Err(Problem::new(codes::SCRIPT_ABORTED).into());
                }
                Err(Ending::Thrown(problem)) => {
                    let state = &mut *self.state.borrow_mut();
                    let row = state.row.filter(|row| *row < state.count).ok_or_else(|| problem.clone())?;
                    state.forget();
                    state.bad.push((Some(row as u32), naming(problem, rows, row, &state.program, zone)));
                }
                Err(Ending::Fatal(problems)) => return Err(problems),
            }
        }
    }

    /// Gives up at a stop or at the first row that fails, and leaves that row and the rest to the driver.
    fn run_directly(&mut self) -> Option<()> {
        let (direct, context) = (self.direct.as_mut()?, &mut self.interpreter.context);
        loop {
            let row = self.state.borrow_mut().advance();
            let Some(row) = row else { return Some(()) };
            let field = |place: usize, context: &mut Context| {
                let state = self.state.borrow();
                state.inputs[place].value(row, state.zone, context)
            };
            let is_stopped = row % ROWS_BETWEEN_LOOKS == 0 && self.interpreter.stop.is_cancelled();
            let results = if is_stopped { None } else { direct.run(field, context) };
            if results.and_then(|results| emit(&JsValue::undefined(), &results, context).ok()).is_none() {
                let state = &mut *self.state.borrow_mut();
                state.forget();
                (state.row, state.is_aborted) = (row.checked_sub(1), false);
                return None;
            }
        }
    }

    fn load(&mut self, inputs: Vec<Input>, count: usize) {
        let state = &mut *self.state.borrow_mut();
        state.outputs = state.program.outputs.iter().map(|output| Output::new(&output.conversion)).collect();
        state.before += state.count;
        state.litter += state.columns.drain().count() * state.count;
        if state.litter > MOST_LITTER {
            state.litter = 0;
            boa_engine::gc::force_collect();
        }
        (state.inputs, state.count, state.row) = (inputs, count, None);
    }

    /// A row of which any value is at fault gives nothing but its problem.
    fn made(&mut self) -> Result<Made> {
        let state = &mut *self.state.borrow_mut();
        let (owners, mut bad, mut fields) =
            (std::mem::take(&mut state.owners), std::mem::take(&mut state.bad), Vec::new());
        let mut faulty = HashSet::new();
        for (output, Given { field, conversion, .. }) in
            std::mem::take(&mut state.outputs).into_iter().zip(&state.program.outputs)
        {
            let (array, faults) = output.finish(state.zone)?;
            let firsts = faults.into_iter().filter(|(row, ..)| faulty.insert(owners[*row]));
            bad.extend(
                firsts.map(|(row, fault, value)| (owners[row], conversion.problem(fault, value).field(&field.name))),
            );
            fields.push(array);
        }
        if !faulty.is_empty() {
            let is_good: BooleanArray = owners.iter().map(|owner| Some(!faulty.contains(owner))).collect();
            fields = fields.iter().map(|array| filter(array, &is_good).map_err(arrow)).collect::<Result<_>>()?;
        }
        Ok(Made { owners: owners.into_iter().filter(|owner| !faulty.contains(owner)).collect(), fields, bad })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        STATE.set(None);
    }
}

/// With the fields that the failing line names.
fn naming(problem: Problem, rows: &RecordBatch, row: usize, program: &Program, zone: Tz) -> Problem {
    let number = problem
        .args
        .get("line")
        .and_then(|line| line.parse::<usize>().ok())
        .filter(|_| problem.args.get("part").is_some_and(|part| part == "code"));
    // The line after the user's last is the driver's, which hands over the values.
    if number > Some(program.code.split('\n').count()) {
        let cause = problem.args.get("cause").map_or("", |cause| cause.trim_start_matches("Error: "));
        return Problem::because(codes::SCRIPT_VALUE, cause);
    }
    let line = number.and_then(|number| program.code.lines().nth(number.checked_sub(1)?)).unwrap_or(&program.code);
    let is_named = |variable: &String| {
        line.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).any(|word| word == variable)
    };
    let named = (0..program.inputs.len()).filter(|place| is_named(&program.inputs[*place].variable));
    let (names, values): (Vec<_>, Vec<_>) = named
        .map(|place| (rows.schema_ref().field(place).name().as_str(), text::shown(rows.column(place), row, zone)))
        .unzip();
    if names.is_empty() { problem } else { problem.field(names.join(", ")).value(values.join(", ")) }
}

fn install(program: &Program, context: &mut Context) -> JsResult<()> {
    type Native = fn(&JsValue, &[JsValue], &mut Context) -> JsResult<JsValue>;
    for (name, native) in
        [("$next", next as Native), ("$get", get), ("$column", column), ("$emit", emit), ("$code", code)]
    {
        context.register_global_builtin_callable(js_string!(name), 0, NativeFunction::from_fn_ptr(native))?;
    }
    let names =
        ["putRow", "skipRow", "createRowCopy", "getInputRowMeta", "getOutputRowMeta", "rowMeta", "getProcessCount"];
    if !program.has_row && !program.has_objects && !names.iter().any(|name| program.wanted.contains(*name)) {
        return Ok(());
    }
    let outputs = Vec::from_iter(program.outputs.iter().map(|output| &output.field));
    let fields = json!({ "inputs": program.all_inputs, "taken": program.inputs, "outputs": outputs });
    let mut arguments = vec![JsValue::from_json(&fields, context)?];
    arguments.extend(
        [put as Native, skip, current_row, rows_read]
            .map(|native| JsValue::from(NativeFunction::from_fn_ptr(native).to_js_function(context.realm()))),
    );
    if program.has_objects {
        arguments.push(library::objects(context)?);
    }
    let functions = library::call(include_str!("rows.js"), &arguments, context)?;
    library::call("(functions) => Object.assign(globalThis, functions)", &[functions], context).map(drop)
}
