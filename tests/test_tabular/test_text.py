import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tabular.errors import InputError
from tabular.text import decode


@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
@example("😂🔥💯" * 400)
@example("ðŸ˜‚ Ã©Ã¨ â€œquotedâ€\x9d")
@example("a\0b\0c\0 é")
@example('<meta charset="windows-1252"> é')
@example("¯\\_(ツ)_/¯ ( ͡° ͜ʖ ͡°) Z̸̢a̷l̶g̵o ░▒▓█ ™®©")
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "Ça coûte 5 €", "“Naïve” — très… ½ ±§¶" * 300])
def test_what_windows_saves(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_big_endian_utf16():
    assert decode("\ufeffé😂".encode("utf-16-be")) == "é😂"


def test_a_named_encoding():
    assert decode("привет".encode("cp1251"), "cp1251") == "привет"
    assert decode("a".encode("utf-8-sig"), "utf-8") == "a"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"\x81\x8d\x90", None, "not text in UTF-8, UTF-16 or Windows-1252"),
        (b"a\n\xe9", "utf-8", "Line 2 is not text in utf-8"),
        (b"a", "klingon", "not an encoding"),
        (b"a", "zip", "not an encoding"),
    ],
)
def test_refusals(data, encoding, message):
    with pytest.raises(InputError, match=message):
        decode(data, encoding)
