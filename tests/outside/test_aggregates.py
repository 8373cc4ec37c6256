"""SQL_AGGREGATE_QUERY, on real databases."""

import collections
import json
import random
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from conftest import MYSQLS, keys, on, on_all, on_every_driver

ZONE = ZoneInfo("Asia/Shanghai")
NOW = "2022-03-29 10:00:00"
TICK = timedelta(microseconds=1)
TYPES = {
    "postgresql": {"time": "timestamp", "zoned": "timestamptz", "id": "serial primary key"},
    "mysql": {"time": "datetime(6)", "zoned": "timestamp(6) null", "id": "int auto_increment primary key"},
    "sqlite": {"time": "datetime", "zoned": "timestamp with time zone", "id": "integer primary key"},
}
# Each window's name, and its bounds on 29 March 2022.
WINDOWS = {
    "last-day": ("近一日", "2022-03-28", "2022-03-29"),
    "last-3-days": ("近三日", "2022-03-26", "2022-03-29"),
    "last-5-days": ("近一候", "2022-03-24", "2022-03-29"),
    "last-10-days": ("近一旬", "2022-03-19", "2022-03-29"),
    "last-month": ("近一月", "2022-02-28", "2022-03-29"),
    "last-year": ("近一年", "2021-03-29", "2022-03-29"),
    "calendar-month": ("自然月", "2022-03-01", "2022-04-01"),
    "calendar-year": ("自然年", "2022-01-01", "2023-01-01"),
    "whole-table": ("全表", None, None),
}


def make(server, name, columns, rows=()):
    """`columns` may hold `{time}`, `{zoned}` and `{id}`."""
    spelled = lambda value: "null" if value is None else "'" + str(value).replace("'", "''") + "'"
    values = ", ".join(f"({', '.join(map(spelled, row))})" for row in rows)
    statements = [f"drop table if exists {name}", f"create table {name} ({columns.format(**TYPES[server.family])})"]
    server.execute(*["set time_zone = '+00:00'"] * (server.family == "mysql"), *statements, *[f"insert into {name} values {values}"] * bool(values))


def stored(server, columns="*", name="u"):
    """In any order, with times as text and numbers as floats."""
    plain = lambda value: str(value) if isinstance(value, date) else float(value) if isinstance(value, Decimal) else value
    return collections.Counter(tuple(map(plain, row)) for row in server.execute(f"select {columns} from {name}"))


def bag(*rows):
    return collections.Counter(rows)


def item(columns, **settings):
    """Each of `columns` is its source, then perhaps its field and the column for its extreme's time."""
    listed = [{"column": name, **dict(zip(["source", "field", "extreme-time"], how.split() if isinstance(how, str) else how))} for name, how in columns.items()]
    return keys({"source_table": "t", "target_table": "u", "window": "last-day", "time_field": "tm", "columns": listed, **settings})


def workflow(project, server, *items, **settings):
    return project.workflow({"type": "SQL_AGGREGATE_QUERY", "connection": server.url(), "items": list(items), **settings})


def run(project, server, *items, now=NOW, status=0, **settings):
    return project.samovar("run", workflow(project, server, *items, **settings), "-p", f"schedule_time={now}", status=status).stderr


SPAN = {"start": "period-start", "lo": "min tm", "hi": "max tm", "n": "count"}


def calendar(server):
    """One row for each day, so that `periods` can tell the bounds from the results."""
    make(server, "t", "tm date", [(date(2016, 1, 1) + timedelta(days),) for days in range(2600)])
    make(server, "u", "start date, lo date, hi date, n int")


def periods(server):
    found = []
    for start, first, last, count in sorted(stored(server).elements()):
        end = date.fromisoformat(last) + timedelta(1)
        assert (first, count) == (start, (end - date.fromisoformat(start)).days)
        found.append(f"{start} {end}")
    server.execute("delete from u")
    return found


@on_every_driver
def test_the_worked_examples_of_the_reference(project, server):
    calendar(server)
    run(project, server, item(SPAN), now="2022-03-01 09:00:00")
    assert periods(server) == ["2022-02-28 2022-03-01"]
    run(project, server, item(SPAN), now="2020-02-29 00:00:00")
    assert periods(server) == ["2020-02-28 2020-02-29"]
    run(project, server, item(SPAN, window="last-month", periods=2), cron="0 2 1 * ?", now="2022-04-01 02:00:00")
    assert periods(server) == ["2022-02-01 2022-03-01", "2022-03-01 2022-04-01"]
    run(project, server, item(SPAN, window="calendar-month", periods=2))
    assert periods(server) == ["2022-02-01 2022-03-01", "2022-03-01 2022-04-01"]
    run(project, server, item(SPAN, backfill={"cron": "0 2 2 * ?", "from": "2022-01-01 00:00:00", "to": "2022-04-01 00:00:00"}))
    assert periods(server) == ["2022-01-01 2022-01-02", "2022-02-01 2022-02-02", "2022-03-01 2022-03-02"]
    run(project, server, item(SPAN, window="calendar-month", backfill={"from": "2022-02-01 00:00:00", "to": "2022-03-02 00:00:00"}))
    assert periods(server) == ["2022-02-01 2022-03-01", "2022-03-01 2022-04-01"]
    run(project, server, item(SPAN, window="whole-table", periods=3, time_field=None))
    assert stored(server, "start, n") == bag((None, 2600))


@on_all
@pytest.mark.parametrize("kind", ["date", "{time}", "{zoned}"])
def test_every_window_with_rows_on_its_bounds(project, server, kind):
    bounds = {datetime.fromisoformat(day) for _, *days in WINDOWS.values() for day in days if day}
    times = sorted({bound + shift for bound in bounds for shift in [-TICK, timedelta(), TICK]})
    in_utc = lambda time: time.replace(tzinfo=ZONE).astimezone(UTC).replace(tzinfo=None if server.family == "mysql" else UTC)
    spell = {"date": datetime.date, "{time}": str, "{zoned}": in_utc}[kind]
    make(server, "t", f"id int, tm {kind}", [*((index, spell(time)) for index, time in enumerate(times)), (999, None)])
    make(server, "u", "name varchar(9), start {time}, id int")
    run(project, server, *(item({"name": "window-name", "start": "period-start", "id": "copy id"}, window=window) for window in WINDOWS))
    expected = [(name, f"{start} 00:00:00", index) for name, start, end in WINDOWS.values() if start for index, time in enumerate(times) if start <= str(time) < end]
    assert stored(server) == bag(*expected, *(("全表", None, index) for index in [*range(len(times)), 999]))


@on_every_driver
def test_a_zoned_column_in_both_seasons(project, server):
    (project / "samovar.yaml").write_text("time-zone: America/New_York\n")
    end = "" if server.family == "mysql" else "Z"
    times = ["01-10 04:59:59.9999", "01-10 05:00:00", "01-11 04:59:59.9999", "01-11 05:00:00", "07-10 03:59:59", "07-10 04:00:00", "07-11 03:59:59", "07-11 04:00:00"]
    make(server, "t", "id int, tm {zoned}", [(index, f"2022-{time}{end}") for index, time in enumerate(times)])
    make(server, "u", "id int")
    run(project, server, item({"id": "copy id"}, backfill={"cron": "0 0 11 1,7 *", "from": "2022-01-01", "to": "2022-12-31"}))
    assert stored(server) == bag((1,), (2,), (5,), (6,))


@on("sqlite")
def test_sqlite_text_is_a_time_only_in_its_usual_forms(project, server):
    make(server, "t", "tm text", [("2022-03-28",), ("2022-03-28T23:59:59",), ("2022-03-27T16:00:00Z",), ("2022-03-29",), ("2022-03-28 12:00:00-04:00",), ("",)])
    make(server, "u", "n int")
    run(project, server, item({"n": "count"}))
    for odd in ["2022/03/28", 1648425600]:
        make(server, "t", "tm datetime", [("2022-03-28",), (odd,)])
        said = run(project, server, item({"n": "count"}), status=1)
        assert "items/0/time-field" in said and str(odd) in said
    assert stored(server) == bag((3,))


@on("sqlite")
@pytest.mark.parametrize(
    "settings, cron, now, expected",
    [
        *(({"periods": count}, "0 2 * * MON", "2022-03-28 02:00:00", [f"{date(2022, 3, 27) - timedelta(7 * back)} {date(2022, 3, 28) - timedelta(7 * back)}" for back in range(count)]) for count in range(1, 6)),
        ({"periods": 2}, "0 * * * *", NOW, ["2022-03-27 2022-03-28", "2022-03-28 2022-03-29"]),
        ({"periods": 2}, "0 23 * * *", NOW, ["2022-03-26 2022-03-27", "2022-03-27 2022-03-28"]),
        ({"periods": 2}, "0 0 29 2 *", NOW, ["2016-02-28 2016-02-29", "2020-02-28 2020-02-29"]),
        ({"periods": 2, "window": "last-month"}, "0 0 0 L * ?", "2022-03-31 00:00:00", ["2022-01-28 2022-02-28", "2022-02-28 2022-03-31"]),
        ({"window": "last-year"}, None, "2020-02-29 00:00:00", ["2019-02-28 2020-02-29"]),
        ({"window": "calendar-year", "periods": 5}, None, NOW, [f"{year}-01-01 {year + 1}-01-01" for year in range(2018, 2023)]),
        ({"window": "calendar-year", "backfill": {"from": "2020-12-31 23:00:00", "to": "2022-01-01 00:00:00"}}, None, NOW, ["2020-01-01 2021-01-01", "2021-01-01 2022-01-01"]),
        ({"backfill": {"cron": "0 2,14 * * *", "from": "2022-01-02 14:00:00", "to": "2022-01-03 02:00:00"}}, None, NOW, ["2022-01-01 2022-01-02", "2022-01-02 2022-01-03"]),
    ],
)
def test_periods(project, server, settings, cron, now, expected):
    calendar(server)
    run(project, server, item(SPAN, **settings), cron=cron, now=now)
    assert periods(server) == sorted(expected)


@on_all
def test_periods_are_counted_over_the_schedule_that_fires(project, server):
    calendar(server)
    document = workflow(project, server, item(SPAN, periods=3, write="update"))
    schedules = {"monthly": {"cron": "0 2 1 * ?", "run": document}, "sundays": {"cron": "0 3 * * SUN", "run": f"./{document}", "time-zone": "UTC"}}
    (project / "samovar.yaml").write_text(json.dumps({"time-zone": "Asia/Shanghai", "schedules": schedules}))
    project.samovar("backfill", "monthly", "--from", "2022-03-01", "--to", "2022-04-01")
    assert periods(server) == ["2021-12-31 2022-01-01", "2022-01-31 2022-02-01", "2022-02-28 2022-03-01", "2022-03-31 2022-04-01"]
    project.samovar("backfill", "sundays", "--from", "2022-03-27", "--to", "2022-03-27")
    assert periods(server) == ["2022-03-12 2022-03-13", "2022-03-19 2022-03-20", "2022-03-26 2022-03-27"]
    assert "set the action's `cron`" in project.samovar("run", document, "-p", f"schedule_time={NOW}", status=1).stderr


@on_all
def test_a_backfill_of_many_periods_updates_in_place(project, server):
    calendar(server)
    for _ in range(2):
        run(project, server, item(SPAN, write="update", backfill={"cron": "@daily", "from": "2021-01-01", "to": "2021-04-10"}))
    assert periods(server) == [f"{date(2020, 12, 31) + timedelta(days)} {date(2021, 1, 1) + timedelta(days)}" for days in range(100)]


def readings(server):
    rows = [("a", 1, 5, "03:00"), ("a", 1, 5, "02:00"), ("a", 1, 0, "04:00"), ("a", 1, None, "01:00"), ("a", 2, 7, "05:00"), (None, None, 3, "06:00"), (None, None, 4, "07:00"), ("b", 1, None, "08:00")]
    make(server, "t", "g varchar(9), c int, x int, tm {time}", [*((*row, f"2022-03-28 {time}:00") for *row, time in rows), ("a", 1, 5, "2022-03-27 00:00:00")])


@on_every_driver
def test_every_column_source(project, server):
    readings(server)
    make(server, "u", "id {id}, kept int default 42, g varchar(9), c int, hi int, hi_at {time}, lo int, lo_at {time}, mean double precision, total int, n int, every int, made {time}, tag varchar(36), start varchar(30), name varchar(9)")
    columns = {"id": "none", "kept": "none", "g": "group-field g", "c": "copy c", "hi": "max x hi_at", "lo": "min x lo_at", "mean": "average x", "total": "sum x", "n": "count x", "every": "count"}
    before = datetime.now(ZONE).replace(tzinfo=None, microsecond=0)
    run(project, server, item({**columns, "made": "now", "tag": "uuid", "start": "period-start", "name": "window-name"}, group_fields=["G"]), database_type=server.family.upper())
    at = lambda hour: f"2022-03-28 0{hour}:00:00"
    assert stored(server, "g, c, hi, hi_at, lo, lo_at, total, n, every") == bag(
        ("a", 1, 5, at(2), 0, at(4), 10, 3, 4), ("a", 2, 7, at(5), 7, at(5), 7, 1, 1), (None, None, 4, at(7), 3, at(6), 7, 2, 2), ("b", 1, None, None, None, None, None, 0, 1)
    )
    assert server.execute("select mean from u where every = 4") == [(pytest.approx(10 / 3, rel=1e-12),)]
    assert set(stored(server, "kept, start, name")) == {(42, at(0), "近一日")}
    assert len({uuid.UUID(tag) for (tag,) in stored(server, "tag")}) == len(stored(server, "id")) == 4
    assert all(before <= datetime.fromisoformat(made) <= datetime.now(ZONE).replace(tzinfo=None) for (made,) in stored(server, "made"))


@on_all
def test_a_period_without_rows(project, server):
    readings(server)
    make(server, "u", "n int, hi int, hi_at {time}")
    for groups in [["g"], []]:
        run(project, server, item({"n": "count", "hi": "max x hi_at"}, group_fields=groups), now="2023-01-01 00:00:00")
    assert stored(server) == bag((0, None, None))


@on_all
def test_insert_adds_and_overwrite_replaces_once(project, server):
    readings(server)
    make(server, "u", "name varchar(9), n int", [("old", 0)])
    columns = {"name": "window-name", "n": "count"}
    for _ in range(2):
        run(project, server, item(columns))
    assert stored(server) == bag(("old", 0), ("近一日", 8), ("近一日", 8))
    schema = {"postgresql": "public", "mysql": "test", "sqlite": "main"}[server.family]
    items = [item(columns, write="overwrite", periods=2), item(columns, write="overwrite", window="whole-table", target_schema=schema, target_table="U")]
    for _ in range(2):
        run(project, server, *items, cron="@daily")
    assert "items/1/write" in run(project, server, item(columns), items[1], status=1)
    assert "items/0/target-table" in run(project, server, item({"x": "count"}, target_schema=schema, target_table="T", write="overwrite"), status=1)
    assert stored(server) == bag(("近一日", 8), ("近一日", 1), ("全表", 9))


@on_all
def test_a_table_between_items_is_overwritten_for_each_reader(project, server):
    readings(server)
    make(server, "u", "n int")
    make(server, "totals", "n int")
    onwards = item({"n": "sum n"}, source_table="u", target_table="totals", window="whole-table")
    run(project, server, item({"n": "count"}, write="overwrite"), onwards, item({"n": "count"}, write="overwrite", window="whole-table"), onwards)
    assert stored(server, name="totals") == bag((8,), (9,))


@on_every_driver
def test_update_keeps_ids_and_leaves_other_rows(project, server):
    readings(server)
    others = [(101, "x", "a", 1, "2022-03-27", "近一日", -1), (102, "y", "a", 1, "2022-03-28", "近三日", -1), (103, "z", "gone", 1, "2022-03-28", "近一日", -1)]
    make(server, "u", "id {id}, tag varchar(36), g varchar(9), c int, start date, name varchar(9), total int", others)
    columns = {"id": "none", "tag": "uuid", "g": "group-field g", "c": "copy c", "start": "period-start", "name": "window-name", "total": "sum x"}
    items = [item(columns, group_fields=["g"], write="update", window=window) for window in ["last-day", "whole-table"]]
    run(project, server, *items)
    first = stored(server, "id, tag, g, c, name")
    server.execute("insert into t values (null, null, 10, '2022-03-28 09:00:00'), ('', null, 1, '2022-03-28 09:00:00')", "update t set x = null where c = 2")
    for _ in range(2):
        run(project, server, *items)
        day, whole = ([(*row, start, name) for row in [("a", 1, total), ("a", 2, None), (None, None, 17), ("b", 1, None), ("", None, 1)]] for total, start, name in [(10, "2022-03-28", "近一日"), (15, None, "全表")])
        assert stored(server, "g, c, total, start, name") == bag(*day, *whole, *((g, c, total, start, name) for _, _, g, c, start, name, total in others))
        assert first < stored(server, "id, tag, g, c, name")


@on_all
@pytest.mark.parametrize("source, target", [("int", "varchar(9)"), ("varchar(9)", "int"), ("int", "decimal(9,2)"), ("text", "char(9)"), ("int", "bigint not null")])
def test_update_finds_a_group_that_is_stored_as_another_type(project, server, source, target):
    make(server, "t", f"g {source}", [(1,), (1,), (20,)])
    make(server, "u", f"g {target}, n int")
    for count in [2, 3]:
        run(project, server, item({"g": "group-field g", "n": "count"}, group_fields=["g"], window="whole-table", write="update"))
        assert sorted((int(g), n) for g, n in stored(server).elements()) == [(1, count), (20, 1)]
        server.execute("insert into t values ('1')")


@on(*MYSQLS)
@pytest.mark.parametrize("source, target, counts", [("bin", "general_ci", [1, 1, 1, 2]), ("general_ci", "bin", [1, 1, 3]), ("unicode_ci", "general_ci", [1, 1, 3])])
def test_the_sources_collation_tells_groups_apart(project, server, source, target, counts):
    make(server, "t", f"g text collate utf8mb4_{source}, tm date", [(g, "2022-03-28") for g in ["a", "A", "A", "长" * 150 + "1", "长" * 150 + "2"]])
    make(server, "u", f"g varchar(200) collate utf8mb4_{target}, n int, hi date, hi_at date")
    for _ in range(2):
        run(project, server, item({"g": "group-field g", "n": "count", "hi": "max tm hi_at"}, group_fields=["g"], write="update"))
        assert stored(server, "n, hi_at") == bag(*((count, "2022-03-28") for count in counts))
        server.execute("update u set n = 0")


@on_every_driver
@pytest.mark.parametrize("write", ["insert", "update", "overwrite"])
def test_a_failing_item_leaves_every_target_as_it_was(project, server, write):
    readings(server)
    make(server, "u", "g varchar(9), n int", [("a", -1)])
    make(server, "totals", "g varchar(9) not null, n int", [("z", -1)])
    settings = {"columns": {"g": "group-field g", "n": "count"}, "group_fields": ["g"], "write": write}
    said = run(project, server, item(**settings), item(**settings, target_table="totals"), status=1)
    assert "null" in said.lower() and "setting items" in said
    assert (stored(server), stored(server, name="totals")) == (bag(("a", -1)), bag(("z", -1)))


@on(*MYSQLS)
def test_a_target_that_cannot_roll_back_is_refused(project, server):
    readings(server)
    server.execute("create table u (n int) engine MyISAM")
    assert "MyISAM" in run(project, server, item({"n": "count"}), status=1)
    assert stored(server) == bag()


@on("postgresql", "odbc", *MYSQLS)
def test_schemas_and_views(project, server):
    readings(server)
    server.execute("create schema if not exists 统计", "create view v as select * from t where g = 'a'")
    make(server, "统计.t", "n int")
    run(project, server, item({"n": "count"}, source_table="v", target_schema="统计", target_table="t"))
    run(project, server, item({"x": "sum n"}, source_schema="统计", target_table="t", window="whole-table"))
    assert (stored(server, name="统计.t"), stored(server, "x", "t where tm is null")) == (bag((5,)), bag((5,)))
    server.execute("drop table 统计.t", "drop schema 统计")


@on_every_driver
@pytest.mark.parametrize(
    "source, target, names",
    [
        ("水位 表", "日'统\"计`; --", ["测站", "水位 (m)", "时间"]),
        ("select", "a?b\\c", ["x\"); drop table t; --", "`${a}' %%b%% ?", "/* $1 {d} \\"]),
        ("s", "g", ["v", "t", "g0"]),
        ("k", "e1", ["n", "g0", "a1"]),
    ],
)
def test_odd_names(project, server, source, target, names):
    mark = "`" if server.family == "mysql" else '"'
    quoted = lambda name: mark + name.replace(mark, mark * 2) + mark
    g, x, tm = (quoted(name).replace("{", "{{").replace("}", "}}") for name in names)
    make(server, quoted(source), f"{g} varchar(9), {x} int, {tm} date", [("a", 1, "2022-03-02"), ("a", 2, "2022-03-03"), ("b", 2, "2022-03-01")])
    make(server, quoted(target), f"{g} varchar(9), {x} int, {tm} date")
    g, x, tm = (name.replace("${", "$${") for name in names)
    for _ in range(2):
        run(project, server, item({g: ["group-field", g], x: ["max", x, tm]}, source_table=source, target_table=target, time_field=tm, group_fields=[g], window="last-month", write="update"))
    assert stored(server, name=quoted(target)) == bag(("a", 2, "2022-03-03"), ("b", 2, "2022-03-01"))
    server.execute(f"drop table {quoted(source)}", f"drop table {quoted(target)}")


@on_all
def test_random_loads_against_python(project, server):
    chance, expected = random.Random(9), {}
    make(server, "u", "name varchar(9), start date, g varchar(9), h int, n int, total int, hi int, hi_at {time}, lo int, lo_at {time}")
    columns = {"name": "window-name", "start": "period-start", "g": "group-field g", "h": "copy h", "n": "count x", "total": "sum x", "hi": "max x hi_at", "lo": "min x lo_at"}
    for _ in range(5):
        rows = [(chance.choice(["a", "北京", "", None]), chance.choice([0, 1, None]), chance.choice([None, *range(-3, 4)]), datetime(2022, 3, 1) + timedelta(hours=6 * chance.randrange(120))) for _ in range(300)]
        make(server, "t", "g varchar(9), h int, x int, tm {time}", rows)
        (window, length), count, today = chance.choice([("last-day", 1), ("last-3-days", 3), ("last-10-days", 10)]), chance.randint(1, 5), datetime(2022, 3, chance.randint(20, 24))
        write = chance.choice(["update", "update", "update", "overwrite"])
        run(project, server, item(columns, window=window, periods=count, group_fields=["g"], write=write), cron="@daily", now=today)
        expected = {} if write == "overwrite" else expected
        for end in (today - timedelta(back) for back in range(count)):
            start = end - timedelta(length)
            inside = [row for row in rows if start <= row[3] < end]
            for group in {row[:2] for row in inside}:
                values = sorted((tm, x) for *key, x, tm in inside if tuple(key) == group and x is not None)
                extremes = [pick(values, key=lambda value: value[1], default=(None, None)) for pick in [max, min]]
                totals = [len(values), sum(x for _, x in values) if values else None]
                expected[WINDOWS[window][0], str(start.date()), *group] = (*totals, *(cell for tm, x in extremes for cell in [x, tm and str(tm)]))
        assert stored(server) == bag(*(key + value for key, value in expected.items()))


RANGE = {"from": "2022-01-01 00:00:00", "to": "2022-02-01 00:00:00"}


@on("sqlite")
@pytest.mark.parametrize(
    "columns, settings, words",
    [
        ({"n": "count"}, {"periods": 0}, ["items/0/periods"]),
        ({"n": "count"}, {"periods": 6}, ["items/0/periods"]),
        ({"n": "count"}, {"time_field": None}, ["items/0/time-field"]),
        ({"n": "count"}, {"window": "last-week"}, ["items/0/window", "last-day"]),
        ({"n": "none"}, {}, ["items/0/columns"]),
        ({"n": "sum"}, {}, ["items/0/columns/0/field"]),
        ({"n": "group-field g"}, {}, ["items/0/columns/0/field", "`g`"]),
        ({"n": "sum x at"}, {}, ["items/0/columns/0/extreme-time"]),
        ({"n": "max x N"}, {}, ["items/0/columns/0/column", "`N`"]),
        ({"n": "max x at"}, {"window": "whole-table", "time_field": None}, ["items/0/time-field"]),
        ({"n": "count"}, {"write": "update", "group_fields": ["g"]}, ["items/0/columns", "`g`"]),
        ({"n": "count"}, {"write": "update", "periods": 2}, ["items/0/columns", "period-start"]),
        ({"n": "count"}, {"backfill": RANGE}, ["items/0/backfill/cron"]),
        ({"n": "count"}, {"backfill": {**RANGE, "cron": "0 2 32 * ?"}}, ["items/0/backfill/cron", "field 3, at character 5"]),
        ({"n": "count"}, {"backfill": {**RANGE, "cron": "0 0 1 6 *"}}, ["items/0/backfill/to", "no period"]),
        ({"n": "count"}, {"backfill": {**RANGE, "cron": "@daily", "from": "2022-02-29 00:00:00"}}, ["items/0/backfill/from", "2022-02-29"]),
        ({"n": "count"}, {"backfill": {**RANGE, "cron": "@daily", "from": "2000-01-01"}}, ["items/0/backfill/to", "4000"]),
        ({"n": "count"}, {"window": "calendar-month", "backfill": {"from": "2022-01-20", "to": "2022-01-10"}}, ["items/0/backfill/to"]),
    ],
)
def test_mistakes_that_a_check_finds(project, server, columns, settings, words):
    said = project.samovar("check", workflow(project, server, item(columns, **settings)), status=2).stderr
    assert [word for word in words if word not in said] == [], said


@on("sqlite")
@pytest.mark.parametrize(
    "cron, place",
    [("61 2 * * *", "field 1, at character 1"), (" 0  24 * * *", "field 2, at character 5"), ("0 0 2 1 13 ?", "field 5, at character 9"), ("0 2 * * 周一", "field 5, at character 9"), ("0 0 0 1 1 ? 1", "field 7, at character 13"), ("0 2", "2 fields")],
)
def test_a_bad_cron_says_where(project, server, cron, place):
    said = project.samovar("check", workflow(project, server, item({"n": "count"}), cron=cron), status=2).stderr
    assert "setting cron" in said and place in said


@on_all
def test_mistakes_that_the_database_shows(project, server):
    readings(server)
    make(server, "u", "n int")
    wrong = {"source-table": {"source_table": "tt"}, "target-table": {"target_table": "uu"}, "time-field": {"time_field": "x"}, "group-fields": {"group_fields": ["gg"]}, "periods": {"periods": 2}}
    items = {at: item({"n": "count"}, **settings) for at, settings in wrong.items()}
    items |= {"columns/0/column": item({"nn": "count"}), "columns/0/field": item({"n": "sum xx"}), "columns/0/extreme-time": item({"n": "max x at"})}
    said = run(project, server, *items.values(), item({"n": "count"}), status=1)
    assert [at for index, at in enumerate(items) if f"setting items/{index}/{at}" not in said] == [], said
    assert "setting connection" in run(project, server, item({"n": "count"}), database_type="VERTICA", status=1)
    assert stored(server) == bag()
