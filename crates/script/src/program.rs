//! A step's scripts with all that planning has found out about them, and the loop that runs them.

use std::collections::HashSet;

use arrow::datatypes::DataType;
use samovar_step::convert::Conversion;
use samovar_step::types;
use serde::Serialize;

use crate::library::STATUS;

/// A field, as a script knows it.
#[derive(Clone, Serialize)]
pub struct Named {
    pub name: String,
    pub variable: String,
    /// Its type by Kettle's name.
    pub kind: &'static str,
}

pub struct Given {
    pub field: Named,
    pub conversion: Conversion,
    /// For an incoming field that the script may change in place, where it stands among the arguments.
    pub place: Option<usize>,
}

pub struct Program {
    pub start: String,
    pub code: String,
    pub end: String,
    /// The arguments.
    pub inputs: Vec<Named>,
    /// Each incoming field, whether or not it is an argument.
    pub all_inputs: Vec<Named>,
    pub outputs: Vec<Given>,
    /// What the scripts name and do not declare.
    pub wanted: HashSet<String>,
    /// What the start script declares, and what the script for each row does.
    pub declared: [HashSet<String>; 2],
    pub is_stateless: bool,
    /// Whether the code is valid only at the top level, as where a variable has a function's name.
    pub stands_alone: bool,
    /// Whether `row` is the list of the incoming values.
    pub has_row: bool,
    pub has_objects: bool,
    pub is_lenient: bool,
}

impl Named {
    pub fn new(name: &str, variable: String, of: &DataType) -> Self {
        let kind = match of {
            DataType::Boolean => "Boolean",
            DataType::Binary => "Binary",
            DataType::Decimal128(..=18, 0) => "Integer",
            DataType::Decimal128(16.., _) => "BigNumber",
            _ if of.is_integer() => "Integer",
            _ if of.is_numeric() => "Number",
            _ if types::is_time(of) => "Date",
            _ => "String",
        };
        Self { name: name.to_owned(), variable, kind }
    }
}

impl Program {
    /// A function that calls another with the arguments of each row that is left. Reading an array costs a fraction of a
    /// native call, so the columns whose values are plain and cannot fail are taken whole.
    fn walk(&self) -> String {
        let (mut columns, mut values) = (String::new(), Vec::new());
        for (place, input) in self.inputs.iter().enumerate() {
            if ["Date", "Binary", "BigNumber"].contains(&input.kind) {
                values.push(format!("$get({place})"));
            } else {
                columns += &format!(", column{place} = $column({place})");
                values.push(format!("column{place}[at]"));
            }
        }
        let values = values.join(", ");
        format!("(function ($row, $next, $get) {{ var at{columns}; while (at = $next()) {{ at--; $row({values}) }} }})")
    }

    /// The user's code stands on the first line and after, so its lines keep their numbers.
    pub fn driver(&self) -> String {
        let Self { declared: [shared, own], .. } = self;
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| input.variable.as_str()));
        let set = self.outputs.iter().filter(|output| output.place.is_none()).map(|output| &*output.field.variable);
        let is_undeclared = |name: &&str| !own.contains(*name) && !shared.contains(*name) && !inputs.contains(name);
        // The status comes last, where it can be given its first value.
        let variables = Vec::from_iter(set.filter(is_undeclared).chain([STATUS])).join(", ");
        let given = String::from_iter(self.outputs.iter().map(|output| match output.place {
            Some(place) => format!(", $fields[{place}]"),
            None => format!(", {}", output.field.variable),
        }));
        let code = match self.stands_alone {
            true => format!("$code(){}", "\n".repeat(self.code.matches('\n').count())),
            false => self.code.clone(),
        };
        let emit = format!("{{ {code}\n;$emit({STATUS}{given}) }}");
        if self.is_stateless {
            // As a function's variables they are several times as fast as global ones.
            return format!(
                "{}(function ({}) {{ var {variables} = 0; {emit} }}, $next, $get)",
                self.walk(),
                inputs.join(", ")
            );
        }
        let is_listed = self.has_row || self.has_objects;
        let gets = (0..inputs.len())
            .map(|place| if is_listed { format!("$fields[{place}]") } else { format!("$get({place})") });
        let values = String::from_iter(inputs.iter().zip(gets).map(|(name, value)| format!("{name} = {value}; ")));
        let [list, row, status] = [
            (is_listed, "$fields = $take();"),
            (self.has_row, "globalThis.row = $fields;"),
            (!shared.contains(STATUS), "trans_Status = 0;"),
        ]
        .map(|(is_needed, line)| if is_needed { line } else { "" });
        format!("var {variables}; while ($next()) {{ {list}{row}{values}{status} {emit} }}")
    }
}
