//! Runs a step's scripts over batches, on one thread. A loop in JavaScript drives the rows, so that a stop can interrupt
//! it anywhere.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::{ArrayRef, BooleanArray, RecordBatch, UInt32Array};
use arrow::compute::filter;
use boa_engine::object::builtins::JsArray;
use boa_engine::{Context, JsArgs, JsResult, JsString, JsValue, NativeFunction, js_string};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow;
use samovar_step::convert::{Conversion, Fault, text};

use crate::codes;
use crate::interpreter::{Ending, Host, Interpreter, internal};
use crate::library::{self, STATUS, failure};
use crate::values::{Cell, Input, Output};

pub struct Program {
    pub start: String,
    pub code: String,
    pub end: String,
    /// The variable of each argument.
    pub inputs: Vec<String>,
    /// The variable of each incoming field, whether or not it is an argument.
    pub all_inputs: Vec<String>,
    /// Each field with its variable.
    pub outputs: Vec<(String, String, Conversion)>,
    /// What the scripts name and do not declare.
    pub wanted: HashSet<String>,
    /// What the start script declares, and what the script for each row does.
    pub declared: [HashSet<String>; 2],
    pub is_stateless: bool,
}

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
    count: usize,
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
            let (field, _, conversion) = &self.program.outputs[place];
            self.bad.push((owner, conversion.problem(Fault::Invalid, value).field(field)));
        } else {
            self.pending.drain(..).enumerate().for_each(|(place, cell)| self.outputs[place % width].push(cell));
            self.owners.extend(std::iter::repeat_n(owner, self.pending_rows));
        }
        self.forget();
    }

    fn forget(&mut self) {
        self.pending.clear();
        (self.pending_rows, self.is_skipped) = (0, false);
    }
}

/// Moves to the next row, if there is one.
fn next(_: &JsValue, _: &[JsValue], _: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let state = &mut *shared.borrow_mut();
    state.settle();
    let row = state.row.map_or(0, |row| row + 1);
    state.row = Some(row);
    state.progress.store(state.progress.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    Ok((row < state.count).into())
}

fn get(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let state = shared.borrow();
    let input = arguments.get_or_undefined(0).as_i32().and_then(|place| state.inputs.get(place as usize));
    input
        .zip(state.row.filter(|row| *row < state.count))
        .map_or(Ok(JsValue::null()), |(input, row)| input.value(row, state.zone, context))
}

fn current_row(this: &JsValue, _: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let width = state()?.borrow().program.inputs.len() as i32;
    let values = (0..width).map(|place| get(this, &[place.into()], context)).collect::<JsResult<Vec<_>>>()?;
    Ok(JsArray::from_iter(values, context).into())
}

fn put(_: &JsValue, values: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let shared = state()?;
    let (program, zone, start) = {
        let state = shared.borrow();
        (state.program.clone(), state.zone, state.pending.len())
    };
    for (place, (field, _, conversion)) in program.outputs.iter().enumerate() {
        // Nothing is borrowed here, since a value's `toString` may be the user's.
        match Output::cell(&conversion.to, values.get_or_undefined(place), zone, context) {
            Ok(cell) => shared.borrow_mut().pending.push(cell),
            Err(error) => {
                shared.borrow_mut().pending.truncate(start);
                return Err(error
                    .as_native()
                    .map(|native| failure(format!("field {field}: {}", native.message())))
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
    state: Shared,
}

impl Machine {
    pub fn new(program: Arc<Program>, host: &Host, progress: Arc<AtomicU64>) -> Result<Self> {
        let mut interpreter = Interpreter::new(host, &program.wanted)?;
        internal(install(&program, &mut interpreter.context))?;
        let (inputs, pending, outputs, owners, bad) = Default::default();
        let (zone, count, row, is_skipped, pending_rows) = (host.zone, 0, None, false, 0);
        let driver = interpreter.compile(&driver(&program), "code")?;
        let state = State {
            program,
            zone,
            inputs,
            count,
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
        Ok(Self { interpreter, driver, state })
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

    fn load(&mut self, inputs: Vec<Input>, count: usize) {
        let state = &mut *self.state.borrow_mut();
        state.outputs = state.program.outputs.iter().map(|(.., conversion)| Output::new(conversion)).collect();
        (state.inputs, state.count, state.row) = (inputs, count, None);
    }

    /// A row of which any value is at fault gives nothing but its problem.
    fn made(&mut self) -> Result<Made> {
        let state = &mut *self.state.borrow_mut();
        let (owners, mut bad, mut fields) =
            (std::mem::take(&mut state.owners), std::mem::take(&mut state.bad), Vec::new());
        let mut faulty = HashSet::new();
        for (output, (field, _, conversion)) in
            std::mem::take(&mut state.outputs).into_iter().zip(&state.program.outputs)
        {
            let (array, faults) = output.finish(state.zone)?;
            let firsts = faults.into_iter().filter(|(row, ..)| faulty.insert(owners[*row]));
            bad.extend(firsts.map(|(row, fault, value)| (owners[row], conversion.problem(fault, value).field(field))));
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
    let named = (0..program.inputs.len()).filter(|place| is_named(&program.inputs[*place]));
    let (names, values): (Vec<_>, Vec<_>) = named
        .map(|place| (rows.schema_ref().field(place).name().as_str(), text::shown(rows.column(place), row, zone)))
        .unzip();
    if names.is_empty() { problem } else { problem.field(names.join(", ")).value(values.join(", ")) }
}

/// The user's code stands on the first line and after, so its lines keep their numbers.
fn driver(program: &Program) -> String {
    let Program { code, inputs, declared: [shared, own], .. } = program;
    let outputs: Vec<_> = program.outputs.iter().map(|(_, variable, _)| variable.as_str()).collect();
    let is_undeclared =
        |name: &&&str| !own.contains(**name) && !shared.contains(**name) && !inputs.iter().any(|input| input == **name);
    // The status comes last, where it can be given its first value.
    let variables = outputs.iter().filter(is_undeclared).chain([&STATUS]).copied().collect::<Vec<_>>().join(", ");
    let emit =
        format!("{{ {code}\n;$emit({STATUS}{}) }}", outputs.iter().map(|name| format!(", {name}")).collect::<String>());
    let gets = (0..inputs.len()).map(|place| format!("$get({place})"));
    if program.is_stateless {
        // As a function's variables they are several times as fast as global ones.
        let (names, values) = (inputs.join(", "), gets.collect::<Vec<_>>().join(", "));
        return format!(
            "(function ($row, $next, $get) {{ while ($next()) $row({values}) }})(function ({names}) {{ var {variables} = 0; {emit} }}, $next, $get)"
        );
    }
    let values: String = inputs.iter().zip(gets).map(|(name, value)| format!("{name} = {value}; ")).collect();
    let status = if shared.contains(STATUS) { "" } else { "trans_Status = 0;" };
    format!("var {variables}; while ($next()) {{ {values}{status} {emit} }}")
}

fn install(program: &Program, context: &mut Context) -> JsResult<()> {
    type Native = fn(&JsValue, &[JsValue], &mut Context) -> JsResult<JsValue>;
    for (name, native) in [("$next", next as Native), ("$get", get), ("$emit", emit)] {
        context.register_global_builtin_callable(js_string!(name), 0, NativeFunction::from_fn_ptr(native))?;
    }
    if !["putRow", "skipRow", "createRowCopy", "getInputRowMeta", "getOutputRowMeta"]
        .iter()
        .any(|name| program.wanted.contains(*name))
    {
        return Ok(());
    }
    let mut list = |names: Vec<&String>| {
        JsArray::from_iter(names.into_iter().map(|name| JsString::from(name.as_str()).into()), context).into()
    };
    let mut arguments = vec![
        list(program.all_inputs.iter().collect()),
        list(program.outputs.iter().map(|(_, variable, _)| variable).collect()),
    ];
    arguments.extend(
        [put as Native, skip, current_row]
            .map(|native| JsValue::from(NativeFunction::from_fn_ptr(native).to_js_function(context.realm()))),
    );
    let functions = library::call(include_str!("rows.js"), &arguments, context)?;
    library::call("(functions) => Object.assign(globalThis, functions)", &[functions], context).map(drop)
}
