"""What the pages point to exists: other pages, headings, commands and options."""

import re
import shlex

import click
import pytest

from rubricate.cli import main
from tests.test_docs.manual import DOCS, PAGES, ROOT, blocks, prose, text_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    """Each is a path and a heading's anchor, which may be empty."""
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", without_code):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=main, *above):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, *above, name)
        else:
            yield " ".join([*above, name]), command


@each_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), (path.name, anchor)


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(ROOT / "README.md")}


def test_the_reference_has_every_command_and_no_other():
    first_cells = re.findall(r"^\| (`.*?) \|", text_of(DOCS / "commands.md"), re.MULTILINE)
    listed = re.findall(r"`([a-z][a-z -]*[a-z])[ A-Z]*`", " ".join(first_cells))
    assert sorted(listed) == sorted(dict(commands()))


def test_commands_on_the_pages_have_the_options_that_they_are_given():
    known = dict(commands())
    code = "".join(block for page in PAGES for block in blocks(page, "", "sh", "console"))
    lines = re.findall(r"(?<![\w/.-])rubricate ([a-z].*)", code.replace("\\\n", ""))
    assert len(lines) > 50
    for line in lines:
        words = shlex.split(line, comments=True)
        command = known.get(words[0]) or known[" ".join(words[:2])]
        options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word[:2] == "--"} <= options, line
