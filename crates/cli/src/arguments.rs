//! The command line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::NaiveDate;
use clap::{Args, Parser, Subcommand, ValueEnum};

const LEAST_MEMORY: u64 = 1 << 20;

/// Runs and inspects Samovar pipelines and workflows.
///
/// Exit status: 0 done, 1 the run failed, 2 the document or the call is invalid.
#[derive(Parser)]
#[command(name = "samovar", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The language of problems and progress
    #[arg(long, global = true, env = "SAMOVAR_LANGUAGE", default_value = "en")]
    pub language: Language,
    /// Log each step and each bad row
    #[arg(long, short, global = true)]
    pub verbose: bool,
    /// Use the variables and connections of this environment of samovar.yaml
    #[arg(long, global = true, env = "SAMOVAR_ENV", value_name = "NAME")]
    pub env: Option<String>,
    /// What runs, previews or checks a pipeline's steps
    #[arg(long, global = true, env = "SAMOVAR_ENGINE", default_value = "local")]
    pub engine: Engine,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Engine {
    Local,
    /// The Spark of one of the project's Hive connections
    Spark,
}

/// What a document is run in.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub environment: Option<&'a str>,
    pub engine: samovar_model::controls::Engine,
}

impl From<Engine> for samovar_model::controls::Engine {
    fn from(engine: Engine) -> Self {
        if matches!(engine, Engine::Spark) { Self::Spark } else { Self::Local }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a project, with the samples in it
    New {
        folder: PathBuf,
        /// Without the samples
        #[arg(long)]
        empty: bool,
    },
    /// Run a pipeline or a workflow
    Run(RunArguments),
    /// List every problem of a document, without running it
    Check {
        file: PathBuf,
        #[command(flatten)]
        given: Given,
        /// Print the problems and each step's fields as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the rows that leave a step, without writing anything
    Preview {
        file: PathBuf,
        /// A step, or one of its ports as STEP.PORT
        #[arg(long, value_name = "NAME")]
        step: String,
        #[arg(long, value_name = "N|all", default_value = "20", value_parser = row_limit)]
        rows: RowLimit,
        #[arg(long, default_value = "table")]
        format: Format,
        #[command(flatten)]
        given: Given,
        #[command(flatten)]
        memory: Memory,
    },
    /// Convert the jobs of other tools into documents
    Import(crate::import::ImportArguments),
    /// Query a database or the project's warehouse, or run statements on HiveServer2
    Sql {
        #[arg(required_unless_present = "file")]
        query: Option<String>,
        /// Take the SQL from a UTF-8 file, such as an .hql script
        #[arg(long, short, conflicts_with = "query")]
        file: Option<PathBuf>,
        /// A name from samovar.yaml, or a URL
        #[arg(long)]
        connection: Option<String>,
        #[arg(long, value_name = "N|all", default_value = "all", value_parser = row_limit)]
        rows: RowLimit,
        #[arg(long, default_value = "table")]
        format: Format,
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
        #[command(flatten)]
        memory: Memory,
    },
    /// Print a pipeline's watermarks as JSON, or change one
    Watermark {
        file: PathBuf,
        #[command(flatten)]
        given: Given,
        /// The step to change, if several read incrementally
        #[arg(long, value_name = "NAME")]
        step: Option<String>,
        /// Have the next run read the rows after this value
        #[arg(long, value_name = "VALUE", allow_hyphen_values = true, conflicts_with = "reset")]
        set: Option<String>,
        /// Have the next run read all rows
        #[arg(long)]
        reset: bool,
    },
    /// Print a file of saved bad rows, with their reasons
    BadRows {
        file: String,
        #[arg(long, value_name = "N|all", default_value = "all", value_parser = row_limit)]
        rows: RowLimit,
        #[arg(long, default_value = "table")]
        format: Format,
    },
    /// Put a connection's password in the system's keyring. It is asked for, or read from standard input
    Password {
        /// A name from samovar.yaml
        connection: String,
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
    },
    /// List the project's runs, or show one
    History {
        /// A run, whose ledger is shown, or else its log
        run: Option<String>,
        #[arg(long, requires = "run")]
        log: bool,
        #[arg(long, value_name = "N|all", default_value = "20", value_parser = row_limit)]
        rows: RowLimit,
        #[arg(long)]
        json: bool,
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
    },
    /// Continue a run of the history
    Resume {
        run: String,
        /// Of a loop, run only the iterations that failed
        #[arg(long, conflicts_with = "only")]
        failed: bool,
        /// Run only this entry of the ledger, even if it is done
        #[arg(long, value_name = "KEY")]
        only: Option<String>,
        #[command(flatten)]
        given: Given,
        #[command(flatten)]
        memory: Memory,
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
    },
    /// List the schedules, each with its next five times
    Schedules {
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
    },
    /// Run a schedule's past times on a range of days, but for those that are done
    Backfill {
        schedule: String,
        #[arg(long, value_name = "yyyy-MM-dd")]
        from: NaiveDate,
        /// The last day
        #[arg(long, value_name = "yyyy-MM-dd")]
        to: NaiveDate,
        /// Only list the times
        #[arg(long)]
        dry: bool,
        #[command(flatten)]
        memory: Memory,
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
    },
    /// Fire the project's schedules, and serve the designer to a browser on this machine
    Serve {
        #[arg(long, value_name = "FOLDER", default_value = ".")]
        project: PathBuf,
        /// 0 takes any free port
        #[arg(long, default_value_t = 7878)]
        port: u16,
    },
    /// Print the JSON Schema of a kind of file, for an editor
    Schema { kind: FileKind },
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print what the designer's types and the reference pages are generated from
    #[command(hide = true)]
    Reference,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileKind {
    Pipeline,
    Workflow,
    /// samovar.yaml
    Project,
}

#[derive(Args)]
pub struct RunArguments {
    pub file: PathBuf,
    #[command(flatten)]
    pub given: Given,
    #[command(flatten)]
    pub memory: Memory,
    /// Continue an interrupted copy, or a workflow's last run, with its parameters
    #[arg(long, group = "mode")]
    pub resume: bool,
    /// Give that up, and start over
    #[arg(long, group = "mode")]
    pub restart: bool,
    /// Load saved bad rows: those of this file, or all that wait
    #[arg(long, group = "mode", value_name = "BAD_ROWS")]
    pub replay: Option<Option<String>>,
    /// Read every row and write nothing, and show the DDL, the SQL and what would be replaced
    #[arg(long, group = "mode")]
    pub dry_run: bool,
    /// Write the status, the problems and each step's figures as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct Given {
    /// Set a parameter
    #[arg(short, long = "parameter", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, String)>,
}

impl From<Given> for BTreeMap<String, String> {
    fn from(given: Given) -> Self {
        given.parameters.into_iter().collect()
    }
}

#[derive(Args, Clone, Copy)]
pub struct Memory {
    /// What sorts, groups and joins may hold before they spill to disk [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<usize>,
}

impl From<Memory> for samovar_engine::Options {
    fn from(Memory { memory }: Memory) -> Self {
        Self { memory: memory.unwrap_or(Self::default().memory), ..Self::default() }
    }
}

#[derive(Clone, Copy)]
pub struct RowLimit(pub usize);

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Jsonl,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    En,
    Zh,
}

impl From<Language> for samovar_model::Language {
    fn from(language: Language) -> Self {
        match language {
            Language::En => Self::En,
            Language::Zh => Self::Zh,
        }
    }
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|bytes| *bytes >= LEAST_MEMORY);
    bytes.and_then(|bytes| usize::try_from(bytes).ok()).ok_or("write a size of at least 1M, such as 512M or 4G")
}

fn row_limit(text: &str) -> Result<RowLimit, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        Ok(RowLimit(usize::MAX))
    } else {
        text.parse().map(RowLimit).map_err(|_| "write a number, or `all`")
    }
}
