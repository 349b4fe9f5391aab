import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

import c45rules
from tests.export.cases import BY_HAND
from tests.support import ROOT, require


@pytest.fixture(scope="session", params=[*BY_HAND, "compact", "c45"])
def rules(request):
    """Rule sets made by hand, and those that each method learns from the example."""
    if request.param in BY_HAND:
        return BY_HAND[request.param]
    return c45rules.learn(ROOT / "examples/heart.csv", "disease", method=request.param)


@pytest.fixture(scope="session")
def postgres_server():
    """The address of a throwaway PostgreSQL server on loopback."""
    on_path = [Path(found)] if (found := shutil.which("initdb")) else []
    candidates = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *on_path]
    require(candidates, "PostgreSQL's server is not installed")
    programs = candidates[0].parent
    # The server will not run as root, and another user cannot enter pytest's own folders.
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        password = os.urandom(16).hex()
        Path(folder, "password").write_text(password)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb", "-Utest", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--locale=C", "-N"
        )
        options = f"-h 127.0.0.1 -p {port} -F -c unix_socket_directories=''"
        run("pg_ctl", "-o", options, "-l", "log", "-w", "start")
        try:
            yield f"host=127.0.0.1 port={port} user=test password={password} dbname=postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


@pytest.fixture(scope="session")
def mariadb_server():
    """The socket of a throwaway MariaDB server, which does not listen on the network."""
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    require(server, "MariaDB's server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        address = Path(folder, "socket")
        options = ["--no-defaults", f"--datadir={folder}", f"--socket={address}", "--user=root"]
        options += ["--skip-networking", "--skip-grant-tables", "--skip-innodb"]
        options += ["--default-storage-engine=MyISAM", "--character-set-server=utf8mb4"]
        with subprocess.Popen([server, *options], stderr=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 60
                while not address.exists():
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.05)
                yield str(address)
            finally:
                process.terminate()
