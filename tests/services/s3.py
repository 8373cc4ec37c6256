"""S3, from SeaweedFS. It refuses requests that are not signed with its key, and has one bucket."""

import contextlib
import json
import os
import shutil
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import servers

from .downloads import conda
from .jvm import Settings, listening, workspace


@dataclass
class S3:
    endpoint: str
    bucket: str = "samovar"
    region: str = "us-east-1"
    access_key: str = servers.USER
    secret_key: str = servers.PASSWORD

    @property
    def env(self) -> dict[str, str]:
        return {"AWS_ENDPOINT_URL": self.endpoint, "AWS_REGION": self.region, "AWS_ACCESS_KEY_ID": self.access_key, "AWS_SECRET_ACCESS_KEY": self.secret_key}

    @property
    def settings(self) -> Settings:
        """Hadoop's, for s3a:// and s3://."""
        return {
            "fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
            "fs.s3a.endpoint": self.endpoint,
            "fs.s3a.endpoint.region": self.region,
            "fs.s3a.path.style.access": True,
            "fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "fs.s3a.access.key": self.access_key,
            "fs.s3a.secret.key": self.secret_key,
        }

    def filesystem(self) -> Any:
        """pyarrow's, whose paths begin with the bucket."""
        from pyarrow.fs import S3FileSystem

        return S3FileSystem(access_key=self.access_key, secret_key=self.secret_key, region=self.region, endpoint_override=self.endpoint, allow_bucket_creation=True)

    def files(self, prefix: str = "") -> list[str]:
        """Every object under a folder of the bucket, relative to it and in order."""
        from pyarrow.fs import FileSelector

        folder = f"{self.bucket}/{prefix}".rstrip("/")
        entries = self.filesystem().get_file_info(FileSelector(folder, allow_not_found=True, recursive=True))
        return sorted(entry.path.removeprefix(f"{folder}/") for entry in entries if entry.is_file)

    def get(self, key: str) -> bytes:
        with self.filesystem().open_input_stream(f"{self.bucket}/{key}", compression=None) as stream:
            return bytes(stream.read())

    def put(self, key: str, data: bytes) -> None:
        with self.filesystem().open_output_stream(f"{self.bucket}/{key}", compression=None) as stream:
            stream.write(data)


@contextlib.contextmanager
def started() -> Iterator[S3]:
    weed = shutil.which("weed") or str(conda("seaweedfs", "4.18") / "bin/weed")
    ports = {f"{part}.{port}": servers.free_port() for part in ["master", "volume", "filer", "s3"] for port in ["port", "port.grpc"]}
    s3 = S3(f"http://127.0.0.1:{ports['s3.port']}")
    with workspace("s3") as folder:
        credentials = [{"accessKey": s3.access_key, "secretKey": s3.secret_key}]
        identity = {"name": servers.USER, "credentials": credentials, "actions": ["Admin", "Read", "List", "Tagging", "Write"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "volume.preStopSeconds": 0,
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }

        def is_writable() -> None:
            listening(*ports.values())()
            s3.filesystem().create_dir(s3.bucket)
            s3.put("probe", b"probe")
            s3.filesystem().delete_file(f"{s3.bucket}/probe")

        command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
        with servers.serving(command, folder, is_writable, signal.SIGKILL, user=None, env={"PATH": os.environ["PATH"], "HOME": str(folder)}):
            yield s3
