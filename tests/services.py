"""Stock Dask and SeaweedFS processes, started for a test and stopped by their ids."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_EC2_METADATA_DISABLED": "true"}
GRPC = 10_000
"""SeaweedFS also listens this far above each port that it is given."""


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    """Below the range from which the system picks, so that no client takes it meanwhile."""
    while True:
        port = random.SystemRandom().randrange(11_000, 20_000)
        with suppress(OSError), socket.socket() as one, socket.socket() as other:
            one.bind(("127.0.0.1", port))
            other.bind(("127.0.0.1", port + GRPC))
            return port


class Processes(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._count = 0

    def start(self, *command, **options):
        self._count += 1
        log = self.folder / f"process-{self._count}.log"
        with log.open("w") as file:
            words = [str(word) for word in command]
            process = subprocess.Popen(
                words, stdout=file, stderr=file, cwd=self.folder, start_new_session=True, **options
            )
        process.log = log
        self.callback(kill, process)
        return process


def kill(process):
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Dask:
    """`prefix` is a command that runs another somewhere else, such as in a network namespace."""

    def __init__(self, processes, host="127.0.0.1", prefix=()):
        self._processes = processes
        self.address = f"tcp://{host}:{free_port()}"
        self.workers = []
        port = self.address.rpartition(":")[2]
        self.scheduler = processes.start(*prefix, BIN / "dask", "scheduler", *_private(host), "--port", port)

    def add_worker(self, host="127.0.0.1", prefix=(), wait=True, **options):
        command = [BIN / "dask", "worker", self.address, *_private(host), "--nthreads", 1, "--no-nanny"]
        self.workers.append(worker := self._processes.start(*prefix, *command, **options))
        if wait:
            self.wait()
        return worker

    def wait(self):
        wait_for(lambda: all("Registered to" in worker.log.read_text() for worker in self.workers))


def _private(host):
    """Left to itself, Dask listens everywhere, and finds its own address by opening a socket to a public one."""
    return "--host", host, "--protocol", "tcp", "--no-dashboard", "--dashboard-address", f"{host}:0"


class Seaweed:
    """A master, a metadata server with an S3 door, and volume servers that each stand in a rack of their own."""

    def __init__(self, processes, racks=1, host="127.0.0.1", prefix=()):
        weed = shutil.which("weed") or pytest.skip("needs SeaweedFS: `weed` on the PATH")
        self._processes, self._prefix, self._host = processes, prefix, host
        self._weed = lambda role, *options: processes.start(
            *prefix, weed, role, f"-ip={host}", f"-ip.bind={host}", *options
        )
        self._master, self._filer, self._s3 = free_port(), free_port(), free_port()
        self._replication = "010" if racks > 1 else "000"
        self.settings = {"url": "s3://engines/test", "endpoint": f"http://{host}:{self._s3}"}
        keys = {"accessKey": CREDENTIALS["AWS_ACCESS_KEY_ID"], "secretKey": CREDENTIALS["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (processes.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._weed(
            "master", f"-port={self._master}", "-mdir=master", "-peers=none", "-telemetry=false",
            "-volumeSizeLimitMB=64", f"-defaultReplication={self._replication}",
        )  # fmt: skip
        self.volumes = []
        for rack in range(racks):
            (processes.folder / f"rack{rack}").mkdir()
            place = f"-dir=rack{rack}", f"-rack=rack{rack}", "-max=100", "-minFreeSpace=1MiB"
            self.volumes.append(self._weed("volume", f"-port={free_port()}", f"-master={host}:{self._master}", *place))
        self.start_metadata_server()

    def start_metadata_server(self):
        folder = self._processes.folder
        self.metadata_server = self._weed(
            "filer", f"-port={self._filer}", f"-master={self._host}:{self._master}", f"-defaultStoreDir={folder}",
            f"-defaultReplicaPlacement={self._replication}", "-s3", f"-s3.port={self._s3}", "-s3.config=s3.json",
            f"-s3.ip.bind={self._host}", "-s3.port.iceberg=0",
        )  # fmt: skip
        probe = [*self._prefix, sys.executable, "-c", _PROBE, self.settings["endpoint"]]
        subprocess.run(probe, env=os.environ | CREDENTIALS, check=True, timeout=120)


_PROBE = """
import sys, time, s3fs
files = s3fs.S3FileSystem(endpoint_url=sys.argv[1], config_kwargs={"retries": {"max_attempts": 0}})
while True:
    try:
        files.makedirs("engines", exist_ok=True)
        files.pipe("engines/ready", b"x" * 5000)
        break
    except Exception:
        time.sleep(0.2)
"""
