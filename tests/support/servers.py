"""Start throwaway database servers, each on a Unix socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

IS_ROOT = os.geteuid() == 0


class Unavailable(Exception):
    """The engine is not installed."""


def program(name, package):
    folders = [os.environ["PATH"], "/usr/sbin"]
    folders += map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise Unavailable(f"needs {name}, from Debian's {package}")
    return found


@contextmanager
def scratch_folder():
    """At exit, a `TemporaryDirectory` would vanish before its server has stopped."""
    folder = tempfile.mkdtemp(prefix="treecomp")
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def postgres():
    """Yields the URL of a new PostgreSQL, which trusts every local user."""
    initdb, pg_ctl = (program(name, "postgresql") for name in ("initdb", "pg_ctl"))
    with scratch_folder() as folder:
        owner = "postgres" if IS_ROOT else None  # it refuses to run as root
        if owner:
            shutil.chown(folder, owner)

        def run(*command):
            subprocess.run(
                [*command, "-D", "data"],
                cwd=folder,
                user=owner,
                check=True,
                capture_output=True,
            )

        run(initdb, "-A", "trust", "-E", "UTF8", "--no-locale", "-N", "-U", "postgres")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run(pg_ctl, "start", "-w", "-l", "log", "-o", options)
        try:
            yield f"postgresql://postgres@/postgres?host={folder}"
        finally:
            run(pg_ctl, "stop", "-w", "-m", "immediate")


@contextmanager
def mariadb():
    """Yields the URL of a new MariaDB, whose root user has no password."""
    install = program("mariadb-install-db", "mariadb-server-core")
    program("my_print_defaults", "mariadb-client-core")  # which that script runs
    daemon = program("mariadbd", "mariadb-server-core")
    with scratch_folder() as folder:
        socket = Path(folder, "socket")
        shared = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
        shared += ["--user=root"] if IS_ROOT else []
        subprocess.run(
            [install, *shared, "--auth-root-authentication-method=normal"],
            check=True,
            capture_output=True,
        )
        options = ["--skip-networking", "--character-set-server=utf8mb4"]
        with subprocess.Popen(
            [daemon, *shared, *options, f"--socket={socket}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None, "MariaDB did not start"
                    time.sleep(0.05)
                yield f"mysql://root@/test?unix_socket={socket}"
            finally:
                server.kill()
