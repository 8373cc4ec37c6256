//! One JavaScript realm, and the watch on the thread that runs it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::task::Poll;
use std::time::{Duration, Instant};

use boa_engine::context::HostHooks;
use boa_engine::error::{EngineError, RuntimeLimitError};
use boa_engine::module::IdleModuleLoader;
use boa_engine::{Context, JsError, JsResult, JsValue, Script, Source};
use chrono::{DateTime, Offset};
use chrono_tz::Tz;
use parking_lot::Mutex;
use samovar_model::handover::Handover;
use samovar_model::{Problem, Result};
use samovar_step::codes::stopped;
use samovar_step::jobs::STACK_BYTES;
use samovar_step::operator::Say;
use tokio_util::sync::CancellationToken;

use crate::{codes, library};

/// Inside a callback of a built-in function a script cannot be interrupted, so there this ends an endless loop.
const MAX_LOOPS: u64 = 100_000_000;

/// About how many instructions run between two looks at the stop.
const BUDGET: u32 = 100_000;

/// What a script can reach.
#[derive(Clone)]
pub struct Host {
    pub zone: Tz,
    pub variables: Arc<BTreeMap<String, String>>,
    /// Takes the variables that it sets.
    pub handover: Arc<Mutex<Handover>>,
    pub say: Say,
    pub stop: CancellationToken,
}

struct Zone(Tz);

impl HostHooks for Zone {
    fn local_timezone_offset_seconds(&self, seconds: i64) -> i32 {
        DateTime::from_timestamp(seconds, 0)
            .map_or(0, |time| time.with_timezone(&self.0).offset().fix().local_minus_utc())
    }
}

pub struct Interpreter {
    pub context: Context,
    pub stop: CancellationToken,
}

#[expect(clippy::large_enum_variant, reason = "it is made only on a failure")]
pub enum Ending {
    /// The script threw, or recursed too deep. It can go on with another row.
    Thrown(Problem),
    Fatal(samovar_model::Problems),
}

impl From<Ending> for samovar_model::Problems {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Thrown(problem) => problem.into(),
            Ending::Fatal(problems) => problems,
        }
    }
}

pub fn internal<T>(result: JsResult<T>) -> Result<T> {
    result.map_err(|cause| Problem::internal(cause).into())
}

impl Interpreter {
    /// With those of Kettle's functions that are `wanted`.
    pub fn new(host: &Host, wanted: &HashSet<String>) -> Result<Self> {
        let builder = Context::builder().host_hooks(Rc::new(Zone(host.zone))).module_loader(Rc::new(IdleModuleLoader));
        let mut context = internal(builder.build())?;
        context.runtime_limits_mut().set_loop_iteration_limit(MAX_LOOPS);
        context.runtime_limits_mut().set_stack_size_limit(1 << 20);
        context.insert_data(host.clone());
        internal(library::install(&mut context, wanted))?;
        Ok(Self { context, stop: host.stop.clone() })
    }

    /// `part` is the setting that holds the text, or empty for our own.
    pub fn compile(&mut self, text: &str, part: &str) -> Result<Script> {
        let parsed = Script::parse(Source::from_bytes(text).with_path(Path::new(part)), None, &mut self.context);
        parsed.map_err(|cause| Problem::because(codes::BAD_SCRIPT, cause).at(part).into())
    }

    pub fn evaluate(&mut self, script: &Script) -> Result<JsValue, Ending> {
        let mut running = Box::pin(script.evaluate_async_with_budget(&mut self.context, BUDGET));
        let ended = loop {
            match running.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
                Poll::Ready(ended) => break ended,
                Poll::Pending if self.stop.is_cancelled() => return Err(Ending::Fatal(stopped())),
                Poll::Pending => {}
            }
        };
        drop(running);
        ended.map_err(|error| self.ending(&error))
    }

    fn ending(&mut self, error: &JsError) -> Ending {
        if let Some(EngineError::RuntimeLimit(RuntimeLimitError::LoopIteration)) = error.as_engine() {
            return Ending::Fatal(Problem::new(codes::SCRIPT_LOOPS).arg("limit", MAX_LOOPS).into());
        }
        // Only its text has the frames, each as `at name (part:line:column)`.
        let text = error.to_string();
        let (head, frames) = text.split_once("\n    at ").unwrap_or((&text, ""));
        let place = |frame: &str| {
            let mut parts = frame.rsplit_once('(')?.1.split(':');
            Some((
                parts.next().filter(|part| ["code", "start", "end"].contains(part))?.to_owned(),
                parts.next()?.parse::<u64>().ok()?,
            ))
        };
        let (part, line) = frames.lines().find_map(place).or_else(|| place(head)).unwrap_or(("code".to_owned(), 1));
        let cause = match (error.as_native(), error.as_opaque()) {
            (Some(native), _) => format!("{}: {}", native.kind(), native.message()),
            (_, Some(thrown)) if !thrown.is_object() || error.try_native(&mut self.context).is_ok() => {
                thrown.to_string(&mut self.context).map_or(head.to_owned(), |text| text.to_std_string_lossy())
            }
            _ => head.to_owned(),
        };
        Ending::Thrown(
            Problem::because(codes::SCRIPT_FAILED, cause.trim_end_matches('.')).arg("line", line).arg("part", part),
        )
    }
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name("samovar-script".into()).stack_size(STACK_BYTES).spawn(work);
    thread.map(drop).map_err(|cause| Problem::internal(cause).into())
}

/// Waits for a script's thread, as long as `progress` moves at least every `seconds`. Then it cancels `stop`, which ends
/// that thread.
pub fn watch<T>(
    answer: &Receiver<Result<T>>,
    progress: &AtomicU64,
    seconds: f64,
    stop: &CancellationToken,
) -> Result<T> {
    let (mut seen, mut since) = (progress.load(Ordering::Relaxed), Instant::now());
    loop {
        match answer.recv_timeout(Duration::from_millis(20)) {
            Ok(answer) => return answer,
            Err(RecvTimeoutError::Disconnected) => return Err(Problem::internal("a script's thread was lost").into()),
            Err(RecvTimeoutError::Timeout) if stop.is_cancelled() => return Err(stopped()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let now = progress.load(Ordering::Relaxed);
        if std::mem::replace(&mut seen, now) != now {
            since = Instant::now();
        } else if since.elapsed().as_secs_f64() > seconds {
            stop.cancel();
            return Err(Problem::new(codes::SCRIPT_ENDLESS).arg("seconds", seconds).into());
        }
    }
}

pub fn time_limit() -> f64 {
    10.0
}
