"""Random loads of a Hudi table, set against a list of rows that follows docs/hudi.md."""

import collections
import random

import pyarrow as pa
import pytest
from hudi_tables import create, hoodie, of_each_kind, pending, stored, tuples, update
from warehouse import load, output, source

DELETED = "_hoodie_is_deleted"
SCHEMA = pa.schema({"id": pa.int64(), "ts": pa.int32(), "a": pa.string(), "b": pa.int64(), "city": pa.string(), DELETED: pa.bool_()})
COLUMNS = "id ts a b city"
UPKEEP = {"compact.inline.max.delta.commits": 3, "cleaner.commits.retained": 1, "keep.min.commits": 2, "keep.max.commits": 4}


def updated(table, rows, identity, is_ordered):
    """`rows` lack the columns that no field fills."""
    rank = lambda row: row["ts"] if is_ordered else 0
    newest, known = {}, collections.defaultdict(list)
    for row in rows:
        if rank(row) >= rank(newest.get(identity(row), row)):
            newest[identity(row)] = row
    for row in table:
        known[identity(row)].append(row)
    for key, row in newest.items():
        old = max(known[key], key=rank, default=None)
        if old and rank(old) > rank(row):
            known[key] = [old]
        else:
            known[key] = [] if row[DELETED] else [(old or {}) | row]
    return [row for rows in known.values() for row in rows]


@of_each_kind
@pytest.mark.parametrize("index, is_ordered, size, turns", [("bloom", True, 40, 12), ("global-bloom", False, 40, 12), ("bloom", False, 4000, 6), ("global-bloom", True, 4000, 6)])
def test_random_loads(project, kind, index, is_ordered, size, turns):
    rng, table = random.Random(f"{kind} {index} {size}"), []
    identity = lambda row: (row["id"], row["city"] if index == "bloom" else None)
    sizes = {"parquet.max.file.size": size * 10 + 2000, "parquet.small.file.limit": size * 8 + 8000}
    made = create(kind, ordering="ts" if is_ordered else None, properties=hoodie(UPKEEP | sizes))
    for turn in range(turns):
        way = rng.choice(["update"] * 6 + ["append", "append", "overwrite"])
        unfilled = rng.choice([[], [], ["a"], ["a", "b"]]) if turn else []
        cities, deletes = rng.choice(["x", "xy", "xyz", "xyz"]), rng.choice([0, 0, 0.3]) if way == "update" else 0
        new = lambda: {"id": rng.randrange(size), "ts": rng.randrange(-2, 3 + turn), "a": rng.choice([None, f"茶{turn}"]), "b": rng.getrandbits(40), "city": rng.choice(cities), DELETED: rng.random() < deletes}
        rows = [new() for _ in range(rng.choice([size // 8, size]))]
        if way == "update" and rng.random() < 0.4:
            # Only a load with no new key leaves its rows in logs.
            rows = [row | {"id": old["id"], "city": old["city"]} for row, old in zip(rows, rng.choices(table or rows, k=len(rows)))]
        rows = [{name: value for name, value in row.items() if name not in unfilled} for row in rows]
        if way == "update":
            table = updated(table, rows, identity, is_ordered)
        else:
            # Which of two stored rows with one key is the later is not promised, so no key is stored twice.
            free = {identity(row): row for row in rows}
            replaced = {row["city"] for row in rows if way == "overwrite"}
            taken = {identity(row) for row in table if index != "bloom" or row["city"] not in replaced}
            rows = [row for key, row in free.items() if key not in taken]
            replaced &= {row["city"] for row in rows}
            table = [row for row in table if row["city"] not in replaced] + rows
        fields = pa.schema(field for field in SCHEMA if field.name not in unfilled)
        bulk = None if way == "update" else rng.choice([None, False])
        project.pipeline(source(project, pa.Table.from_pylist(rows, fields)), output(create=made, partition="city", load=way, index=index, bulk_insert=bulk))
        project.run("--memory", "1M")
        assert stored(project, COLUMNS) == tuples(pa.Table.from_pylist(table, SCHEMA), COLUMNS), f"turn {turn}: {way}"
    assert not pending(project) and project.leftovers() == []


@of_each_kind
@pytest.mark.parametrize("index", ["bloom", "global-bloom"])
def test_an_update_leaves_one_row_of_a_key_that_appends_have_stored_often(project, kind, index):
    for ts in [[1, 5, 1, 1, 1, 1], [2, 3, 2, 2, 2, 2]]:
        load(project, {"id": [1, 1, 2, 2, 3, 4], "ts": ts, "city": list("aaaaaa"), DELETED: [False] * 6}, create=create(kind, ordering="ts"), partition="city")
    update(project, {"id": [1, 2, 3], "ts": [4, 4, 4], "city": list("aaa"), DELETED: [False, False, True]}, partition="city", index=index)
    assert stored(project, "id ts") == [(1, 5), (2, 4), (4, 1), (4, 2)]
