"""docker-compose.yml as plain processes. Commands, settings and health checks come from the file.

Only addresses and paths are changed, to free ports on the loopback and a throwaway folder.
"""

import json
import os
import re
import secrets
import signal
import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
from ruamel.yaml import YAML

from benchmarks.installation import COMMAND

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ.get("RUBRICATE_COMMAND", COMMAND)).parent
VARIABLE = re.compile(r"\$\$|\$\{(\w+)(?::?-([^}]*)|:\?[^}]*)?\}")
COPIED = re.compile(r"^COPY --chown=\S+ (\S+) (\S+)$", re.MULTILINE)  # into the proxy's image


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.2)
    return found


def compose(**variables):
    def value(match):
        name, default = match.groups()
        return variables.get(name, default) if name else "$"

    text = VARIABLE.sub(value, (ROOT / "docker-compose.yml").read_text())
    return YAML(typ="safe").load(text)


def free_ports(n):
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(n)]
        return [str(probe.getsockname()[1]) for probe in probes]


class Container:
    """A group of processes that is started again when it ends, as `restart` has Docker do."""

    def __init__(self, command, environment, log):
        self.command, self.environment, self.log = command, environment, log
        self.process, self.wanted, self.lock = None, False, threading.Lock()

    def start(self):
        with self.lock, self.log.open("ab") as log:
            self.wanted = True
            if self.process is None or self.process.poll() is not None:
                self.process = subprocess.Popen(
                    self.command,
                    env=self.environment,
                    cwd=self.log.parent,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
                threading.Thread(target=self._watch, args=[self.process], daemon=True).start()

    def _watch(self, process):
        process.wait()
        time.sleep(1)
        if self.wanted and self.process is process:
            self.start()

    def send(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def stop(self, number=signal.SIGKILL):
        with self.lock:
            self.wanted = False
            if self.process and self.process.poll() is None:
                self.send(number)
                self.process.wait()


class Site:
    """What the tests need of any installation."""

    enter, verify = (), True

    def run(self, program, *arguments, environment=None):
        done = subprocess.run(
            [*self.enter, program, *arguments],
            env=environment or self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def client(self, address="127.0.0.1"):
        transport = httpx.HTTPTransport(verify=self.verify, local_address=address)
        return httpx.Client(
            base_url=self.url,
            transport=transport,
            headers={"Origin": self.url},
            follow_redirects=True,
            trust_env=False,
            timeout=60,
        )

    def answers(self):
        with suppress(httpx.TransportError), self.client() as http:
            return http.get("/healthz").status_code == 200

    def exported(self, study):
        self.run("rubricate", "export", study, "labels", "--output", "labels.jsonl")
        return list(map(json.loads, (self.folder / "labels.jsonl").read_text().splitlines()))

    def logs(self):
        return {path.stem: path.read_text() for path in sorted(self.folder.glob("*.log"))}


def bare_environment(folder):
    """Nothing of the developer's own, such as a key or a database."""
    newest = max(Path("/usr/lib/postgresql").iterdir(), key=lambda path: float(path.name))
    return {
        "PATH": os.pathsep.join([str(BIN), os.environ["PATH"], str(newest / "bin")]),
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "DJANGO_SETTINGS_MODULE": "rubricate.settings",
    }


class Stack(Site):
    def __init__(self, folder, disk):
        self.folder, self.disk, self.password = folder, disk, secrets.token_urlsafe()
        names = ["8000", "5432", "6379", "2020", "80", "443"]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        domain = f"localhost:{self.ports['443']}"
        self.url = f"https://{domain}"
        self.services = compose(DOMAIN=domain, POSTGRES_PASSWORD=self.password)["services"]
        self.containers = {
            name: [self._container(name, f"{name}-{n}") for n in range(self._replicas(name))]
            for name in self.services
        }
        self.environment = self.containers["web"][0].environment

    def _replicas(self, name):
        return self.services[name].get("deploy", {}).get("replicas", 1)

    def _here(self, text):
        text = re.sub(r"\b(web|postgres|redis)(?=:\d)|0\.0\.0\.0", "127.0.0.1", str(text))
        text = re.sub(r"\b(8000|5432|6379|2020)\b", lambda port: self.ports[port[0]], text)
        return re.sub(r"(?<!\S)/(data|srv|etc/caddy)\b", lambda p: f"{self.folder}{p[0]}", text)

    def _container(self, name, label):
        service = self.services[name]
        environment = bare_environment(self.folder) | {
            variable: self._here(value).replace("/tmp/pulse", f"{self.folder}/{label}.pulse")
            for variable, value in service.get("environment", {}).items()
        }
        command = list(map(self._here, service["command"]))
        if name == "postgres":
            place = ["-D", f"{self.disk.path}/pg", "-h", "127.0.0.1", "-k", ""]
            command = [*self.disk.enter, *command, *place, "-p", self.ports["5432"]]
        elif name == "redis":
            command += ["--bind", "127.0.0.1", "--port", self.ports["6379"]]
        return Container(command, environment, self.folder / f"{label}.log")

    def _mount_for_the_proxy(self):
        for source, target in COPIED.findall((ROOT / "Dockerfile").read_text()):
            (link := Path(self._here(target))).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(ROOT / source)
        caddyfile = self.folder / "etc/caddy/Caddyfile"
        text = self._here(caddyfile.read_text())
        if self.run("caddy", "version").startswith("2.6.2"):  # Debian's has an older spelling
            text = text.replace("request_buffers", "buffer_requests\nmax_buffer_size")
        local = [
            "default_bind 127.0.0.1",
            "local_certs",  # no ACME server is asked
            "skip_install_trust",
            f"http_port {self.ports['80']}",
            f"https_port {self.ports['443']}",
        ]
        assert text.startswith("{\n")
        caddyfile.unlink()
        caddyfile.write_text("\n".join(["{", *local, text[2:]]))

    def _create_database(self):
        """What the image's entry point does."""
        user = self.services["postgres"]["environment"]["POSTGRES_USER"]
        (secret := self.folder / "password").write_text(self.password)
        options = [f"--username={user}", f"--pwfile={secret}", "--auth=scram-sha-256"]
        self.run(*self.disk.enter, "initdb", "-D", f"{self.disk.path}/pg", *options)
        self.start("postgres")
        self.run("createdb", "-h", "127.0.0.1", "-p", self.ports["5432"], "-U", user, user)

    def healthy(self, name):
        kind, *test = map(self._here, self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *test] if kind == "CMD-SHELL" else test
        return all(
            subprocess.run(command, env=one.environment, capture_output=True).returncode == 0
            for one in self.containers[name]
        )

    def start(self, *names):
        for name in names:
            for container in self.containers[name]:
                container.start()
        for name in names:
            eventually(lambda name=name: self.healthy(name))

    def stop(self, name, number=signal.SIGKILL):
        for container in self.containers[name]:
            container.stop(number)

    @contextmanager
    def without(self, name, number=signal.SIGKILL):
        self.stop(name, number)
        try:
            yield
        finally:
            self.start(name)

    @contextmanager
    def up(self):
        try:
            self._mount_for_the_proxy()
            self._create_database()
            self.run(*self.containers["migrate"][0].command)
            self.start(*(name for name in self.services if name != "migrate"))
            authority = self.folder / ".local/share/caddy/pki/authorities/local/root.crt"
            self.verify = ssl.create_default_context(cafile=authority)
            eventually(self.answers)
            yield self
        finally:
            for name in self.services:
                self.stop(name, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)

    def connect(self):
        return psycopg.connect(self.environment["DATABASE_URL"], password=self.password)

    def sql(self, query):
        with self.connect() as database:
            return database.execute(query).fetchall()
