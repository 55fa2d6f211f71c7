import json
import sys
from contextlib import contextmanager

from tests.test_stack.stack import Container, Site, bare_environment, eventually, free_ports

QUERY = (
    "import json, sqlite3, sys\n"
    "print(json.dumps(sqlite3.connect(sys.argv[1], timeout=60).execute(sys.argv[2]).fetchall()))"
)


class Laptop(Site):
    """`rubricate serve` with no settings, and its data on a small disk."""

    def __init__(self, folder, disk):
        self.folder, self.disk, self.enter = folder, disk, [*disk.enter, f"--wd={folder}"]
        [self.port] = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = bare_environment(folder) | {"RUBRICATE_HOME": str(disk.path)}

    @contextmanager
    def up(self):
        command = [*self.enter, "rubricate", "serve", "--port", self.port]
        self.server = Container(command, self.environment, self.folder / "serve.log")
        try:
            self.server.start()
            eventually(self.answers)
            yield self
        finally:
            self.server.stop()

    def sql(self, query):
        database = self.disk.path / "rubricate.sqlite3"
        return list(map(tuple, json.loads(self.run(sys.executable, "-c", QUERY, database, query))))
