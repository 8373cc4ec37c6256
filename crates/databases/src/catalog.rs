//! What a database says of its tables. It needs no right to read their rows.

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::{UNKNOWN_COLUMN, UNKNOWN_TABLE};
use samovar_step::types;
use schemars::JsonSchema;
use serde::Serialize;

use crate::dialect::Dialect;
use crate::drivers::{TextRows, sqlite_column};
use crate::session::Session;

#[derive(Serialize, JsonSchema)]
pub struct TableName {
    pub schema: String,
    pub name: String,
    /// As a step's `table` takes it.
    pub reference: String,
}

#[derive(Clone)]
pub struct Table {
    /// As the database spells it.
    pub name: String,
    pub quoted: String,
    pub columns: Vec<TableColumn>,
    pub primary: Vec<usize>,
    /// The columns of each unique index, the primary key among them. One that is not simply on whole columns is empty.
    pub uniques: Vec<Vec<usize>>,
    /// The columns that some index starts with, if that can be known.
    pub indexed: Option<Vec<usize>>,
    /// The storage engine, if it cannot roll back.
    pub without_transactions: Option<String>,
}

#[derive(Clone)]
pub struct TableColumn {
    pub name: String,
    pub declared: String,
    pub holds: Holds,
    pub is_not_null: bool,
    pub has_default: bool,
    /// Computed by the database, and never written.
    pub is_generated: bool,
    /// For text, what a bound value needs to compare as the column does: PostgreSQL's type, or MySQL's collation.
    pub cast: Option<String>,
    pub comment: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Holds {
    Field(DataType),
    /// Of at most so many characters.
    Text(Option<usize>),
    /// A time with fewer than six places of a second.
    Rounded(DataType, u32),
    /// What the server parses from text, such as JSON or a UUID; and rounds to so many places, if it is a number or a time.
    Parsed(Option<i32>),
    /// An SQLite column with no type.
    Anything,
}

impl TableColumn {
    /// The type that a field of type `field` is converted to.
    pub fn kind(&self, field: &DataType) -> DataType {
        match &self.holds {
            Holds::Field(kind) | Holds::Rounded(kind, _) => kind.clone(),
            Holds::Anything if !field.is_nested() => field.clone(),
            _ => DataType::Utf8,
        }
    }
}

fn holds(declared: &str, dialect: Dialect) -> Holds {
    let lower = declared.to_lowercase();
    let (head, rest) = lower.split_once('(').unwrap_or((&lower, ""));
    let (sizes, tail) = rest.split_once(')').unwrap_or_default();
    // PostgreSQL's may be negative.
    let scale = sizes.split_once(',').and_then(|(_, scale)| scale.trim().parse::<i32>().ok());
    let sizes: Vec<u32> = sizes.split(',').filter_map(|size| size.trim().parse().ok()).collect();
    let (words, is_mysql) = (format!("{head}{tail}"), dialect == Dialect::MySql);
    let is_unsigned = words.contains("unsigned");
    let integer = |signed, unsigned| Holds::Field(if is_unsigned { unsigned } else { signed });
    let places = sizes.first().copied().unwrap_or(if is_mysql { 0 } else { 6 });
    let time = |kind| if places < 6 { Holds::Rounded(kind, places) } else { Holds::Field(kind) };
    match (words.split(' ').next().unwrap_or_default(), &*sizes) {
        _ if dialect == Dialect::Sqlite => match sqlite_column("", declared) {
            None => Holds::Anything,
            Some(column) if column.is_guessed => Holds::Parsed(None),
            Some(column) if column.natural == DataType::Utf8 => Holds::Text(None),
            Some(column) => Holds::Field(column.natural),
        },
        _ if words.ends_with("[]") => {
            Holds::Parsed(scale.or((words.starts_with("time") && places < 6).then_some(places as i32)))
        }
        ("boolean", _) => Holds::Field(DataType::Boolean),
        ("tinyint", _) => integer(DataType::Int8, DataType::Int16),
        ("smallint", _) => integer(DataType::Int16, DataType::Int32),
        ("int" | "integer" | "mediumint" | "year", _) => integer(DataType::Int32, DataType::Int64),
        ("bigint", _) => integer(DataType::Int64, DataType::Decimal128(20, 0)),
        ("bit", _) if is_mysql => Holds::Field(DataType::Int64),
        // MySQL's `float(7,2)` rounds as a decimal does.
        ("decimal" | "numeric" | "float" | "double", &[precision @ 1..=38, scale]) if scale <= precision => {
            Holds::Field(DataType::Decimal128(precision as u8, scale as i8))
        }
        ("decimal" | "numeric" | "float" | "double", &[_, scale]) => Holds::Parsed(Some(scale as i32)),
        ("numeric", &[_]) => Holds::Parsed(scale),
        ("real" | "float", _) => Holds::Field(DataType::Float32),
        ("double", _) => Holds::Field(DataType::Float64),
        ("date", _) => Holds::Field(DataType::Date32),
        ("timestamp", _) if is_mysql || words.ends_with("with time zone") => time(types::instant()),
        ("timestamp" | "datetime", _) => time(types::TIMESTAMP),
        ("time", _) => Holds::Parsed(Some(places as i32)),
        ("money", _) => Holds::Parsed(Some(2)),
        ("char" | "varchar" | "character" | "bpchar", _) => Holds::Text(sizes.first().map(|length| *length as usize)),
        (word, _) if word.ends_with("text") || ["enum", "set", "name"].contains(&word) => Holds::Text(None),
        ("bytea" | "binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob", _) => {
            Holds::Field(DataType::Binary)
        }
        ("geometry" | "point" | "linestring" | "polygon" | "multipoint" | "multilinestring" | "multipolygon", _)
            if is_mysql =>
        {
            Holds::Field(DataType::Binary)
        }
        _ => Holds::Parsed(None),
    }
}

/// The condition that finds a table in MySQL's `information_schema`.
pub fn is_mysql_table(name: &str) -> String {
    let text = |text| Dialect::MySql.text(text);
    let (schema, name) =
        name.split_once('.').map_or(("database()".to_owned(), text(name)), |(schema, name)| (text(schema), text(name)));
    format!("table_schema = {schema} and table_name = {name} and cast(table_name as binary) = cast({name} as binary)")
}

/// A row for each column: its name, its type, whether it is not null, has a default and is generated, its cast and its comment.
/// Then a row for each column of each index, in order: the index, whether it is primary and unique, and the column.
fn queries(name: &str, dialect: Dialect) -> Option<[String; 2]> {
    Some(match dialect {
        Dialect::MySql => {
            let table = is_mysql_table(name);
            [
                format!(
                    "select column_name, column_type, is_nullable = 'NO', column_default is not null or extra like '%auto_increment%', \
                     extra like '%VIRTUAL%' or extra like '%STORED%', collation_name, column_comment from information_schema.columns where {table} order by ordinal_position"
                ),
                format!(
                    "select index_name, index_name = 'PRIMARY', non_unique = 0, if(sub_part is null, column_name, null) \
                     from information_schema.statistics where {table} order by index_name, seq_in_index"
                ),
            ]
        }
        Dialect::Postgres => {
            let table = format!("to_regclass({})", dialect.text(&dialect.table(name)));
            // Through JSON, since versions before 12 lack some of these columns.
            let flag = |name: &str| format!("coalesce(to_json(a) ->> '{name}', '') <> ''");
            let (is_identity, is_generated) = (flag("attidentity"), flag("attgenerated"));
            [
                format!(
                    "select attname, format_type(base, case when typtype = 'd' then typtypmod else atttypmod end), attnotnull::int, \
                     (atthasdef or typdefault is not null or {is_identity})::int, ({is_generated})::int, format_type(base, -1), col_description(attrelid, attnum) \
                     from pg_attribute a join pg_type t on t.oid = atttypid, lateral (select case when typtype = 'd' then typbasetype else atttypid end base) b \
                     where attrelid = {table} and attnum > 0 and not attisdropped order by attnum"
                ),
                format!(
                    "select indexrelid, indisprimary::int, indisunique::int, case when indpred is null and indimmediate then attname end \
                     from pg_index i cross join unnest(indkey) with ordinality k(number, place) left join pg_attribute on attrelid = indrelid and attnum = number \
                     where indrelid = {table} and indisvalid and place <= coalesce((to_json(i) ->> 'indnkeyatts')::int, indnatts) order by 1, place"
                ),
            ]
        }
        Dialect::Sqlite => {
            let table = dialect.text(name.strip_prefix("main.").unwrap_or(name));
            [
                format!(
                    "select name, type, `notnull`, dflt_value is not null or (pk = 1 and type like 'integer'), hidden > 0, null from pragma_table_xinfo({table})"
                ),
                format!(
                    "select * from (select '', 1, 1, name from pragma_table_xinfo({table}) where pk > 0 order by pk) union all \
                     select l.name, 0, l.`unique`, iif(l.partial, null, i.name) from pragma_index_list({table}) l, pragma_index_info(l.name) i where l.origin <> 'pk'"
                ),
            ]
        }
        _ => return None,
    })
}

impl Session {
    /// The tables and views.
    pub fn tables(&mut self) -> Result<Vec<TableName>> {
        let rows = match self.dialect {
            Dialect::MySql => self.text_rows(
                "select table_schema, table_name, table_schema = database() from information_schema.tables \
                 where table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema') order by 1, 2",
            ),
            Dialect::Postgres => self.text_rows(
                "select nspname, relname, pg_table_is_visible(c.oid)::int from pg_class c join pg_namespace n on n.oid = relnamespace \
                 where relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^pg_' and nspname <> 'information_schema' order by 1, 2",
            ),
            Dialect::Sqlite => self.text_rows("select 'main', name, 1 from sqlite_schema where type in ('table', 'view') order by 2"),
            _ => self.catalog(None),
        };
        let table = |row: Vec<Option<String>>| {
            let [schema, name] = [0, 1].map(|index| row[index].clone().unwrap_or_default());
            let reference =
                if schema.is_empty() || is_set(&row, 2) { name.clone() } else { format!("{schema}.{name}") };
            TableName { schema, name, reference }
        };
        Ok(rows?.into_iter().map(table).collect())
    }

    /// The table that is written so in any case of letters; or else the problem that says which there are.
    pub fn find_table(&mut self, written: &str) -> Result<Result<Table, Problems>> {
        // A parameter that gives the schema may be empty, and a field that gives the name may hold anything.
        let written = &written.trim_start_matches('.').replace('\0', "\u{fffd}");
        if let Some(table) = self.table(written)? {
            return Ok(Ok(table));
        }
        let (tables, is_odbc) = (self.tables()?, self.dialect.is_odbc());
        let spelled = |table: &TableName| match written.contains('.') {
            true => format!("{}.{}", table.schema, table.name),
            false if is_odbc => table.name.clone(),
            false => table.reference.clone(),
        };
        let known: Vec<_> = tables.iter().map(spelled).collect();
        let found = names::position(written, known.iter().map(String::as_str))?;
        let table = found.map(|index| self.table(&known[index])).transpose()?.flatten();
        Ok(table.ok_or_else(|| names::unknown(UNKNOWN_TABLE, written, known.iter().map(String::as_str)).into()))
    }

    /// The tables that a table's foreign keys refer to. ODBC does not say.
    pub fn parents(&mut self, name: &str) -> Result<Vec<String>> {
        let dialect = self.dialect;
        let sql = match dialect {
            Dialect::MySql => format!(
                "select referenced_table_name from information_schema.key_column_usage where {}",
                is_mysql_table(name)
            ),
            Dialect::Postgres => format!(
                "select relname from pg_constraint k join pg_class c on c.oid = confrelid where conrelid = to_regclass({})",
                dialect.text(&dialect.table(name))
            ),
            Dialect::Sqlite => format!("select `table` from pragma_foreign_key_list({})", dialect.text(&bare(name))),
            _ => return Ok(Vec::new()),
        };
        Ok(self.text_rows(&sql)?.into_iter().flatten().flatten().collect())
    }

    fn table(&mut self, name: &str) -> Result<Option<Table>> {
        let (dialect, sql) = (self.dialect, queries(name, self.dialect));
        let rows = match &sql {
            Some([columns, _]) => self.text_rows(columns)?,
            None => self.catalog(Some(name))?,
        };
        if rows.is_empty() {
            return Ok(None);
        }
        let column = |row: &Vec<Option<String>>| {
            let [name, declared] = [0, 1].map(|index| row[index].clone().unwrap_or_default());
            let (holds, [is_not_null, has_default, is_generated]) =
                (holds(&declared, dialect), [2, 3, 4].map(|index| is_set(row, index)));
            let cast = row[5].clone().filter(|_| matches!(holds, Holds::Text(_) | Holds::Parsed(_)));
            let comment = row.get(6).cloned().flatten().filter(|comment| sql.is_some() && !comment.is_empty());
            TableColumn { name, declared, holds, is_not_null, has_default, is_generated, cast, comment }
        };
        let columns: Vec<_> = rows.iter().map(column).collect();
        let parts = match &sql {
            Some([_, indexes]) => self.text_rows(indexes)?,
            None => primary_key(rows),
        };
        let mut indexes = IndexMap::<_, Vec<_>>::new();
        for part in parts {
            let column = columns.iter().position(|column| Some(&column.name) == part[3].as_ref());
            indexes.entry((part[0].clone(), is_set(&part, 1), is_set(&part, 2))).or_default().push(column);
        }
        let whole = |parts: &Vec<Option<usize>>| parts.iter().copied().collect::<Option<Vec<_>>>().unwrap_or_default();
        let engine = format!(
            "select t.engine from information_schema.tables t join information_schema.engines e on e.engine = t.engine where {} and e.transactions <> 'YES'",
            is_mysql_table(name)
        );
        Ok(Some(Table {
            name: name.to_owned(),
            quoted: dialect.table(name),
            primary: indexes
                .iter()
                .find(|((_, is_primary, _), _)| *is_primary)
                .map(|(_, parts)| whole(parts))
                .unwrap_or_default(),
            uniques: indexes.iter().filter(|((.., is_unique), _)| *is_unique).map(|(_, parts)| whole(parts)).collect(),
            indexed: sql.map(|_| indexes.values().filter_map(|parts| parts[0]).collect()),
            without_transactions: if dialect == Dialect::MySql { self.text(&engine)? } else { None },
            columns,
        }))
    }
}

/// A table's name without its schema, in lower case.
pub fn bare(table: &str) -> String {
    table.rsplit('.').next().unwrap_or(table).to_lowercase()
}

fn is_set(row: &[Option<String>], index: usize) -> bool {
    row.get(index).is_some_and(|flag| flag.as_deref() == Some("1"))
}

/// The rows of an index, from those of ODBC's columns.
fn primary_key(mut columns: TextRows) -> TextRows {
    columns.retain(|column| column[6].is_some());
    columns.sort_by_key(|column| column[6].as_deref().and_then(|place| place.parse::<u32>().ok()));
    columns
        .into_iter()
        .map(|column| vec![None, Some("1".to_owned()), Some("1".to_owned()), column[0].clone()])
        .collect()
}

impl Table {
    pub fn column(&self, name: &str) -> Result<usize> {
        names::find(name, self.columns.iter().map(|column| column.name.as_str()), UNKNOWN_COLUMN)
    }

    pub fn refuse_without_transactions(&self) -> Result<()> {
        let refusal = |engine| Err(Problem::new(crate::codes::NO_TRANSACTIONS).arg("engine", engine).into());
        self.without_transactions.as_ref().map_or(Ok(()), refusal)
    }

    pub fn is_unique(&self, columns: &[usize]) -> bool {
        self.uniques
            .iter()
            .any(|unique| unique.len() == columns.len() && columns.iter().all(|column| unique.contains(column)))
    }

    /// Whether each search by `columns` is known to read the whole table.
    pub fn is_scanned_for(&self, columns: &[usize]) -> bool {
        self.indexed.as_ref().is_some_and(|indexed| !columns.iter().any(|column| indexed.contains(column)))
    }
}
