"""A value of each kind of column."""

from decimal import Decimal

# The column's type, a value in SQL, the field's type, and the value as printed.
EVERYWHERE = [
    ("bigint", "-9223372036854775807", "bigint", -9223372036854775807),
    ("decimal(10,2)", "-1.08", "decimal(10,2)", Decimal("-1.08")),
    ("double precision", "0.30000000000000004", "double", Decimal("0.30000000000000004")),
    ("varchar(9)", "''", "string", ""),
    ("text", "'茶 🫖'", "string", "茶 🫖"),
    ("date", "'1000-01-01'", "date", "1000-01-01"),
]
TYPES = {
    "mariadb": [
        ("tinyint(1)", "-2", "tinyint", -2),
        ("tinyint(1) unsigned", "255", "smallint", 255),
        ("mediumint", "-8388608", "int", -8388608),
        ("int unsigned", "4294967295", "bigint", 4294967295),
        ("bigint unsigned", "18446744073709551615", "decimal(20,0)", 18446744073709551615),
        ("bit(20)", "b'10000000000000000001'", "bigint", 524289),
        ("year", "2024", "int", 2024),
        ("float", "1234567.9", "float", Decimal("1234567.9")),
        ("decimal(38,18)", "1.5", "decimal(38,18)", Decimal("1.5")),
        ("datetime(6)", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("timestamp(3) null", "from_unixtime(1.5)", "instant", "1970-01-01T08:00:01.5+08:00"),
        ("time(6)", "'-838:59:58.000001'", "string", "-838:59:58.000001"),
        ("json", """'{"a": [1]}'""", "string", '{"a": [1]}'),
        ("varchar(9) collate utf8mb4_bin", "'Aa'", "string", "Aa"),
        ("varchar(9) character set gbk", "'茶'", "string", "茶"),
        ("enum('a', 'b')", "'b'", "string", "b"),
        ("varbinary(4)", "x'00ff'", "binary", "00ff"),
        ("blob", "x'61'", "binary", "61"),
    ],
    "postgresql": [
        ("boolean", "false", "boolean", False),
        ("smallint", "-32768", "smallint", -32768),
        ("real", "1234567.9", "float", Decimal("1234567.9")),
        ("numeric(38,18)", "12345678901234567890.000000000000000001", "decimal(38,18)", Decimal("12345678901234567890.000000000000000001")),
        ("timestamp", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("timestamptz", "'1969-12-31 23:59:59.5+00'", "instant", "1970-01-01T07:59:59.5+08:00"),
        ("char(5)", "'a'", "string", "a"),
        ("jsonb", """'{"a":[1]}'""", "string", '{"a": [1]}'),
        ("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "string", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ("int[]", "'{1,NULL}'", "string", "{1,NULL}"),
        ("interval", "'1 day'", "string", "1 day"),
        ("bytea", r"'\x00ff'", "binary", "00ff"),
    ],
    "sqlite": [
        ("tinyint", "300", "bigint", 300),
        ("boolean", "1", "boolean", True),
        ("datetime", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("blob", "x'00ff'", "binary", "00ff"),
        ("", "1.5", "double", Decimal("1.5")),
    ],
}
TYPES["mysql"] = TYPES["mariadb"]
# ODBC has no type for an instant, so it comes as the project's wall-clock time.
TYPES["odbc"] = [row for row in TYPES["postgresql"] if row[0] not in ("timestamptz", "char(5)", "uuid", "interval")]
TYPES["odbc"] += [row for row in TYPES["postgresql"] if row[0] == "timestamptz"]


def fill(server):
    """Makes the table `t` with a row of values and a row of NULLs. Gives the fields' types and values."""
    columns, written, fields, printed = zip(*EVERYWHERE, *TYPES[server.kind])
    for name in "tu":
        server.execute(f"create table {name} ({', '.join(f'c{index} {kind}' for index, kind in enumerate(columns))})")
    server.execute(f"insert into t values ({', '.join(written)}), ({', '.join(['null'] * len(written))})")
    return list(fields), list(printed)
