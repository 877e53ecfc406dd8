#!/usr/bin/env python3
"""Cuts the simulator's fonts down to what it draws. Usage: subset.py [FONT_FOLDER]

Needs fonttools, and the Debian packages fonts-roboto-unhinted, fonts-droid-fallback and
fonts-material-design-icons-iconfont.
"""

import re
import sys
from pathlib import Path

from fontTools import subset, ttLib  # type: ignore[import-untyped, import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
FONTS = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/fonts")


def load(name: str) -> ttLib.TTFont:
    return ttLib.TTFont(next(FONTS.rglob(name)), recalcTimestamp=False)


def cut(font: ttLib.TTFont, letters: str, target: str) -> None:
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, notdef_outline=True))
    cutter.populate(text=letters)
    cutter.subset(font)
    font.save(HERE / target)


def icon_codes(font: ttLib.TTFont) -> dict[str, int]:
    """The font names its icons only through ligatures."""
    codes = {glyph: code for code, glyph in font.getBestCmap().items()}
    icons = {}
    for lookup in font["GSUB"].table.LookupList.Lookup:
        for table in lookup.SubTable:
            for first, ligatures in getattr(table, "ExtSubTable", table).ligatures.items():
                for ligature in ligatures:
                    name = "".join(chr(codes[glyph]) for glyph in [first, *ligature.Component])
                    icons[name.lower()] = codes[ligature.LigGlyph]
    return icons


def main() -> None:
    apps = "".join(path.read_text() for path in HERE.parent.glob("apps/*.toml"))
    rust = "".join(path.read_text() for path in HERE.parent.glob("src/simulated/*.rs"))
    latin = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "–—‘’“”•…€"
    cut(load("Roboto-Regular.ttf"), latin, "regular.ttf")
    cut(load("Roboto-Medium.ttf"), latin, "medium.ttf")

    pairs = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    common = "".join(pair.decode("gb2312", "ignore") for pair in pairs)
    cut(load("DroidSansFallbackFull.ttf"), common + apps + "，。！？：；、（）《》「」【】￥", "chinese.ttf")

    font = load("MaterialIcons-Regular.ttf")
    named = {*re.findall(r'icon = "(\w+)"', apps), *re.findall(r'"(\w+)"', rust)}
    icons = {name: code for name, code in sorted(icon_codes(font).items()) if name in named}
    cut(font, "".join(map(chr, icons.values())), "icons.ttf")
    (HERE / "icons.txt").write_text("".join(f"{name} {code:x}\n" for name, code in icons.items()))


if __name__ == "__main__":
    main()
