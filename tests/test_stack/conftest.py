import pytest

from tests.test_stack.disk import small_disk
from tests.test_stack.laptop import Laptop
from tests.test_stack.stack import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    with small_disk(folder / "disk", 256) as disk, Stack(folder, disk).up() as running:
        yield running


@pytest.fixture
def laptop(request, tmp_path):
    with small_disk(tmp_path / "disk", 64) as disk:
        site = Laptop(tmp_path, disk)
        site.environment |= getattr(request, "param", {})
        with site.up():
            yield site
