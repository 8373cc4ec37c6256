//! Kettle's jobs and Hop's workflows.

mod calls;
mod chores;
pub mod codes;
mod conditions;
mod files;
mod hops;
mod start;

use samovar_model::Problem;
use serde_json::Value;

pub use self::hops::convert;
use super::databases::servers::Servers;
use super::file::Origin;
use super::xml::Xml;
use crate::options::Converted;

/// An entry that is being converted.
pub struct Entry<'a, 'b> {
    xml: Xml<'a>,
    servers: &'a mut Servers<'b>,
    origin: &'a Origin<'a>,
    notes: Vec<Problem>,
    /// The variables that it sets for its own job only.
    private: Vec<String>,
}

/// Each follows the success of the one before.
type Actions = Converted<Vec<Value>>;

pub struct JobEntry {
    /// As Kettle's and Hop's files have them.
    pub names: &'static [&'static str],
    /// The type of the action that it chiefly becomes.
    pub becomes: &'static str,
    convert: fn(&mut Entry) -> Actions,
}

const fn entry(names: &'static [&'static str], becomes: &'static str, convert: fn(&mut Entry) -> Actions) -> JobEntry {
    JobEntry { names, becomes, convert }
}

pub const JOB_ENTRIES: &[JobEntry] = &[
    entry(&["TRANS", "PIPELINE"], "pipeline", |entry| calls::call(entry, "pipeline")),
    entry(&["JOB", "WORKFLOW"], "workflow", |entry| calls::call(entry, "workflow")),
    entry(&["SPECIAL", "DUMMY"], "wait", chores::dummy),
    entry(&["SUCCESS"], "success", chores::success),
    entry(&["ABORT"], "abort", chores::abort),
    entry(&["DELAY"], "wait", chores::delay),
    entry(&["SET_VARIABLES"], "set-variables", chores::variables),
    entry(&["WRITE_TO_LOG", "MSGBOX_INFO"], "log", chores::log),
    entry(&["SQL"], "sql", chores::sql),
    entry(&["TRUNCATE_TABLES"], "sql", chores::truncate),
    entry(&["SHELL"], "shell", chores::shell),
    entry(&["MAIL"], "mail", chores::mail),
    entry(&["HTTP"], "http", chores::http),
    entry(&["EVAL"], "script", conditions::script),
    entry(&["SIMPLE_EVAL"], "condition", conditions::simple),
    entry(&["TABLE_EXISTS"], "table-exists", conditions::table),
    entry(&["EVAL_TABLE_CONTENT"], "table-condition", conditions::rows),
    entry(&["CONNECTED_TO_REPOSITORY"], "condition", conditions::repository),
    entry(&["FILE_EXISTS", "FILES_EXIST"], "file-exists", files::exist),
    entry(&["WAIT_FOR_FILE"], "wait-for-file", files::wait),
    entry(&["CREATE_FOLDER"], "files", files::folder),
    entry(&["CREATE_FILE"], "files", files::touch),
    entry(&["WRITE_TO_FILE"], "files", files::write),
    entry(&["DELETE_FILE", "DELETE_FILES", "DELETE_FOLDERS"], "files", files::delete),
    entry(&["COPY_FILES", "MOVE_FILES"], "files", files::transfer),
];

impl Entry<'_, '_> {
    fn convert(&mut self) -> Actions {
        let (xml, kind) = (self.xml, self.xml.text("type"));
        let known = JOB_ENTRIES.iter().find(|known| known.names.iter().any(|name| name.eq_ignore_ascii_case(kind)));
        let known = known.ok_or_else(|| Problem::new(crate::codes::PLUGIN_LACKING).arg("name", kind))?;
        xml.ignore("name|description|attributes|attributes_kjc|attributes_hac|parallel|draw|nr|xloc|yloc|loglevel");
        xml.ignore("logfile|logext|add_date|add_time|set_append_logfile");
        self.notes.extend(xml.flag("set_logfile").then(|| Problem::new(codes::LOG_FILE_NOT_WRITTEN)));
        let actions = (known.convert)(self)?;
        xml.finish()?;
        if actions.is_empty() { Err(xml.lacking("fields")) } else { Ok(actions) }
    }

    fn connection(&mut self) -> Converted<String> {
        self.servers.connection(self.xml.needed("connection")?)
    }
}
