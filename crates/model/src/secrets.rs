//! A parameter may be a URL with a password. What is stored or logged of it has none.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Problem, Result, codes};

pub const MASK: &str = "***";

/// After `user:` in a URL, after `user/` in Oracle's, and after `password=` or `pwd=`. In Hive's, an `@` after a `;` is
/// that of a Kerberos principal.
static PASSWORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (of_hive, in_url) = (
        r"(?<hive>(?:hive2|thrift)://)(?:[^/:@\s]*:[^;\n]*(?<at>@))?",
        r"(?<user>://[^/:@\s]*:|thin:[^/@\s]*/)[^\n]*@",
    );
    Regex::new(&format!(r"(?is){of_hive}|{in_url}|(?<key>(?:password|\bpwd)\s*=)(?:\{{(?:[^}}]|\}}\}})*\}}|[^&;]*)"))
        .ok()
});

/// `text` without the passwords of any URL or connection string in it.
pub fn masked(text: &str) -> String {
    let hide = |found: &regex::Captures| match ["hive", "at", "user", "key"]
        .map(|name| found.name(name).map(|part| part.as_str()))
    {
        [Some(scheme), None, ..] => scheme.to_owned(),
        [Some(before), ..] | [_, _, Some(before), _] => format!("{before}{MASK}@"),
        [.., key] => format!("{}{MASK}", key.unwrap_or_default()),
    };
    PASSWORD.as_ref().map_or(MASK.into(), |password| password.replace_all(text, hide)).into_owned()
}

/// Whether the name says that its value is a secret.
pub fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["passw", "pwd", "secret", "token", "密码"].iter().any(|word| name.contains(word)) || name.ends_with("pass")
}

/// Also hides the whole value of a parameter that [`is_secret`].
pub fn masked_value(name: &str, value: &str) -> String {
    if is_secret(name) { MASK.to_owned() } else { masked(value) }
}

pub fn masked_values(given: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    given.iter().map(|(name, value)| (name.clone(), masked_value(name, value))).collect()
}

/// The values of an earlier run, for one that continues it. Those that were masked must be `given` again.
pub fn restored(
    stored: &BTreeMap<String, String>,
    given: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>> {
    let mut values = stored.clone();
    values.retain(|name, _| !given.keys().any(|other| crate::names::same(name, other)));
    if let Some((name, _)) = values.iter().find(|(_, value)| value.contains(MASK)) {
        return Err(Problem::new(codes::GIVE_SECRET_AGAIN).arg("name", name).into());
    }
    values.extend(given.clone());
    Ok(values)
}
