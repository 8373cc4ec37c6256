"""Column_Max_Value_Calc with its file on HDFS."""

import json

from steps import connect, fresh, ids


def test_the_file_on_hdfs(project, hdfs):
    folder, files = f"/tmp/{fresh()}", {"url": hdfs.url, "hadoop": {"user": "hdfs"}}
    connect(project, files=files)
    task = {"type": "Column_Max_Value_Calc", "tableName": "warehouse.t", "columnName": "id", "filePath": f"{hdfs.url}{folder}/"}
    # The second time it is a folder because it exists, and the file is replaced.
    for numbers, path in [([2, 1], task["filePath"]), ([10, 9], task["filePath"].rstrip("/"))]:
        load = project.pipeline(ids(*numbers), {"type": "hive-output", "table": "t", "create": {"format": "parquet"}})
        project.samovar("run", project.workflow({"type": "pipeline", "run": load}, {**task, "filePath": path}))
        assert json.loads(hdfs.get(f"{folder}/warehouse.t.id.json")) == {"table": "warehouse.t", "column": "id", "max": str(numbers[0])}
    assert len(list(hdfs.files(folder))) == 1
    connect(project, files={**files, "read-only": True})
    project.samovar("run", project.workflow({"type": "files", "operation": "copy", "path": f"{hdfs.url}{folder}/*", "to": "here/"}))
    assert json.loads((project / "here/warehouse.t.id.json").read_text())["max"] == "10"
    assert "read-only" in project.samovar("run", project.workflow(task), status=2).stderr
