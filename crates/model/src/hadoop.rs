//! How a Hadoop file system or an S3 store is reached. These settings hold no secret, so the journal may keep them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::Project;
use crate::{Problem, Result, codes, secrets};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hadoop {
    /// The user to act as. If unset, HADOOP_USER_NAME, the Kerberos principal or the system's user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The folder with core-site.xml and hdfs-site.xml. If unset, HADOOP_CONF_DIR.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The Kerberos principal to log in as. If unset, the tickets of `kinit` are used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub principal: Option<String>,
    /// The keytab file of that principal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keytab: Option<String>,
    /// The environment variable that holds the secret key for S3. If unset, AWS_SECRET_ACCESS_KEY.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_key_env: Option<String>,
    /// Take the place of those in the folder's files, such as `dfs.nameservices` or `fs.s3a.endpoint`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
}

impl Hadoop {
    pub fn refuse_secrets(&self) -> Result<()> {
        let is_secret = |key: &&String| key.rsplitn(3, '.').take(2).any(secrets::is_secret);
        match self.properties.keys().find(is_secret) {
            Some(key) => Err(Problem::new(codes::SECRET_IN_PROPERTIES).arg("name", key).into()),
            None => Ok(()),
        }
    }

    /// With `fill` applied to each value, and with whole paths.
    pub fn resolved(&self, project: &Project, fill: impl Fn(&str) -> Result<String>) -> Result<Self> {
        self.refuse_secrets()?;
        let text = |value: &Option<String>| value.as_deref().map(&fill).transpose();
        let path = |value: &Option<String>| {
            let whole = |path: String| match project.root.join(path) {
                path if path.exists() => Result::<_>::Ok(path.to_string_lossy().into_owned()),
                path => Err(Problem::cannot_read(&path, "it does not exist").into()),
            };
            text(value)?.map(whole).transpose()
        };
        if self.keytab.is_some() && self.principal.is_none() {
            return Err(Problem::new(codes::MISSING_SETTING).arg("name", "principal").into());
        }
        let properties = self.properties.iter().map(|(key, value)| Ok((key.clone(), fill(value)?)));
        Ok(Self {
            user: text(&self.user)?,
            config: path(&self.config)?,
            principal: text(&self.principal)?,
            keytab: path(&self.keytab)?,
            secret_key_env: self.secret_key_env.clone(),
            properties: properties.collect::<Result<_>>()?,
        })
    }
}
