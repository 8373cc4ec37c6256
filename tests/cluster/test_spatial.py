"""The spatial task with its converter, its files and its export on HDFS."""

import json


def test_an_import_and_an_export(project, hdfs):
    root = f"{hdfs.url}/tmp/spatial"
    conf = 'type = delimited-text, id-field = "$1", fields = [{ name = geom, transform = "point($2, $3)" }]'
    for name, text in {"c.conf": conf, "in/a.csv": "a,1,2\n", "in/_SUCCESS": "?", "out/f.csv": "old", "out/deep/old": "old", "out2/kept": "kept"}.items():
        hdfs.web("PUT", "CREATE", f"{root}/{name}", text.encode())
    (project / "samovar.yaml").write_text(json.dumps({"connections": {"files": {"url": hdfs.url, "hadoop": {"user": "hdfs"}}}}))
    task = {"type": "STDB_EXPORT_DATALOAD", "table": "warehouse.t"}
    load = {**task, "loadtype": "import", "converter": f"{root}/c.conf", "files": f"{root}/in"}
    exports = [{**task, "loadtype": "export", "filename": "f", "oformat": format, "output": f"{root}/out"} for format in ["avro", "arrow", "orc", "parquet", "csv"]]
    project.samovar("run", project.workflow(load, *exports))
    assert [list(hdfs.list(f"{root}/{name}")) for name in ["out", "out2"]] == [["f.csv"], ["kept"]]
    assert sorted(hdfs.list(root)) == ["c.conf", "in", "out", "out2"]
    assert hdfs.web("GET", "OPEN", f"{root}/out/f.csv") == b"id,*geom:Point:srid=4326\na,POINT (1 2)\n"
