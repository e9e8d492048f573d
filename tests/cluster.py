"""Real Redis servers, workers and collectors, each started here and private to its test."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
import redis
from celery.platforms import set_pdeathsig

from tests.commands import TILESWEEP
from tests.reference import require
from tilesweep.services.cluster import Client

PASSWORD = "open-sesame"
POISONED = (sys.executable, "-P", Path(__file__).parent / "end_to_end" / "poisoned.py")


def until(condition, seconds=120, what=None):
    """Poll for something that must happen. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process(subprocess.Popen):
    """A process and its descendants, with their output in a file."""

    def __init__(self, command, log, **settings):
        self.log = log
        with log.open("ab") as output:
            super().__init__(
                list(map(str, command)),
                **{"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **settings},
                start_new_session=True,
                # Nothing outlives a test run that is itself killed.
                preexec_fn=lambda: set_pdeathsig("SIGKILL"),
            )

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def signal_member(self, process, number):
        """Signal one descendant, if it is still there."""
        with suppress(ProcessLookupError):
            if os.getpgid(process) == self.pid:
                os.kill(process, number)

    def children(self):
        return list(
            map(int, Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split())
        )

    def kill_all(self):
        if self.returncode is None:
            self.signal_all(signal.SIGKILL)
        self.wait()

    def output(self):
        return self.log.read_text()


class RedisServer:
    def __init__(self, *settings, prefix=()):
        require(shutil.which("redis-server"), "redis-server")
        # A socket's path has to be short, which pytest's folders are not.
        self.folder = Path(tempfile.mkdtemp(prefix="tilesweep-"))
        self.socket = self.folder / "redis.sock"
        self.url = f"unix://:{PASSWORD}@{self.socket}"
        self.redis = redis.Redis(unix_socket_path=str(self.socket), password=PASSWORD, retry=None)
        self._command = [
            *(*prefix, "redis-server", "--port", 0, "--unixsocket", self.socket),
            *("--dir", self.folder, "--requirepass", PASSWORD, "--appendonly", "yes", "--save", ""),
            *settings,
        ]
        self.start()

    def start(self):
        self.process = Process(self._command, self.folder / "redis.log")
        until(self._answers, what="Redis")

    def _answers(self):
        assert self.process.poll() is None, self.process.output()
        with suppress(redis.ConnectionError):
            return self.redis.ping()

    def kill(self):
        self.process.kill_all()

    def close(self):
        self.kill()
        self.redis.close()
        shutil.rmtree(self.folder)


class Cluster:
    """A Redis, and whichever parts the test starts."""

    def __init__(self, server=None, **environment):
        self.server = server or RedisServer()
        self.url = self.server.url
        self.client = Client(self.url)
        self.environment = {
            **{name: value for name, value in os.environ.items() if "TILESWEEP_" not in name},
            **{name: os.environ[name] for name in ["TILESWEEP_TABLES"] if name in os.environ},
            "TILESWEEP_HOME": str(self.server.folder / "home"),
            "TILESWEEP_REDIS_URL": self.url,
            **environment,
        }
        self.processes = []

    def start(self, *arguments, program=(TILESWEEP,), environment=None, **settings):
        log = self.server.folder / f"{len(self.processes)}-{arguments[0]}.log"
        environment = self.environment | (environment or {})
        self.processes.append(Process([*program, *arguments], log, env=environment, **settings))
        return self.processes[-1]

    def start_worker(self, cores=2, **settings):
        """Returns once the worker has loaded its solver. `name` is its name in `workers`."""
        worker = self.start("worker", "--workers", cores, **settings)

        def name_when_ready():
            assert worker.poll() is None, worker.output()
            ready = (each for each in self.client.workers() if each["activity"] != "starting")
            return next((each["name"] for each in ready if each["name"] in worker.output()), None)

        worker.name = until(name_when_ready, 300, "the worker")
        return worker

    def start_collector(self, **settings):
        collector = self.start("collector", **settings)
        until(lambda: "Collecting" in collector.output() and self.client.health()["collectors"])
        return collector

    def run(self, *arguments, stdin="", **environment):
        """Run a `tilesweep` command against this service."""
        return subprocess.run(
            [TILESWEEP, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            env=self.environment | environment,
            timeout=600,
        )

    def close(self):
        for process in self.processes:
            process.kill_all()
            print(f"--- {process.log.name}\n{process.output()}")  # Shown if the test fails.
        self.client.close()
        self.server.close()


@pytest.fixture
def redis_server():
    with closing(RedisServer()) as server:
        yield server


@pytest.fixture
def bare_cluster():
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    """A collector and one worker of two processes, shared by a module's tests."""
    with closing(Cluster()) as cluster:
        cluster.start_collector()
        cluster.start_worker()
        yield cluster
