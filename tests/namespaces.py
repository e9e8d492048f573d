"""Test hosts: network namespaces that a test makes for itself, linked to nothing but each other."""

import secrets
import shutil
import subprocess
from contextlib import contextmanager

from tests.reference import require


class Host:
    def __init__(self, name):
        self.name = name
        self.prefix = ("ip", "netns", "exec", name)

    def ip(self, *arguments):
        subprocess.run(["ip", "-n", self.name, *arguments], check=True)

    def link(self, other, device, network):
        """Join two hosts by a cable. This one is `network`.1, and the other `network`.2."""
        self.ip("link", "add", device, "type", "veth", "peer", "name", device, "netns", other.name)
        for number, host in enumerate([self, other], 1):
            host.ip("address", "add", f"{network}.{number}/30", "dev", device)
            host.ip("link", "set", device, "up")


@contextmanager
def new_host():
    host = Host(f"tilesweep-{secrets.token_hex(4)}")
    made = shutil.which("ip") and not subprocess.run(["ip", "netns", "add", host.name]).returncode
    require(made, "iproute2 and the right to make network namespaces")
    try:
        host.ip("link", "set", "lo", "up")
        yield host
    finally:
        subprocess.run(["ip", "netns", "delete", host.name], check=True)


def on_tiny_disk(folder):
    """A command prefix under which `folder` is a file system of 4 kB, for that command alone."""
    folder.mkdir()
    mount = 'mount -t tmpfs -o size=4k tmpfs "$0" && exec "$@"'
    prefix = ("unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(folder))
    works = shutil.which("unshare") and not subprocess.run([*prefix, "true"]).returncode
    require(works, "unshare and the right to make mount namespaces")
    return prefix
