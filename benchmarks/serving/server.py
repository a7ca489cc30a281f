"""A server of our own on loopback, whose log, home and temporary files are all in one folder."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

FROM_CLONE = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).resolve().parents[2] / "app.py"))
ON_LOOPBACK = (*FROM_CLONE, "--server.address=127.0.0.1")
WORKERS = 2
PATIENCE_SECONDS = 180.0


def wait_for(condition: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS) -> float:
    """The seconds it took."""
    began = time.monotonic()
    while not condition():
        if time.monotonic() - began > seconds:
            raise TimeoutError(f"Waited {seconds:.0f} s for {what}")
        time.sleep(0.05)
    return time.monotonic() - began


def alive(process: psutil.Process) -> bool:
    """Whether a process is running. One that has ended but is not yet reaped is not."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@dataclass(frozen=True)
class Server:
    """A running server, seen from outside."""

    process: psutil.Process
    port: int
    folder: Path

    @property
    def log(self) -> str:
        """All that it has printed."""
        return (self.folder / "server.log").read_text(errors="replace")

    def tree(self) -> list[psutil.Process]:
        """Its process and all below it."""
        return [self.process, *self.process.children(recursive=True)]

    def workers(self) -> list[psutil.Process]:
        found = []
        for child in self.process.children():
            with suppress(psutil.Error):
                found += [child] if "running.worker" in " ".join(child.cmdline()) else []
        return found

    def memory(self) -> int:
        """Resident bytes of all its processes. Libraries they share count once for each."""
        total = 0
        for process in self.tree():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def cpu_seconds(self) -> float:
        """Of the server's own process, without the workers."""
        return float(sum(self.process.cpu_times()[:2]))

    def worker_cpu_seconds(self) -> dict[int, float]:
        """Return the CPU time of each worker so far, by its process id."""
        seconds = {}
        for worker in self.workers():
            with suppress(psutil.Error):
                seconds[worker.pid] = float(sum(worker.cpu_times()[:2]))
        return seconds

    def files_holding(self, text: str) -> list[str]:
        """In its folder, and among its open files where the system lists them: a spooled upload has no name."""
        opened = [path for process in self.tree() for path in Path(f"/proc/{process.pid}/fd").glob("*")]
        found = []
        for path in [*self.folder.rglob("*"), *opened]:
            with suppress(OSError):
                if path.is_file() and text.encode() in path.read_bytes():
                    found.append(str(path.resolve()))
        return found

    def is_listening(self) -> bool:
        """Whether its port takes connections. Raises if it has ended."""
        if not alive(self.process):
            raise RuntimeError(f"The server ended:\n{self.log}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def serving(
    command: Sequence[str] = ON_LOOPBACK, environment: Mapping[str, str] | None = None, port: int | None = None
) -> Iterator[Server]:
    """Start a server, on a free port unless one is given, and end it afterwards."""
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "server.log"), "wb") as log:
        variables = {name: value for name, value in os.environ.items() if name != "FOLDWISE_SCHEDULER"}
        variables |= {"HOME": folder, "TMPDIR": folder, "FOLDWISE_WORKERS": str(WORKERS), "PYTHONUNBUFFERED": "1"}
        variables["FOLDWISE_HOME"] = str(Path(folder, "foldwise"))
        process = subprocess.Popen(
            [*command, f"--server.port={port}", "--server.headless=true"],
            cwd=folder,
            env={**variables, **(environment or {})},
            stdout=log,
            stderr=log,
        )
        try:
            server = Server(psutil.Process(process.pid), port, Path(folder))
            wait_for(server.is_listening, "the server to start")
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()
