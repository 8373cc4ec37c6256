"""A new project, the schemas for editors, and shell completions."""

import json
import subprocess

import jsonschema_rs
import pytest
import yaml
from conftest import ROOT, SAMOVAR


def test_a_new_project_runs_its_samples_and_replaces_no_file(project):
    hint = project.samovar("new", "示例 project").stderr
    project.samovar("run", hint.split('"')[1])
    assert any((project / "示例 project/warehouse").rglob("*.parquet"))
    (project / "示例 project/samovar.yaml").write_text("name: mine\n")
    for options in [[], ["--empty"]]:
        project.samovar("new", "示例 project", *options)
        assert (project / "示例 project/samovar.yaml").read_text() == "name: mine\n"


def test_an_empty_project_has_the_machines_zone(project, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Oslo")
    project.samovar("new", "a/b", "--empty")
    assert {file.name: yaml.safe_load(file.read_text()) for file in (project / "a/b").iterdir()} == {"samovar.yaml": {"version": 1, "time-zone": "Europe/Oslo"}}


def validator(project, kind):
    return jsonschema_rs.validator_for(json.loads(project.samovar("schema", kind).stdout))


@pytest.mark.parametrize("kind, pattern", [("pipeline", "*.pipeline.yaml"), ("workflow", "*.workflow.yaml"), ("project", "samovar.yaml")])
def test_the_schema_accepts_the_samples_and_the_contract(project, kind, pattern):
    schema, files = validator(project, kind), [*(ROOT / "samples").rglob(pattern), *(ROOT / "tests/contract").glob(pattern)]
    documents = [json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str)) for file in files]
    assert files and [(error.instance_path, error.message) for document in documents for error in schema.iter_errors(document)] == []


@pytest.mark.parametrize(
    "step, is_valid",
    [
        ({"type": "hive-output", "table": 7, "load": "${load}", "create": None, "bulk-insert": "${bulk}"}, True),
        ({"type": "sort", "by": "a", "from": ["b"]}, True),
        ({"type": "hive-output", "table": "t", "lode": "append"}, False),
        ({"type": "hive-output", "table": "t", "load": "apend"}, False),
        ({"type": "hive-output"}, False),
        ({"type": "hive-outpt"}, False),
    ],
)
def test_the_schema_finds_slips_and_allows_parameters(project, step, is_valid):
    assert validator(project, "pipeline").is_valid({"version": 1, "steps": [{"name": "a", **step}]}) == is_valid


def test_bash_completes_a_command_and_an_option():
    script = 'source <("$0" completions bash); COMP_WORDS=(samovar "$@"); COMP_CWORD=$#; _samovar samovar "${@: -1}"; echo "${COMPREPLY[@]}"'
    complete = lambda *words: subprocess.check_output(["bash", "-c", script, SAMOVAR, *words], text=True).split()
    assert (complete("prev"), complete("run", "--res")) == (["preview"], ["--resume", "--restart"])
