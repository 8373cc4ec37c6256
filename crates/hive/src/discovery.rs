//! Finds HiveServer2 through ZooKeeper.

use std::io;
use std::time::Duration;

use zookeeper_client::Client;

use crate::url::{self, Url};

const PATIENCE: Duration = Duration::from_secs(20);

/// What a server publishes, and the option that it stands for.
const OPTIONS: [(&str, &str); 5] = [
    ("hive.server2.transport.mode", "transportmode"),
    ("hive.server2.thrift.http.path", "httppath"),
    ("hive.server2.use.SSL", "ssl"),
    ("hive.server2.authentication", "auth"),
    ("hive.server2.authentication.kerberos.principal", "principal"),
];

/// A URL for each server, in random order. The options of `url` count before those that a server publishes.
pub fn servers(url: &Url) -> io::Result<Vec<Url>> {
    let quorum: Vec<_> = url.servers.iter().map(|(host, port)| format!("{host}:{port}")).collect();
    let folder = format!("/{}", url.option("zookeepernamespace").unwrap_or("hiveserver2").trim_matches('/'));
    let ask = async {
        let (client, mut nodes) =
            (Client::connector().with_fail_eagerly().connect(&quorum.join(",")).await?, Vec::new());
        for name in client.list_children(&folder).await? {
            // It may have gone meanwhile.
            let data = client.get_data(&format!("{folder}/{name}")).await.map(|(data, _)| data).unwrap_or_default();
            nodes.push((name, String::from_utf8_lossy(&data).into_owned()));
        }
        Ok::<_, zookeeper_client::Error>(nodes)
    };
    let nodes = samovar_storage::runtime()?.block_on(async { tokio::time::timeout(PATIENCE, ask).await })?;
    let server = |(name, data): (String, String)| {
        let (_, address) = url::pairs(&name).find(|(key, _)| key == "serverUri")?;
        let mut found = Url { servers: vec![url::server(&address, 10000)?], ..url.clone() };
        for (key, value) in url::pairs(&data) {
            if let Some((_, option)) = OPTIONS.iter().find(|(published, _)| *published == key) {
                found.options.entry((*option).to_owned()).or_insert(value);
            }
        }
        Some(found)
    };
    let nodes = nodes.map_err(|cause| io::Error::other(format!("ZooKeeper, at {folder}: {cause}")))?;
    let mut servers: Vec<_> = nodes.into_iter().filter_map(server).collect();
    fastrand::shuffle(&mut servers);
    if servers.is_empty() {
        Err(io::Error::other(format!("no server is registered under {folder}")))
    } else {
        Ok(servers)
    }
}
