//! Where the databases' SQL differs.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::template::Quoting;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    MySql,
    Postgres,
    Sqlite,
    Vertica,
    Oracle,
    SqlServer,
    Dameng,
    /// Any other database behind ODBC.
    Standard,
}

use Dialect::{Dameng, MySql, Oracle, Postgres, SqlServer, Sqlite, Standard, Vertica};

impl Dialect {
    pub fn is_odbc(self) -> bool {
        !matches!(self, MySql | Postgres | Sqlite)
    }

    /// Whether `create`, `truncate` and their kin commit the open transaction.
    pub fn commits_at_ddl(self) -> bool {
        matches!(self, MySql | Vertica | Oracle | Dameng)
    }

    pub fn quoting(self) -> Quoting {
        Quoting::Sql { backslash: self == MySql }
    }

    pub fn name(self, name: &str) -> String {
        match self {
            // SQLite takes an unknown name in double quotes for text.
            MySql | Sqlite => format!("`{}`", name.replace('`', "``")),
            SqlServer => format!("[{}]", name.replace(']', "]]")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    /// `table` or `schema.table`.
    pub fn table(self, name: &str) -> String {
        name.splitn(2, '.').map(|part| self.name(part)).collect::<Vec<_>>().join(".")
    }

    pub fn text(self, text: &str) -> String {
        let text = if self == MySql { text.replace('\\', "\\\\") } else { text.to_owned() };
        format!("{}'{}'", if self == SqlServer { "N" } else { "" }, text.replace('\'', "''"))
    }

    /// What follows an `order by` to take the one row after `skipped` others.
    pub fn one_row(self, skipped: u64) -> String {
        match self {
            Oracle | SqlServer | Standard => format!("offset {skipped} rows fetch next 1 rows only"),
            _ => format!("limit 1 offset {skipped}"),
        }
    }

    /// What a `select` of no table ends in.
    pub fn no_table(self) -> &'static str {
        if matches!(self, Oracle | Dameng) { " from dual" } else { "" }
    }

    /// How many values one statement may bind.
    pub fn most_values(self) -> usize {
        if self.is_odbc() { 2000 } else { 30_000 }
    }

    /// The statements that set a savepoint, return to it and free it.
    pub fn savepoint(self) -> [Option<&'static str>; 3] {
        let release = (!matches!(self, Oracle | Dameng)).then_some("release savepoint samovar");
        match self {
            SqlServer => [
                Some("if @@trancount = 0 begin begin transaction; commit transaction end; save transaction samovar"),
                Some("rollback transaction samovar"),
                None,
            ],
            _ => [Some("savepoint samovar"), Some("rollback to savepoint samovar"), release],
        }
    }

    /// What makes an ODBC session spell numbers and times as we read and write them.
    pub fn odbc_start(self, zone: Tz) -> Option<String> {
        let zone = self.text(zone.name());
        match self {
            Oracle => Some(format!(
                "alter session set time_zone = {zone} nls_numeric_characters = '.,' nls_date_format = 'YYYY-MM-DD HH24:MI:SS' \
                 nls_timestamp_format = 'YYYY-MM-DD HH24:MI:SS.FF6' nls_timestamp_tz_format = 'YYYY-MM-DD HH24:MI:SS.FF6TZH:TZM'"
            )),
            Vertica | Postgres => Some(format!("set time zone {zone}")),
            SqlServer => Some("set dateformat ymd".to_owned()),
            _ => None,
        }
    }

    /// The column type for a field. A key's text needs a length to have an index, and must tell cases apart.
    pub fn column_type(self, field: &DataType, is_key: bool) -> Option<String> {
        use DataType::{
            Binary, Boolean, Date32, Decimal128, Float32, Float64, Int8, Int16, Int32, Int64, Timestamp, Utf8,
        };
        let name = match (field, self) {
            (Decimal128(precision, scale), _) => return Some(format!("decimal({precision},{scale})")),
            (Boolean, Oracle) => "number(1)",
            (Boolean, SqlServer | Dameng) => "bit",
            (Boolean, _) => "boolean",
            (Int8 | Int16 | Int32 | Int64, Sqlite) => "bigint",
            (Int8, MySql) => "tinyint",
            (Int8 | Int16, _) => "smallint",
            (Int32, _) => "integer",
            (Int64, Oracle) => "number(19)",
            (Int64, _) => "bigint",
            (Float32 | Float64, Oracle) => "binary_double",
            (Float32, MySql) => "float",
            (Float32, _) => "real",
            (Float64, _) => "double precision",
            (Date32, _) => "date",
            (Timestamp(_, None), MySql) => "datetime(6)",
            (Timestamp(_, None), SqlServer) => "datetime2(6)",
            (Timestamp(_, None), _) => "timestamp(6)",
            (Timestamp(..), MySql) => "timestamp(6) null",
            (Timestamp(..), SqlServer) => "datetimeoffset(6)",
            (Timestamp(..), _) => "timestamp with time zone",
            (Utf8, MySql) if is_key => "varchar(255) collate utf8mb4_bin",
            (Utf8, MySql) => "longtext",
            (Utf8, Postgres | Sqlite) => "text",
            (Utf8, SqlServer) if is_key => "nvarchar(450) collate Latin1_General_100_BIN2",
            (Utf8, SqlServer) => "nvarchar(max)",
            (Utf8, Oracle) => "varchar2(4000 char)",
            (Utf8, _) => "varchar(4000)",
            (Binary, Postgres | Standard) => "bytea",
            (Binary, MySql | SqlServer) if is_key => "varbinary(255)",
            (Binary, MySql) => "longblob",
            (Binary, SqlServer) => "varbinary(max)",
            (Binary, Vertica) => "varbinary(65000)",
            (Binary, _) => "blob",
            _ => return None,
        };
        Some(name.to_owned())
    }
}
