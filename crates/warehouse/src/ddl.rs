//! CREATE TABLE, written from a definition, and read back where no server can run it.

use samovar_hive::wire::Properties;
use samovar_hive::{Cluster, Engine, script};
use samovar_model::{Problem, Problems, Result};
use samovar_step::declared;

use crate::catalog::descriptor::ICEBERG_HANDLER;
use crate::codes;
use crate::table::{Column, Format, Table, TableName, word};

/// What follows ROW FORMAT DELIMITED, and the property that each sets.
const ROW_CLAUSES: [(&str, &str); 6] = [
    ("FIELDS TERMINATED BY", "field.delim"),
    ("ESCAPED BY", "escape.delim"),
    ("COLLECTION ITEMS TERMINATED BY", "collection.delim"),
    ("MAP KEYS TERMINATED BY", "mapkey.delim"),
    ("LINES TERMINATED BY", "line.delim"),
    ("NULL DEFINED AS", "serialization.null.format"),
];

pub fn spell(name: &TableName, table: &Table, engine: Engine) -> String {
    // Hive cannot make a Hudi table, so that has only Spark's form.
    let engine = if table.format == Format::Hudi { Engine::Spark } else { engine };
    let is_of_spark = engine == Engine::Spark && [Format::Iceberg, Format::Hudi].contains(&table.format);
    let comment = |text: &Option<String>, before: &str| {
        text.as_ref().map(|text| format!("{before}COMMENT {}", script::literal(text))).unwrap_or_default()
    };
    let column = |column: &Column| {
        let kind = declared::spell(&column.field, script::name);
        let kind = script::tokens(&kind).into_iter().map(|word| match word {
            "instant" if is_of_spark => "timestamp",
            "instant" => "timestamp with local time zone",
            "timestamp" if is_of_spark => "timestamp_ntz",
            word => word,
        });
        format!("  {} {}{}", script::name(column.name()), kind.collect::<String>(), comment(&column.comment, " "))
    };
    let list = |columns: &[Column]| format!("(\n{}\n)", columns.iter().map(column).collect::<Vec<_>>().join(",\n"));
    let external = if engine == Engine::Hive { "EXTERNAL " } else { "" };
    let mut ddl = format!("CREATE {external}TABLE {}.{} ", script::name(&name.database), script::name(&name.table));
    ddl.extend([
        list(&table.columns).as_str(),
        &if is_of_spark { format!("\nUSING {}", word(table.format)) } else { String::new() },
        &comment(&table.comment, "\n"),
    ]);
    if !table.partitions.is_empty() {
        ddl.extend(["\nPARTITIONED BY ", &list(&table.partitions)]);
    }
    let mut properties = table.properties();
    match table.format {
        _ if is_of_spark => {}
        Format::Iceberg => ddl.extend(["\nSTORED BY ", &script::literal(ICEBERG_HANDLER)]),
        Format::Text => {
            properties.extend(table.text.properties());
            properties.remove("serialization.format");
            ddl.push_str("\nROW FORMAT DELIMITED");
            let clauses = ROW_CLAUSES
                .iter()
                .filter_map(|(words, key)| Some(format!(" {words} {}", script::literal(&properties.remove(*key)?))));
            ddl.extend(clauses.chain(["\nSTORED AS TEXTFILE".to_owned()]));
        }
        format => ddl.extend(["\nSTORED AS ", &word(format).to_uppercase()]),
    }
    properties.extend((engine == Engine::Hive).then(|| ("external.table.purge".to_owned(), "true".to_owned())));
    let properties: Vec<_> = properties
        .iter()
        .map(|(key, value)| format!("{} = {}", script::literal(key), script::literal(value)))
        .collect();
    if properties.is_empty() { ddl } else { format!("{ddl}\nTBLPROPERTIES ({})", properties.join(", ")) }
}

/// A CREATE TABLE, read up to the end of the table's name.
pub struct Creation<'a> {
    pub name: String,
    rest: std::vec::IntoIter<&'a str>,
}

impl<'a> Creation<'a> {
    pub fn of(statement: &'a str) -> Option<Self> {
        let mut this = Self { name: String::new(), rest: script::tokens(statement).into_iter() };
        (this.takes("create") && (this.takes("table") || this.takes("external table") || this.takes("managed table")))
            .then_some(())?;
        this.takes("if not exists");
        this.name = this.table_name();
        Some(this)
    }

    fn takes(&mut self, words: &str) -> bool {
        let (count, ahead) = (words.split(' ').count(), self.rest.as_slice());
        let is_next =
            ahead.len() >= count && words.split(' ').zip(ahead).all(|(word, token)| token.eq_ignore_ascii_case(word));
        is_next && self.rest.nth(count - 1).is_some()
    }

    fn text(&mut self) -> String {
        script::unquoted(self.rest.next().unwrap_or_default())
    }

    /// Without the catalog that Spark may put first.
    fn table_name(&mut self) -> String {
        let mut parts = vec![self.text()];
        while self.takes(".") {
            parts.push(self.text());
        }
        parts[parts.len().saturating_sub(2)..].join(".")
    }

    /// The table that it copies the definition of.
    pub fn like(&mut self) -> Option<String> {
        self.takes("like").then(|| self.table_name())
    }

    /// Whether it makes a Hudi table, which HiveServer2 cannot.
    fn is_of_hudi(&self) -> bool {
        self.rest
            .as_slice()
            .windows(2)
            .any(|words| words[0].eq_ignore_ascii_case("using") && words[1].eq_ignore_ascii_case("hudi"))
    }

    fn unread(&self) -> Problems {
        let ahead = self.rest.as_slice();
        Problem::new(codes::DDL_NOT_READ).arg("text", ahead[..ahead.len().min(4)].join(" ")).into()
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.takes(if items.is_empty() { "(" } else { "," }) {
            items.push(item(self));
        }
        if !items.is_empty() && self.takes(")") { Ok(items) } else { Err(self.unread()) }
    }

    /// Its name, the words of its type, and its comment.
    fn column(&mut self) -> (String, Vec<&'a str>, Option<String>) {
        let (name, mut depth) = (self.text(), 0);
        let is_in_type = |token: &&&str| {
            let is_end = depth == 0 && [",", ")", "comment"].contains(&token.to_lowercase().as_str());
            depth += i32::from(["<", "("].contains(token)) - i32::from([">", ")"].contains(token));
            !is_end
        };
        let length = self.rest.as_slice().iter().take_while(is_in_type).count();
        (name, self.rest.by_ref().take(length).collect(), self.takes("comment").then(|| self.text()))
    }

    /// Whether a server runs it, and not this program.
    pub fn is_run_by(&self, cluster: Option<&Cluster>, engine: Engine) -> bool {
        cluster.is_some_and(|cluster| engine == Engine::Spark || (cluster.has_server() && !self.is_of_hudi()))
    }

    /// Fails at any clause that [`spell`] could not have written.
    pub fn table(mut self) -> Result<Table> {
        let (mut columns, mut keys, mut properties) = (self.list(Self::column)?, Vec::new(), Properties::new());
        let (mut format, mut is_of_spark) = (Format::Text, false);
        while self.rest.len() > 0 {
            is_of_spark |= self.rest.as_slice()[0].eq_ignore_ascii_case("using");
            if let Some((_, key)) =
                ROW_CLAUSES.iter().chain(&[("comment", "comment")]).find(|(words, _)| self.takes(words))
            {
                properties.insert((*key).to_owned(), self.text());
            } else if self.takes("partitioned by") {
                keys = self.list(Self::column)?;
            } else if self.takes("tblproperties") {
                properties.extend(self.list(|this| {
                    (this.text().to_lowercase(), if this.takes("=") { this.text() } else { String::new() })
                })?);
            } else if self.takes("stored as") || self.takes("stored by") || self.takes("using") {
                let unread = self.unread();
                format = match self.text().to_lowercase().as_str() {
                    "parquet" if format == Format::Iceberg => format,
                    "parquet" => Format::Parquet,
                    "orc" if format != Format::Iceberg => Format::Orc,
                    "textfile" if format != Format::Iceberg => Format::Text,
                    "hudi" => Format::Hudi,
                    name if name.contains("iceberg") => Format::Iceberg,
                    _ => return Err(unread),
                };
            } else if !self.takes("row format delimited") {
                return Err(self.unread());
            }
        }
        if properties.get("transactional").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            return Err(Problem::new(codes::DDL_NOT_READ).arg("text", "transactional").into());
        }
        // Spark's keys name columns.
        for key in keys.iter_mut().filter(|(_, kind, _)| kind.is_empty()) {
            let place = columns.iter().position(|(name, ..)| name.eq_ignore_ascii_case(&key.0));
            place.into_iter().for_each(|place| *key = columns.remove(place));
        }
        let has_instants = is_of_spark && [Format::Iceberg, Format::Hudi].contains(&format);
        let typed = |(name, kind, comment): (String, Vec<&str>, _)| {
            let kind = kind
                .into_iter()
                .map(|word| if has_instants && word.eq_ignore_ascii_case("timestamp") { "instant" } else { word });
            Column::parse(&name, &kind.collect::<String>(), comment)
        };
        let [columns, keys] = [columns, keys].map(|columns| Problems::gather(columns.into_iter().map(typed)));
        Table::new(format, columns?, keys?, &properties)
    }
}
