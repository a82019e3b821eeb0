"""A quote, an invoice or a credit note as an A4 PDF."""

from collections.abc import Iterator, Sequence
from functools import cache
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape

import font_roboto
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    Flowable,
    Image,
    KeepTogether,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from orders.papers import Paper

MARGIN = 18 * mm
# The frame that holds the text has six points of padding on each side.
WIDTH = A4[0] - 2 * MARGIN - 12
INK, MUTED, ACCENT = HexColor("#111a30"), HexColor("#505b74"), HexColor("#1f4fd8")
RULE, WASH = HexColor("#c9d0df"), HexColor("#e8eeff")

TEXT = ParagraphStyle("text", fontName="Roboto", fontSize=9.5, leading=13, textColor=INK)
BOLD = ParagraphStyle("bold", TEXT, fontName="Roboto-Bold")
SMALL = ParagraphStyle("small", TEXT, fontSize=8.5, leading=11, textColor=MUTED)
INDENTED = ParagraphStyle("indented", TEXT, leftIndent=10)
FIGURE = ParagraphStyle("figure", TEXT, alignment=TA_RIGHT)
BOLD_FIGURE = ParagraphStyle("bold figure", BOLD, alignment=TA_RIGHT)
NAME = ParagraphStyle("name", BOLD, fontSize=17, leading=21, textColor=ACCENT)
TITLE = ParagraphStyle("title", NAME, alignment=TA_RIGHT, textColor=INK)
HEADING = ParagraphStyle("heading", BOLD, spaceBefore=8, textColor=ACCENT, keepWithNext=True)
BODY = ParagraphStyle("body", TEXT, fontSize=9, leading=12, spaceAfter=2)

_FLUSH: list[Any] = [
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LEFTPADDING", (0, 0), (0, -1), 0),
    ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
]


def render(paper: Paper, logo: bytes) -> bytes:
    letters()
    file = BytesIO()
    page = SimpleDocTemplate(
        file,
        pagesize=A4,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        topMargin=14 * mm,
        bottomMargin=MARGIN + 4 * mm,
        title=f"{paper.title} {paper.number}",
        author=paper.shop.name,
        lang="en-GB",
        initialFontName=TEXT.fontName,
    )

    def footer(canvas: Canvas, _: object) -> None:
        where = f"{paper.number}, page {canvas.getPageNumber()}"
        text = _text(" · ".join([*paper.registration, where]), SMALL)
        text.wrap(WIDTH, MARGIN)
        text.drawOn(canvas, MARGIN + 6, 9 * mm)

    story = [*_top(paper, logo), _lines(paper), _totals(paper), *_sections(paper)]
    page.build(story, onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


@cache
def letters() -> frozenset[str]:
    """Loads the fonts. Those that PDF readers bring lack the letters of Welsh and Polish names."""
    fonts = TTFont(TEXT.fontName, font_roboto.Roboto), TTFont(BOLD.fontName, font_roboto.RobotoBold)
    for font in fonts:
        registerFont(font)
    regular, bold = (set(map(chr, font.face.charToGlyph)) for font in fonts)
    return frozenset(regular & bold | {"\n"})


def _text(words: str, style: ParagraphStyle = TEXT) -> Paragraph:
    """A paragraph reads markup, so nothing reaches one unescaped."""
    known = letters()
    printable = "".join(c if c in known else "?" if c.isalnum() else " " for c in words)
    return Paragraph(escape(printable).replace("\n", "<br/>"), style)


def _table(rows: Sequence[list[Any]], shares: Sequence[float], **more: Any) -> Table:
    """A row that is taller than the page is split, and does not fail."""
    return Table(rows, [WIDTH * share for share in shares], splitInRow=1, **more)


def _block(heading: str, lines: Sequence[str]) -> list[Flowable]:
    first, *rest = filter(None, lines)
    return [_text(heading, SMALL), _text(first, BOLD), _text("\n".join(rest))]


def _top(paper: Paper, logo: bytes) -> Iterator[Flowable]:
    name: Flowable = _text(paper.shop.name, NAME)
    if logo:
        name = Image(BytesIO(logo), 60 * mm, 18 * mm, kind="proportional", hAlign="LEFT")
    yield _table([[name, _text(paper.title, TITLE)]], (0.62, 0.38), style=_FLUSH)
    yield Spacer(0, 4 * mm)
    facts = [
        text
        for label, value in paper.facts
        if value
        for text in (_text(label, SMALL), _text(value, BOLD))
    ]
    parties = [
        _block(*party) for party in [("From", paper.seller), *paper.parties] if any(party[1])
    ]
    yield _table([[*parties, facts]], [*[0.8 / len(parties)] * len(parties), 0.2], style=_FLUSH)
    yield Spacer(0, 5 * mm)


def _lines(paper: Paper) -> Flowable:
    rows: list[list[Any]] = [
        [_text("Description", BOLD), *(_text(heading, BOLD_FIGURE) for heading in paper.columns)]
    ]
    for row in paper.rows:
        name = _text(row.name, INDENTED if row.is_indented else BOLD)
        described = [name, _text(row.detail, SMALL)] if row.detail else name
        rows.append([described, *(_text(cell, FIGURE) for cell in row.cells)])
    style: list[Any] = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("BACKGROUND", (0, 0), (-1, 0), WASH),
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE),
    ]
    return _table(rows, (0.44, 0.16, 0.08, 0.15, 0.17), style=style, repeatRows=1)


def _totals(paper: Paper) -> Flowable:
    *figures, (_, total) = paper.totals
    rows = [[_text(label), _text(amount, FIGURE)] for label, amount in figures]
    rows.append([_text("Total, GBP", BOLD), _text(total, BOLD_FIGURE)])
    style: list[Any] = [("BACKGROUND", (0, -1), (-1, -1), WASH)]
    return KeepTogether([_table(rows, (0.2, 0.2), style=style, hAlign="RIGHT")])


def _sections(paper: Paper) -> Iterator[Flowable]:
    for heading, paragraphs in paper.sections:
        if any(paragraphs):
            yield _text(heading, HEADING)
        yield from (_text(paragraph, BODY) for paragraph in paragraphs if paragraph)
