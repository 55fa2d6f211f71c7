"""Guidelines as HTML that is safe to show."""

from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token


class Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A link in place of the picture: loading it would tell its host who is annotating."""
        address = str(tokens[idx].attrs["src"])
        words = tokens[idx].content or address
        return f'<a href="{escape(address)}" rel="noreferrer">{escape(words)}</a>'

    def th_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Alignment as an attribute, since a content security policy blocks inline styles."""
        if style := tokens[idx].attrs.pop("style", None):
            tokens[idx].attrs["align"] = str(style).removeprefix("text-align:")
        return self.renderToken(tokens, idx, options, env)

    td_open = th_open


MARKDOWN = MarkdownIt("commonmark", {"html": False}, renderer_cls=Renderer).enable(
    ["table", "strikethrough"]
)


def render_markdown(text: str) -> str:
    """CommonMark with tables. Raw HTML stays text, and nothing is loaded from elsewhere."""
    return str(MARKDOWN.render(text))
