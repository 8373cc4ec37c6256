"""Exit statuses, output, signals and crashes."""

import json
import os
import pty
import random
import resource
import signal
import subprocess
import time

import duckdb

ROWS = {"type": "rows", "fields": {"n": "int", "at": "timestamp", "s": "string"}, "rows": [[1, "2024-01-02 03:04:05", "\x1b[2J"], [0, None, ""]]}
OUTPUT = {"type": "csv-output", "path": "out.csv"}


def report(project):
    return json.loads((project / "report.json").read_text())


def test_exit_statuses_and_reports(project):
    for formula, status, name in [("n + 1", 0, "done"), ("1 / n", 1, "failed"), ("m", 2, "invalid")]:
        done = project.samovar("run", project.pipeline(ROWS, {"type": "formula", "fields": {"x": formula}}, OUTPUT), "--report", "report.json", status=status)
        assert (report(project)["status"], done.stdout) == (name, "")
        assert (project / "out.csv").read_text().splitlines()[2] == '0,,"",1'
    assert "Cannot read missing.pipeline.yaml" in project.samovar("run", "missing.pipeline.yaml", status=2).stderr
    assert "512M" in project.samovar("run", "p.pipeline.yaml", "--memory", "lots", status=2).stderr


def test_check_points_into_the_document_and_changes_nothing(project):
    (project / "p.pipeline.yaml").write_text("version: 1\nsteps:\n  - { name: a, type: rows, fields: { amount: int } }\n  - name: b\n    type: filter\n    from: a\n    condition: amout > 1\n")
    [problem] = json.loads(project.samovar("check", "p.pipeline.yaml", "--json", status=2).stdout)["problems"]
    assert [problem[key] for key in ["code", "step", "line", "suggestion"]] == ["UNKNOWN_FIELD", "b", 7, "amount"]
    assert "字段 `amout` 不存在" in project.samovar("check", "p.pipeline.yaml", "--language", "zh", status=2).stderr
    assert sorted(os.listdir(project.folder)) == ["p.pipeline.yaml", "samovar.yaml"]


def test_preview_and_sql_formats(project):
    document = project.pipeline(ROWS, {"type": "hive-output", "table": "ods.t", "create": {}})
    preview = lambda *more: project.samovar("preview", document, "--step", "s1", *more).stdout
    assert preview("--format", "jsonl", "--rows", "1") == '{"n":1,"at":"2024-01-02T03:04:05","s":"\\u001b[2J"}\n'
    assert "NULL" in preview() and "\x1b" not in preview()
    assert not (project / "warehouse").exists()
    project.samovar("run", document)
    assert project.samovar("sql", "select n, '${x}' as x from ODS.T where s = ''", "--format", "csv").stdout == "n,x\n0,${x}\n"
    assert "`ods.t`?" in project.samovar("sql", "select * from ods.tt", status=2).stderr


def endless(project):
    numbers = {"type": "rows", "fields": {"n": "int"}, "rows": [[n] for n in range(1000)]}
    return project.pipeline(numbers, {"type": "sql", "sql": "select a.n + b.n + c.n as n from s0 a, s0 b, s0 c"}, OUTPUT)


def test_a_terminal_shows_live_counts_and_ctrl_c_stops(project):
    (project / "out.csv").write_text("old")
    ours, theirs = pty.openpty()
    process = project.start("run", endless(project), "--report", "report.json", stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while shown.count(b"rows/s") < 2 or b"running" not in shown:
        shown += os.read(ours, 4096)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    assert (report(project)["status"], (project / "out.csv").read_text(), project.leftovers()) == ("cancelled", "old", [])


def test_a_write_that_fails_leaves_the_old_file(project):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    (project / "out.csv").write_text("old")
    process = project.start("run", endless(project), stderr=subprocess.PIPE, preexec_fn=limit_file_size)
    assert "Cannot write" in process.communicate(timeout=120)[1]
    assert (process.returncode, (project / "out.csv").read_text(), project.leftovers()) == (1, "old", [])


def test_after_kill_9_the_targets_are_all_old_or_all_new(project):
    source = {"type": "rows", "fields": {"run": "int", "part": "int"}, "rows": [["${run}", part] for part in range(60)]}
    table = {"type": "hive-output", "table": "ods.t", "create": {}, "partition": "part", "load": "overwrite"}
    document = project.pipeline(source, table, {**OUTPUT, "from": "s0"})
    project.samovar("run", document, "-p", "run=0")
    rng, published, interrupted = random.Random(1), 0, 0
    for run in range(1, 25):
        watched = project / f"warehouse/ods.db/t/part={rng.randrange(20)}"
        first = watched.stat().st_ino
        process = project.start("run", document, "-p", f"run={run}", stderr=subprocess.DEVNULL)

        # Odd runs die once something is staged, even ones once the commit has reached a partition.
        def has_reached_its_moment():
            try:
                return any(project.folder.glob(".samovar-*")) if run % 2 else watched.stat().st_ino != first
            except FileNotFoundError:
                return True

        while process.poll() is None and not has_reached_its_moment():
            pass
        time.sleep(rng.random() / 50 if run % 2 else 0)
        process.kill()
        process.wait()
        interrupted += bool(project.leftovers())

        assert project.samovar("sql", "select count(*) as n from ods.t", "--format", "csv").stdout == "n\n60\n"
        [(now,)] = duckdb.sql(f"select run from '{project / 'warehouse/ods.db/t/*/*'}.parquet' union select run from '{project / 'out.csv'}'").fetchall()
        assert now == run or (now == published and run % 2)
        assert project.leftovers() == []
        published = now
    assert interrupted > 0


def test_a_read_only_target_stops_the_commit_before_it_starts(project):
    (project / "out.csv").write_text("old")
    (project / "out.csv").chmod(0o444)
    document = project.pipeline(ROWS, {"type": "hive-output", "table": "t", "create": {}}, {**OUTPUT, "from": "s0"})
    assert "read-only" in project.samovar("run", document, status=1).stderr
    assert ((project / "out.csv").read_text(), (project / "warehouse").exists(), project.leftovers()) == ("old", False, [])
