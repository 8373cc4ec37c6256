//! A job's hops. Kettle follows each hop that holds to its end, one after another, so an entry that two of them reach
//! runs twice, and is here written twice. A job has the result of its last entry.

use std::collections::{HashMap, HashSet};

use samovar_model::names::Unique;
use samovar_model::{Problem, Result};
use serde_json::{Value, json};

use super::{Entry, codes, start};
use crate::kettle::databases::servers::Servers;
use crate::kettle::file::{Canvas, MAX_STEPS, Origin, identifier};
use crate::kettle::xml::{self, Asked, Xml};

/// What stands in for the Start entry of a job that has none.
const NO_START: &str = "<entry><name>Start</name><type>SPECIAL</type></entry>";

#[derive(Clone, Copy, PartialEq)]
enum Port {
    Success,
    Failure,
    Always,
}

/// An entry, on one branch of the job.
struct Visit {
    entry: usize,
    /// The visits that lead to it, and whether each does so from further on.
    after: Vec<(usize, Port, bool)>,
    /// The visit that first led to it.
    parent: usize,
}

struct Job<'a> {
    entries: Vec<Xml<'a>>,
    /// For each entry, its hops in order.
    hops: Vec<Vec<(Port, usize)>>,
}

fn kind(xml: Xml) -> String {
    xml.text("type").to_uppercase()
}

impl<'a> Job<'a> {
    fn of(root: Xml<'a>) -> Self {
        let entries = root.all("entries/entry|actions/action");
        let copy = |xml: Xml<'a>, name, number| (xml.text(name), xml.number(number).ok().flatten().unwrap_or_default());
        let places = HashMap::<_, _>::from_iter(
            entries.iter().enumerate().map(|(place, xml)| (copy(*xml, "name", "nr"), place)),
        );
        let mut hops = vec![Vec::new(); entries.len()];
        for hop in root.all("hops/hop").into_iter().filter(|hop| hop.word("enabled") != "n") {
            let ends = places.get(&copy(hop, "from", "from_nr")).zip(places.get(&copy(hop, "to", "to_nr")));
            let Some((&from, &to)) = ends.filter(|(from, to)| hops[**from].iter().all(|(_, other)| other != *to))
            else {
                continue;
            };
            let port = match (kind(entries[from]).as_str(), hop.flag("unconditional"), hop.word("evaluation") == "n") {
                ("ABORT", ..) | ("SUCCESS", false, true) => continue,
                ("SUCCESS" | "SPECIAL" | "DUMMY", ..) | (_, false, false) => Port::Success,
                (_, true, _) => Port::Always,
                (_, false, true) => Port::Failure,
            };
            hops[from].push((port, to));
        }
        Self { entries, hops }
    }

    /// Adds an entry that leads to each one which no hop leads to, and gives its place.
    fn put_first(&mut self, xml: Xml<'a>) -> usize {
        let reached = HashSet::<_>::from_iter(self.hops.iter().flatten().map(|(_, to)| *to));
        let firsts = (0..self.entries.len()).filter(|entry| !reached.contains(entry));
        self.hops.push(firsts.map(|entry| (Port::Success, entry)).collect());
        self.entries.push(xml);
        self.entries.len() - 1
    }

    /// Whether more than one of its hops may hold.
    fn forks(&self, entry: usize) -> bool {
        let holding = |other: Port| self.hops[entry].iter().filter(|(port, _)| *port != other).count();
        holding(Port::Success) > 1 || holding(Port::Failure) > 1
    }

    /// In the order in which Kettle comes to them.
    fn visits(&self, start: usize) -> Result<Vec<Visit>> {
        let (mut visits, mut known) = (vec![Visit { entry: start, after: Vec::new(), parent: 0 }], HashMap::new());
        // The way so far: each visit, its branch, and how many of its hops have been followed.
        let (mut way, mut branches) = (vec![(0, 0, 0)], 0);
        while let Some((from, mut branch, followed)) = way.pop() {
            let Some(&(port, entry)) = self.hops[visits[from].entry].get(followed) else { continue };
            way.push((from, branch, followed + 1));
            if self.forks(visits[from].entry) {
                branches += 1;
                branch = branches;
            }
            let before = way.iter().map(|(visit, ..)| *visit).find(|visit| visits[*visit].entry == entry);
            let to = before.unwrap_or_else(|| *known.entry((entry, branch)).or_insert(visits.len()));
            if to > MAX_STEPS {
                return Err(Problem::new(crate::codes::TOO_MANY_KETTLE_STEPS).arg("limit", MAX_STEPS).into());
            } else if to == visits.len() {
                visits.push(Visit { entry, after: Vec::new(), parent: from });
                way.push((to, branch, 0));
            }
            visits[to].after.push((from, port, before.is_some()));
        }
        Ok(visits)
    }
}

/// The hops by which the actions of one entry leave through `port`.
fn leaving(actions: &[Value], port: Port) -> Vec<String> {
    let hop = |(place, action): (usize, &Value)| {
        let name = action["name"].as_str().unwrap_or_default();
        match (port, place + 1 == actions.len()) {
            (Port::Success, is_last) => is_last.then(|| name.to_owned()),
            (Port::Always, true) => Some(format!("{name}.always")),
            _ => Some(format!("{name}.failure")),
        }
    };
    actions.iter().enumerate().filter_map(hop).collect()
}

fn follow(action: &mut Value, after: Vec<String>) {
    action["when"] = json!((after.len() > 1).then_some("any"));
    action["after"] = if let [only] = after.as_slice() { json!(only) } else { json!(after) };
}

/// For each visit, whether an entry may have failed on the way to it.
fn after_failures(visits: &[Visit], actions: &[Vec<Value>]) -> Vec<bool> {
    let only_answers = |visit: usize| {
        actions[visit]
            .iter()
            .all(|action| ["condition", "file-exists", "table-exists"].iter().any(|kind| action["type"] == *kind))
    };
    let mut found = vec![false; visits.len()];
    let follows = |visit: &Visit, found: &[bool]| {
        visit.after.iter().any(|(from, port, _)| found[*from] || (*port != Port::Success && !only_answers(*from)))
    };
    while let Some(next) = (0..visits.len()).find(|visit| !found[*visit] && follows(&visits[*visit], &found)) {
        found[next] = true;
    }
    found
}

pub fn convert(root: Xml, servers: &mut Servers, origin: &Origin) -> Result<Canvas> {
    let (spare, asked) = (xml::parse(NO_START)?, Asked::default());
    let (mut job, mut canvas, mut names) = (Job::of(root), Canvas::default(), Unique::default());
    let start = job.entries.iter().position(|xml| kind(*xml) == "SPECIAL" && !xml.flag("dummy"));
    let first = start.unwrap_or_else(|| job.put_first(Xml::of(spare.root_element(), &asked)));
    let visits = job.visits(first)?;
    start::schedule(job.entries[visits[0].entry], &mut canvas);
    let idle = (0..job.entries.len()).filter(|entry| visits.iter().all(|visit| visit.entry != *entry));
    canvas
        .notes
        .extend(idle.map(|entry| Problem::new(codes::ENTRY_NOT_REACHED).arg("name", job.entries[entry].text("name"))));

    let (mut all, mut private, mut drawn) = (Vec::new(), Vec::new(), vec![0; job.entries.len()]);
    for (place, visit) in visits.iter().enumerate() {
        let (xml, is_first) =
            (job.entries[visit.entry], visits[..place].iter().all(|other| other.entry != visit.entry));
        let mut entry = Entry { xml, servers, origin, notes: Vec::new(), private: Vec::new() };
        let converted =
            if place == 0 && start.is_none() { Err(Problem::new(codes::NO_START)) } else { entry.convert() };
        let mut actions = converted.clone().unwrap_or_else(|reason| vec![origin.placeholder(xml, &reason)]);
        let mut before = None;
        for action in &mut actions {
            action["name"] = names.take(&identifier(xml.text("name"))).into();
            action["after"] = before.replace(action["name"].clone()).unwrap_or_default();
            action["label"] = xml.text("name").into();
        }
        match converted {
            Err(reason) => canvas.refuse(actions[0]["name"].as_str().unwrap_or_default(), xml, reason),
            Ok(_) if is_first => canvas.note(xml, entry.notes),
            Ok(_) => {}
        }
        private.extend(entry.private);
        all.push(actions);
    }

    let (has_failed, converted) = (after_failures(&visits, &all), all.clone());
    let decides = |visit: usize| {
        let kinds = ["condition", "file-exists", "table-exists", "table-condition", "script", "placeholder"];
        converted[visit].iter().any(|action| kinds.iter().any(|kind| action["type"] == *kind))
    };
    for (place, (visit, mut actions)) in visits.iter().zip(all).enumerate() {
        let (xml, hops, mut after) = (job.entries[visit.entry], &job.hops[visit.entry], Vec::new());
        let mut more = |name: &str, mut action: Value, after: Vec<String>| {
            action["name"] = names.take(name).into();
            follow(&mut action, after);
            action
        };
        for &(from, port, goes_back) in &visit.after {
            let mut hops = leaving(&converted[from], port);
            let mut cycle = std::iter::successors(Some(from), |visit| (*visit != place).then(|| visits[*visit].parent));
            // A workflow's cycle must have a condition on it.
            if goes_back && !cycle.any(decides) {
                actions.push(more("again", json!({ "type": "condition", "condition": "true" }), hops));
                hops = leaving(&actions[actions.len() - 1..], Port::Success);
            }
            after.extend(hops);
        }
        follow(&mut actions[0], after);
        // A script or a dummy leaves the errors of the entry before it standing.
        let forgives = !["EVAL", "SPECIAL", "DUMMY", "SUCCESS", "ABORT"].contains(&kind(xml).as_str());
        if has_failed[place] && forgives && hops.iter().all(|(port, _)| *port == Port::Failure) {
            actions.push(more("handled", json!({ "type": "success" }), leaving(&converted[place], Port::Success)));
        }
        // That a variable is not set is an answer, but a script's no is a failure unless a hop takes it.
        if kind(xml) == "SIMPLE_EVAL"
            && xml.flag("successwhenvarset")
            && hops.iter().all(|(port, _)| *port == Port::Success)
        {
            actions.push(more("unset", json!({ "type": "success" }), leaving(&converted[place], Port::Failure)));
        }
        drawn[visit.entry] += actions.len();
        let first_row = drawn[visit.entry] - actions.len();
        canvas.draw(xml, actions, first_row);
    }

    let forking = Vec::from_iter(
        visits.iter().filter(|visit| job.forks(visit.entry)).map(|visit| job.entries[visit.entry].flag("parallel")),
    );
    canvas.notes.extend(
        (forking.contains(&true) && forking.contains(&false)).then(|| Problem::new(codes::PARALLEL_TAKES_TURNS)),
    );
    private.sort();
    private.dedup();
    canvas.keys.extend([
        ("one-at-a-time".into(), forking.contains(&false).into()),
        ("private-variables".into(), private.into()),
    ]);
    Ok(canvas)
}
