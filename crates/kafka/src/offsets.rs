//! A place in some topics, as Hudi's streamer spells it: `orders,0:120,1:98`, with the next offset of each partition.

use samovar_model::{Problem, Result};
use samovar_step::progress::PART_SEPARATOR;

use crate::client::Offsets;
use crate::codes;

pub fn spelled<'a>(topics: impl Iterator<Item = (&'a String, &'a Offsets)>) -> String {
    let part = |(topic, offsets): (&String, &Offsets)| {
        offsets.iter().fold(topic.clone(), |text, (partition, offset)| format!("{text},{partition}:{offset}"))
    };
    topics.map(part).collect::<Vec<_>>().join(PART_SEPARATOR)
}

/// For each of `topics`, its offsets if `text` has them.
pub fn parse(text: &str, topics: &[String]) -> Result<Vec<Option<Offsets>>> {
    let (mut found, bad) = (vec![None; topics.len()], || Problem::new(codes::BAD_OFFSETS).arg("text", text));
    for part in text.split(PART_SEPARATOR).filter(|part| !part.trim().is_empty()) {
        let mut items = part.split(',').map(str::trim);
        let name = items.next().unwrap_or_default();
        let offset = |item: &str| {
            let (partition, offset) = item.split_once(':')?;
            Some((partition.parse().ok()?, offset.parse().ok().filter(|offset| *offset >= 0)?))
        };
        found[topics.iter().position(|topic| topic == name).ok_or_else(bad)?] =
            Some(items.map(offset).collect::<Option<_>>().ok_or_else(bad)?);
    }
    Ok(found)
}

/// `text` with a part for each of `topics`, in their order.
pub fn normal(text: &str, topics: &[String]) -> Result<String> {
    let part = |(topic, offsets): (&String, &Option<Offsets>)| spelled(offsets.iter().map(|offsets| (topic, offsets)));
    Ok(topics.iter().zip(&parse(text, topics)?).map(part).collect::<Vec<_>>().join(PART_SEPARATOR))
}
