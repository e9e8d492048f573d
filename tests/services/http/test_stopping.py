"""Stopping the API while requests are under way."""

import signal
import socket
import time

import httpx
import pytest

from tests.cluster import until
from tests.web import BOARD, Api


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT] * 2])
def test_stalled_transfers_are_cut_without_a_traceback(bare_cluster, signals):
    with Api(bare_cluster) as api:
        # Far more than the sockets hold, in rows that need no worker.
        rows = "".join(f"{row}{'i' * 500},no board\n" for row in range(40_000))
        job = api.submit(content="id,board\n" + rows)
        with (
            socket.create_connection((api.base_url.host, api.base_url.port)) as upload,
            api.stream("GET", f"{job}/results") as download,
        ):
            upload.sendall(b"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n1")
            assert api.get("/healthz").status_code == 200
            for number in signals:
                api.process.send_signal(number)
                time.sleep(0.3)  # Or two signals may arrive as one.
            api.process.wait(60)
            with pytest.raises(httpx.TransportError):
                download.read()
        assert "Traceback" not in api.process.output()


def test_an_upload_that_is_still_being_read_leaves_no_job(bare_cluster):
    with (
        Api(bare_cluster) as api,
        Api(bare_cluster) as other,
        socket.create_connection((api.base_url.host, api.base_url.port)) as upload,
    ):
        body = f"{BOARD}\n".encode() * 1000
        head = f"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        upload.sendall(head.encode() + body[:-1])
        assert api.get("/healthz").status_code == 200
        api.process.terminate()
        until(lambda: not is_listening(api))
        upload.sendall(body[-1:])
        assert upload.recv(12) == b"HTTP/1.1 503"
        assert other.get("/jobs").json() == []


def is_listening(api):
    with socket.socket() as probe:
        return probe.connect_ex((api.base_url.host, api.base_url.port)) == 0
