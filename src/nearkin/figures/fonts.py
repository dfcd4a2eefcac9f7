"""Finding installed fonts for the letters that matplotlib's own lacks."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL = "DejaVu Sans"
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


def unusual_letters(figure: Figure) -> set[str]:
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()}
    visible = {c for c in letters if not c.isascii() and unicodedata.category(c)[0] not in "CZ"}
    return visible - _covered(font_manager.findfont(USUAL), visible)


def _covered(path: str, letters: Iterable[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # a damaged font
        font = FT2Font(path)
        return {letter for letter in letters if font.scalable and font.get_char_index(ord(letter))}
    return set()


@cache
def installed_fonts() -> list[str]:
    """Asked of the system, since matplotlib's own list misses fonts that were added later."""
    paths = font_manager.findSystemFonts()
    return sorted(
        paths, key=lambda path: ("bold" in path.lower(), "sans" not in path.lower(), path)
    )


def fonts_for(letters: set[str]) -> tuple[list[str], set[str]]:
    """The font families to draw with, and the letters that none of them has."""
    families, lacking = [USUAL], set(letters)
    covers = {path: own for path in installed_fonts() if (own := _covered(path, letters))}
    while lacking and covers:
        best = max(covers, key=lambda path: len(covers[path] & lacking))
        found = covers.pop(best) & lacking
        name = FT2Font(best).family_name
        if found and "lastresort" not in name.lower().replace(" ", ""):  # which draws only boxes
            with suppress(NotImplementedError):  # a font of bitmaps, such as coloured emoji
                font_manager.fontManager.addfont(best)
                families.append(name)
                lacking -= found
    return families, lacking


def font_caution(lacking: set[str]) -> str:
    scripts = {unicodedata.name(letter, "unnamed").split()[0].split("-")[0] for letter in lacking}
    wanted = {}
    if scripts.intersection(_EAST_ASIAN):
        wanted["Chinese, Japanese or Korean"] = "Noto Sans CJK (fonts-noto-cjk on Debian)"
    if "DEVANAGARI" in scripts:
        wanted["Devanagari"] = "Noto Sans Devanagari (fonts-noto-core on Debian)"
    if scripts - {*_EAST_ASIAN, "DEVANAGARI"}:
        wanted["other" if wanted else "some"] = "the Noto fonts (fonts-noto on Debian)"
    return (
        f"The figures show boxes for {' and '.join(wanted)} letters, which no installed font has. "
        f"Install {' and '.join(wanted.values())}, delete the study's figures/, and run it again."
    )
