"""A quote as an A4 PDF."""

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
from reportlab.platypus import Flowable, KeepTogether, Paragraph, SimpleDocTemplate, Spacer, Table

from orders.pricing import Bill
from orders.queries.quote_document import Document
from orders.queries.totals import summary
from workshop.money import pounds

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


def render(document: Document) -> bytes:
    _load_fonts()
    file = BytesIO()
    page = SimpleDocTemplate(
        file,
        pagesize=A4,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        topMargin=14 * mm,
        bottomMargin=MARGIN,
        title=f"Quotation {document.number}",
        author=document.shop_name,
        lang="en-GB",
        initialFontName=TEXT.fontName,
    )

    def footer(canvas: Canvas, _: object) -> None:
        where = f"{document.number}, page {canvas.getPageNumber()}"
        text = _text(f"{document.footer} · {where}", SMALL)
        text.wrap(WIDTH, MARGIN)
        text.drawOn(canvas, MARGIN + 6, 9 * mm)

    story = [*_top(document), _lines(document.bill), _totals(document.bill), *_sections(document)]
    page.build(story, onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


@cache
def _load_fonts() -> None:
    """The fonts that PDF readers bring with them lack the letters of Welsh and Polish names."""
    registerFont(TTFont(TEXT.fontName, font_roboto.Roboto))
    registerFont(TTFont(BOLD.fontName, font_roboto.RobotoBold))


def _text(words: str, style: ParagraphStyle = TEXT) -> Paragraph:
    """A paragraph reads markup, so nothing reaches one unescaped."""
    return Paragraph(escape(words).replace("\n", "<br/>"), style)


def _block(heading: str, lines: Sequence[str]) -> list[Flowable]:
    return [_text(heading, SMALL), _text(lines[0], BOLD), _text("\n".join(lines[1:]))]


def _top(document: Document) -> Iterator[Flowable]:
    names = [_text(document.shop_name, NAME), _text("Quotation", TITLE)]
    yield Table([names], [WIDTH * 0.72, WIDTH * 0.28], style=_FLUSH)
    yield Spacer(0, 4 * mm)
    facts = [
        text
        for label, value in document.facts
        for text in (_text(label, SMALL), _text(value, BOLD))
    ]
    blocks = [_block("From", document.seller), _block("For, and deliver to", document.buyer), facts]
    yield Table([blocks], [WIDTH * 0.38, WIDTH * 0.38, WIDTH * 0.24], style=_FLUSH)
    yield Spacer(0, 5 * mm)


def _lines(bill: Bill) -> Flowable:
    figures = [_text(heading, BOLD_FIGURE) for heading in ("Qty", "Net each", "Net amount")]
    rows: list[list[Any]] = [[_text("Description", BOLD), _text("Code", BOLD), *figures]]
    for row in bill.goods:
        line = row.line
        name = _text(line.name, INDENTED if line.kind == "extra" else BOLD)
        amounts = [str(line.quantity), pounds(row.each.net), pounds(row.amount.net)]
        described = [name, _text(line.detail, SMALL)] if line.detail else name
        rows.append([described, _text(line.code), *(_text(each, FIGURE) for each in amounts)])
    style: list[Any] = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("BACKGROUND", (0, 0), (-1, 0), WASH),
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE),
    ]
    widths = [WIDTH * share for share in (0.44, 0.16, 0.08, 0.15, 0.17)]
    return Table(rows, widths, style=style, repeatRows=1)


def _totals(bill: Bill) -> Flowable:
    *figures, (_, total) = summary(bill)
    rows = [[_text(label), _text(amount, FIGURE)] for label, amount in figures]
    rows.append([_text("Total, GBP", BOLD), _text(total, BOLD_FIGURE)])
    style: list[Any] = [("BACKGROUND", (0, -1), (-1, -1), WASH)]
    return KeepTogether([Table(rows, [WIDTH * 0.2, WIDTH * 0.2], style=style, hAlign="RIGHT")])


def _sections(document: Document) -> Iterator[Flowable]:
    for heading, paragraphs in document.sections:
        yield _text(heading, HEADING)
        yield from (_text(paragraph, BODY) for paragraph in paragraphs)
