"""Cron expressions, firing, backfill and the history of runs."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from conftest import keys, typed

NOTE = {"type": "shell", "command": "echo ${schedule_time} >> fired"}
HOLD = {"type": "wait-for-file", "path": "go", "poll_seconds": 0.02}
EVERY_SECOND = "* * * * * ?"


def configure(project, more={}, **schedules):
    schedules = {name: {"run": "w.workflow.yaml", **keys(settings)} for name, settings in schedules.items()}
    (project / "new.yaml").write_text(json.dumps({"time-zone": "Asia/Shanghai", "schedules": schedules, **more}))
    (project / "new.yaml").replace(project / "samovar.yaml")


def backfill(project, first, last, *arguments, status=0):
    return project.samovar("backfill", "s", "--from", first, "--to", last, *arguments, status=status)


def history(project, status=None):
    """From the oldest."""
    runs = json.loads(project.samovar("history", "--json", "--rows", "all").stdout)
    return [run for run in reversed(runs) if status in (None, run["status"])]


def fired(project):
    return (project / "fired").read_text().splitlines() if (project / "fired").exists() else []


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


@contextmanager
def serving(project):
    with project.start("serve", "--port", "0", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert "127.0.0.1" in process.stdout.readline()
            yield process
        finally:
            process.terminate()


def state(project):
    return project / ".samovar/schedules/s.json"


def last_state(project):
    return json.loads(state(project).read_text().splitlines()[-1])


def past_days(project, count, **settings):
    """A daily schedule whose last time was hours ago, and that nothing has fired for `count` days. Gives their times."""
    latest = (datetime.now(UTC) - timedelta(hours=6)).replace(minute=0, second=0, microsecond=0)
    configure(project, s={"cron": f"0 {latest.hour} * * *", "time_zone": "UTC", **settings})
    with serving(project):
        until(lambda: state(project).exists() and state(project).read_text())
    state(project).write_text(json.dumps({**last_state(project), "last": (latest - timedelta(days=count)).isoformat()}))
    return [f"{latest - timedelta(days=back):%F %T}" for back in reversed(range(count))]


def has_reached(project, moment):
    return state(project).read_text().count(moment.replace(" ", "T")) > 0


@pytest.mark.parametrize("cron, last, expected", [
    ("0 2 1 * ?", "04-01", "01-01 02:00, 02-01 02:00, 03-01 02:00, 04-01 02:00"),
    ("*/20 9 * * *", "01-01", "01-01 09:00, 01-01 09:20, 01-01 09:40"),
    ("0 22-1 1 * *", "01-02", "01-01 00:00, 01-01 01:00, 01-01 22:00, 01-01 23:00"),
    ("0 0 1 nov-feb/2 *", "12-31", "01-01 00:00, 11-01 00:00"),
    ("0 0 * * 0", "01-14", "01-07 00:00, 01-14 00:00"),
    ("0 0 * * 6-7", "01-08", "01-06 00:00, 01-07 00:00"),
    ("0 0 * * 1", "01-07", "01-01 00:00"),
    ("0 0 ? * 1", "01-07", "01-07 00:00"),
    ("0 0 3 * FRI", "01-07", "01-03 00:00, 01-05 00:00"),
    ("@monthly", "02-29", "01-01 00:00, 02-01 00:00"),
    ("0 0 0 ? * 1", "01-07", "01-07 00:00"),
    ("0 0 0 ? * FRI-MON", "01-07", "01-01 00:00, 01-05 00:00, 01-06 00:00, 01-07 00:00"),
    ("0 0/30 8 1/15 * ?", "01-30", "01-01 08:00, 01-01 08:30, 01-16 08:00, 01-16 08:30"),
    ("0 15 10 L * ?", "04-30", "01-31 10:15, 02-29 10:15, 03-31 10:15, 04-30 10:15"),
    ("0 0 0 L-2 * ?", "02-29", "01-29 00:00, 02-27 00:00"),
    ("0 0 0 LW 3,6,8 ?", "12-31", "03-29 00:00, 06-28 00:00, 08-30 00:00"),
    ("0 0 0 15W 5,6,9 ?", "12-31", "05-15 00:00, 06-14 00:00, 09-16 00:00"),
    ("0 0 0 1W 6 ?", "12-31", "06-03 00:00"),
    ("0 0 0 ? * 6L", "03-31", "01-26 00:00, 02-23 00:00, 03-29 00:00"),
    ("0 0 0 ? * 6#3", "02-29", "01-19 00:00, 02-16 00:00"),
    ("0 0 0 ? * MON#5", "06-30", "01-29 00:00, 04-29 00:00"),
    ("0 0 0 29 2 ? 2020-2024", "12-31", "02-29 00:00"),
])
def test_the_times_of_an_expression(project, cron, last, expected):
    configure(project, s={"cron": cron})
    assert backfill(project, "2024-01-01", f"2024-{last}", "--dry").stdout.splitlines() == [f"2024-{time}:00" for time in expected.split(", ")]


@pytest.mark.parametrize("zone, cron, day, expected", [
    ("America/New_York", "30 2 * * *", "2024-03-10", "03:30"),
    ("America/New_York", "30 2,3 * * *", "2024-03-10", "03:30"),
    ("America/New_York", "30 1 * * *", "2024-11-03", "01:30"),
    ("America/New_York", "0 * * * *", "2024-03-10", " ".join(f"{hour:02}:00" for hour in range(24) if hour != 2)),
    ("America/New_York", "0 * * * *", "2024-11-03", " ".join(f"{hour:02}:00" for hour in [0, 1, *range(1, 24)])),
    ("America/Santiago", "0 0 * * *", "2024-09-08", "01:00"),
    ("Australia/Lord_Howe", "15 2 * * *", "2024-10-06", "02:45"),
])
def test_a_change_of_the_clocks_loses_no_time_and_doubles_none(project, zone, cron, day, expected):
    configure(project, s={"cron": cron, "time_zone": zone})
    assert backfill(project, day, day, "--dry").stdout.splitlines() == [f"{day} {time}:00" for time in expected.split()]


def test_the_next_five_times_are_on_the_schedules_clock(project):
    project.workflow(NOTE)
    configure(project, s={"cron": "0 * * * *", "time_zone": "Asia/Kathmandu"}, resting={"cron": "@daily", "enabled": False})
    before = datetime.now(UTC)
    _, listed, resting = project.samovar("schedules").stdout.splitlines()
    times = [datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Asia/Kathmandu")) for text in re.findall(r"\d{4}-\S+ [\d:]+", listed)]
    assert before < times[0] <= datetime.now(UTC) + timedelta(hours=1) and times[0].minute == 0
    assert times == [times[0] + timedelta(hours=later) for later in range(5)] and resting.endswith("off")


def test_each_wrong_schedule_is_named_with_its_cause(project):
    project.workflow(NOTE)
    crons = {"0 2 * *": "4 fields", "61 * * * *": "`61` is no minute", "0 24 * * *": "`24` is no hour", "0 0 32 * *": "`32` is no day", "0 0 1 13 *": "`13` is no month"}
    crons |= {"*/0 * * * *": "`*/0`", "0 0 * * FUN": "`FUN`", "0 0 0 ? * 0": "day of the week", "0 0 0 ? * 2#6": "`2#6`", "0 0 30 2 *": "no time to come", "0 0 0 1 1 ? 2020": "no time to come"}
    cases = [({"cron": cron}, cause) for cron, cause in crons.items()]
    cases += [({"cron": "@daily", key: value}, value) for key, value in {"time_zone": "Mars/Base", "run": "gone.workflow.yaml", "environment": "nowhere"}.items()]
    configure(project, **{f"s{index}": settings for index, (settings, _) in enumerate(cases)})
    said = project.samovar("schedules", status=2).stderr.split("error: ")[1:]
    assert [(cause, text) for index, ((_, cause), text) in enumerate(zip(cases, said, strict=True)) if cause not in text or f"schedules/s{index}" not in text] == []


def test_a_backfill_follows_the_scheduled_time(project):
    project.workflow({"type": "shell", "command": "echo ${schedule_time} ${bizdate} ${month} ${place} >> fired"})
    settings = {"cron": "0 22 1 * ?", "time_zone": "America/New_York", "parameters": {"month": "${bizdate:yyyy-MM}"}, "environment": "live"}
    configure(project, {"environments": {name: {"variables": {"place": name}} for name in ["live", "trial"]}}, s=settings)
    assert "own `environment`" in backfill(project, "2024-03-01", "2024-04-01", "--env", "trial", status=2).stderr
    assert "before the first" in backfill(project, "2024-04-01", "2024-03-01", status=2).stderr
    backfill(project, "2024-03-01", "2024-04-01")
    assert fired(project) == ["2024-03-01 22:00:00 20240229 2024-02 live", "2024-04-01 22:00:00 20240331 2024-03 live"]
    assert [run["scheduled"] for run in history(project)] == ["2024-03-02T03:00:00Z", "2024-04-02T02:00:00Z"]
    assert backfill(project, "2024-02-01", "2024-05-01", "--dry").stdout == "2024-02-01 22:00:00\n2024-05-01 22:00:00\n"
    assert "no time left" in backfill(project, "2099-01-01", "2099-12-31").stderr


def test_a_backfill_ends_at_a_failure_and_the_next_goes_on_there(project):
    project.workflow(NOTE, {"type": "shell", "command": "test ${bizdate} != 20240101 || test -e mended"})
    configure(project, s={"cron": "@daily"})
    backfill(project, "2024-01-01", "2024-01-03", status=1)
    assert [run["status"] for run in history(project)] == ["done", "failed"]
    (project / "mended").touch()
    backfill(project, "2024-01-01", "2024-01-03")
    assert fired(project) == [f"2024-01-0{day} 00:00:00" for day in [1, 2, 3]] and [run["status"] for run in history(project)] == ["done"] * 3


def test_a_backfill_of_a_pipeline_keeps_its_metrics(project):
    run = project.pipeline({"type": "csv-input", "path": "${bizdate}.csv"}, {"type": "csv-output", "path": "out/${bizdate}.csv"})
    configure(project, s={"cron": "@daily", "run": run})
    (project / "20240101.csv").write_text("n\n1\n")
    backfill(project, "2024-01-02", "2024-01-03", status=2)
    assert "20240102.csv" in project.samovar("history", history(project, "invalid")[0]["id"]).stdout
    (project / "20240102.csv").write_text("n\n1\n2,3\n" + "4\n" * 9)
    backfill(project, "2024-01-02", "2024-01-03", status=1)
    (project / "20240102.csv").write_text("n\n1\n2\n")
    backfill(project, "2024-01-02", "2024-01-03")
    assert [run["steps"][1]["rows_out"] for run in history(project, "done")] == [1, 2] and (project / "out/20240102.csv").read_text() == "n\n1\n2\n"


def test_a_schedule_has_one_backfill_at_a_time(project):
    project.workflow(NOTE, HOLD)
    configure(project, s={"cron": "@daily"})
    with project.start("backfill", "s", "--from", "2024-01-01", "--to", "2024-01-02") as first:
        try:
            until(lambda: fired(project))
            assert "under way" in backfill(project, "2024-01-01", "2024-01-02", status=2).stderr
        finally:
            (project / "go").touch()
    assert first.returncode == 0 and len(fired(project)) == 2


def test_two_servers_fire_each_time_once(project):
    project.workflow(NOTE)
    configure(project, s={"cron": EVERY_SECOND, "missed": "all"}, resting={"cron": EVERY_SECOND, "enabled": False})
    with serving(project):
        with serving(project):
            until(lambda: len(fired(project)) >= 3)
        count = len(fired(project))
        until(lambda: len(fired(project)) > count)
    times = [datetime.fromisoformat(run["scheduled"]) for run in history(project)]
    assert times == [times[0] + timedelta(seconds=later) for later in range(len(times))] and len(set(fired(project))) == len(fired(project))


@pytest.mark.parametrize("missed, overlap, ran, skipped", [("skip", "wait", 0, 3), ("once", "wait", 1, 2), ("all", "skip", 3, 0), ("all", "allow", 3, 0)])
def test_missed_times(project, missed, overlap, ran, skipped):
    project.workflow({"type": "shell", "command": "mkdir alone; sleep 0.3; rmdir alone"}, NOTE)
    times = past_days(project, 3, missed=missed, overlap=overlap)
    with serving(project):
        until(lambda: has_reached(project, times[-1]) and not history(project, "running"))
    assert fired(project) == times[3 - ran:]
    reasons = [project.samovar("history", run["id"]).stdout for run in history(project, "skipped")]
    assert [f"from {times[0]} to {times[skipped - 1]}" in reason for reason in reasons] == [True] * (skipped > 0)


def test_a_missed_time_that_was_backfilled_is_not_fired(project):
    project.workflow(NOTE)
    times = past_days(project, 2, missed="all")
    backfill(project, times[0][:10], times[0][:10])
    with serving(project):
        until(lambda: times[1] in fired(project))
    assert fired(project) == times


def test_a_time_that_is_made_up_during_a_backfill_runs_once(project):
    project.workflow(NOTE, HOLD)
    times = past_days(project, 2, missed="all")
    with project.start("backfill", "s", "--from", times[0][:10], "--to", times[1][:10], stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: fired(project))
            with serving(project):
                until(lambda: times[1] in fired(project))
                (project / "go").touch()
                assert process.wait() == 0
        finally:
            (project / "go").touch()
    assert fired(project) == times


def test_overlap(project):
    project.workflow(HOLD)
    configure(project, **{rule: {"cron": EVERY_SECOND, "overlap": rule} for rule in ["skip", "wait", "allow"]})
    of = lambda rule, status=None: [run["status"] for run in history(project, status) if run["schedule"] == rule]
    with serving(project):
        until(lambda: len(of("allow", "running")) >= 3 and of("skip", "skipped"))
        assert of("skip", "running") == of("wait") == ["running"]
        (project / "go").touch()
        until(lambda: len(of("wait", "done")) >= 2)


def test_a_time_that_waits_is_not_missed(project):
    project.workflow(NOTE, HOLD)
    configure(project, s={"cron": EVERY_SECOND, "missed": "skip"})
    with serving(project):
        until(lambda: fired(project) and "waiting" in state(project).read_text())
    waited = last_state(project)
    state(project).unlink()
    times = past_days(project, 1, missed="skip")
    assert waited["waiting"] > waited["last"]
    state(project).write_text(json.dumps({**last_state(project), "waiting": times[0].replace(" ", "T") + "Z"}))
    with serving(project):
        until(lambda: has_reached(project, times[0]) and times[0] in fired(project))
    assert history(project, "skipped") == []


def test_a_server_follows_the_project_file_and_outlives_wrong_schedules(project):
    project.workflow(NOTE)
    with serving(project) as process:
        configure(project, wrong={"cron": "soon"}, lost={"cron": EVERY_SECOND, "run": "gone.workflow.yaml"}, s={"cron": EVERY_SECOND})
        until(lambda: fired(project))
        process.terminate()
        assert process.stderr.read().count("not a cron expression") == 1
    assert "gone.workflow.yaml" in project.samovar("history", history(project, "invalid")[0]["id"]).stdout


def test_the_history_survives_a_kill(project):
    project.workflow({"type": "log", "message": "loading ${bizdate}"}, NOTE, {**HOLD, "name": "hold"})
    times = past_days(project, 1)
    with serving(project) as process:
        until(lambda: fired(project) and "hold#1" in project.samovar("history", history(project)[0]["id"]).stdout)
        process.kill()
    (project / "go").touch()
    with serving(project):
        [run] = history(project, "interrupted")
        assert f"loading {run['parameters']['bizdate']}" in project.samovar("history", run["id"], "--log").stdout
        project.samovar("resume", run["id"])
    assert fired(project) == times and re.search(rf"{run['id']} +w.workflow.yaml +done .* s ", project.samovar("history").stdout)
    assert "no run" in project.samovar("history", "../history", status=2).stderr


def test_the_history_is_pruned_by_count_and_by_age(project):
    configure(project, {"history": {"runs": 3, "days": 30}})
    project.samovar("run", project.workflow({"type": "abort"}), status=1)
    project.pipeline(typed({"n": "int"}, ["${n}"]), {"type": "csv-output", "path": "${n}.csv"})
    for n in range(5):
        project.run("-p", f"n={n}")
    kept = lambda: [run["parameters"].get("n", run["status"]) for run in history(project)]
    assert kept() == ["failed", "2", "3", "4"]

    configure(project, {"history": {"days": 30}})
    for folder, days in zip(sorted(project.folder.glob(".samovar/history/*")), [32, 31, 28]):
        folder.rename(folder.with_name(f"{datetime.now(UTC) - timedelta(days=days):%Y%m%d}{folder.name[8:]}"))
    project.run("-p", "n=5")
    assert kept() == ["3", "4", "5"] and len(list(project.folder.glob(".samovar/history/*"))) == 3
