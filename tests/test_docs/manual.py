"""The README, the pages of docs/ and the example files."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS, EXAMPLES = ROOT / "docs", ROOT / "examples"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    return [code for language, code in FENCED.findall(text_of(page)) if language in languages]


def prose(page):
    return FENCED.sub("", text_of(page))
