"""Which actions run, and what they pass on."""

import re
import signal
import subprocess

import pytest
from conftest import typed

FAILS = {"type": "script", "code": "throw new Error('no luck')"}


def say(word, after=None, **more):
    return {"type": "log", "message": f"<<{word}>>", "after": after, **more}


def said(project, *actions, status=0, **more):
    return re.findall("<<(.*?)>>", project.samovar("run", project.workflow(*actions, **more), status=status).stderr, re.S)


@pytest.mark.parametrize("first, words, status", [({"type": "wait", "seconds": 0}, ["always", "success"], 0), (FAILS, ["always", "failure"], 1)])
def test_hops_follow_the_outcome(project, first, words, status):
    assert sorted(said(project, first, *(say(port, f"a0.{port}") for port in ["success", "failure", "always"]), status=status)) == words


def test_success_forgives_a_failure(project):
    (error,) = said(project, FAILS, say("${error}", "a0.failure"), {"type": "success"})
    assert "no luck" in error


def test_branches_run_at_once_and_join(project):
    def meet(name, other):
        return [{"type": "files", "operation": "write", "path": name, "text": "", "after": []}, {"type": "wait-for-file", "name": name, "path": other, "poll_seconds": 0.05, "timeout_seconds": 30}]

    assert said(project, *meet("left", "right"), *meet("right", "left"), say("joined", ["left", "right"])) == ["joined"]


@pytest.mark.parametrize("when, words", [("all", []), ("any", ["joined"])])
def test_a_join_after_a_failure(project, when, words):
    assert said(project, FAILS, {"type": "wait", "seconds": 0, "after": []}, say("joined", ["a0", "a1"], when=when), status=1) == words


def test_the_branches_of_a_condition_meet(project):
    actions = [{"type": "condition", "condition": "1 > 2"}, say("yes"), say("no", "a0.failure"), say("end", ["a1", "a2"])]
    assert said(project, *actions) == ["no", "end"]


def test_a_hop_back_has_a_limit(project):
    count = {"type": "script", "code": "parent_job.setVariable('i', Number(parent_job.getVariable('i')) + 1); true"}
    actions = [{"type": "set-variables", "variables": {"i": "0"}}, {"type": "condition", "condition": "${i} < 3", "after": ["a0", "a3"]}, count, say("${i}"), say("end", "a1.failure")]
    assert said(project, *actions) == ["1", "2", "3", "end"]
    assert "max-rounds" in project.samovar("run", project.workflow(*actions, max_rounds=2), status=1).stderr


def test_the_schedules_time_is_known_to_check(project):
    assert "error" not in project.samovar("check", project.workflow(say("${schedule_time:HH}"))).stderr


def test_a_cycle_needs_a_condition(project):
    assert "a1" in project.samovar("check", project.workflow(say(0), say(1, ["a0", "a2"]), say(2)), status=2).stderr


@pytest.mark.parametrize("times, status", [(1, 1), (2, 0)])
def test_retries(project, times, status):
    third = {"type": "shell", "command": "echo >> tries; test $(wc -l < tries) = 3", "retry": {"times": times, "wait-seconds": 0.01}}
    project.samovar("run", project.workflow(third), status=status)
    assert (project / "tries").read_text() == "\n" * (times + 1)


def test_a_time_out_is_a_failure(project):
    assert said(project, {"type": "wait", "seconds": 500, "timeout_seconds": 0.1}, say("late", "a0.failure"), status=1) == ["late"]


def test_abort_stops_the_other_branches(project):
    assert said(project, {"type": "wait", "seconds": 500}, say("never"), {"type": "abort", "after": []}, status=1) == []


def test_stop_and_resume(project):
    workflow = project.workflow(say("once"), {"type": "wait-for-file", "path": "go", "poll_seconds": 0.05}, say("end"))
    process = project.start("run", workflow, stderr=subprocess.PIPE)
    next(line for line in process.stderr if "<<once>>" in line)
    process.send_signal(signal.SIGTERM)
    assert process.wait() != 0
    (project / "go").touch()
    assert re.findall("<<(.*?)>>", project.samovar("run", workflow, "--resume").stderr)[-1:] == ["end"]


def test_rows_and_variables_pass_through_a_called_workflow(project):
    fields = {"d": "decimal(30,2)", "t": "timestamp", "s": "string"}
    rows = [["1234567890123456789012.34", "2024-02-29 01:02:03.000004", ""], [None, None, None]]
    project.pipeline(typed(fields, *rows), {"type": "result-output"}, {"type": "group", "from": "s0", "fields": {"n": "count(*)"}}, {"type": "set-variables"})
    (project / "p.pipeline.yaml").rename(project / "first.pipeline.yaml")
    inner = project.workflow({"type": "pipeline", "run": "first.pipeline.yaml"}, name="inner")
    project.pipeline({"type": "result-input", "fields": fields}, {"type": "get-variables", "fields": {"n": "int"}}, {"type": "csv-output", "path": "out.csv"})
    project.samovar("run", project.workflow({"type": "workflow", "run": inner}, {"type": "pipeline", "run": "p.pipeline.yaml"}))
    assert (project / "out.csv").read_text().splitlines() == ["d,t,s,n", '1234567890123456789012.34,2024-02-29 01:02:03.000004,"",2', ",,,2"]


def test_mistakes_are_found_before_anything_runs(project):
    project.pipeline(typed({"n": "int"}, ["${month}"]), parameters={"month": {"default": "1"}})
    mark = {"type": "files", "operation": "write", "path": "ran", "text": ""}
    for action, word in [({"type": "pipeline", "run": "p.pipeline.yaml", "parameters": {"mnth": "2"}}, "month"), ({"type": "pipline"}, "pipeline"), (say(0, "a9"), "a9")]:
        assert word in project.samovar("run", project.workflow(mark, action), status=2).stderr
    assert not (project / "ran").exists()


def test_a_workflow_that_calls_itself_ends(project):
    assert "32" in project.samovar("run", project.workflow({"type": "workflow", "run": "w.workflow.yaml"}), status=1).stderr
