//! The step that writes to Kafka.

use serde_json::{Map, Value, json};

use crate::kettle::flow::Flow;
use crate::kettle::values::{given, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// The settings of its Java client.
fn client(xml: Xml) -> Map<String, Value> {
    let options = xml.all("advancedConfig/option").into_iter();
    let options = options.filter_map(|option| option.attribute("property").zip(option.attribute("value")));
    options.filter(|(key, _)| *key != "compression.type").map(|(key, value)| (key.into(), value.into())).collect()
}

pub fn output(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("clientId|clusterName");
    if xml.word("connectionType") == "cluster" {
        return Err(xml.lacking("connectionType"));
    }
    let mut client = client(xml);
    client.insert("bootstrap.servers".to_owned(), varying(xml.needed("directBootstrapServers")?).into());
    let key = given(xml, "keyField");
    let settings = json!({
        "type": "kafka-output", "connection": flow.servers.connections.kafka(&client.into())?, "topic": varying(xml.needed("topic")?),
        "format": "raw", "key-field": key, "value-field": varying(xml.needed("messageField")?),
    });
    flow.end(flow.rows.clone(), settings);
    Ok(())
}
