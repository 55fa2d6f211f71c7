"""A table as Markdown, LaTeX and CSV. Whatever a cell holds stays text in each."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from reports.table import Cell, Table
from reports.wording import one_line
from tabular.write import write_table

ROWS_A_PAGE = 25
# What pdfLaTeX would take for a command, or could not set.
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # \\ would take them as arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "α": r"$\alpha$",
        "ε": r"$\varepsilon$",
        "κ": r"$\kappa$",
        "λ": r"$\lambda$",
        "−": "$-$",
        "↓": r"$\downarrow$",
        "→": r"$\rightarrow$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
)


def escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))
    # At the start of a paragraph, these would make a list or a rule.
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)
    return re.sub(r"^[-+](?= |[- ]*$)", r"\\\g<0>", text)


def escape_latex(text: str) -> str:
    return one_line(text).translate(LATEX)


def as_markdown(table: Table) -> bytes:
    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(escape_markdown(str(cell)) for cell in cells)} |"

    rule = line(":--" if n < table.n_text else "--:" for n in range(len(table.columns)))
    grid = "\n".join([line(table.columns), rule, *map(line, table.rows)])
    parts = [f"**{escape_markdown(table.title)}**", grid, *map(escape_markdown, table.notes)]
    return ("\n\n".join(parts) + "\n").encode()


def as_latex(table: Table) -> bytes:
    def stacked(cell: Cell, side: str) -> str:
        if not cell.detail:
            return escape_latex(cell.text)
        lines = rf"{escape_latex(cell.text)}\\\scriptsize {escape_latex(cell.detail)}"
        return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"

    sides = "".join("l" if n < table.n_text else "r" for n in range(len(table.columns)))
    caption = escape_latex(" ".join([f"{table.title}.", *table.notes]))
    caption = rf"\caption{{{caption}}}\label{{tab:{table.name}}}"
    head = [r"\toprule", " & ".join(map(escape_latex, table.columns)) + r" \\", r"\midrule"]
    body = [*(" & ".join(map(stacked, row, sides)) + r" \\" for row in table.rows), r"\bottomrule"]
    if len(table.rows) > ROWS_A_PAGE:  # a float would lose those past the page's end
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"{{\scriptsize\begin{{longtable}}{{{sides}}}",
            *(rf"{caption} \\", *head, r"\endfirsthead", *head, r"\endhead", *body),
            r"\end{longtable}}",
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{sides}}}", *head, *body, r"\end{tabular}}"),
            caption,
            r"\end{table}",
        ]
    return ("\n".join(lines) + "\n").encode()


def as_csv(table: Table) -> bytes:
    """Numbers are unrounded, and an interval's ends have columns of their own."""
    columns: dict[str, list[str]] = {}

    def add(name: str, values: list[str], *, always: bool = False) -> None:
        while name in columns:
            name += "′"
        if always or any(values):
            columns[name] = values

    for index, name in enumerate(table.columns):
        cells = [row[index] for row in table.rows]
        texts = [cell.text if index < table.n_text or cell.text != "–" else "" for cell in cells]
        values = ["" if c.reason else text for c, text in zip(cells, texts, strict=True)]
        add(name, [_plain(c.value) or v for c, v in zip(cells, values, strict=True)], always=True)
        add(f"{name}: low", [_plain(cell.low) for cell in cells])
        add(f"{name}: high", [_plain(cell.high) for cell in cells])
        add(f"{name}: note", [c.reason or (c.detail if c.low is None else "") for c in cells])
    add("Note", [" ".join(table.marks)] * len(table.rows))
    rows = zip(*columns.values(), strict=True)
    return b"".join(write_table(dict.fromkeys(columns, str), rows, "csv"))


def _plain(value: float | None) -> str:
    """With no exponent, which the guard against formulas would not take for a number."""
    return "" if value is None else f"{Decimal(f'{value:z.12g}'):f}"


TABLE_FORMATS: dict[str, Callable[[Table], bytes]] = {
    "md": as_markdown,
    "tex": as_latex,
    "csv": as_csv,
}
