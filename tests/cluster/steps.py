"""Steps and rows that the cluster's tests share."""

import itertools
import json
import uuid

IDS = itertools.count()


def fresh(stem="t"):
    return f"{stem}_{next(IDS)}_{uuid.uuid4().hex[:6]}"


def connect(project, **connections):
    (project / "samovar.yaml").write_text(json.dumps({"time-zone": "Asia/Shanghai", "connections": connections}))


def rows(fields, *values):
    return {"type": "rows", "fields": fields, "rows": [list(row) for row in values]}


def ids(*numbers):
    return rows({"id": "int"}, *([number] for number in numbers))


def output(table, **settings):
    return {"type": "hive-output", "connection": "hive", "table": table, **settings}


def load(project, source, table, status=0, **settings):
    project.pipeline(source, output(table, **settings))
    return project.run(status=status)


def read(project, table=None, status=0, **settings):
    project.pipeline({"type": "hive-input", "connection": "hive", "table": table, **settings})
    return sorted(project.rows("s0", status=status), key=repr)


def codes(report):
    return [problem["code"] for problem in report["problems"] if problem["severity"] == "error"]


def location(hive, table):
    return next(row[1].strip() for row in hive.rows(f"describe formatted {table}") if row[0].startswith("Location"))
