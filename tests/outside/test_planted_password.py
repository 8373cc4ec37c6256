"""A password that is given in any way is in nothing that a run says or leaves, whether it is right or wrong."""

import base64
import json
import urllib.parse

import jobs
import pytest
import servers
import web
from conftest import on, table, typed


def spellings(password):
    return [password, urllib.parse.quote(password, safe=""), json.dumps(password)[1:-1], base64.b64encode(password.encode()).decode().rstrip("=")]


@on("postgresql", "mariadb", "odbc")
@pytest.mark.parametrize("password", [servers.PASSWORD, "wr0ng p@ss/#word"])
def test_no_output_and_no_file_holds_it(project, server, password, monkeypatch):
    server.execute("create table t (id int primary key)", "insert into t values (1), (2)", "create table u (id int)")
    monkeypatch.setenv("DB_PASSWORD", password)
    connections = {"db": {"url": server.url(None), "password-env": "DB_PASSWORD"}}
    (project / "samovar.yaml").write_text(json.dumps({"connections": connections}))
    source = table(server, "input", "t", connection="${source}", incremental={"column": "id"})
    controls = {"log": {"level": "debug"}, "dirty": {}, "error_limit": {"rows": 1}, "metrics": {"connection": "db"}}
    pipeline = project.pipeline(source, {"type": "formula", "fields": {"id": "2 div (id - 1)"}}, table(server, "output", "u", connection="db"), **controls)
    days = {"time-span": {"start": "2024-01-01", "end": "2024-01-03", "step": "1 day"}}
    workflow = project.workflow({"type": "loop", "each": days, "run": pipeline}, {"type": "sql", "connection": "${source}", "sql": "select missing"})
    given, said = ["-p", f"source={server.url(password)}"], []

    def ask(*arguments):
        process = project.start(*arguments, "--verbose", stdout=-1, stderr=-1)
        said.extend(process.communicate(timeout=300))
        return process.returncode

    assert (ask("run", pipeline, *given, "--report", "first.json") == 0) == (password == servers.PASSWORD)
    assert ask("run", workflow, *given, "--report", "second.json") != 0
    for arguments in [["check", pipeline, "--json"], ["preview", pipeline, "--step", "s0"], ["run", pipeline, "--dry-run"], ["watermark", pipeline]]:
        ask(*arguments, *given)
    ask("sql", "select missing", "--connection", server.url(password))
    for run in (project / ".samovar/history").iterdir():
        for options in [[], ["--log"], ["--json"]]:
            assert ask("history", run.name, *options) == 0
    with web.serving() as (url, seen):
        request = {"type": "http-request", "url": url + "/status/401", "user": "u", "secret_env": "DB_PASSWORD"}
        assert ask("run", project.pipeline(typed({"n": "int"}, [1]), request, log={"level": "debug"})) == 1 and seen
    if server.kind != "odbc":
        address = [{"jdbcUrl": [f"jdbc:{server.family}://127.0.0.1:{server.port}/test"], "table": ["t"]}]
        reader = jobs.plugin(f"{server.family}reader", username=servers.USER, password=password, connection=address, column=["id"])
        job = jobs.job(project, reader, jobs.plugin("streamwriter", print=True))
        ask("run", job, "--report", "third.json")
        assert ask("import", job, "--to", ".", "--json") == 0
        (project / job).unlink()

    left = {file: file.read_bytes() for file in project.folder.rglob("*") if file.is_file()} | {"output": "".join(said).encode()}
    assert [(place, text) for place, data in left.items() for text in spellings(password) if text.encode() in data] == []
