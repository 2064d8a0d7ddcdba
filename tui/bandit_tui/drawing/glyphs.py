"""ASCII stand-ins, for terminals that lack the glyphs or the encoding."""

import locale
import os
import sys
import unicodedata
from functools import cache

from rich.cells import cell_len

PAIRS = (
    "●o ■# ▲^ ◆@ ◈% ▼v ×x ○* ★* ▶> ◀< …~ ·. ±~ ∞8 √V ≤< ≥> ⅔? ¼? ⌈[ ⌉] ∝~ ΣS ‖= ✓* ←< →> ↑^ ↓v ░: ▒= ▓% █# "
    "▁_ ▂_ ▃- ▄- ▅= ▆= ▇# εe αa βb γg δd τt ξx πp ηn σs ─- ━= ┄- ╌- │| ┃| ┊: ╎: ▏| ▎| ▍| ▌| ▋| ▊| ▉| ▔- ▕| ▐| ↺R ▀="
)
STAND_INS = {pair[0]: pair[1] for pair in PAIRS.split()}
BRAILLE = range(0x2800, 0x2900)
BOX_DRAWING = range(0x2500, 0x2580)


def needs_plain_glyphs() -> bool:
    encodings = [sys.stdout.encoding or ""]
    if os.name == "posix":  # under LC_ALL=C, Python writes UTF-8 although the locale says ASCII
        encodings.append(locale.getencoding())
    takes_unicode = all(encoding.lower().replace("-", "") == "utf8" for encoding in encodings)
    return not takes_unicode or os.environ.get("TERM", "").startswith(("linux", "vt", "dumb"))


def in_ascii(text: str) -> str:
    """The same number of cells, so that layouts hold."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@cache
def _stand_in(glyph: str) -> str:
    code = ord(glyph)
    if code in BRAILLE:
        return _braille_stand_in(code)
    if glyph.isascii():
        return glyph
    if glyph in STAND_INS:
        return STAND_INS[glyph]
    if code in BOX_DRAWING:
        return "+"
    unaccented = unicodedata.normalize("NFKD", glyph)[0]
    stand_in = unaccented if unaccented.isascii() else "?"
    return stand_in * cell_len(glyph)


def _braille_stand_in(code: int) -> str:
    top = code & 0x09
    middle = code & 0x36
    bottom = code & 0xC0
    if top and bottom:
        return ":"
    if top:
        return "'"
    if bottom:
        return "."
    return "-" if middle else " "
