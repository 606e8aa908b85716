"""An owner's accent colour becomes a light and a dark palette, in each of which text stays readable."""

from itertools import count

Colour = tuple[int, ...]
"""Red, green and blue, from 0 to 255."""

MIN_CONTRAST = 4.5
"""What WCAG 2 asks of ordinary text."""

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
# Each is base.css's --tint, the surface nearest to the accent in brightness.
_LIGHT_SURFACE, _DARK_SURFACE = (0xF2, 0xF0, 0xE9), (0x26, 0x2A, 0x24)
_STEP = 0.02


def accent_rules(accent: str) -> str:
    """CSS that replaces the accent tokens of base.css. `accent` is written #rrggbb."""
    colour = tuple(bytes.fromhex(accent[1:]))
    light = _tokens(colour, _LIGHT_SURFACE, tint=_mix(_WHITE, colour, 0.12), ink=_BLACK, paper=_WHITE)
    dark = _tokens(colour, _DARK_SURFACE, tint=_mix(_DARK_SURFACE, colour, 0.15), ink=_WHITE, paper=_BLACK)
    return f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n"


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _tokens(colour: Colour, surface: Colour, tint: Colour, ink: Colour, paper: Colour) -> str:
    """The colour moves towards the ink no further than it must."""
    shades = (_mix(colour, ink, step * _STEP) for step in count())
    accent = next(shade for shade in shades if min(contrast(shade, surface), contrast(shade, tint)) >= MIN_CONTRAST)
    tokens = {"accent": accent, "accent-tint": tint, "on-accent": paper}
    return ":root { " + " ".join(f"--{name}: #{bytes(value).hex()};" for name, value in tokens.items()) + " }"


def _mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(own + (theirs - own) * share) for own, theirs in zip(colour, other, strict=True))


def _luminance(colour: Colour) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in (value / 255 for value in colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
