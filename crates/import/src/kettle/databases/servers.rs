//! The databases that a file names, as the project's connections.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use samovar_model::project::Connection;
use samovar_model::{Problem, names, secrets};

use super::codes;
use super::description::{Description, revealed};
use super::surroundings::{self, Surroundings};
use crate::connections::{self, Connections};
use crate::kettle::links;
use crate::kettle::values::varying;
use crate::kettle::xml::{self, Asked, Xml};
use crate::options::Converted;

/// How often a variable's value may lead to further variables.
const MAX_NESTING: usize = 8;
const MAX_FILLED_BYTES: usize = 4096;

pub struct Servers<'a> {
    /// Of a transformation or of a job.
    pub root: Xml<'a>,
    given: &'a BTreeMap<String, String>,
    pub connections: Connections<'a>,
    surroundings: Surroundings,
    variables: IndexMap<String, String>,
    /// The shared ones first, since they take the place of the file's own.
    described: Vec<Description>,
    /// Kettle's names of those that a note has been made for.
    noted: HashSet<String>,
    notes: Vec<Problem>,
}

/// Those of `kettle.properties` and of Hop's project, with references written as `${name}`.
#[derive(Default)]
pub struct Variables {
    pub plain: IndexMap<String, String>,
    /// In the clear. They may go into no file.
    pub secret: IndexMap<String, String>,
}

/// The variable that is all of `text`.
fn variable(text: &str) -> Option<&str> {
    text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))
}

/// With `value` in the place of each variable that it knows.
fn filled(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let Ok(reference) = Regex::new(r"\$\{([^{}]+)\}") else { return text.to_owned() };
    let fill = |found: &Captures| value(&found[1]).map_or(found[0].to_owned(), |value| varying(&value));
    (0..MAX_NESTING).fold(text.to_owned(), |text, _| {
        if text.len() > MAX_FILLED_BYTES { text } else { reference.replace_all(&text, &fill).into_owned() }
    })
}

impl<'a> Servers<'a> {
    pub fn new(
        root: Xml<'a>,
        file: &Path,
        given: &'a BTreeMap<String, String>,
        connections: &'a mut IndexMap<String, Connection>,
    ) -> Self {
        let surroundings = Surroundings::of(file);
        let mut servers = Self {
            root,
            given,
            connections: Connections(connections),
            variables: surroundings.variables(),
            surroundings,
            described: Vec::new(),
            noted: HashSet::new(),
            notes: Vec::new(),
        };
        servers.described = [servers.shared(), Description::all(root)].concat();
        servers
    }

    fn shared(&mut self) -> Vec<Description> {
        let named = self.filled(&varying(self.root.text("info/shared_objects_file|shared_objects_file").trim()));
        let named = Some(self.surroundings.0.join(named.trim_start_matches("file://"))).filter(|file| file.is_file());
        let Some(file) = named.or_else(|| self.surroundings.find("shared.xml")) else { return Vec::new() };
        let (text, asked) = (surroundings::read(&file).unwrap_or_default(), Asked::default());
        let Ok(document) = xml::parse(&text) else {
            self.notes.push(Problem::new(codes::SHARED_FILE_UNREAD).arg("path", file.display()));
            return Vec::new();
        };
        Description::all(Xml::of(document.root_element(), &asked))
    }

    /// Whether a variable's name says so, or a connection takes it as its password.
    pub fn is_secret(&self, name: &str) -> bool {
        secrets::is_secret(name) || self.described.iter().any(|known| variable(&known.password) == Some(name))
    }

    pub fn variables(&self) -> Variables {
        let mut all = Variables::default();
        for (name, value) in &self.variables {
            let is_hidden = value.starts_with("Encrypted ") || secrets::masked(value) != *value;
            if is_hidden || self.is_secret(name) {
                all.secret.extend(revealed(value).map(|value| (name.clone(), value)));
            } else {
                all.plain.insert(name.clone(), varying(value));
            }
        }
        all
    }

    /// What a variable that Kettle or Hop sets to a folder stands for.
    fn folder(&self, name: &str) -> Option<String> {
        let folder = match name {
            links::PROJECT => self.surroundings.find("project-config.json")?.parent()?.to_owned(),
            _ if name.starts_with("Internal.") && name.ends_with("Directory") => self.surroundings.0.clone(),
            _ => return None,
        };
        Some(folder.to_string_lossy().into_owned())
    }

    /// With the values that are known now.
    fn filled(&self, text: &str) -> String {
        filled(text, |name| {
            let declared = self.root.all("info/parameters/parameter|parameters/parameter");
            let declared = declared.into_iter().find(|xml| xml.text("name") == name);
            let default = declared.map(|xml| xml.text("default_value").to_owned()).filter(|value| !value.is_empty());
            self.given
                .get(name)
                .cloned()
                .or(default)
                .or_else(|| self.variables.get(name).cloned())
                .or(self.folder(name))
        })
    }

    fn description(&self, name: &str) -> Option<Description> {
        let of_hop = || Description::of_hop(&self.surroundings.json(&format!("metadata/rdbms/{name}.json"))?);
        let own = self.described.iter().find(|known| names::same(&known.name, name)).cloned();
        let mut found = own.or_else(|| (!name.contains(['/', '\\'])).then(of_hop)?)?;
        if found.access == "jndi" {
            found.database = self.filled(&found.database);
            found = found.through_jndi(&self.surroundings.properties("simple-jndi/jdbc.properties"))?;
        }
        // The kind of database must be known, and the rest may vary.
        if found.url.starts_with("${") {
            found.url = self.filled(&found.url);
        }
        Some(found)
    }

    /// One of those that Kettle keeps with the connection `name`.
    pub fn attribute(&self, name: &str, code: &str) -> String {
        let found = self.description(&self.filled(&varying(name)));
        found.map(|found| found.attribute(code).to_owned()).unwrap_or_default()
    }

    fn add(&mut self, name: &str, described: &Description) -> Converted<String> {
        let url = filled(&described.address()?, |name| self.folder(name));
        let written = self.filled(&described.password);
        let (mut connection, password) = connections::database(
            &url,
            Some(described.user.clone()).filter(|user| !user.is_empty()),
            revealed(&written).filter(|password| !password.is_empty() && variable(password).is_none()),
        )?;
        // The environment may give what Kettle's variable would. A password that cannot be read must come from there too.
        let from = variable(&described.password).or(password.as_deref().and_then(variable));
        connection.password_env = match from {
            Some(variable) => Some(variable.replace(|sign: char| !sign.is_alphanumeric(), "_")),
            None => revealed(&written).is_none().then(|| connections::password_variable(name)),
        };
        let password = password.filter(|password| variable(password).is_none());
        if let Some(variable) = connection.password_env.as_ref().filter(|_| password.is_none()) {
            self.note(name, Problem::new(crate::codes::PASSWORD_LEFT_OUT).arg("variable", variable));
        }
        Ok(self.connections.add_named(name, connection, password))
    }

    fn note(&mut self, name: &str, note: Problem) {
        self.notes.extend(self.noted.insert(name.to_owned()).then(|| note.arg("name", name)));
    }

    /// What the import must say of the connections that were asked for since the last call.
    pub fn take_notes(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.notes)
    }

    /// The project's name for it. One that no file describes, or that Samovar cannot reach, is left for the user to add.
    pub fn connection(&mut self, name: &str) -> Converted<String> {
        let (template, written) = (varying(name), self.filled(&varying(name)));
        if written.contains("${") {
            return Ok(template);
        }
        // A variable can go on choosing among connections that have kept their names.
        let name = self.named(&written);
        Ok(if name == written { template } else { name })
    }

    fn named(&mut self, written: &str) -> String {
        let name = connections::word(written);
        let note = match self.description(written).map(|described| self.add(&name, &described)) {
            Some(Ok(name)) => return name,
            Some(Err(cause)) => Problem { code: codes::CONNECTION_OUT_OF_REACH, ..cause.clone() }
                .arg("option", cause.args.get("name").map_or("", String::as_str)),
            None => Problem::new(codes::CONNECTION_TO_ADD),
        };
        if !self.connections.0.keys().any(|known| names::same(known, &name)) {
            self.note(&name, note);
        }
        name
    }
}
