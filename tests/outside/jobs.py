"""Jobs of ChunJun and DataX, as their users write them."""

import json


def plugin(name, **parameter):
    return {"name": name, "parameter": parameter}


def job(project, reader, writer, name="job.json", **setting):
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_text(json.dumps({"job": {"setting": setting, "content": [{"reader": reader, "writer": writer}]}}, indent=1))
    return name


def constants(count, *values):
    """DataX's reader of the same row, again and again."""
    return plugin("streamreader", sliceRecordCount=count, column=[{"value": value, "type": "long" if isinstance(value, int) else "string"} for value in values])


def text_file(project, text, *types, **parameter):
    (project / "in.txt").write_text(text)
    return plugin("txtfilereader", path=["in.txt"], column=[{"index": index, "type": kind} for index, kind in enumerate(types)], **parameter)
