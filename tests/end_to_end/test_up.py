"""`up`, and the commands and environments of docker-compose.yml, as local processes."""

import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.cluster import TILESWEEP, Process, free_port, until
from tests.commands import run_process
from tests.namespaces import new_host
from tests.reference import require
from tilesweep.services.cluster import Client, find_service
from tilesweep.services.cluster.discovery import service_folder
from tilesweep.shared.errors import ServiceError

NINETEEN = "2 3 4 1 5 x 7 6 8"
COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"REDIS_PASSWORD": "open-sesame", "TILESWEEP_API_TOKEN": "a-token-of-fair-length-0123"}


@pytest.fixture
def start_up(tmp_path):
    require(shutil.which("redis-server"), "redis-server")
    started = []

    def start(*arguments):
        command = [TILESWEEP, "up", "--workers", 1, "--port", 0, *arguments]
        up = Process(command, tmp_path / f"up-{len(started)}.log")
        started.append(up)
        until(lambda: "Dashboard" in up.output() or up.poll() is not None)
        assert up.poll() is None, up.output()
        return up

    yield start
    for up in started:
        up.terminate()
        up.wait(120)
        print(up.output())


def test_a_second_terminal_finds_up_and_a_restart_keeps_the_jobs(start_up):
    up = start_up()
    solved = run_process("solve", NINETEEN)
    assert (solved.column("length"), "Mode: service" in solved.stderr) == (["19"], True)
    assert "already running" in run_process("up").stderr
    assert stat.S_IMODE((service_folder() / "address.json").stat().st_mode) == 0o600
    job = Client().submit([NINETEEN]).wait(120).id

    up.send_signal(signal.SIGINT)
    assert up.wait(120) == 0
    assert find_service() is None
    up = start_up()
    assert Client().job(job).results()[0].cached

    parts = up.children()
    up.kill()
    until(lambda: not any(is_running(part) for part in parts), what="the parts to follow `up`")
    assert find_service() is None


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_up_listens_with_a_password_that_it_never_prints_and_restarts_its_parts(start_up):
    port = free_port()
    up = start_up("--listen", f"127.0.0.1:{port}")
    url = (service_folder() / "join.env").read_text().split()[0].partition("=")[2]
    assert Client(url).service.ledger.password not in up.output()
    with pytest.raises(ServiceError, match="password"):
        Client(f"redis://127.0.0.1:{port}").check()

    job = Client(url).submit([NINETEEN]).wait(120)
    for part in up.children():
        os.kill(part, signal.SIGKILL)
    until(lambda: up.output().count("Dashboard") == 2)
    assert job.wait(120).results()[0].length == 19
    assert Client(url).submit([NINETEEN]).wait(120).results()[0].cached


def test_up_says_how_to_install_redis(monkeypatch):
    monkeypatch.setenv("PATH", "")
    missing = run_process("up", "--port", 0)
    assert (missing.status, "apt install redis-server" in missing.stderr) == (2, True)


@pytest.mark.parametrize(
    ("option", "value"),
    [("--listen", "no such:thing"), ("--redis-memory", "plenty"), ("--redis-memory", "8")],
)
def test_up_names_a_bad_option(option, value):
    bad = run_process("up", "--port", 0, option, value)
    assert (bad.status, option in bad.stderr) == (2, True)


@pytest.mark.parametrize(
    ("host", "cause"), [("127.0.0.1", "another --port"), ("0.0.0.0", "TILESWEEP_API_TOKEN")]
)
def test_up_starts_nothing_if_the_api_could_not_listen(host, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = run_process("up", "--host", host, "--port", taken.getsockname()[1])
    [line] = refused.stderr.splitlines()
    assert (refused.status, cause in line) == (2, True)
    assert not (service_folder() / "redis.conf").exists()


def compose_services():
    """The file's services, with its variables filled in as Compose does."""

    def value(match):
        return SECRETS.get(match["name"]) or match["default"]

    pattern = r"\$\{(?P<name>\w+)(:-(?P<default>[^}]*)|:\?[^}]*)?\}"
    return yaml.safe_load(re.sub(pattern, value, COMPOSE_FILE.read_text()))["services"]


def test_compose_publishes_on_loopback_only():
    ports = [port for service in compose_services().values() for port in service.get("ports", [])]
    assert [port.rsplit(":", 2)[0] for port in ports] == ["127.0.0.1"] * 2


def test_compose_itself_reads_the_file_as_these_tests_do():
    require(shutil.which("docker-compose"), "docker-compose")
    command = ["docker-compose", "-f", COMPOSE_FILE, "config"]
    read = yaml.safe_load(subprocess.check_output(command, env=os.environ | SECRETS))["services"]
    for name, service in compose_services().items():
        assert read[name]["command"] == service["command"]
        assert read[name]["environment"] == service["environment"]


def test_the_commands_of_compose_make_a_working_service(tmp_path):
    require(shutil.which("redis-server"), "redis-server")
    services = compose_services()
    with ExitStack() as stack:
        host = stack.enter_context(new_host())

        def environment(name):
            settings = services[name]["environment"].items()
            return os.environ | {
                key: text.replace("@redis:", "@127.0.0.1:") for key, text in settings
            }

        def start(name, *program):
            words = [word.replace("/data", str(tmp_path)) for word in services[name]["command"]]
            command, log = [*host.prefix, *program, *words], tmp_path / f"{name}.log"
            process = Process(command, log, env=environment(name))
            stack.callback(process.kill_all)
            return process

        def inside(name, *command):
            command = [*host.prefix, *command]
            return subprocess.run(command, env=environment(name), capture_output=True, text=True)

        start("redis")
        health_check = services["redis"]["healthcheck"]["test"][1]
        until(lambda: inside("redis", "sh", "-c", health_check).returncode == 0)
        assert inside("api", "sh", "-c", health_check).returncode  # Not without the password.
        *_, api = (start(name, TILESWEEP) for name in ("collector", "worker", "worker", "api"))

        def workers():
            return json.loads(inside("api", TILESWEEP, "workers", "--json").stdout)

        until(lambda: len(workers()) == 2 and "Dashboard" in api.output())
        hint = (
            "import httpx, os; print(httpx.post('http://127.0.0.1:8000/solve', trust_env=False, "
            f"json={{'boards': [{NINETEEN!r}]}}, timeout=120, "
            "headers={'Authorization': 'Bearer ' + os.environ['TILESWEEP_API_TOKEN']}).text)"
        )
        assert re.search(r'"length": ?19', inside("api", sys.executable, "-c", hint).stdout)
