import pytest

from tabular.errors import InputError
from tabular.read import read_table


@pytest.fixture
def read(tmp_path):
    """Saves a text or bytes under a name, and reads that file."""

    def read(content, name="items.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.fixture
def refusal(read):
    """The message with which such a file is refused."""

    def refusal(*args, **options):
        with pytest.raises(InputError) as caught:
            read(*args, **options)
        return str(caught.value)

    return refusal
