mod quoting;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use samovar_model::controls::Level;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::template::{self, Quoting};
use samovar_model::{Problem, Result, secrets};
use schemars::JsonSchema;
use serde::Deserialize;

use self::quoting::{Within, within};
use super::MAX_OUTPUT_MEGABYTES;
use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role};
use crate::codes;

/// How many of its last lines a failure shows.
const SHOWN_LINES: usize = 5;
const LINE_BYTES: u64 = 64 << 10;

/// How long output is waited for after the command's end, since what it has left running may hold its pipes.
const LINGER: Duration = Duration::from_secs(2);

/// Runs a command in the system's shell. It fails unless the exit status is 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    /// A parameter's value stays one word, whatever it holds, unless written `${name:raw}`. The shell's own variables are `$NAME`.
    #[schemars(extend("format" = "text", "x-template" = true))]
    command: String,
    /// Where it runs. If unset, in the project's folder.
    #[serde(default)]
    folder: String,
    /// A variable that takes what it prints, which otherwise goes to the log.
    output: Option<String>,
}

impl Shell {
    /// The script, in which each value is a reference to an environment variable, and those variables.
    fn script(&self, parameters: &Parameters, is_run: bool) -> Result<(String, Vec<(String, String)>)> {
        let mut values = Vec::new();
        let script = template::fill(&self.command, Quoting::Text, |reference, before| {
            let (name, value) = (format!("SAMOVAR_VALUE_{}", values.len() + 1), parameters.value(reference)?);
            let refused = |cause| {
                Err(Problem::because(samovar_model::codes::BAD_SETTING, format!("`{}` {cause}", reference.name)).into())
            };
            let text = match within(before) {
                _ if reference.raw => return Ok(value),
                _ if cfg!(windows) => format!("!{name}!"),
                // Some shells run the commands that they find in a sum. A check has no values for variables.
                Within::Arithmetic if is_run && value.trim().parse::<i64>().is_err() => {
                    return refused("is in a sum, and is not an integer");
                }
                Within::Document { expands: false } => {
                    return refused("is in a here-document whose end mark is quoted");
                }
                Within::DoubleQuotes | Within::Arithmetic | Within::Document { .. } => format!("${{{name}}}"),
                Within::SingleQuotes => format!("'\"${{{name}}}\"'"),
                Within::Command | Within::Backquotes => format!("\"${{{name}}}\""),
            };
            values.push((name, value));
            Ok(text)
        });
        Ok((script.map_err(|problems| problems.at("command"))?, values))
    }
}

#[cfg(unix)]
fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    // A group of its own, so that a stop reaches all that it has started. `-e` ends it at the first line that fails.
    std::os::unix::process::CommandExt::process_group(&mut command, 0).args(["-e", "-c", script]);
    command
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    // A remark would swallow the lines that are joined to it.
    let is_code = |line: &&str| {
        line.split_whitespace().next().is_some_and(|word| !word.eq_ignore_ascii_case("rem") && !word.starts_with("::"))
    };
    // The output is read as UTF-8.
    let lines = Vec::from_iter(["chcp 65001 >nul"].into_iter().chain(script.lines().filter(is_code)));
    let mut command = Command::new("cmd");
    command.creation_flags(CREATE_NO_WINDOW).args(["/V:ON", "/C"]).raw_arg(lines.join(" && "));
    command
}

fn kill(child: &mut Child) {
    let all = if cfg!(windows) {
        format!("taskkill /T /F /PID {}", child.id())
    } else {
        format!("kill -s KILL -- -{}", child.id())
    };
    let _ = (shell(&all).output(), child.kill(), child.wait());
}

/// Gives each line to `take`, on a thread of its own.
fn lines(
    pipe: Option<impl Read + Send + 'static>,
    mut take: impl FnMut(&str) + Send + 'static,
) -> std::thread::JoinHandle<()> {
    std::thread::spawn(move || {
        let (mut pipe, mut line) = (pipe.map(BufReader::new), Vec::new());
        while pipe
            .as_mut()
            .is_some_and(|pipe| pipe.take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0))
        {
            take(&String::from_utf8_lossy(&std::mem::take(&mut line)));
        }
    })
}

impl Action for Shell {
    const TYPE: &str = "shell";
    const TITLE: &str = "Shell";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["command", "命令"];
    const ROLE: Role = Role::Sets;

    fn check(&self, _: &Project, parameters: &Parameters) -> Result<()> {
        self.script(parameters, false).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (script, values) = self.script(&cx.parameters, true)?;
        let mut command = shell(&script);
        command
            .envs(values)
            .current_dir(cx.path(&self.folder))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| Problem::because(codes::CANNOT_START, cause))?;

        let (last, output) = (Arc::<Mutex<VecDeque<String>>>::default(), Arc::<Mutex<String>>::default());
        let logger = || {
            let (say, last) = (cx.say(), last.clone());
            move |line: &str| {
                say(Level::Info, line.trim_end());
                let mut last = last.lock();
                last.push_back(line.trim_end().to_owned());
                (last.len() > SHOWN_LINES).then(|| last.pop_front());
            }
        };
        let (limit, kept, log, is_kept) =
            ((MAX_OUTPUT_MEGABYTES << 20) as usize, output.clone(), logger(), self.output.is_some());
        let keep = move |line: &str| match kept.lock() {
            _ if !is_kept => log(line),
            mut kept if kept.len() <= limit => kept.push_str(line),
            _ => {}
        };
        let readers = [lines(child.stdout.take(), keep), lines(child.stderr.take(), logger())];
        let (mut pause, mut ended) = (Duration::from_millis(1), None);
        let status = loop {
            match child.try_wait().map_err(Problem::internal)? {
                Some(status)
                    if readers.iter().all(|reader| reader.is_finished())
                        || ended.get_or_insert_with(Instant::now).elapsed() > LINGER =>
                {
                    break status;
                }
                _ => samovar_engine::sleep(pause, &cx.stop).inspect_err(|_| kill(&mut child))?,
            }
            pause = (2 * pause).min(Duration::from_millis(50));
        };
        if !status.success() {
            let said = secrets::masked(&Vec::from(last.lock().clone()).join(" | "));
            return Err(Problem::new(codes::COMMAND_FAILED).arg("status", status).arg("output", said).into());
        }
        let output = std::mem::take(&mut *output.lock());
        if output.len() > limit {
            return Err(Problem::new(codes::OUTPUT_TOO_LARGE).arg("limit", MAX_OUTPUT_MEGABYTES).at("output").into());
        }
        Ok(Outcome::setting(self.output.clone().map(|name| (name, output.trim_end_matches(['\r', '\n']).to_owned()))))
    }
}
