"""A short document of paragraphs and tables, written once and shown in a terminal, a notebook or LaTeX."""

import html
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import sympy
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from bounds.display import notation
from bounds.statements.sources import Source


class Number(str):
    """A number that is already rounded."""


class Code(str):
    """A name in a program."""


Part: TypeAlias = str | sympy.Basic | Source
Line: TypeAlias = Part | tuple[Part, ...]


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Table:
    """With no header, the last column is prose and may wrap."""

    rows: Sequence[Sequence[Line]]
    header: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class Document:
    blocks: Sequence[Heading | Table | Line]

    def __rich_console__(self, *_: object) -> Iterator[RenderableType]:
        for index, block in enumerate(self.blocks):
            if isinstance(block, Heading):
                yield Text("\n" * bool(index) + block.title, style="bold")
            elif isinstance(block, Table):
                rule = box.SIMPLE_HEAD if block.header else None
                table = RichTable(box=rule, show_header=bool(rule), show_edge=False, pad_edge=False)
                for title in block.header or [""] * len(block.rows[0]):
                    table.add_column(Text(title), overflow="fold")
                for row in block.rows:
                    table.add_row(*(Text(_join(cell, _plain)) for cell in row))
                yield table
            else:
                yield Text(_join(block, _plain))

    def text(self) -> str:
        out = io.StringIO()
        Console(file=out, width=110, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in out.getvalue().splitlines())

    def html(self) -> str:
        def row(cells: Sequence[Line], tag: str) -> str:
            return "".join(f'<{tag} style="text-align:left">{_join(c, _html)}</{tag}>' for c in cells)

        def show(block: Heading | Table | Line) -> str:
            if isinstance(block, Heading):
                return f"<h4>{html.escape(block.title)}</h4>"
            if isinstance(block, Table):
                rows = [row(block.header, "th"), *(row(cells, "td") for cells in block.rows)]
                return "<table>" + "".join(f"<tr>{cells}</tr>" for cells in rows if cells) + "</table>"
            return f"<p>{_join(block, _html)}</p>"

        return "\n".join(map(show, self.blocks))

    __repr__, _repr_html_ = text, html

    def latex(self) -> str:
        """A file that pdflatex compiles. It writes its own .bib file, for BibTeX."""
        entries: dict[str, None] = {}

        def part(x: Part) -> str:
            if isinstance(x, Source):
                entries[x.work.bibtex] = None
            return _latex(x)

        def show(block: Heading | Table | Line) -> str:
            if isinstance(block, Heading):
                return rf"\subsection*{{{notation.escape_latex(block.title)}}}"
            if not isinstance(block, Table):
                return _join(block, part)
            if not block.header:
                items = (rf"\item[{{{_join(a, part)}}}] {_join(b, part)}" for a, b in block.rows)
                return "\n".join([r"\begin{description}", *items, r"\end{description}"])
            head, *body = (" & ".join(_join(c, part) for c in cells) for cells in [block.header, *block.rows])
            rows = [rf"{head} \\ \hline", *(rf"{cells} \\" for cells in body)]
            return "\n".join([rf"\begin{{tabular}}{{{'l' * len(block.header)}}}", *rows, r"\end{tabular}"])

        body = "\n\n".join(map(show, self.blocks))
        return _LATEX_FILE.replace("ENTRIES", "\n".join(entries)).replace("BODY", body)


_LATEX_FILE = r"""\begin{filecontents*}[overwrite]{\jobname-sources.bib}
ENTRIES
\end{filecontents*}
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\renewcommand{\arraystretch}{1.4}
\begin{document}
\small
BODY

\bibliographystyle{plain}
\bibliography{\jobname-sources}
\end{document}"""


def _join(line: Line, show: Callable[[Part], str]) -> str:
    return "".join(map(show, line)) if isinstance(line, tuple) else show(line)


def _plain(part: Part) -> str:
    return notation.text(part) if isinstance(part, sympy.Basic) else notation.printable(str(part))


def _html(part: Part) -> str:
    escaped = html.escape(_plain(part)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f"<code>{escaped}</code>" if isinstance(part, Code) and part else escaped


def _latex(part: Part) -> str:
    if isinstance(part, sympy.Basic):
        return f"${notation.latex(part)}$"
    if isinstance(part, Number):
        return f"${notation.number_latex(part)}$"
    escaped = notation.escape_latex(str(part))
    if isinstance(part, Source):
        return rf"{escaped}~\cite{{{part.work.key}}}"
    return rf"\texttt{{{escaped}}}" if isinstance(part, Code) else escaped
