//! What a pipeline or an action passes on to the actions after it. Values are text, so that a ledger can hold them.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::secrets;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Handover {
    /// `None` leaves the rows that came in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Arc<ResultRows>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResultRows {
    /// The name and type of each.
    pub fields: IndexMap<String, String>,
    pub rows: Vec<Vec<Option<String>>>,
}

impl Handover {
    /// As it may be stored: `None` if it holds a secret.
    pub fn storable(&self) -> Option<Self> {
        let is_secret = |(name, value): (&String, &String)| secrets::masked_value(name, value) != *value;
        let mut cells = self.rows.iter().flat_map(|result| {
            result
                .rows
                .iter()
                .flat_map(|row| result.fields.keys().zip(row).filter_map(|(name, cell)| Some((name, cell.as_ref()?))))
        });
        (!self.variables.iter().any(is_secret) && !cells.any(is_secret)).then(|| self.clone())
    }
}

/// Sets a variable, whose name matches in any case of letters.
pub fn set(variables: &mut BTreeMap<String, String>, name: &str, value: String) {
    variables.retain(|known, _| !crate::names::same(known, name));
    variables.insert(name.to_owned(), value);
}
