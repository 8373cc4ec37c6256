"""Kettle's transformations, from Python's values. A list repeats its tag, and True is `Y`."""

import json
from xml.sax.saxutils import escape


def xml(tag, value):
    if isinstance(value, list):
        return "".join(xml(tag, item) for item in value)
    if isinstance(value, dict):
        return f"<{tag}>{''.join(xml(*pair) for pair in value.items())}</{tag}>\n"
    return f"<{tag}>{'NY'[value] if isinstance(value, bool) else escape('' if value is None else str(value))}</{tag}>"


def fields(*items):
    return {"field": list(items)}


def grid(types, *rows, name="in"):
    """A type may be followed by a space and a mask."""
    declared = [dict(zip(["name", "type", "format"], [field, *kind.split(" ", 1)])) for field, kind in types.items()]
    return {"name": name, "type": "DataGrid", "fields": fields(*declared), "data": {"line": [{"item": list(row)} for row in rows]}}


def transformation(project, *steps, hops=None, **more):
    """Without `hops`, each step follows the one before. The last is `out`, unless it has a name."""
    steps = [{"name": "out" if step is steps[-1] else f"step {place}", **step} for place, step in enumerate(steps)]
    names = [step["name"] for step in steps]
    order = [{"from": start, "to": end, "enabled": True} for start, end in hops or zip(names, names[1:])]
    (project / "t.ktr").write_text(xml("transformation", {**more, "order": {"hop": order}, "step": steps}))
    return "t.ktr"


def rows(project, step="out", *arguments):
    lines = project.samovar("preview", "t.ktr", "--step", step, "--rows", "all", "--format", "jsonl", *arguments).stdout.splitlines()
    return [tuple(json.loads(line).values()) for line in lines]
