//! Where tables are listed: in the project, or in a metastore.

pub(crate) mod descriptor;
pub mod embedded;

use samovar_hive::wire::{Properties, Struct};
use samovar_hive::{Cluster, Engine, Metastore};
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Code, Problem, Result, names};
use samovar_storage::{Entry, Place};

use crate::codes;
use crate::hudi::{self, Hudi};
use crate::iceberg::Iceberg;
use crate::table::{Format, Table, TableName};

pub(crate) struct Catalog<'a> {
    pub project: &'a Project,
    /// `None` for the embedded warehouse.
    pub cluster: Option<(Cluster, Metastore)>,
}

#[derive(Clone)]
pub(crate) struct Found {
    pub table: Table,
    pub folder: Place,
    /// As the metastore has it.
    pub described: Option<Struct>,
    pub iceberg: Option<Iceberg>,
    pub hudi: Option<Hudi>,
}

impl<'a> Catalog<'a> {
    /// For a `connection` setting.
    pub fn of(setting: Option<&str>, project: &'a Project, parameters: &Parameters) -> Result<Self> {
        let cluster = setting
            .filter(|name| !name.is_empty())
            .map(|name| Cluster::of(name, project, parameters)?.with_metastore());
        cluster
            .transpose()
            .and_then(|cluster| Self::open(cluster.as_ref(), project))
            .map_err(|problems| problems.at("connection"))
    }

    pub fn open(cluster: Option<&Cluster>, project: &'a Project) -> Result<Self> {
        let cluster = cluster.map(|cluster| cluster.metastore().map(|metastore| (cluster.clone(), metastore)));
        Ok(Self { project, cluster: cluster.transpose()? })
    }

    pub fn cluster(&self) -> Option<&Cluster> {
        self.cluster.as_ref().map(|(cluster, _)| cluster)
    }

    pub fn metastore(&mut self) -> Option<&mut Metastore> {
        self.cluster.as_mut().map(|(_, metastore)| metastore)
    }

    pub fn name(&self, text: &str) -> Result<TableName> {
        TableName::parse(text, &self.cluster().map_or("default".to_owned(), Cluster::database))
    }

    pub fn place(&self, location: &str) -> Result<Place> {
        self.cluster()
            .map_or_else(|| Place::of(location, self.project), |cluster| cluster.place(location, self.project))
    }

    /// Of one database, or of all.
    pub fn tables(&mut self, database: Option<&str>) -> Result<Vec<TableName>> {
        let Some((_, metastore)) = &mut self.cluster else { return Ok(embedded::tables(self.project)) };
        let mut all = Vec::new();
        for database in database.map_or_else(|| metastore.databases(), |name| Ok(vec![name.to_owned()]))? {
            all.extend(
                metastore.tables(&database)?.into_iter().map(|table| TableName { database: database.clone(), table }),
            );
        }
        Ok(all)
    }

    /// The problem `code`, with the nearest table that exists.
    pub fn unknown(&mut self, code: &'static Code, name: &TableName) -> Problem {
        let known: Vec<_> =
            self.tables(Some(&name.database)).unwrap_or_default().iter().map(TableName::to_string).collect();
        names::unknown(code, &name.to_string(), known.iter().map(String::as_str))
    }

    pub fn has(&mut self, name: &TableName) -> Result<bool> {
        match &mut self.cluster {
            Some((_, metastore)) => Ok(metastore.table(&name.database, &name.table)?.is_some()),
            None => Ok(embedded::definition_file(name, self.project).exists()),
        }
    }

    /// A merge-on-read Hudi table is also found with `_ro` or `_rt` after its name, and by its name where only those are listed.
    pub fn find(&mut self, name: &TableName) -> Result<Option<Found>> {
        if let Some(found) = self.listed(name)? {
            return Ok(Some(found));
        }
        let bare = ["_ro", "_rt"].iter().find_map(|suffix| name.table.strip_suffix(suffix));
        let other = TableName { table: bare.map_or(format!("{}_rt", name.table), str::to_owned), ..name.clone() };
        let found = self.listed(&other).ok().flatten();
        let mut found = found.filter(|found| found.hudi.as_ref().is_some_and(Hudi::is_merge_on_read));
        found
            .iter_mut()
            .flat_map(|found| &mut found.hudi)
            .for_each(|hudi| hudi.is_read_optimized = name.table.ends_with("_ro"));
        Ok(found)
    }

    fn listed(&mut self, name: &TableName) -> Result<Option<Found>> {
        let Some((_, metastore)) = &mut self.cluster else {
            let folder = embedded::folder(name, self.project).into();
            return embedded::read(name, self.project)?.map(|table| self.found(name, table, folder)).transpose();
        };
        let Some(described) = metastore.table(&name.database, &name.table)? else { return Ok(None) };
        let storage = described.at(descriptor::STORAGE);
        let folder = || self.place(&storage.text(descriptor::LOCATION));
        if descriptor::is_iceberg(&described) {
            let location = described.properties(descriptor::PARAMETERS).remove(descriptor::METADATA_LOCATION);
            let iceberg = Iceberg::at(&folder()?, &location.unwrap_or_default())?;
            return Ok(Some(Found {
                table: iceberg.table()?,
                folder: iceberg.folder()?,
                iceberg: Some(iceberg),
                hudi: None,
                described: Some(described),
            }));
        }
        let table = descriptor::table(&described, storage)?;
        let mut found = self.found(name, table, folder()?)?;
        let is_read_optimized =
            storage.at(7).properties(3).get(descriptor::READ_OPTIMIZED).is_some_and(|is| is == "true");
        found.hudi.iter_mut().for_each(|hudi| hudi.is_read_optimized = is_read_optimized);
        Ok(Some(Found { described: Some(described), ..found }))
    }

    fn found(&self, name: &TableName, table: Table, folder: Place) -> Result<Found> {
        if table.format == Format::Hudi {
            let hudi = Hudi::open(&folder, name, &table)?;
            let table = Table { comment: table.comment, compression: table.compression, ..hudi.table()? };
            return Ok(Found { table, folder, described: None, iceberg: None, hudi: Some(hudi) });
        }
        let iceberg =
            (table.format == Format::Iceberg).then(|| Iceberg::in_folder(&folder, &table, self.cluster.is_none()));
        let iceberg = iceberg.transpose()?;
        let table = iceberg.as_ref().map_or(Ok(table), Iceberg::table)?;
        Ok(Found { table, folder, described: None, iceberg, hudi: None })
    }

    /// A table as it will be once created.
    pub fn planned(&mut self, name: &TableName, table: Table) -> Result<Found> {
        let folder = match &mut self.cluster {
            Some((cluster, metastore)) => {
                let Some(location) = metastore.database_location(&name.database)? else {
                    let known = metastore.databases()?;
                    return Err(names::unknown(
                        codes::NO_SUCH_DATABASE,
                        &name.database,
                        known.iter().map(String::as_str),
                    )
                    .into());
                };
                cluster.place(&location, self.project)?.join(&name.table)
            }
            None => embedded::folder(name, self.project).into(),
        };
        self.found(name, table, folder)
    }

    /// A table made over other files would take them for its rows.
    pub fn refuse_used_folder(&self, folder: &Place) -> Result<()> {
        match visible(folder)?.is_empty() {
            true => Ok(()),
            false => Err(Problem::new(codes::FOLDER_IN_USE).arg("path", folder.shown(self.project)).into()),
        }
    }

    /// False if it exists.
    pub fn create(&mut self, name: &TableName, table: &Table, engine: Engine) -> Result<bool> {
        if self.has(name)? {
            return Ok(false);
        }
        let Found { folder, iceberg, hudi, .. } = self.planned(name, table.clone())?;
        hudi.iter().try_for_each(|hudi| hudi.refuse_to_write().and_then(|()| hudi.store()))?;
        if let Some(hudi) = hudi.filter(|_| self.cluster.is_some()) {
            return hudi::sync(&hudi, name, table.comment.as_deref(), &[], self).map(|()| true);
        }
        let Some(metastore) = self.metastore() else {
            replace(&embedded::definition_file(name, self.project).into(), embedded::spelled(table)?.as_bytes())?;
            return iceberg.map(|iceberg| iceberg.store_first(Engine::Spark)).transpose().map(|_| true);
        };
        let metadata = iceberg.map(|iceberg| iceberg.store_first(engine)).transpose()?;
        let parameters: Properties =
            metadata.map(|location| (descriptor::METADATA_LOCATION.to_owned(), location)).into_iter().collect();
        metastore.create_table(descriptor::new_table(name, table, &folder.url(), engine, parameters))
    }
}

/// A crash leaves the old file or the new.
pub(crate) fn replace(file: &Place, bytes: &[u8]) -> Result<()> {
    let staged = file.with_name(&format!(".{}.new", file.name()));
    let renamed = staged.write(bytes).and_then(|()| staged.rename(file));
    renamed
        .and_then(|()| file.ancestors().skip(1).take(4).try_for_each(|folder| folder.sync()))
        .map_err(|cause| file.cannot_write(cause).into())
}

/// A folder's entries in order, without those that Hive ignores. A missing folder has none.
pub(crate) fn visible(folder: &Place) -> Result<Vec<Entry>> {
    let mut entries = folder.list().map_err(|cause| folder.cannot_read(cause))?;
    entries.retain(|entry| !entry.place.name().starts_with(['.', '_']));
    Ok(entries)
}
