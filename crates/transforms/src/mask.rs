use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, StringArray};
use arrow::datatypes::DataType;
use hmac::{Hmac, KeyInit, Mac};
use indexmap::IndexMap;
use samovar_model::codes::MISSING_SETTING;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Hides personal data. Each field that is masked becomes text, and NULL stays NULL.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mask {
    /// Each field, and what it holds.
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    fields: IndexMap<String, Rule>,
    /// For `hash`, the environment variable that holds the secret key.
    key_env: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "MaskRule")]
enum Rule {
    /// As `138****5678`.
    Phone,
    /// As `110101********1234`.
    IdNumber,
    /// As `Z****`.
    Name,
    /// As `z***@example.com`.
    Email,
    /// HMAC-SHA-256, in hex. Equal values stay equal, so tables can still be joined.
    Hash,
}

impl Step for Mask {
    const TYPE: &str = "mask";
    const TITLE: &str = "Mask";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["anonymize", "data masking", "脱敏", "静态脱敏"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, key) = (cx.input(0)?, self.key().map_err(|problems| problems.at("key-env"))?);
        let mut fields = input.columns();
        Problems::gather(self.fields.iter().map(|(name, rule)| {
            let at = format!("fields/{name}");
            let index = input.find(name).map_err(|problems| problems.at(&at))?;
            let text = cx.cast(&input, index, &DataType::Utf8.into(), &at)?;
            fields[index].1 = kernel::function(Masking(*rule, key.clone())).call(vec![text]);
            Ok(())
        }))?;
        input.project(fields).map(Plan::Rows)
    }
}

impl Mask {
    fn key(&self) -> Result<Key> {
        let Some(_) = self.fields.values().find(|rule| **rule == Rule::Hash) else { return Ok(Key(String::new())) };
        let variable = self.key_env.as_ref().ok_or_else(|| Problem::new(MISSING_SETTING).arg("name", "key-env"))?;
        let key = std::env::var(variable).ok().filter(|key| !key.is_empty());
        Ok(Key(key.ok_or_else(|| Problem::new(codes::NO_MASK_KEY).arg("variable", variable))?))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(String);

/// Plans are printed in some failures.
impl std::fmt::Debug for Key {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("***")
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Masking(Rule, Key);

/// Only spaces and common signs tell nothing. Rare characters of Chinese names are no letters to Unicode.
fn tells(sign: char) -> bool {
    !(sign.is_whitespace() || sign.is_ascii_punctuation() || "·•・‐–—－（）＋，、；".contains(sign))
}

/// Stars all characters that tell but the first and the last few. `kept` has those counts for each least length, the
/// longest first; a shorter value keeps none.
fn starred(text: &str, kept: &[(usize, [usize; 2])]) -> String {
    let (count, mut passed) = (text.chars().filter(|sign| tells(*sign)).count(), 0);
    let [first, last] = kept.iter().find(|(least, _)| count >= *least).map_or([0, 0], |(_, kept)| *kept);
    let shown = |sign: char| {
        passed += usize::from(tells(sign));
        if tells(sign) && passed > first && passed + last <= count { '*' } else { sign }
    };
    text.chars().map(shown).collect()
}

fn email(text: &str) -> String {
    let is_address = |(user, domain): &(&str, &str)| {
        let ending = domain.rsplit_once('.').map_or("", |(_, ending)| ending);
        !(user.is_empty() || ending.is_empty())
            && ending.chars().all(|sign| sign.is_ascii_alphabetic())
            && domain.chars().all(|sign| sign.is_alphanumeric() || ".-".contains(sign))
    };
    match text.trim().split_once('@').filter(is_address) {
        Some((user, domain)) => {
            format!("{}***@{domain}", String::from_iter(user.chars().take(user.chars().count().min(2) / 2)))
        }
        None => starred(text, &[]),
    }
}

impl Kernel for Masking {
    fn name(&self) -> &str {
        "mask"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let keyed = Hmac::<sha2::Sha256>::new_from_slice(self.1.0.as_bytes()).map_err(Problem::internal)?;
        let masked = |text: &str| match self.0 {
            Rule::Phone => starred(text, &[(11, [3, 4]), (7, [0, 2])]),
            Rule::IdNumber => starred(text, &[(18, [6, 4]), (15, [6, 2]), (6, [1, 1])]),
            Rule::Name => starred(text, &[(2, [1, 0])]),
            Rule::Email => email(text),
            Rule::Hash => hex::encode(keyed.clone().chain_update(text).finalize().into_bytes()),
        };
        Ok(Arc::new(arguments[0].as_string::<i32>().iter().map(|text| text.map(masked)).collect::<StringArray>()))
    }
}
