//! The tables of a connection, whether it is to a database, Hive or HBase; or of Kafka, its topics.

use samovar_databases::browse::TableName;
use samovar_hbase::Hbase;
use samovar_kafka::Brokers;
use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_warehouse::Cluster;

pub fn tables(connection: &str, project: &Project, parameters: &Parameters) -> Result<Vec<TableName>> {
    let bare = |name: String| TableName { reference: name.clone(), schema: String::new(), name };
    if Brokers::is_named_by(connection, project, parameters) {
        return Ok(Brokers::of(connection, project, parameters)?.topics()?.into_iter().map(bare).collect());
    } else if Hbase::is_named_by(connection, project, parameters) {
        return Ok(Hbase::of(connection, project, parameters)?.tables()?.into_iter().map(bare).collect());
    } else if !Cluster::is_named_by(connection, project, parameters) {
        return samovar_databases::ask::tables(connection, project, parameters);
    }
    let usual = Cluster::of(connection, project, parameters).map_err(|problems| problems.at("connection"))?.database();
    let listed = |name: samovar_warehouse::table::TableName| TableName {
        reference: if name.database == usual { name.table.clone() } else { name.to_string() },
        schema: name.database,
        name: name.table,
    };
    Ok(samovar_warehouse::browse::tables(connection, project, parameters)?.into_iter().map(listed).collect())
}
