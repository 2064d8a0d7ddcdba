"""ASCII stand-ins, for terminals that lack the glyphs or the encoding."""

import locale
import os
import sys
import unicodedata
from functools import cache

from rich.cells import cell_len

PAIRS = (
    "●o ■# ▲^ ◆@ ◈% ▼v ×x ○* ★* ▶> ◀< …~ ·. ±~ ∞8 √V ≤< ≥> ⅔? ¼? ⌈[ ⌉] ∝~ ΣS ‖= ✓* ←< →> ↑^ ↓v ░: ▒= █# "
    "▁_ ▂_ ▃- ▄- ▅= ▆= ▇# εe αa βb γg δd τt ξx πp ηn σs ─- ━= ┄- ╌- │| ┃| ┊: ╎: ▏| ▎| ▍| ▌| ▋| ▊| ▉| ▔- ▕| ▐|"
)
STAND_INS = {pair[0]: pair[1] for pair in PAIRS.split()}
BRAILLE = range(0x2800, 0x2900)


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
        top, middle, bottom = code & 0x09, code & 0x36, code & 0xC0
        return ":" if top and bottom else "'" if top else "." if bottom else "-" if middle else " "
    if glyph in STAND_INS or glyph.isascii():
        return STAND_INS.get(glyph, glyph)
    base = unicodedata.normalize("NFKD", glyph)[0]
    return ("+" if 0x2500 <= code < 0x2580 else base if base.isascii() else "?") * cell_len(glyph)
