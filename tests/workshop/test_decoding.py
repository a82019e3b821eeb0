import pytest

from workshop.decoding import decode

NOTES = ["€100", "GeForce™", "a\u200bb", "£4,800", "Renée", "Łukasz", "李明", "it’s", "½ ×", "ŵ"]


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rows", [1, 40])
def test_unicode_is_never_taken_for_another_encoding(note, encoding, rows):
    text = "name,notes\n" + "Pat Plain,none\n" * rows + f"Sam Sample,{note}\n"
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("note", ["€100", "GeForce™", "£4,800", "Renée", "it’s", "Müller"])
@pytest.mark.parametrize("padding", ["", " "], ids=["odd or even", "the other"])
def test_what_excel_saves_is_read_as_windows_1252(note, padding):
    text = f"name,notes\nSam Sample,{note}{padding}\n"
    assert decode(text.encode("cp1252")) == (text, "Windows-1252")
