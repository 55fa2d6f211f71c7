"""A throwaway Rubricate, driven only through its command and its pages."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import psutil

COMMAND = str(Path(sys.executable).with_name("rubricate"))


class Installation:
    def __init__(self, folder: Path, command: str = COMMAND, **environment: str) -> None:
        self.folder, self.command = folder, command
        self.environment = {**os.environ, "RUBRICATE_HOME": str(folder / "home"), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def run(self, *arguments: str) -> str:
        done = subprocess.run(
            [self.command, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def exported(self, study: str, table: str, *options: str) -> list[dict[str, object]]:
        self.run("export", study, table, "--output", "export.jsonl", *options)
        with (self.folder / "export.jsonl").open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    @contextmanager
    def serving(self, *options: str) -> Iterator[str]:
        """Run `rubricate serve`, and give the sign-in link that it prints when it is ready."""
        with (
            (self.folder / "serve.log").open("ab") as log,
            subprocess.Popen(
                [self.command, "serve", "--port", str(self.port), *options],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            ) as self.server,
        ):
            try:
                assert self.server.stdout is not None
                if not (link := self.server.stdout.readline().strip()):
                    raise RuntimeError((self.folder / "serve.log").read_text())
                yield link
            finally:
                self.server.terminate()

    def pss_mib(self) -> float:
        """Of the server and all that it started. Pages that they share count once."""
        return float(sum(process.memory_full_info().pss for process in self._processes()) / 2**20)

    def wait_until_idle(self) -> None:
        """The worker is still importing when the web server first answers."""
        before, now = -1.0, 0.0
        while now - before > 0.05:
            time.sleep(0.5)
            before, now = now, sum(sum(process.cpu_times()[:2]) for process in self._processes())

    def _processes(self) -> list[psutil.Process]:
        server = psutil.Process(self.server.pid)
        return [server, *server.children(recursive=True)]


_tls = cache(httpx.create_ssl_context)  # each client would read all certificates again


class Annotator:
    """Sends each page's form as a browser would, on a new connection every time."""

    def __init__(self, url: str, entry_path: str) -> None:
        self.http = httpx.Client(
            base_url=url,
            headers={"Connection": "close"},
            follow_redirects=True,
            trust_env=False,
            verify=_tls(),
        )
        self.page = self.http.get(entry_path).raise_for_status().text
        self.press("agree")
        self.press("begin")

    def press(self, action: str, answers: Mapping[str, str] | None = None) -> float:
        """Returns the milliseconds until the next page has arrived."""
        began = time.perf_counter()
        [address] = re.findall(r'<form method="post" action="([^"]+)"', self.page)
        data = dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', self.page))
        response = self.http.post(address, data={**data, **(answers or {}), "action": action})
        self.page = response.raise_for_status().text
        return (time.perf_counter() - began) * 1000

    def text(self, field: str) -> str:
        return str(re.findall(rf'data-field="{field}">([^<]*)', self.page)[0])
