"""Kettle's jobs take the ways that they take there."""

import json

import pytest
from ktr import fields, grid, transformation, xml

HERE = "${Internal.Entry.Current.Directory}"


def job(project, entries, *hops, name="j.kjb", **more):
    """`entries` by name. A hop is `from to`, and then `N` if it is taken on failure or `U` if it always is."""
    entries = [{"name": name, **entry} for name, entry in {"start": {"type": "SPECIAL", "start": True}, **entries}.items()]
    hops = [dict(zip(["from", "to", "when"], hop.split())) for hop in hops]
    hops = [{"enabled": True, "evaluation": hop.get("when") != "N", "unconditional": hop.pop("when", "") == "U", **hop} for hop in hops]
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_text(xml("job", {**more, "entries": {"entry": entries}, "hops": {"hop": hops}}))
    return name


def shell(script):
    return {"type": "SHELL", "insertScript": True, "script": script}


def mark(word):
    return shell(f"echo {word} >> marks")


def marks(project):
    return (project / "marks").read_text().split() if (project / "marks").exists() else []


def call(kind, file, **more):
    return {"type": kind, "specification_method": "filename", "filename": f"{HERE}/{file}", **more}


def setting(scope="JVM", **values):
    return {"type": "SET_VARIABLES", "replacevars": True, "fields": fields(*({"variable_name": name, "variable_value": value, "variable_type": scope} for name, value in values.items()))}


def below(variable, bound):
    return {"type": "SIMPLE_EVAL", "valuetype": "variable", "variablename": variable, "fieldtype": "number", "comparevalue": bound, "successnumbercondition": "smaller"}


def count(name):
    return {"type": "EVAL", "script": f'parent_job.setVariable("{name}", Number(parent_job.getVariable("{name}")) + 1); true;'}


@pytest.fixture(params=["directly", "imported"])
def run(request, project):
    def run(*arguments, status=0):
        if request.param == "imported":
            project.samovar("import", ".", "--to", ".")
            for file in [*project.folder.rglob("*.kjb"), *project.folder.rglob("*.ktr")]:
                file.unlink()
        return project.samovar("run", "j.kjb" if request.param == "directly" else "j.workflow.yaml", *arguments, status=status)

    return run


def test_branches_take_turns_and_an_entry_runs_once_for_each_that_reaches_it(project, run):
    entries = {"a": shell("sleep 0.2; echo a >> marks"), "b": mark("b"), "both": mark("both"), "idle": mark("idle")}
    job(project, entries, "start a U", "start b U", "a both", "b both")
    run()
    assert marks(project) == ["a", "both", "b", "both"]


@pytest.mark.parametrize("last, status", [(mark("told"), 0), ({"type": "ABORT"}, 1), ({"type": "EVAL", "script": "errors != 0"}, 1)])
def test_a_job_ends_as_its_last_entry_does(project, run, last, status):
    job(project, {"work": shell("exit 3"), "good": mark("good"), "last": last}, "start work U", "work good", "work last N")
    run(status=status)
    assert marks(project) == ["told"] * (status == 0)


def test_a_hop_goes_back_and_a_sub_job_keeps_its_counter_to_itself(project, run):
    loop = ["start init U", "init test", "test work", "work next", "next test"]
    job(project, {"init": setting("CURRENT_JOB", i=0), "test": below("${i}", 2), "work": mark("${outer}.${i}"), "next": count("i")}, *loop, name="sub/inner.kjb")
    inner = call("JOB", "sub/inner.kjb", parameters={"parameter": {"name": "outer", "value": "${i}"}})
    job(project, {"init": setting(i=0), "test": below("i", 3), "work": inner, "next": count("i")}, *loop)
    run()
    assert marks(project) == [f"{outer}.{inner}" for outer in range(3) for inner in range(2)]


def test_a_failure_may_lead_back_to_another_try(project, run):
    work = shell("echo try >> marks; test $(wc -l < marks) = 3")
    job(project, {"work": work, "pause": {"type": "DELAY", "maximumTimeout": 0}, "done": {"type": "SUCCESS"}}, "start work U", "work pause N", "pause work", "work done")
    run()
    assert marks(project) == ["try"] * 3


def test_each_result_row_runs_a_job_that_knows_its_own_folder(project, run):
    transformation(project, grid({"city": "String"}, ["北京"], ["Oslo"]), {"type": "RowsToResult"})
    declared = {"parameter": [{"name": "where"}, {"name": "unit", "default_value": "own"}]}
    job(project, {"say": mark("${where}-${unit}-$(basename " + HERE + ")")}, "start say U", name="sub/one.kjb", parameters=declared)
    given = {"pass_all_parameters": False, "parameter": [{"name": "where", "stream_name": "city"}, {"name": "unknown", "value": 1}]}
    entries = {"set": setting(unit="outer"), "list": call("TRANS", "t.ktr"), "each": call("JOB", "sub\\one.kjb", exec_per_row=True, parameters=given)}
    job(project, entries, "start set U", "set list", "list each")
    run()
    assert marks(project) == ["北京-own-sub", "Oslo-own-sub"]


def test_a_repositorys_names_are_files_and_may_vary(project, run):
    job(project, {"say": mark("two")}, "start say U", name="parts/part_2.kjb")
    job(project, {"go": {"type": "JOB", "specification_method": "rep_name", "jobname": "part_${n}", "directory": "/parts"}}, "start go U")
    run("-p", "n=2")
    assert marks(project) == ["two"]


def test_a_placeholder_two_files_away_stops_the_job_before_it_begins(project, run):
    transformation(project, grid({"a": "String"}, ["x"]), {"type": "SapInput"})
    job(project, {"load": call("TRANS", "../t.ktr")}, "start load U", name="sub/inner.kjb")
    job(project, {"first": mark("first"), "inner": call("JOB", "sub/inner.kjb")}, "start first U", "first inner")
    assert "SapInput" in run(status=2).stderr
    assert marks(project) == []


@pytest.mark.parametrize(
    "test, holds",
    [
        ({"fieldtype": "string", "successcondition": "notcontains", "comparevalue": "'"}, False),
        ({"fieldtype": "string", "successcondition": "regexp", "comparevalue": "it"}, False),
        ({"fieldtype": "string", "successcondition": "inlist", "comparevalue": "a,it's"}, True),
        ({"successwhenvarset": True}, True),
        ({"successwhenvarset": True, "variablename": "${unset}"}, False),
        ({"variablename": "n", "fieldtype": "number", "successnumbercondition": "between", "minvalue": 9, "maxvalue": "${n}"}, True),
        ({"valuetype": "field", "fieldname": "flag", "fieldtype": "boolean", "successbooleancondition": "true"}, True),
    ],
)
def test_simple_evaluations(project, test, holds):
    transformation(project, grid({"flag": "String"}, ["yes"]), {"type": "RowsToResult"})
    entries = {"set": setting(v="it's", n=10), "rows": call("TRANS", "t.ktr"), "test": {"type": "SIMPLE_EVAL", "valuetype": "variable", "variablename": "${v}", **test}, "yes": mark("yes")}
    project.samovar("run", job(project, entries, "start set U", "set rows", "rows test", "test yes"))
    assert marks(project) == ["yes"] * holds


def test_chores_with_files_and_a_database(project):
    (project / "in").mkdir()
    for name in ["a.txt", "b.txt", "c.csv"]:
        (project / "in" / name).write_text(name)
    entries = {
        "folder": {"type": "CREATE_FOLDER", "foldername": "out"},
        "move": {"type": "MOVE_FILES", "iffileexists": "fail", "fields": fields({"source_filefolder": "in", "destination_filefolder": "out", "wildcard": r".*\.txt"})},
        "touch": {"type": "CREATE_FILE", "filename": "out/a.txt"},
        "delete": {"type": "DELETE_FILE", "filename": "out/b.txt"},
        "sql": {"type": "SQL", "connection": "db", "useVariableSubstitution": "T", "sqlfromfile": "F", "sql": "create table ${t} (a int); insert into ${t} values (1), (2)"},
        "rows": {"type": "EVAL_TABLE_CONTENT", "connection": "db", "tablename": "${t}", "success_condition": "rows_count_greater", "limit": 1},
        "empty": {"type": "TRUNCATE_TABLES", "connection": "db", "fields": fields({"name": "${t}"})},
        "none": {"type": "EVAL_TABLE_CONTENT", "connection": "db", "is_custom_sql": True, "custom_sql": "select * from things", "success_condition": "rows_count_equal", "limit": 0},
        "end": mark("end"),
    }
    hops = [f"{one} {other}" for one, other in zip(["start", *entries], entries)]
    (project / "x.db").touch()
    project.samovar("run", job(project, entries, *hops, connection={"name": "db", "type": "SQLITE", "database": "x.db"}), "-p", "t=things")
    assert {str(file.relative_to(project.folder)): file.read_text() for file in project.folder.glob("[io]*/*")} == {"in/c.csv": "c.csv", "out/a.txt": "a.txt"}
    assert marks(project) == ["end"]


def test_a_job_without_a_start_keeps_its_entries_behind_a_placeholder(project):
    file = project / job(project, {"a": mark("a"), "b": mark("b")}, "a b")
    file.write_text(file.read_text().replace("<start>Y</start>", "<dummy>Y</dummy>"))
    [report] = json.loads(project.samovar("import", "j.kjb", "--to", ".", "--json").stdout)["files"]
    assert ["no Start" in part["reason"] for part in report["unsupported"]] == [True]
    assert all(f"echo {word}" in (project / "j.workflow.yaml").read_text() for word in "ab")
    project.samovar("run", "j.workflow.yaml", status=2)
    assert marks(project) == []


def text_output(name):
    return {"type": "TextFileOutput", "separator": ";", "header": False, "file": {"name": name, "extention": "txt"}}


def test_arguments_reach_a_transformation_and_a_missing_one_is_null(project, run):
    asked = fields(*({"name": f"a{number}", "type": f"command line argument {number}"} for number in [2, 3]))
    transformation(project, {"type": "SystemInfo", "fields": asked}, text_output("out"))
    job(project, {"t": call("TRANS", "t.ktr", argument0="unread", argument1="${day}")}, "start t U")
    run("-p", "day=31")
    assert (project / "out.txt").read_text() == "31;\n"


def test_result_rows_need_no_list_of_fields(project, run):
    (project / transformation(project, grid({"s": "String", "n": "Integer"}, ["a", 7]), {"type": "RowsToResult"})).rename(project / "first.ktr")
    twice = {"type": "Calculator", "calculation": {"field_name": "twice", "calc_type": "ADD", "field_a": "n", "field_b": "n", "value_type": "Integer"}}
    transformation(project, {"type": "RowsFromResult", "fields": None}, twice, text_output("out"))
    job(project, {"a": call("TRANS", "first.ktr"), "b": call("TRANS", "t.ktr")}, "start a U", "a b")
    run()
    assert (project / "out.txt").read_text() == "a;7;14\n"


@pytest.mark.parametrize("entry", [{"type": "CREATE_FOLDER", "foldername": "new", "fail_of_folder_exists": True}, {"type": "DELETE_FILE", "filename": "old", "fail_if_file_not_exists": True}])
def test_an_entry_may_fail_if_its_work_is_done_already(project, entry):
    (project / "old").touch()
    job(project, {"entry": entry}, "start entry U")
    project.samovar("run", "j.kjb")
    assert (project / "new").is_dir() or not (project / "old").exists()
    project.samovar("run", "j.kjb", status=1)


@pytest.mark.parametrize("entry, left", [({"type": "COPY_FILES", "overwrite_files": False}, "ab"), ({"type": "MOVE_FILES", "iffileexists": "do_nothing"}, "a")])
def test_files_that_exist_are_passed_over(project, entry, left):
    for name, text in {"in/a": "new", "in/b": "new", "out/a": "old"}.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
    job(project, {"entry": {**entry, "fields": fields({"source_filefolder": "in", "destination_filefolder": "out", "wildcard": ".*"})}}, "start entry U")
    project.samovar("run", "j.kjb")
    assert [(project / "out" / name).read_text() for name in "ab"] == ["old", "new"]
    assert sorted(file.name for file in (project / "in").iterdir()) == list(left)


def test_a_stored_row_list_has_a_length_of_either_language(project):
    code = 'parent_job.setVariable("v", "[[a]]"); var v = parent_job.getVariable("v"); v.length() === 5 && v.length - 1 === 4'
    project.samovar("run", job(project, {"ask": {"type": "EVAL", "script": code}}, "start ask U"))


def test_an_import_keeps_times_and_variables_but_no_password(project):
    (project / ".kettle").mkdir()
    (project / ".kettle/kettle.properties").write_text("region=north\napi_password=hunter22\nKETTLE_LOG_SIZE=5\n")
    mail = {"type": "MAIL", "server": "127.0.0.1", "replyto": "a@b.c", "destination": "d@e.f", "comment": "${api_password}", "use_auth": True, "auth_user": "u", "auth_password": "hunter22"}
    entries = {"start": {"type": "SPECIAL", "start": True, "repeat": True, "schedulerType": 3, "weekDay": 1, "hour": 2, "minutes": 30}, "mail": mail, "ftp": {"type": "FTP", "password": "hunter22"}}
    [report] = json.loads(project.samovar("import", job(project, entries, "start mail U", "mail ftp"), "--to", "new", "--json").stdout)["files"]
    assert [part["type"] for part in report["unsupported"]] == ["FTP"]
    assert all(any(word in note for note in report["notes"]) for word in ["0 30 2 ? * 2", "api_password", "SAMOVAR_MAIL_PASSWORD"])
    written = "".join(file.read_text() for file in (project / "new").glob("*.yaml"))
    assert "region: north" in written and "enabled: false" in written
    assert "hunter22" not in written and "KETTLE_" not in written


def test_hops_workflows_are_read_too(project):
    actions = [{"name": "Start", "type": "SPECIAL"}, {"name": "nothing", "type": "DUMMY"}, {"name": "say", **mark("${Internal.Workflow.Name}")}]
    hops = [{"from": "Start", "to": "nothing", "unconditional": True}, {"from": "nothing", "to": "say", "unconditional": True}]
    (project / "w.hwf").write_text(xml("workflow", {"name": "nightly", "actions": {"action": actions}, "hops": {"hop": hops}}))
    project.samovar("run", "w.hwf")
    assert marks(project) == ["nightly"]
