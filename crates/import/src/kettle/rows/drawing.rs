//! What surrounds a step in its file.

use indexmap::IndexSet;

use crate::kettle::flow::Flow;
use crate::kettle::xml::Xml;

pub const DOWNSTREAM: [&str; 2] = ["from", "to"];
pub const UPSTREAM: [&str; 2] = ["to", "from"];

pub struct Drawing<'a> {
    root: Xml<'a>,
    /// That of the step.
    pub name: &'a str,
}

impl<'a> Drawing<'a> {
    pub fn around<'b: 'a>(flow: &Flow<'a, 'b>) -> Self {
        Self { root: flow.servers.root, name: flow.xml.text("name") }
    }

    pub fn steps(&self) -> Vec<Xml<'a>> {
        self.root.all("step|transform")
    }

    fn hops(&self, [from, to]: [&str; 2]) -> Vec<(&'a str, &'a str)> {
        let hops = self.root.all("order/hop").into_iter().filter(|hop| hop.word("enabled") != "n");
        hops.map(|hop| (hop.text(from), hop.text(to))).collect()
    }

    pub fn targets(&self) -> Vec<&'a str> {
        self.hops(DOWNSTREAM).into_iter().filter(|(from, _)| *from == self.name).map(|(_, to)| to).collect()
    }

    /// The step, `others`, and all that hops lead to from them in that direction.
    pub fn reached(&self, others: &[&'a str], direction: [&str; 2]) -> Vec<Xml<'a>> {
        let mut names: IndexSet<_> = others.iter().copied().chain([self.name]).collect();
        let (hops, mut done) = (self.hops(direction), 0);
        while let Some(name) = names.get_index(done).copied() {
            names.extend(hops.iter().filter(|(from, _)| *from == name).map(|(_, to)| *to));
            done += 1;
        }
        self.steps().into_iter().filter(|step| names.contains(step.text("name"))).collect()
    }
}
