"""Seeded Arrow tables of every type and of many shapes, and a comparison that sees NaN and -0.0."""

import datetime as dt
import itertools
import math
import random
from decimal import Decimal

import pyarrow as pa

TIME, INSTANT = pa.timestamp("us"), pa.timestamp("us", "UTC")
FLAT = {
    "flag": pa.bool_(), "tiny": pa.int8(), "small": pa.int16(), "medium": pa.int32(), "big": pa.int64(), "single": pa.float32(), "twice": pa.float64(),
    "d1": pa.decimal128(1, 0), "d9": pa.decimal128(9, 2), "d18": pa.decimal128(18, 18), "d19": pa.decimal128(19, 4), "d38": pa.decimal128(38, 0),
    "d38_10": pa.decimal128(38, 10), "words": pa.string(), "bytes": pa.binary(), "day": pa.date32(), "moment": TIME, "instant": INSTANT,
}
NESTED = {
    "list": pa.list_(pa.int32()),
    "lists": pa.list_(pa.list_(pa.string())),
    "pairs": pa.map_(pa.string(), pa.float64()),
    "record": pa.struct({"a": pa.bool_(), "b": pa.struct({"c": TIME, "d": pa.decimal128(20, 3), "e": pa.binary()})}),
    "deep": pa.map_(pa.int64(), pa.list_(pa.struct({"day": pa.date32(), "at": INSTANT, "tags": pa.map_(pa.string(), pa.int16())}))),
}
EVERY_YEAR = (dt.datetime.min, dt.datetime.max)
# pyarrow holds ORC's times as 64 bits of nanoseconds.
NANOSECOND_YEARS = (dt.datetime(1678, 1, 1), dt.datetime(2261, 12, 31))


def edges(kind, years=EVERY_YEAR):
    if pa.types.is_integer(kind):
        return [-(2 ** (kind.bit_width - 1)), 2 ** (kind.bit_width - 1) - 1, 0, -1]
    if pa.types.is_floating(kind):
        return [math.nan, math.inf, -math.inf, -0.0, 0.0, 0.1, *([3.4028234e38, 1e-45] if kind == pa.float32() else [1.7976931348623157e308, 5e-324])]
    if pa.types.is_decimal(kind):
        return [Decimal(f"{digits}e-{kind.scale}") for digits in [10**kind.precision - 1, 1 - 10**kind.precision, 0, -1]]
    if pa.types.is_timestamp(kind):
        # Around the epochs of Unix and of ORC, and in an hour that Shanghai skipped and one that it had twice.
        times = ["1969-12-31 23:59:58.999999", "1969-12-31 23:59:59", "1969-12-31 23:59:59.000999", "1970-01-01 00:00:00.000001", "1899-12-31 23:59:59.5", "1960-01-01 00:00:00.001"]
        times += ["2014-12-31 23:59:59.999", "2015-01-01", "1988-04-17 02:30:00", "1988-09-11 01:30:00"]
        return [*years, *map(dt.datetime.fromisoformat, times)]
    return {
        pa.bool_(): [True, False],
        pa.string(): ["", " ", "null", "NULL", "茶 🫖", "a\0b", "\U0010ffff", "长" * 3000],
        pa.binary(): [b"", b"\0", bytes(range(256))],
        pa.date32(): [dt.date.min, dt.date.max, dt.date(1582, 10, 10), dt.date(1969, 12, 31)],
    }.get(kind, [])


def value(rng, kind, years=EVERY_YEAR):
    """Never NULL itself, though what it holds may be."""
    inner = lambda kind: None if rng.random() < 0.2 else value(rng, kind, years)
    if pa.types.is_struct(kind):
        return {field.name: inner(field.type) for field in kind}
    if pa.types.is_map(kind):
        return list({value(rng, kind.key_type, years): inner(kind.item_type) for _ in range(rng.randrange(4))}.items())
    if pa.types.is_list(kind):
        return [inner(kind.value_type) for _ in range(rng.randrange(4))]
    if pa.types.is_integer(kind):
        return rng.getrandbits(kind.bit_width) - 2 ** (kind.bit_width - 1) >> rng.choice([0, rng.randrange(kind.bit_width)])
    if pa.types.is_floating(kind):
        return rng.uniform(-1, 1) * 10 ** rng.randrange(-20, 20)
    if pa.types.is_decimal(kind):
        size = 10 ** rng.randint(1, kind.precision)
        return Decimal(f"{rng.randrange(1 - size, size)}e-{kind.scale}")
    if pa.types.is_timestamp(kind):
        return (years[0] + (years[1] - years[0]) * rng.random()).replace(microsecond=int(str(rng.randrange(10**6))[: rng.randint(1, 6)].ljust(6, "0")))
    if kind == pa.date32():
        return dt.date.fromordinal(rng.randint(1, dt.date.max.toordinal()))
    if kind == pa.string():
        return "".join(rng.choices("az 茶🫖", k=rng.randrange(12)))
    return rng.randbytes(rng.randrange(9)) if kind == pa.binary() else rng.random() < 0.5


def every_type(rows=300, years=EVERY_YEAR, kinds=FLAT | NESTED):
    """`id` counts the rows, and each other column starts with its type's edges."""
    rng = random.Random(rows)
    more = lambda kind: (None if rng.random() < 0.15 else value(rng, kind, years) for _ in itertools.count())
    columns = {name: pa.array(itertools.islice(itertools.chain(edges(kind, years), more(kind)), rows), kind) for name, kind in kinds.items()}
    return pa.table({"id": pa.array(range(rows), pa.int64()), **columns})


def any_type(rng, depth=2):
    inner = lambda: any_type(rng, depth - 1)
    nested = [lambda: pa.list_(inner()), lambda: pa.map_(rng.choice([pa.string(), pa.int32()]), inner()), lambda: pa.struct({name: inner() for name in "abc"[: rng.randint(1, 3)]})]
    return rng.choice(nested)() if depth and rng.random() < 0.3 else rng.choice(list(FLAT.values()))


def runs(rng, rows, run):
    """`run(length)` after `run(length)`, with the lengths at which run-length encodings change their form."""
    lengths = (rng.choice([1, 1, 2, 3, 4, 9, 10, 11, 127, 130, 131, 511, 512, 513, 1100]) for _ in itertools.count())
    return list(itertools.islice(itertools.chain.from_iterable(map(run, lengths)), rows))


def integers(rng, rows, bits=64):
    """Stretches that are constant, evenly or unevenly rising or falling, narrow with outliers, or of the whole range."""
    half = 2 ** (bits - 1)

    def run(length):
        first, width = rng.choice([0, -half, half - 1, rng.randrange(-half, half)]), rng.randint(1, bits)
        sign, step = rng.choice([1, -1]), rng.getrandbits(width)
        shapes = [
            [first] * length,
            (first + sign * step * place for place in range(length)),
            itertools.accumulate((sign * rng.getrandbits(width) for _ in range(length - 1)), initial=first),
            (first + rng.getrandbits(width if rng.random() < 0.02 else 3) for _ in range(length)),
            (sign * rng.getrandbits(width) for _ in range(length)),
            (rng.choice([-half, half - 1]) for _ in range(length)),
        ]
        return [(number + half) % (2 * half) - half for number in rng.choice(shapes)]

    return runs(rng, rows, run)


def shaped(rng, kind, rows, years=EVERY_YEAR):
    """A column of few or many values, in some order, with NULLs nowhere, here and there, in stretches, or everywhere."""
    if pa.types.is_integer(kind):
        pool, places = pa.array(integers(rng, rows, kind.bit_width), kind), list(range(rows))
    else:
        count = min(rows, rng.choice([1, 3, 300, 1000 if pa.types.is_nested(kind) else 12_000]))
        pool = pa.array([value(rng, kind, years) for _ in range(count)], kind)
        places = rng.choices(range(count), k=rows) if rng.random() < 0.6 else runs(rng, rows, lambda length: [rng.randrange(count)] * length)
        if not pa.types.is_nested(kind) and rng.random() < 0.4:
            pool, places = pool.sort(), sorted(places, reverse=rng.random() < 0.5)
    nulls = rng.choice(["none", "none", "none", "scattered", "scattered", "stretches", "stretches", "last", "all"])
    gaps = runs(rng, rows, lambda length: [rng.random() < 0.5] * length) if nulls == "stretches" else rng.choices([True, False], [1, 9], k=rows)
    mask = {"none": [False] * rows, "last": [False] * (rows - 1) + [True], "all": [True] * rows}.get(nulls, gaps)
    return pool.take(pa.array([None if is_null else place for place, is_null in zip(places, mask)], pa.int32()))


def assert_same(found, expected):
    """Of the same names and values. The types need only convert without loss."""
    shapes = [(table.column_names, table.num_rows) for table in (found, expected)]
    assert shapes[0] == shapes[1], shapes
    for name, ours, theirs in zip(found.column_names, found.columns, expected.columns):
        ours = ours.cast(theirs.type)
        if not ours.equals(theirs) or (len(ours) < 1000 and any(word in str(ours.type) for word in ["float", "double"])):
            for row, pair in enumerate(zip(map(repr, ours.to_pylist()), map(repr, theirs.to_pylist()))):
                assert pair[0] == pair[1], f"{name}, row {row}: {pair[0][:300]} is not {pair[1][:300]}"
