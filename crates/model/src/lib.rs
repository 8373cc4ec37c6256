//! Documents, graph rules, parameters, problems and reports. Nothing here touches a row.

pub mod codes;
pub mod controls;
pub mod date_mask;
pub mod dirty;
pub mod document;
pub mod graph;
pub mod hadoop;
pub mod handover;
pub mod names;
pub mod parameters;
pub mod passwords;
pub mod pipeline;
pub mod placeholder;
pub mod problem;
pub mod project;
pub mod report;
pub mod schedule;
pub mod secrets;
pub mod settings;
pub mod switches;
pub mod template;
pub mod time_spans;
pub mod workflow;
pub mod yaml;

/// The standard one starts a path on Windows with `\\?\`, which patterns, URLs and users do not know.
pub use dunce::canonicalize as real_path;
pub use problem::{Code, Language, Problem, Problems, Result, Severity};
