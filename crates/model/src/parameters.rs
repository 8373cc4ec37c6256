//! The values of `${...}` for one run: given values, then defaults, then the project's variables.

use std::collections::BTreeMap;

use chrono::{DateTime, Months, NaiveDateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use indexmap::IndexMap;

use crate::date_mask::DateMask;
use crate::pipeline::{Parameter, Pipeline};
use crate::project::Project;
use crate::template::{self, Quoting, Reference, Shift};
use crate::{Problem, Problems, Result, codes, names};

pub const BIZDATE: &str = "bizdate";
pub const SCHEDULE_TIME: &str = "schedule_time";

/// Arithmetic without a mask answers in the form that the value came in.
const DATE_FORMS: [&str; 5] =
    ["yyyyMMdd", "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss", "yyyyMMddHHmmss"];

#[derive(Clone, Debug)]
pub struct Parameters {
    values: IndexMap<String, Result<String>>,
    zone: Tz,
}

impl Parameters {
    pub fn new(
        pipeline: &Pipeline,
        project: &Project,
        given: &BTreeMap<String, String>,
        now: DateTime<Utc>,
        problems: &mut Problems,
    ) -> Self {
        let text = serde_json::to_string(pipeline).unwrap_or_default();
        Self::declared(&pipeline.parameters, &text, project, given, now, problems)
    }

    /// Outside any document: the project's variables and `${bizdate}`.
    pub fn of_project(project: &Project) -> Self {
        Self::declared(&IndexMap::new(), "", project, &BTreeMap::new(), Utc::now(), &mut Problems::default())
    }

    /// `text` is the document's, to see which parameters it uses without declaring them.
    pub fn declared(
        declared: &IndexMap<String, Parameter>,
        text: &str,
        project: &Project,
        given: &BTreeMap<String, String>,
        now: DateTime<Utc>,
        problems: &mut Problems,
    ) -> Self {
        let yesterday = now.with_timezone(&project.zone).date_naive().pred_opt().unwrap_or_default();
        let time = now.with_timezone(&project.zone).format("%F %T").to_string();
        let mut templates = IndexMap::from([
            (BIZDATE.to_owned(), yesterday.format("%Y%m%d").to_string()),
            (SCHEDULE_TIME.to_owned(), time),
        ]);
        let defaults = declared.iter().filter_map(|(name, parameter)| Some((name, parameter.default.as_ref()?)));
        for (name, template) in project.variables.iter().chain(defaults) {
            templates.retain(|known, _| !names::same(known, name));
            templates.insert(name.clone(), template.clone());
        }

        let mut this = Self { values: IndexMap::new(), zone: project.zone };
        let urls = project.connections.values().map(|connection| connection.url.as_str());
        let text = urls.chain([text]).collect::<String>().to_lowercase();
        for (name, value) in given {
            let known = templates.keys().chain(declared.keys()).map(String::as_str);
            // A misspelt name would otherwise run the job on the default, silently.
            if !known.clone().any(|known| names::same(known, name)) && !is_referred_to(name, &text) {
                problems.add(names::unknown(codes::UNUSED_PARAMETER, name, known));
            }
            if names::same(name, BIZDATE) && as_date(value).is_none() {
                problems.add(Problem::new(codes::PARAMETER_NOT_A_DATE).arg("name", name).value(value).warning());
            }
            this.values.insert(name.clone(), Ok(value.clone()));
        }
        templates.retain(|name, _| !given.keys().any(|given| names::same(given, name)));
        this.resolve(templates);
        this
    }

    /// Fills in the defaults, each after the ones that it refers to.
    fn resolve(&mut self, mut waiting: IndexMap<String, String>) {
        loop {
            let is_ready = |template: &String| {
                let template = template.to_lowercase();
                !template.contains("${") || !waiting.keys().any(|name| is_referred_to(name, &template))
            };
            let Some((name, template)) =
                waiting.values().position(is_ready).and_then(|index| waiting.swap_remove_index(index))
            else {
                break;
            };
            self.values.insert(name, self.fill(&template, Quoting::Text));
        }
        for name in waiting.into_keys() {
            let circular = Problem::new(codes::CIRCULAR_PARAMETER).arg("name", &name);
            self.values.insert(name, Err(circular.into()));
        }
    }

    pub fn fill(&self, text: &str, quoting: Quoting) -> Result<String> {
        template::fill(text, quoting, |reference, _| self.value(reference))
    }

    pub fn get(&self, name: &str) -> Result<String> {
        self.value(&Reference { name, shifts: Vec::new(), mask: None, raw: false })
    }

    /// Those that have a value.
    pub fn all(&self) -> BTreeMap<String, String> {
        self.values.iter().filter_map(|(name, value)| Some((name.clone(), value.clone().ok()?))).collect()
    }

    /// With these in the place of any of the same names.
    pub fn with(&self, variables: &BTreeMap<String, String>) -> Self {
        let mut values = self.values.clone();
        values.retain(|name, _| !variables.keys().any(|other| names::same(name, other)));
        values.extend(variables.iter().map(|(name, value)| (name.clone(), Ok(value.clone()))));
        Self { values, zone: self.zone }
    }

    pub fn value(&self, reference: &Reference) -> Result<String> {
        let index = names::find(reference.name, self.values.keys().map(String::as_str), codes::MISSING_PARAMETER)?;
        let value = self.values[index].clone()?;
        if reference.shifts.is_empty() && reference.mask.is_none() {
            return Ok(value);
        }
        let not_a_date = || Problem::new(codes::PARAMETER_NOT_A_DATE).arg("name", reference.name).value(&value);
        let (time, form) = as_date(&value).ok_or_else(not_a_date)?;
        let time = reference.shifts.iter().try_fold(time, shift).ok_or_else(not_a_date)?;
        let mut text = String::new();
        reference.mask.map_or(Ok(form), DateMask::new)?.write(
            time,
            || crate::date_mask::offset_at(time, self.zone),
            &mut text,
        );
        Ok(text)
    }
}

pub fn as_date(value: &str) -> Option<(NaiveDateTime, DateMask)> {
    DATE_FORMS
        .iter()
        .filter_map(|form| DateMask::new(form).ok())
        .find_map(|form| Some((form.parse(value)?.local, form)))
}

/// `text` is in lower case.
pub fn is_referred_to(name: &str, text: &str) -> bool {
    let name = name.to_lowercase();
    let ends_there = |rest: &str| rest.trim_start().starts_with(['}', ':', '+', '-']);
    text.split("${").skip(1).any(|reference| reference.trim_start().strip_prefix(&name).is_some_and(ends_there))
}

/// A month after 31 January is the last day of February.
pub(crate) fn shift(time: NaiveDateTime, shift: &Shift) -> Option<NaiveDateTime> {
    match *shift {
        Shift::Seconds(seconds) => time.checked_add_signed(TimeDelta::try_seconds(seconds)?),
        Shift::Months(months) if months < 0 => time.checked_sub_months(Months::new(u32::try_from(-months).ok()?)),
        Shift::Months(months) => time.checked_add_months(Months::new(u32::try_from(months).ok()?)),
    }
}
