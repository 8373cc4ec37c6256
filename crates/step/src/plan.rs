//! What a step is told when it plans, and what it answers.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow::array::Array;
use arrow::datatypes::{DataType, SchemaRef};
use chrono::{DateTime, Utc};
pub use datafusion::logical_expr::Expr;
use datafusion::scalar::ScalarValue;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::controls::Controls;
use samovar_model::handover::ResultRows;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Result};

use crate::Rows;
use crate::convert::{Conversion, Rules};
use crate::formula::Sql;
use crate::mapping::Mapped;
use crate::operator::Operator;
use crate::runner::Runner;
use crate::sink::Sink;
use crate::source::Source;
use crate::spark::{Remote, Spark};
use crate::types::{self, Cast};

pub enum Plan {
    Source(Arc<dyn Source>),
    /// A relational plan over the inputs.
    Rows(Rows),
    /// The rows that meet `condition` leave by the main port, and the others by `rest`.
    Split {
        input: Rows,
        condition: Expr,
        rest: &'static str,
    },
    /// `rows` are the input's, converted to the target's columns. Those that agree in the columns `clustered_by`
    /// reach the sink together, still in their order.
    Sink {
        rows: Rows,
        clustered_by: Vec<usize>,
        sink: Arc<dyn Sink>,
    },
    /// `arguments` are computed from each row of the input, if the step has one.
    Operate {
        arguments: Option<Rows>,
        operator: Arc<dyn Operator>,
    },
}

/// The first value of `array`.
pub fn literal(array: &dyn Array) -> Result<Expr> {
    ScalarValue::try_from_array(array, 0).map(|value| Expr::Literal(value, None)).map_err(crate::codes::planning)
}

/// A hop that enters the step.
pub struct Hop {
    /// The upstream step's name, or `step_port`.
    pub name: String,
    pub schema: SchemaRef,
}

/// What is the same for every step of a pipeline.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub project: &'a Project,
    pub parameters: &'a Parameters,
    pub controls: &'a Controls,
    pub now: DateTime<Utc>,
    /// The result rows of the workflow's action before.
    pub received: &'a ResultRows,
    /// The names of the databases that steps read. It is complete once all have planned.
    pub being_read: &'a Arc<Mutex<HashSet<String>>>,
    /// The comments of the columns that earlier steps read, by name in lower case, for a table that is created.
    pub comments: &'a Mutex<HashMap<String, String>>,
    pub runner: &'a Runner,
    /// Set for a run on Spark.
    pub spark: Option<&'a Spark>,
}

pub struct PlanContext<'a> {
    pub step: &'a str,
    pub project: &'a Project,
    pub parameters: &'a Parameters,
    pub controls: &'a Controls,
    pub received: &'a ResultRows,
    pub being_read: &'a Arc<Mutex<HashSet<String>>>,
    pub comments: &'a Mutex<HashMap<String, String>>,
    pub runner: &'a Runner,
    pub sql: Sql,
    spark: Option<&'a Spark>,
    hops: Option<Vec<Hop>>,
    widened: Option<&'a HashMap<String, DataType>>,
    notes: RefCell<Notes>,
}

/// What planning has found besides the plan.
#[derive(Default)]
pub struct Notes {
    pub warnings: Vec<Problem>,
    /// The expressions that only turn a field into its text.
    pub as_text: Vec<Expr>,
    /// For some unset settings, by their paths, the text that the step uses instead.
    pub proposals: IndexMap<String, String>,
    /// Of an output, even one whose mapping is wrong.
    pub mapping: Vec<Mapped>,
    /// How Spark does the work of an input or an output, or why it cannot.
    pub remote: Option<Result<Remote>>,
}

impl<'a> PlanContext<'a> {
    /// `hops` is `None` where a problem upstream leaves their fields unknown.
    pub fn new(
        Setting { project, parameters, controls, now, received, being_read, comments, runner, spark }: Setting<'a>,
        step: &'a str,
        hops: Option<Vec<Hop>>,
        widened: Option<&'a HashMap<String, DataType>>,
    ) -> Self {
        let sql = Sql::new(project.zone, now);
        Self {
            step,
            project,
            parameters,
            controls,
            received,
            being_read,
            comments,
            runner,
            spark,
            sql,
            hops,
            widened,
            notes: RefCell::default(),
        }
    }

    pub(crate) fn has_inputs_known(&self) -> bool {
        self.hops.is_some()
    }

    pub fn hops(&self) -> &[Hop] {
        self.hops.as_deref().unwrap_or_default()
    }

    pub fn input(&self, index: usize) -> Result<Rows> {
        Rows::scan(index, self.hop(index)?, false)
    }

    /// An input, and the number of each of its rows, for plans that must keep or restore their order.
    pub fn numbered_input(&self, index: usize) -> Result<(Rows, Expr)> {
        let rows = Rows::scan(index, self.hop(index)?, true)?;
        let number = rows.row_number();
        Ok((rows, number))
    }

    fn hop(&self, index: usize) -> Result<&Hop> {
        self.hops().get(index).ok_or_else(|| Problem::internal("a step asked for an input that it lacks").into())
    }

    /// The type that an inferred field has turned out to need, from a later value or from the steps that read it.
    pub fn widened(&self, field: &str) -> Option<&DataType> {
        self.widened?.get(field)
    }

    /// Those of the fields that [`Self::widened`] knows, in the order of their names. Later rows may have brought new ones.
    pub fn widened_fields(&self) -> impl Iterator<Item = &String> {
        std::collections::BTreeSet::from_iter(self.widened.into_iter().flat_map(HashMap::keys)).into_iter()
    }

    pub fn conversion(&self, cast: &Cast) -> Result<Conversion> {
        Conversion::new(cast.to.0.clone(), Rules::Exact, self.project.zone).with_mask(cast.mask.as_deref())
    }

    /// For a source's field, whose values come as text.
    pub fn conversion_from_text(&self, cast: &Cast) -> Result<Conversion> {
        let conversion = self.conversion(cast)?;
        conversion.check(&DataType::Utf8).map(|()| conversion)
    }

    /// The field at `index` as `cast` says. A value that would change makes a bad row; that it might is a warning.
    pub fn convert(&self, rows: &Rows, index: usize, cast: &Cast, at: &str) -> Result<Expr> {
        let field = rows.field(index);
        if types::may_not_fit(field.data_type(), &cast.to.0) {
            let problem = Problem::new(crate::codes::MAY_NOT_FIT).arg("from", types::name(field.data_type()));
            self.warn(problem.arg("type", &cast.to).field(field.name()).at(at));
        }
        self.cast(rows, index, cast, at)
    }

    /// As [`Self::convert`], without the warning.
    pub fn cast(&self, rows: &Rows, index: usize, cast: &Cast, at: &str) -> Result<Expr> {
        let field = rows.field(index);
        let converted =
            self.conversion(cast).and_then(|conversion| conversion.expr(rows.column(index), field.data_type()));
        let converted = converted.map_err(|problems| problems.map(|problem| problem.field(field.name())).at(at))?;
        if cast.to.0 == DataType::Utf8 && cast.mask.is_none() {
            self.notes.borrow_mut().as_text.push(converted.clone());
        }
        Ok(converted)
    }

    pub fn warn(&self, problem: Problem) {
        self.notes.borrow_mut().warnings.push(problem.warning());
    }

    /// For a run on Spark, `describe` gets the cluster and a word that no other step gets. Its problem keeps the step on
    /// this machine.
    pub fn for_spark(&self, describe: impl FnOnce(&Spark, &str) -> Result<Remote>) {
        let word = || format!("source_{:08x}", crc32fast::hash(self.step.as_bytes()));
        let remote = self.spark.map(|spark| describe(spark, &word()));
        self.notes.borrow_mut().remote = remote;
    }

    pub fn propose(&self, at: &str, text: &str) {
        self.notes.borrow_mut().proposals.insert(at.to_owned(), text.to_owned());
    }

    pub(crate) fn note_mapping(&self, mapping: Vec<Mapped>) {
        self.notes.borrow_mut().mapping = mapping;
    }

    pub fn into_notes(self) -> Notes {
        let mut notes = self.notes.into_inner();
        for mapped in &mut notes.mapping {
            mapped.lossy |= notes
                .warnings
                .iter()
                .any(|problem| problem.code == crate::codes::MAY_NOT_FIT && problem.field == mapped.field);
        }
        notes
    }
}
