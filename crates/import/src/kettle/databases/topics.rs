//! The step that writes to Kafka.

use serde_json::{Map, Value, json};

use super::surroundings;
use crate::kettle::flow::Flow;
use crate::kettle::values::varying;
use crate::kettle::xml;
use crate::options::Converted;

/// The settings of its Java client, which it keeps in XML attributes.
fn client(flow: &Flow) -> Option<Map<String, Value>> {
    let text = surroundings::read(&flow.origin.file)?;
    let document = xml::parse(&text).ok()?;
    let is_name = |node: roxmltree::Node| node.has_tag_name("name") && node.text() == Some(flow.xml.text("name"));
    let step =
        document.root_element().children().find(|step| step.has_tag_name("step") && step.children().any(is_name))?;
    let options = step.descendants().filter_map(|option| option.attribute("property").zip(option.attribute("value")));
    Some(options.filter(|(key, _)| *key != "compression.type").map(|(key, value)| (key.into(), value.into())).collect())
}

pub fn output(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("clientId|clusterName");
    if xml.word("connectionType") == "cluster" {
        return Err(xml.lacking("connectionType"));
    }
    let mut client = client(flow).ok_or_else(|| xml.lacking("advancedConfig"))?;
    client.insert("bootstrap.servers".to_owned(), varying(xml.needed("directBootstrapServers")?).into());
    let key = Some(xml.text("keyField")).filter(|name| !name.is_empty()).map(varying);
    let settings = json!({
        "type": "kafka-output", "connection": flow.servers.connections.kafka(&client.into())?, "topic": varying(xml.needed("topic")?),
        "format": "raw", "key-field": key, "value-field": varying(xml.needed("messageField")?),
    });
    flow.end(flow.rows.clone(), settings);
    Ok(())
}
