//! From a `connection` setting to a cluster.

use std::fmt::{self, Display};

use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::template::Quoting;
use samovar_model::template::escaped;
use samovar_model::{Problem, Problems, Result, secrets};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::codes;

const SCHEME: &str = "hbase://";

#[derive(Clone, Serialize, Deserialize)]
pub struct Hbase {
    /// ZooKeeper's servers, each with its port.
    pub(crate) quorum: String,
    pub(crate) node: String,
    pub(crate) user: String,
    /// A folder that both this machine and the region servers reach.
    #[serde(skip)]
    pub(crate) staging: Option<Place>,
}

impl Hbase {
    pub fn is(connection: &Connection, parameters: &Parameters) -> bool {
        connection.likely_url(parameters).trim().starts_with(SCHEME)
    }

    pub fn is_named_by(setting: &str, project: &Project, parameters: &Parameters) -> bool {
        setting.starts_with(SCHEME)
            || project.connection(setting).is_ok_and(|connection| Self::is(connection, parameters))
    }

    pub fn of(setting: &str, project: &Project, parameters: &Parameters) -> Result<Self> {
        let found = match setting.contains(':') {
            true => Self::named(&Connection { url: escaped(setting), ..Connection::default() }, project, parameters),
            false => project.connection(setting).and_then(|connection| Self::named(connection, project, parameters)),
        };
        found.map_err(|problems| problems.at("connection"))
    }

    pub fn named(connection: &Connection, project: &Project, parameters: &Parameters) -> Result<Self> {
        let fill = |text: &str| parameters.fill(text, Quoting::Text);
        let (url, hadoop) = (
            fill(&connection.url)?,
            connection.hadoop.as_ref().map(|hadoop| hadoop.resolved(project, fill)).transpose()?,
        );
        let bad = || Problem::new(codes::BAD_HBASE_URL).arg("url", secrets::masked(&url));
        let rest = url.trim().strip_prefix(SCHEME).ok_or_else(bad)?;
        let (rest, staging) =
            rest.split_once("?staging=").map_or((rest, None), |(rest, staging)| (rest, Some(staging)));
        let (user, rest) = rest.split_once('@').map_or((None, rest), |(user, rest)| (Some(user), rest));
        let (servers, node) = rest.split_once('/').unwrap_or((rest, ""));
        if servers.is_empty() || rest.contains('?') || user.is_some_and(|user| user.contains(':')) {
            return Err(bad().into());
        }
        let is_here = servers
            .split(',')
            .all(|server| ["localhost", "127.0.0.1"].contains(&server.split(':').next().unwrap_or_default()));
        let usual = match hadoop.as_ref().is_some_and(|hadoop| hadoop.config.is_some()) {
            true => Some("hdfs:///tmp"),
            false => is_here.then_some(".samovar"),
        };
        let with_port = |server: &str| if server.contains(':') { server.to_owned() } else { format!("{server}:2181") };
        // The servers open the staged files as this user, who must therefore have written them.
        let mut hadoop = hadoop.unwrap_or_default();
        let own = || std::env::var("HADOOP_USER_NAME").or_else(|_| whoami::username()).map_err(Problem::internal);
        let user = user.map(str::to_owned).or(hadoop.user.take()).map_or_else(own, Ok)?;
        hadoop.user = Some(user.clone());
        Ok(Self {
            quorum: Vec::from_iter(servers.split(',').map(with_port)).join(","),
            node: format!("/{}", Some(node.trim_matches('/')).filter(|node| !node.is_empty()).unwrap_or("hbase")),
            user,
            staging: staging.or(usual).map(|folder| Place::with(folder, Some(&hadoop), project)).transpose()?,
        })
    }

    pub fn tables(&self) -> Result<Vec<String>> {
        Ok(Client::new(self, &Default::default()).tables()?.into_keys().collect())
    }

    /// Reaches ZooKeeper and the master. Says what they are.
    pub fn test(&self) -> Result<String> {
        let status = Client::new(self, &Default::default()).status()?;
        Ok(format!("HBase {}", status.version.unwrap_or_default().version))
    }

    pub(crate) fn failed(&self, cause: impl Display) -> Problems {
        Problem::because(codes::HBASE_FAILED, cause).arg("server", self).into()
    }
}

impl Display for Hbase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.quorum, self.node)
    }
}
