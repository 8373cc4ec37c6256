"""Kettle's steps that list, read and write files of text."""

import base64
import gzip
import json
import re
import zipfile

import pytest
from ktr import fields, grid, rows, transformation


def write(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text.encode() if isinstance(text, str) else text)


def read(project, *steps, **files):
    write(project, {f"{name}.txt": text for name, text in files.items()})
    transformation(project, *steps)
    return rows(project)


def column(name, kind="String", **more):
    return {"name": name, "type": kind, **more}


CSV = {"type": "CsvInput", "filename": "a.txt", "separator": ";", "enclosure": '"', "fields": fields(column("n", "Integer"), column("s"))}
TEXT = {"type": "TextFileInput", "separator": ";", "enclosure": '"', "noempty": True, "file": {"name": "a.txt"}, "fields": CSV["fields"]}


def test_csv_fields_go_by_the_header_and_then_in_order(project):
    assert read(project, {**CSV, "header": True}, a="s;id;more\nx;1;y\nz\n") == [(1, "x"), (None, "z")]


def test_csv_files_from_a_field(project):
    step = {**CSV, "filename_field": "f", "include_filename": True, "rownum_field": "at"}
    found = read(project, grid({"f": "String", "other": "String"}, ["b.txt", "?"], ["a.txt", "?"]), step, a="1;x\n", b="2;y\n")
    assert found == [(2, "y", str(project / "b.txt"), 1), (1, "x", str(project / "a.txt"), 2)]


def test_nulls_defaults_and_repeats(project):
    listed = fields(column("n", "Integer", repeat=True), column("s", nullif="n/a", trim_type="left"), column("d", "Date", format="d.M.yyyy", ifnull="32.1.2024"))
    found = read(project, {**TEXT, "fields": listed}, a=";N/A ;\n1; x;1.1.2024\n ;y\n")
    assert found == [(None, None, "2024-02-01T00:00:00"), (1, "x", "2024-01-01T00:00:00"), (1, "y", None)]


def test_header_footer_filters_and_limit(project):
    def where(text, position, **more):
        return {"filter_string": "Base64: " + base64.b64encode(text.encode()).decode(), "filter_position": position, **more}

    filters = {"filter": [where("X", 2), where("end", -1, filter_is_last_line=True)]}
    step = {**TEXT, "header": True, "nr_headerlines": 2, "footer": True, "nr_footerlines": 1, "filters": filters}
    assert read(project, step, a="title\n\nn;s\n1;a\n2;x\n3;b\n4;sum\nthe end\n5;c\n") == [(1, "a"), (3, "b")]
    assert read(project, {**step, "limit": 3}) == [(1, "a")]


def test_lines_with_errors_are_logged_and_left_out(project):
    write(project, {"a.txt": "1;a\noops;b\n"})
    done = project.samovar("run", transformation(project, {**TEXT, "error_ignored": True, "error_line_skipped": True}))
    assert ("oops" in done.stderr, rows(project)) == (True, [(1, "a")])


def test_masks_subfolders_and_fields_about_the_file(project):
    write(project, {"in/a.txt": "1;a\n2;b\n", "in/sub/b.txt.gz": gzip.compress(b"3;c\n"), "in/old.txt": "?", "in/a.txt~": "?"})
    file = {"name": ["in", "gone"], "filemask": [r".*\.(txt|gz)", ""], "exclude_filemask": ["old.*", ""], "include_subfolders": [True, False]}
    step = {**TEXT, "file": file, "rownum": True, "rownumByFile": True, "rownum_field": "at", "shortFileFieldName": "s", "extensionFieldName": "e"}
    assert read(project, step) == [(1, "a", 1, "a.txt", "txt"), (2, "b", 2, "a.txt", "txt"), (3, "c", 1, "b.txt.gz", "gz")]
    transformation(project, {**step, "file": {**file, "file_required": [True, True]}})
    assert "gone" in project.samovar("run", "t.ktr", status=1).stderr


def test_fixed_widths(project):
    listed = fields(column("s", position=2, length=4, trim_type="right"), column("n", "Integer", position=0, length=2))
    step = {**TEXT, "file": {"name": "a.txt", "type": "Fixed"}, "length": "Bytes", "encoding": "GBK", "fields": listed}
    assert read(project, step, a=" 1甲乙丙\n22a\n".encode("gbk")) == [("甲乙", 1), ("a", 22)]
    step = {"type": "FixedInput", "filename": "a.txt", "line_width": 5, "line_feed": True, "header": True, "fields": fields(column("s", width=3), column("n", "Integer", width=2))}
    assert read(project, step, a="s  n \r\n甲 7\r\n") == [("甲", 7)]
    assert read(project, {**step, "line_feed": False}, a="s  n 甲 7abc 8") == [("甲", 7), ("abc", 8)]


def test_file_names_from_fields(project):
    write(project, {"in/a.txt": "abc", "in/b.log": "", "in/sub/c.txt": ""})
    step = {"type": "GetFileNames", "filter": {"filterfiletype": "all_files"}, "filefield": True, "filename_Field": "path", "wildcard_Field": "mask"}
    found = read(project, grid({"path": "String", "mask": "String"}, ["gone", ""], ["in", r"sub|.*\.txt"]), step)
    assert [(*row[2:6], *row[11:13]) for row in found] == [
        (str(project / "in/a.txt"), "a.txt", str(project / "in"), "file", 3, "txt"),
        (str(project / "in/sub"), "sub", str(project / "in"), "folder", None, None),
    ]


def test_subfolders_existence_and_counts(project):
    write(project, {"in/x/y/a.txt": "1\n2", "in/b.txt": "3\n"})
    assert [(row[1], row[-1]) for row in read(project, {"type": "GetSubFolders", "file": {"name": "in"}})] == [("x", 1), ("y", 1)]
    exists = {"type": "FileExists", "filenamefield": "f", "resultfieldname": "e", "includefiletype": True, "filetypefieldname": "t"}
    assert read(project, grid({"f": "String"}, ["in"], ["gone"], [None]), exists) == [("in", True, "folder"), ("gone", False, None), (None, False, None)]
    count = {"type": "GetFilesRowsCount", "rowseparator_format": "LINEFEED", "rows_count_fieldname": "r", "files_count": True, "files_count_fieldname": "f"}
    assert [read(project, {**count, "smartCount": is_smart, "file": {"name": "in", "include_subfolders": True}}) for is_smart in [False, True]] == [[(2, 2)], [(3, 2)]]


def test_whole_files(project):
    listed = fields(column("size", "Integer", element_type="size"), column("all", element_type="content", trim_type="both"))
    step = {"type": "LoadFileInput", "IsInFields": True, "DynamicFilenameField": "f", "IsIgnoreEmptyFile": True, "IsIgnoreMissingPath": True, "fields": listed}
    assert read(project, grid({"f": "String"}, ["a.txt"], ["b.txt"], ["c.txt"]), step, a="x\ny\n", b="") == [("a.txt", 4, "x\ny")]


def test_properties(project):
    step = {"type": "PropertyInput", "file": {"name": "a.txt"}, "fields": fields(column("v", "Integer", column="value"), column("k", column="key"))}
    assert read(project, step, a=b"caf\xe9=1\n") == [(1, "café")]
    ini = {**step, "file_type": "ini", "ini_section": True, "ini_section_field": "s", "rownum": True, "rownum_field": "at"}
    assert read(project, ini, a="[x]\na=1\n[y]\na=2\n") == [(1, "a", 1, "x"), (2, "a", 2, "y")]


ROWS = grid({"n": "Integer", "s": "String"}, [1, 'a;"b'], [-2, None])
OUTPUT = {"type": "TextFileOutput", "separator": ";", "enclosure": '"', "enclosure_fix_disabled": False, "header": True, "format": "UNIX", "file": {"name": "out"}}


@pytest.mark.parametrize(
    "settings, text",
    [
        ({"format": "DOS", "footer": True, "endedLine": "end"}, 'n;s\r\n1;"a;""b"\r\n-2;\r\nn;s\r\nend'),
        ({"enclosure_fix_disabled": True}, 'n;s\n1;a;"b\n-2;\n'),
        ({"enclosure": "'", "enclosure_forced": True}, "n;'s'\n1;'a;\"b'\n-2;\n"),
        ({"separator": "", "enclosure": "", "header": False, "fields": fields(column("s", length=3), column("n", "Integer", format="00"))}, 'a;"01\n   -02\n'),
        ({"separator": "$[09]", "format": "None", "header": False, "fields": fields(column("n"), column("s", length=1, nullif="?"))}, "1\ta-2\t?"),
    ],
)
def test_layouts(project, settings, text):
    project.samovar("run", transformation(project, ROWS, {**OUTPUT, **settings}))
    assert (project / "out").read_bytes().decode() == text


def test_an_old_file_keeps_a_place_for_the_sign(project):
    step = {**OUTPUT, "cluster_schema": None, "fields": fields(column("n", "Integer"))}
    project.samovar("run", transformation(project, grid({"n": "Integer "}, [1], [-2]), step))
    assert (project / "out").read_text() == "n\n 1\n-2\n"
    assert "Kettle 7" in project.samovar("import", "t.ktr", "--to", "new", "--json").stdout


def test_names_with_a_date_and_a_number(project):
    file = {"name": "out\\f", "extention": "txt", "add_date": True, "splitevery": 2}
    project.samovar("run", transformation(project, ROWS, {**OUTPUT, "compression": "GZip", "file": file}))
    written = {re.sub(r"20\d{6}", "day", file.name): gzip.decompress(file.read_bytes()) for file in (project / "out").iterdir()}
    assert written == {"f_day_0.txt.gz": b'n;s\n1;"a;""b"\n', "f_day_1.txt.gz": b"n;s\n-2;\n"}


def test_a_zip_archive(project):
    project.samovar("run", transformation(project, ROWS, {**OUTPUT, "compression": "Zip", "file": {"name": "f", "extention": "txt"}}))
    with zipfile.ZipFile(project / "f.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {"f.txt": b'n;s\n1;"a;""b"\n-2;\n'}
    assert read(project, {**TEXT, "header": True, "file": {"name": "f.zip", "compression": "Zip"}}) == [(1, 'a;"b'), (-2, None)]


def test_appending_to_the_files_that_a_field_names(project):
    step = {**OUTPUT, "fileNameInField": True, "fileNameField": "f", "file": {"extention": "txt", "append": True}}
    for n in [1, 2]:
        project.samovar("run", transformation(project, grid({"f": "String", "n": "Integer"}, ["a", n], ["b", 0]), step))
    assert (project / "a.txt").read_text() == "f;n\na;1\na;2\n"


def test_no_rows_write_no_header(project):
    project.samovar("run", transformation(project, grid({"n": "Integer"}), {**OUTPUT, "file": {"name": "out", "do_not_open_new_file_init": True}}))
    assert not (project / "out").exists()
    project.samovar("run", transformation(project, grid({"n": "Integer"}), OUTPUT))
    assert (project / "out").read_text() == ""


def test_a_databases_columns(project):
    connection = {"name": "db", "type": "SQLITE", "database": ":memory:"}
    source = {"type": "TableInput", "connection": "db", "sql": "select 7 as n, 'x' as s"}
    for more, text in [({"enclosure_forced": True}, 'n;"s"\n7;"x"\n'), ({"fields": fields(column("n", "Integer", format="00"), column("s", length=2))}, "n;s\n07;x \n")]:
        project.samovar("run", transformation(project, source, {**OUTPUT, **more}, connection=connection))
        assert (project / "out").read_text() == text
    chosen = {"type": "SelectValues", "fields": fields({"name": "s"}, {"name": "n"})}
    project.samovar("run", transformation(project, source, chosen, {**OUTPUT, "enclosure_forced": True}, connection=connection))
    assert (project / "out").read_text() == '"s";n\n"x";7\n'


@pytest.mark.parametrize(
    "step, word",
    [
        ({**TEXT, "line_wrapped": True}, "line_wrapped"),
        ({**TEXT, "error_ignored": True}, "error_ignored"),
        ({**TEXT, "file": {"name": "a", "compression": "Snappy"}}, "compression"),
        ({**TEXT, "file": {"name": "in", "filemask": "(?!a).*"}}, "filemask"),
        ({**CSV, "filename": "sftp://me:s3cret@host/a.txt"}, "sftp:"),
    ],
)
def test_what_we_lack_is_a_placeholder(project, step, word):
    [file] = json.loads(project.samovar("import", transformation(project, step), "--to", "new", "--json").stdout)["files"]
    assert word in file["unsupported"][0]["reason"]
    assert "s3cret" not in (project / "new/t.pipeline.yaml").read_text()
