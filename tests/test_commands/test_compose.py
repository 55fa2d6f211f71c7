"""What can be told from the deployment's files. tests/test_stack runs them."""

import re
import tomllib

from tests.test_stack.stack import ROOT, compose


def test_the_image_is_built_from_every_package_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    let_in = {rule[1:] for rule in rules if rule.startswith("!")}
    assert let_in == {*packages, "deploy", "pyproject.toml", "constraints.txt", "README.md"}


def test_only_the_proxy_is_open_and_no_secret_has_a_default():
    file = compose(DOMAIN="label.example.org", POSTGRES_PASSWORD="chosen")
    services = file["services"]
    assert [name for name in services if "ports" in services[name]] == ["proxy"]
    assert services["postgres"]["networks"] == services["redis"]["networks"] == ["inside"]
    assert file["networks"]["inside"]["internal"]
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == "chosen"
    assert "${POSTGRES_PASSWORD:?" in (ROOT / "docker-compose.yml").read_text()


def test_backups_have_a_client_of_the_database_s_version():
    services = compose(DOMAIN="label.example.org", POSTGRES_PASSWORD="chosen")["services"]
    version = services["postgres"]["image"].removeprefix("postgres:")
    assert f"postgresql-client-{version} " in (ROOT / "Dockerfile").read_text()


def test_no_service_runs_as_root():
    services = compose(DOMAIN="label.example.org", POSTGRES_PASSWORD="chosen")["services"]
    stages = (ROOT / "Dockerfile").read_text().split("\nFROM ")
    users = {}
    for name, service in services.items():
        if "build" in service:
            heading = f" AS {service['build'].get('target')}\n"
            stage = next((each for each in stages if heading in each), stages[-1])
            service["user"] = re.findall(r"^USER (\w+)", stage, re.MULTILINE)[-1]
        users[name] = service["user"]
    assert not {"root", "0"} & set(users.values())
