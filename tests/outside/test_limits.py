"""Input beyond a stated limit is refused with that limit, under a cap on memory."""

import gzip
import itertools
import os
import resource
import subprocess
import zipfile

import cramjam
import openpyxl
import pytest
from conftest import typed

MB = 1 << 20
# Threads' stacks and the allocator's reserves count against it, though they take no memory.
CAP = 2048 * MB
DEEP = 200_000
ROW = typed({"text": "string"}, ["<a/>"])


def swollen(start, filler=b"x"):
    """A gigabyte, as one megabyte of gzip."""
    return gzip.compress(start) + gzip.compress(filler * (16 * MB // len(filler))) * 64


def refusal(project, document):
    cap = lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    process = project.start("run", document, stderr=subprocess.PIPE, preexec_fn=cap, env={**os.environ, "RAYON_NUM_THREADS": "2", "TOKIO_WORKER_THREADS": "2"})
    said = process.stderr.read()
    status = process.wait()
    assert status in (1, 2) and "a fault of its own" not in said, said[-500:]
    return said


FILES = {
    "a line of CSV": ("csv-input", "a.csv.gz", lambda: swollen(b"a,b\n1,"), {}, "64 MB"),
    "an open quote": ("csv-input", "a.csv.gz", lambda: swollen(b'a,b\n1,"', b"x\n"), {}, "64 MB"),
    "fields of CSV": ("csv-input", "a.csv", lambda: ",".join(map(str, range(DEEP))).encode() + b"\n", {}, "20000"),
    "zstd": ("csv-input", "a.csv.zst", lambda: bytes(cramjam.zstd.compress(b"x" * (16 * MB))) * 64, {}, "64 MB"),
    "a block of snappy": ("csv-input", "a.csv.snappy", lambda: b"\x7f\xff\xff\xff" * 4, {}, "a.csv.snappy"),
    "a JSON value": ("json-input", "a.json.gz", lambda: swollen(b'{"a": "'), {}, "64 MB"),
    "nested JSON": ("parse-json", "a.json", lambda: b"[" * 2000 + b"]" * 2000, {"fields": {"a": "$..a"}}, "256"),
    "a whole JSON file": ("parse-json", "a.json.gz", lambda: swollen(b"[", b"1,"), {"fields": {"a": "$.a"}}, "256 MB"),
    "nested XML": ("xml-input", "a.xml", lambda: b"<a>" * DEEP, {"rows": "/a/b", "fields": {"c": "c"}}, "256"),
    "an XML text": ("xml-input", "a.xml.gz", lambda: swollen(b"<a><b><c>"), {"rows": "/a/b", "fields": {"c": "c"}}, "64 MB"),
}


@pytest.mark.parametrize("kind, name, content, settings, limit", FILES.values(), ids=FILES)
def test_a_file(project, kind, name, content, settings, limit):
    (project / name).write_bytes(content())
    assert limit in refusal(project, project.pipeline({"type": kind, "path": name, **settings}))


def test_a_workbook_that_swells(project):
    openpyxl.Workbook().save(project / "a.xlsx")
    with zipfile.ZipFile(project / "a.xlsx", "a", zipfile.ZIP_DEFLATED) as book, book.open("xl/sharedStrings.xml", "w") as strings:
        strings.writelines([b"<sst><si><t>", *itertools.repeat(b"x" * MB, 300)])
    assert "200 times" in refusal(project, project.pipeline({"type": "excel-input", "path": "a.xlsx"}))


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
ENTITIES = "<!DOCTYPE t [<!ENTITY e0 'x'>" + "".join(f"<!ENTITY e{n} '&e{n - 1};&e{n - 1};'>" for n in range(1, 60)) + "]>"
DOCUMENTS = {
    "size": ("a.pipeline.yaml", lambda: "#" * (17 * MB), "16 MB"),
    "nesting": ("a.pipeline.yaml", lambda: "steps: " + "[" * DEEP, "a.pipeline.yaml:1"),
    "aliases": ("a.pipeline.yaml", lambda: ALIASES, "a.pipeline.yaml"),
    "a job's size": ("a.json", lambda: " " * (17 * MB), "16 MB"),
    "a job's nesting": ("a.json", lambda: "[" * DEEP, "recursion limit"),
    "Kettle's nesting": ("a.ktr", lambda: "<transformation>" + "<a>" * DEEP + "</a>" * DEEP + "</transformation>", "100"),
    "Kettle's entities": ("a.ktr", lambda: ENTITIES + "<transformation>&e59;</transformation>", "a.ktr"),
}


@pytest.mark.parametrize("name, text, limit", DOCUMENTS.values(), ids=DOCUMENTS)
def test_a_document(project, name, text, limit):
    (project / name).write_text(text())
    assert limit in refusal(project, name)


STEPS = {
    "steps": ([{"type": "select"}] * 2000, "2000"),
    "a formula's result": ([{"type": "formula", "fields": {"a": "repeat(text, 500000000)"}}], "64 MB"),
    "an XPath": ([{"type": "xml-input", "text_field": "text", "rows": "(" * DEEP + "/a" + ")" * DEEP, "fields": {"c": "c"}}], "4096"),
    "a JSON path": ([{"type": "parse-json", "text_field": "text", "fields": {"a": "$[?" + "(" * DEEP + "@.a" + ")" * DEEP + "]"}}], "JSONPath"),
    "a script": ([{"type": "script", "code": "var a = " + "(" * 50_000}], "100"),
}


@pytest.mark.parametrize("steps, limit", STEPS.values(), ids=STEPS)
def test_a_setting(project, steps, limit):
    assert limit in refusal(project, project.pipeline(ROW, *steps))
