//! What the designer and a workflow's actions ask of a warehouse. `connection` is `None` for the embedded one.

use samovar_hive::{Cluster, Engine, script};
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::{declared, types};
use schemars::JsonSchema;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::catalog::Catalog;
use crate::ddl::Creation;
use crate::table::{Column, Format, TableName};
use crate::{codes, query, write};

#[derive(Default, Serialize, JsonSchema)]
pub struct TableStatus {
    pub exists: bool,
    /// Unset if the table is missing, or of a kind whose files cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    pub location: String,
    /// The partition keys are last.
    pub columns: Vec<TableColumn>,
    /// Why it cannot be written.
    pub problems: Vec<Problem>,
}

#[derive(Serialize, JsonSchema)]
pub struct TableColumn {
    pub name: String,
    /// The field type that it is read as.
    #[serde(rename = "type")]
    pub kind: String,
    pub declared: String,
    pub comment: String,
    pub partition: bool,
}

pub fn tables(connection: &str, project: &Project, parameters: &Parameters) -> Result<Vec<TableName>> {
    Catalog::of(Some(connection), project, parameters)?.tables(None)
}

/// In the project's own warehouse.
pub fn has_own_table(table: &str, project: &Project, parameters: &Parameters) -> Result<bool> {
    let mut catalog = Catalog::of(None, project, parameters)?;
    catalog.has(&catalog.name(table)?)
}

pub fn has_table(connection: &str, table: &str, project: &Project, parameters: &Parameters) -> Result<bool> {
    let mut catalog = Catalog::of(Some(connection), project, parameters)?;
    catalog.has(&catalog.name(table).map_err(|problems| problems.at("table"))?)
}

pub fn status(connection: Option<&str>, table: &str, project: &Project) -> Result<TableStatus> {
    let mut catalog = Catalog::of(connection, project, &Parameters::of_project(project))?;
    let name = catalog.name(table)?;
    let exists = catalog.has(&name)?;
    let found = match catalog.find(&name) {
        Ok(Some(found)) => found,
        other => {
            return Ok(TableStatus {
                exists,
                problems: other.err().unwrap_or_default().problems,
                ..TableStatus::default()
            });
        }
    };
    let column = |(place, column): (usize, &Column)| TableColumn {
        name: column.name().to_owned(),
        kind: types::name(&declared::plain(column.field.data_type())),
        declared: column.declared(),
        comment: column.comment.clone().unwrap_or_default(),
        partition: place >= found.table.columns.len(),
    };
    Ok(TableStatus {
        exists,
        format: Some(found.table.format),
        location: found.folder.shown(project),
        columns: found.table.all_columns().enumerate().map(column).collect(),
        problems: write::refuse(&found).err().unwrap_or_default().problems,
    })
}

/// `path`, from `/`, on the file system of the connection's usual database.
pub fn beside_warehouse(connection: &str, path: &str, project: &Project) -> Result<samovar_storage::Place> {
    let mut catalog = Catalog::of(Some(connection), project, &Parameters::of_project(project))?;
    let database = catalog.name("t")?.database;
    let location = catalog.metastore().map(|metastore| metastore.database_location(&database)).transpose()?.flatten();
    catalog.place(&location.ok_or_else(|| Problem::new(codes::NO_SUCH_DATABASE).arg("name", database))?)?.beside(path)
}

/// Reaches each of the cluster's servers, and the storage of its usual database. Says what they are.
pub fn test(cluster: Cluster, project: &Project) -> Result<String> {
    let version = cluster
        .has_server()
        .then(|| cluster.session(Engine::Hive, &CancellationToken::new())?.version())
        .transpose()?;
    // Spark's own server may have no metastore that others can reach, and still runs SQL.
    let mut metastore = match (cluster.metastore(), &version) {
        (Err(problems), Some(version)) if problems.problems[0].code == samovar_hive::codes::NEEDS_METASTORE => {
            return Ok(version.clone());
        }
        (metastore, _) => metastore?,
    };
    let location = metastore.database_location(&cluster.database())?;
    let folder = cluster.place(
        &location.ok_or_else(|| Problem::new(codes::NO_SUCH_DATABASE).arg("name", cluster.database()))?,
        project,
    )?;
    folder.exists().map_err(|cause| folder.cannot_read(cause))?;
    Ok(format!("{}, {folder}", version.as_deref().unwrap_or("Hive metastore")))
}

/// Runs `ddl` in each of `projects`, once it is known that none has the table. Gives the table's name.
pub fn create(connection: Option<&str>, ddl: &str, engine: Engine, projects: &[Project]) -> Result<String> {
    let mut planned: Vec<(Catalog, _, _)> = Vec::new();
    let within = |problems: Problems, project: &Project| {
        problems.map(|problem| {
            project.environment.iter().fold(problem, |problem, name| problem.at(format!("environments/{name}")))
        })
    };
    for project in projects {
        let plan = || {
            let parameters = Parameters::of_project(project);
            connection.map_or(Ok(()), |name| project.refuse_read_only(name))?;
            let (mut catalog, statements) =
                (Catalog::of(connection, project, &parameters)?, script::filled(ddl, &parameters)?);
            let creation = statements.iter().find_map(|statement| Creation::of(statement));
            let creation = creation.ok_or_else(|| Problem::new(codes::NOT_A_CREATE))?;
            let name = catalog.name(&creation.name)?;
            if catalog.has(&name)? {
                return Err(Problem::new(codes::TABLE_EXISTS).arg("name", name).into());
            }
            let table =
                (!creation.is_run_by(catalog.cluster(), engine)).then(|| write::defined(&statements)).transpose()?;
            let folder =
                table.clone().map(|table| catalog.planned(&name, table)).transpose()?.map(|found| found.folder);
            folder.iter().try_for_each(|folder| catalog.refuse_used_folder(folder))?;
            Ok((catalog, name, (statements, table)))
        };
        let (catalog, name, work) = plan().map_err(|problems| within(problems, project))?;
        // Two environments may share a warehouse.
        let identity = |catalog: &Catalog| catalog.cluster().map(Cluster::identity);
        if !planned.iter().any(|(other, other_name, _)| identity(other) == identity(&catalog) && *other_name == name) {
            planned.push((catalog, name, work));
        }
    }
    for (catalog, name, (statements, table)) in &mut planned {
        let created = match table {
            Some(table) => catalog.create(name, table, engine).map(drop),
            None => catalog
                .cluster()
                .map_or(Ok(()), |cluster| query::execute(cluster, engine, statements, &CancellationToken::new())),
        };
        created.map_err(|problems| within(problems, catalog.project))?;
    }
    Ok(planned.first().map(|(_, name, _)| name.to_string()).unwrap_or_default())
}
