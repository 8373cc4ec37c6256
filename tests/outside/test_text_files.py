"""Text in a given layout: large files, other file systems, and commits that are cut short."""

import csv
import gzip
import os
import resource
import signal
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from conftest import typed

APPEND = {"type": "text-output", "path": "out.txt", "append": True}


def numbers(count):
    return {"type": "generate-rows", "count": count, "field": "n"}


def test_python_reads_our_quotes(project):
    values = [["a;b", "'"], ["two\nlines", "it's"], ["\r", "茶"]]
    project.samovar("run", project.pipeline(typed({"x": "string", "y": "string"}, *values), {"type": "text-output", "path": "out.txt", "delimiter": ";", "quote": "'"}))
    with open(project / "out.txt", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file, delimiter=";", quotechar="'")) == [["x", "y"], *values]


@pytest.mark.parametrize("is_named_by_a_row", [False, True])
def test_a_footer_that_spans_chunks_is_left_out(project, is_named_by_a_row):
    (project / "in.txt").write_text("".join(f"{n:>99}\n" for n in range(1, 20_001)))
    source = {"type": "text-input", "widths": {"n": 99}, "fields": {"n": "int"}, "footer_lines": 6000, "details": {"at": "number"}}
    steps = [typed({"f": "string"}, ["in.txt"]), {**source, "files": [{"field": "f"}]}] if is_named_by_a_row else [{**source, "path": "in.txt"}]
    project.pipeline(*steps, {"name": "sum", "type": "group", "fields": {"rows": "count_if(n = at)", "last": "max(n)"}})
    assert project.rows("sum") == [(14_000, 14_000)]


def test_a_packed_file_is_added_to(project):
    for count in [1, 2]:
        project.samovar("run", project.pipeline(numbers(count), {**APPEND, "path": "out.gz"}))
    assert gzip.decompress((project / "out.gz").read_bytes()) == b"n\n1\n1\n2\n"


def test_a_zip_archive_must_hold_one_whole_file(project):
    project.pipeline({"type": "csv-input", "path": "in.zip"})
    with zipfile.ZipFile(project / "in.zip", "w") as archive:
        archive.mkdir("folder")
        archive.writestr("folder/a.csv", "n\n12345\n")
    whole = (project / "in.zip").read_bytes()
    assert project.rows("s0") == [(12345,)]
    with zipfile.ZipFile(project / "in.zip", "a") as archive:
        archive.writestr("b.csv", "n\n1\n")
    for data, words in [((project / "in.zip").read_bytes(), "2 files"), (whole.replace(b"12345", b"12346"), "checksum"), (whole[:-30], "not a whole")]:
        (project / "in.zip").write_bytes(data)
        assert words in project.samovar("run", "p.pipeline.yaml", status=2).stderr


def test_a_failed_run_adds_nothing(project):
    (project / "out.txt").write_text("old\n")
    project.samovar("run", project.pipeline(numbers(20_000), {"type": "formula", "fields": {"x": "1 / (n - 20000)"}}, APPEND), status=1)
    assert ((project / "out.txt").read_text(), project.leftovers()) == ("old\n", [])


@pytest.mark.parametrize("others", ["", "another program\n"])
def test_an_append_that_is_cut_short_is_finished_once(project, others):
    """A limit on the size of files stops it in the middle of a line."""
    limit, new = 4 << 20, "".join(f"{n}\n" for n in range(1, 1001))
    old = "x" * (limit - 100) + "\n"
    (project / "out.txt").write_text(old)

    def with_limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    process = project.start("run", project.pipeline(numbers(1000), APPEND), stderr=subprocess.DEVNULL, preexec_fn=with_limit, restore_signals=False)
    assert (process.wait(timeout=60), (project / "out.txt").stat().st_size) == (1, limit)
    with open(project / "out.txt", "a") as file:
        file.write(others)
    for _ in range(2):
        project.samovar("run", project.pipeline(numbers(0), APPEND))
    added = (project / "out.txt").read_text().removeprefix(old)
    assert (added, project.leftovers()) == (new[:99] + others + new if others else new, [])


def test_a_field_may_name_a_file_on_another_file_system(project):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == project.folder.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        output = {"type": "text-output", "path": ".", "file_field": "f", "any_folder": True}
        project.samovar("run", project.pipeline(typed({"n": "int", "f": "string"}, [1, f"{other}/a.txt"]), output))
        assert [(file.name, file.read_text()) for file in Path(other).iterdir()] == [("a.txt", "n\n1\n")]


def test_no_file_is_written_if_one_cannot_be(project):
    (project / "out/b").mkdir(parents=True)
    rows = typed({"n": "int", "f": "string"}, [1, "a"], [2, "b"])
    assert "is a folder" in project.samovar("run", project.pipeline(rows, {"type": "text-output", "path": "out", "file_field": "f"}), status=1).stderr
    assert (os.listdir(project / "out"), project.leftovers()) == (["b"], [])


def test_a_folder_that_holds_itself_is_listed_once_and_a_pipe_is_not_read(project):
    (project / "in").mkdir()
    (project / "in/loop").symlink_to(project / "in")
    os.mkfifo(project / "in/pipe")
    files = [{"path": "in", "subfolders": True}]
    project.pipeline({"type": "file-list", "files": files, "list": "all", "details": {"name": "name", "lines": "lines"}})
    assert project.rows("s0") == [("loop", None), ("pipe", None)]
    project.pipeline({"type": "file-content", "files": files})
    assert "not a plain file" in project.run(status=1)["said"]
