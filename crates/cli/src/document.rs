//! A document as the command line has found it: in a file, or made of a query.

use std::collections::BTreeMap;
use std::path::Path;

use samovar_engine::{Context, Run};
use samovar_model::document::Document as Content;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::Status;
use samovar_model::yaml::Places;
use samovar_model::{Language, Problem, Result};

use crate::arguments::{Format, Memory, Surroundings};
use crate::{FAILED, exit_status, print, tell};

pub struct Document {
    pub content: Content,
    /// `None` for a query, which is in no file.
    places: Option<Places>,
    pub cx: Context,
}

impl Document {
    pub fn read(
        file: &Path,
        given: BTreeMap<String, String>,
        Surroundings { environment, engine }: Surroundings,
    ) -> Result<Self> {
        let own = (!samovar_import::is_foreign(file)).then(|| Content::read(file)).transpose()?;
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut project = Project::around(folder)?.within(environment)?;
        let (content, places) = match own {
            Some(own) => own,
            None => (samovar_app::import::open(file, &given, &mut project)?, Places::default()),
        };
        let full = samovar_model::real_path(folder)
            .map_err(|cause| Problem::cannot_read(folder, cause))?
            .join(file.file_name().unwrap_or_default());
        let cx = Context { document: project.shown(&full), engine, ..samovar_app::context(project, given) };
        Ok(Self { content, places: Some(places), cx })
    }

    pub fn made(pipeline: Pipeline, project: Project) -> Self {
        Self { content: Content::Pipeline(pipeline), places: None, cx: samovar_app::context(project, BTreeMap::new()) }
    }

    pub fn query(sql: &str, connection: Option<&str>, project: Project, language: Language) -> Result<Self> {
        if connection.is_none() {
            tell(&samovar_engine::recover(&project)?, language);
        }
        Ok(Self::made(samovar_app::query_pipeline(sql, connection, &project)?, project))
    }

    pub fn pipeline(&self) -> Result<&Pipeline> {
        match &self.content {
            Content::Pipeline(pipeline) => Ok(pipeline),
            Content::Workflow(_) => {
                Err(Problem::new(samovar_app::codes::NEEDS_A_PIPELINE).arg("path", &self.cx.document).into())
            }
        }
    }

    fn is_foreign(&self) -> bool {
        samovar_import::is_foreign(&self.cx.project.root.join(&self.cx.document))
    }

    pub fn locate(&self, problems: Vec<Problem>) -> Vec<Problem> {
        let locate = |problem: Problem| match &self.places {
            Some(_) if self.is_foreign() && problem.file.is_none() && problem.row.is_none() => {
                problem.file(&self.cx.document)
            }
            Some(places) => self.content.locate(problem, places),
            None => Problem { step: None, at: None, ..problem },
        };
        problems.into_iter().map(locate).collect()
    }

    pub fn print(&self, step: &str, rows: usize, format: Format, memory: Memory, language: Language) -> Result<u8> {
        // Rows of a job that was imported in part could pass for the job's own.
        let placeholder = self.pipeline()?.steps.iter().find(|step| step.kind == samovar_model::placeholder::TYPE);
        // The steps of another tool's file go by the names that they have there.
        let labelled =
            self.pipeline()?.steps.iter().find(|entry| self.is_foreign() && entry.label.as_deref() == Some(step));
        let step = placeholder.or(labelled).map_or(step, |entry| &entry.name);
        let mut previewed = Run::new(self.pipeline()?.clone(), self.cx.clone(), memory.into()).preview(step, rows);
        let has_rows = previewed.report.status == Status::Done || matches!(format, Format::Table);
        // A program that reads our output gets all the rows or none.
        if let Some(schema) = previewed.schema.clone().filter(|_| has_rows)
            && let Err(problems) = print::rows(&schema, previewed.take_batches(), format, self.cx.project.zone)
        {
            tell(&problems.problems, language);
            return Ok(FAILED);
        }
        let status = exit_status(&previewed.report);
        tell(&self.locate(previewed.report.problems), language);
        Ok(status)
    }
}
