import pytest

from criteria import render_markdown


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("**a** <script>b</script>", "<strong>a</strong> &lt;script&gt;", "<script"),
        ("[a](javascript:alert(1))", "javascript", "<a"),
        ("![<b>](https://example.org/a.png)", "&lt;b&gt;</a>", "<img"),
        ("![a](data:image/png;base64,AAAA)", "<a ", "<img"),
        ("| a |\n|--:|\n| b |", '<td align="right">b</td>', "style"),
    ],
)
def test_guidelines_are_safe_html(text, present, absent):
    html = render_markdown(text)
    assert present in html
    assert absent not in html
