"""A drawing that stands in for a builder's photo of the inside of a case."""

from io import BytesIO

from PIL import Image, ImageDraw

from workshop import uploads

_BOARD, _METAL, _DARK, _COBALT = "#20262e", "#8b95a1", "#0f1318", "#3b6fe0"


def inside_the_case() -> uploads.Upload:
    picture = Image.new("RGB", (1200, 900), "#dfe3e8")
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((150, 40, 1050, 800), 24, _DARK, _METAL, 8)
    draw.rectangle((210, 90, 800, 640), _BOARD)
    for left in (640, 690):
        draw.rectangle((left, 130, left + 26, 390), _COBALT)
    draw.rounded_rectangle((200, 450, 860, 590), 14, "#39424d", _METAL, 4)
    draw.text((530, 520), "RTX 5090", "white", anchor="mm", font_size=56)
    draw.rectangle((210, 680, 620, 770), "#39424d")
    for x, y, radius in [(440, 260, 125), (950, 190, 75), (950, 400, 75), (950, 610, 75)]:
        draw.circle((x, y), radius, _DARK, _COBALT, 10)
        draw.circle((x, y), radius // 4, _METAL)
    draw.text((600, 850), "A drawing, in place of a photo", _DARK, anchor="mm", font_size=40)
    picture.save(file := BytesIO(), "PNG")
    return uploads.prepare("inside-the-case.png", file.getvalue())
