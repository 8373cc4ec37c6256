//! What the steps that read documents share: where those come from, their fields, and the fields about the file.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use crate::draft::on;
use crate::kettle::files::columns::{Column, any_columns, limit, parse, repeat};
use crate::kettle::files::places::{ABOUT_FILE, kind_of, listed};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

pub enum Origin {
    /// Each as `file-list` has it.
    Files(Vec<Value>),
    /// The field that names a file.
    Named(Field),
    /// The field that holds the document.
    Held(Field),
    /// The field that holds its address.
    Fetched(Field),
}

impl Origin {
    /// The step's list.
    pub fn files(own: Xml, may_be_missing: bool) -> Converted<Self> {
        let files = listed(own, |is_required| may_be_missing && !is_required, false)?;
        if files.is_empty() { Err(own.lacking("file/name")) } else { Ok(Self::Files(files)) }
    }

    /// The incoming field that the setting at `tag` names.
    pub fn field(flow: &mut Flow, tag: &str) -> Converted<Field> {
        flow.xml.ignore("file|files");
        flow.merge()?;
        flow.field(flow.xml, tag)
    }

    /// By the settings that the steps for JSON, XML and YAML have.
    pub fn of(flow: &mut Flow, tag: &str) -> Converted<Self> {
        let own = flow.xml;
        own.ignore(tag);
        own.ignore("addresultfile");
        match ["IsInFields", "IsAFile", "readurl", "doNotFailIfNoFile"].map(|tag| own.flag(tag)) {
            [false, .., may_be_missing] => Self::files(own, may_be_missing),
            [_, true, ..] => Self::field(flow, tag).map(Self::Named),
            [_, _, true, _] => Self::field(flow, tag).map(Self::Fetched),
            _ => Self::field(flow, tag).map(Self::Held),
        }
    }
}

/// A step as it is put together. The rows are noted to have its fields in Kettle's order.
pub struct Reading<'a> {
    pub columns: Vec<Column<'a>>,
    origin: Origin,
    /// For `file-list`.
    details: Map<String, Value>,
    number: Option<String>,
}

/// The field that `tag` names, if it does.
pub fn claimed(flow: &mut Flow, tag: &str, kind: Kind) -> Option<String> {
    let name = Some(flow.xml.text(tag)).filter(|name| !name.is_empty())?;
    Some(escaped(&flow.claim(Field::new(name, kind)).name))
}

impl<'a> Reading<'a> {
    /// With the fields that the step lists.
    pub fn new(flow: &mut Flow<'a, '_>, origin: Origin) -> Converted<Self> {
        if matches!(origin, Origin::Files(_)) {
            flow.rows.is_known = true;
        }
        let columns = any_columns(flow)?;
        Ok(Self { columns, origin, details: Map::new(), number: None })
    }

    /// Each field with what `setting` makes of it, if anything.
    pub fn each(&self, setting: impl Fn(&Field, Xml) -> Converted<Option<Value>>) -> Converted<Map<String, Value>> {
        if self.columns.is_empty() {
            return Err(options::lacking("fields", &"".into()));
        }
        let pair = |(field, xml): &(Field, Xml)| Ok(setting(field, *xml)?.map(|value| (escaped(&field.name), value)));
        self.columns.iter().map(pair).filter_map(Converted::transpose).collect()
    }

    /// A field about the file. A document in a field has none.
    pub fn detail(&mut self, flow: &mut Flow, tag: &str, detail: &str) -> Converted<()> {
        match (claimed(flow, tag, kind_of(detail)), &self.origin) {
            (Some(_), Origin::Held(_) | Origin::Fetched(_)) => return Err(flow.xml.lacking(tag)),
            (name, _) => self.details.extend(name.map(|name| (name, detail.into()))),
        }
        Ok(())
    }

    pub fn number(&mut self, flow: &mut Flow, tag: &str) {
        self.number = claimed(flow, tag, Kind::Integer);
    }

    pub fn about_file(&mut self, flow: &mut Flow) -> Converted<()> {
        ABOUT_FILE.into_iter().try_for_each(|(tag, detail)| self.detail(flow, tag, detail))
    }

    /// Adds the step with the further fields of those for JSON, XML and YAML, and gives the fields their types.
    pub fn add_typed(mut self, flow: &mut Flow, mut settings: Value) -> Converted<()> {
        let own = flow.xml;
        own.ignore("include_field|rownum_field");
        if own.flag("include") {
            self.detail(flow, "include_field", "path")?;
        }
        if own.flag("rownum") {
            self.number(flow, "rownum_field");
        }
        self.about_file(flow)?;
        let is_typed = |field: &Field| field.kind != Kind::Text && field.is_plain();
        settings["types"] = self.each(|field, _| Ok(is_typed(field).then(|| field.kind.name().into())))?.into();
        settings["skip-empty"] = on(own.flag("IsIgnoreEmptyFile") && !matches!(self.origin, Origin::Held(_))).into();
        self.add(flow, settings);
        self.finish(flow, is_typed)
    }

    /// Adds the step, and before it what finds or fetches its documents.
    pub fn add(&self, flow: &mut Flow, mut settings: Value) {
        let (hidden, mut details) = (flow.rows.free("_document"), self.details.clone());
        let is_plain = |file: &Value| ["names", "except", "subfolders"].iter().all(|key| file[key].is_null());
        let mut listing = |files: Value, list: Option<&str>| {
            details.insert(hidden.clone(), "path".into());
            json!({ "type": "file-list", "files": files, "list": list, "details": details })
        };
        let (before, key, value) = match &self.origin {
            Origin::Files(files) if self.details.is_empty() && files.len() == 1 && is_plain(&files[0]) => {
                settings["optional"] = files[0]["optional"].clone();
                (None, "path", files[0]["path"].clone())
            }
            Origin::Named(field) if self.details.is_empty() => (None, "path-field", escaped(&field.name).into()),
            Origin::Held(field) => (None, "text-field", escaped(&field.name).into()),
            Origin::Files(files) => (Some(listing(json!(files), None)), "path-field", json!(hidden)),
            Origin::Named(field) => {
                (Some(listing(json!([{ "field": escaped(&field.name) }]), Some("itself"))), "path-field", json!(hidden))
            }
            Origin::Fetched(field) => {
                let request =
                    json!({ "type": "http-request", "url-field": escaped(&field.name), "answer-field": hidden });
                (Some(request), "text-field", json!(hidden))
            }
        };
        settings[key] = value;
        let has_hidden = before.is_some();
        for step in before.into_iter().chain([settings]) {
            if flow.rows.port.is_empty() { flow.add_after(&[], step) } else { flow.add(step) }
        }
        flow.drop(&Vec::from_iter(has_hidden.then_some(hidden)));
    }

    /// Converts the fields that are still text, and then repeats, limits and numbers.
    pub fn finish(self, flow: &mut Flow, is_typed: impl Fn(&Field) -> bool) -> Converted<()> {
        for column in &self.columns {
            column.1.ignore("trim_type");
            if !is_typed(&column.0) {
                parse(flow, column, column.0.quoted())?;
            }
        }
        limit(flow, 0)?;
        repeat(flow, &self.columns);
        if let Some(number) = self.number {
            flow.add(json!({ "type": "sequence", "field": number }));
        }
        if flow.rows.is_known && !self.details.is_empty() {
            flow.arrange();
        }
        Ok(())
    }
}
