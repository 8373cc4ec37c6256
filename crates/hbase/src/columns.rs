//! A field's name stands for a column: `family:qualifier`, or a bare qualifier of the step's own family.

use samovar_model::{Problem, Result, names};
use samovar_step::PlanContext;

use crate::client::{Client, Table};
use crate::{Hbase, codes};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column {
    pub family: String,
    pub qualifier: String,
}

/// A step's table.
pub struct Naming {
    pub hbase: Hbase,
    pub table: Table,
    /// The step's, or else the table's only one.
    pub family: Option<String>,
}

impl Naming {
    pub fn new(connection: &str, table: &str, family: Option<&str>, cx: &PlanContext) -> Result<Self> {
        let hbase = Hbase::of(connection, cx.project, cx.parameters)?;
        let found =
            Client::new(&hbase, &Default::default()).table(table).map_err(|problems| problems.at("connection"))?;
        let mut this = Self { hbase, table: found.map_err(|problems| problems.at("table"))?, family: None };
        let only = this.table.families.first().filter(|_| this.table.families.len() == 1).map(String::as_str);
        this.family =
            family.or(only).map(|name| this.known(name)).transpose().map_err(|problems| problems.at("family"))?;
        Ok(this)
    }

    fn known(&self, family: &str) -> Result<String> {
        let families = &self.table.families;
        Ok(families[names::find(family, families.iter().map(String::as_str), codes::UNKNOWN_FAMILY)?].clone())
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        match (name.split_once(':'), &self.family) {
            (Some((family, qualifier)), _) => {
                Ok(Column { family: self.known(family)?, qualifier: qualifier.to_owned() })
            }
            (None, Some(family)) => Ok(Column { family: family.clone(), qualifier: name.to_owned() }),
            (None, None) => Err(Problem::new(codes::WHICH_FAMILY)
                .arg("name", name)
                .arg("known", names::list(self.table.families.iter().map(String::as_str)))
                .into()),
        }
    }

    pub fn name(&self, Column { family, qualifier }: &Column) -> String {
        let is_bare = self.family.as_ref() == Some(family) && !qualifier.is_empty() && !qualifier.contains(':');
        if is_bare { qualifier.clone() } else { format!("{family}:{qualifier}") }
    }

    /// The columns that a list of names stands for, each of which must be among `all`.
    pub fn among(&self, listed: &[String], all: &[&Column]) -> Result<Vec<Column>> {
        let known: Vec<_> = all.iter().map(|column| self.name(column)).collect();
        let find = |name: &String| {
            names::find(
                &self.name(&self.column(name)?),
                known.iter().map(String::as_str),
                samovar_step::codes::UNKNOWN_COLUMN,
            )
        };
        listed.iter().map(|name| Ok(all[find(name)?].clone())).collect()
    }
}
