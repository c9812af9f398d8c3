"""Rewrite the CSS that drawing programs put in SVG and the renderer does not know.

Custom properties are filled in, ``light-dark()`` takes its light colour, and colours of other
spaces become sRGB.
"""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import tinycss2
lazy from coloraide import Color

from sketchseek.errors import InputError

# Properties that refer to each other can multiply into gigabytes.
MAX_EXPANDED_TOKENS = 200_000

_COLOUR_FUNCTIONS = ("color", "hwb", "lab", "lch", "oklab", "oklch")
_NEW_FUNCTIONS = tuple(f"{name}(" for name in ("var", "light-dark", *_COLOUR_FUNCTIONS))

type _Properties = Mapping[str, list[Any]]


def simplify_css(root: ElementTree.Element) -> None:
    """Change a document in place. A style sheet's custom properties apply to all of it."""
    sheets = [element for element in root.iterfind(".//{*}style") if element.text]
    rewriter, shared = _Rewriter(), dict[str, list[Any]]()
    try:
        for sheet in sheets:
            for rule in tinycss2.parse_stylesheet(sheet.text):
                if rule.type == "qualified-rule":  # and not, say, `@media` for dark themes
                    shared |= _custom_properties(rule.content)
        for sheet in sheets:
            sheet.text = rewriter.rewrite(sheet.text or "", shared)
        rewriter.rewrite_attributes(root, ChainMap(shared))
    except RecursionError as error:
        raise InputError("has CSS that refers to itself or is nested too deeply") from error


def _custom_properties(block: str | list[Any]) -> dict[str, list[Any]]:
    items = tinycss2.parse_blocks_contents(block)
    return {i.name: i.value for i in items if i.type == "declaration" and i.name.startswith("--")}


def _without_custom_properties(block: str | list[Any]) -> str:
    """The renderer ignores whatever follows one."""
    items = tinycss2.parse_blocks_contents(block)
    kept = (i for i in items if i.type == "declaration" and not i.name.startswith("--"))
    return ";".join(item.serialize() for item in kept)


class _Rewriter:
    def __init__(self) -> None:
        self._tokens = 0

    def rewrite_attributes(
        self, element: ElementTree.Element, properties: ChainMap[str, list[Any]]
    ) -> None:
        if "--" in (style := element.get("style", "")):
            properties = properties.new_child(_custom_properties(style))
            element.set("style", _without_custom_properties(style))
        for key, value in element.items():
            element.set(key, self.rewrite(value, properties))
        for child in element:
            self.rewrite_attributes(child, properties)

    def rewrite(self, css: str, properties: _Properties) -> str:
        lower = css.lower()
        if not any(function in lower for function in _NEW_FUNCTIONS):
            return css
        return self._text(tinycss2.parse_component_value_list(css), properties)

    def _text(self, tokens: Iterable[Any], properties: _Properties) -> str:
        return "".join(self._pieces(tokens, properties)).strip()

    def _pieces(self, tokens: Iterable[Any], properties: _Properties) -> Iterator[str]:
        for token in tokens:
            self._tokens += 1
            if self._tokens > MAX_EXPANDED_TOKENS:
                raise InputError(
                    f"has CSS of more than the limit of {MAX_EXPANDED_TOKENS:,} tokens"
                )
            if token.type == "function":
                yield self._call(token.lower_name, token.arguments, properties)
            elif token.type == "{} block":
                yield f"{{{self.rewrite(_without_custom_properties(token.content), properties)}}}"
            elif token.type != "error":
                yield token.serialize()

    def _call(self, name: str, arguments: list[Any], properties: _Properties) -> str:
        comma = arguments.index(",") if "," in arguments else len(arguments)
        first, rest = arguments[:comma], arguments[comma + 1 :]
        if name == "light-dark":
            return self._text(first, properties)
        if name == "var":
            return self._text(properties.get(self._text(first, properties), rest), properties)
        call = f"{name}({self._text(arguments, properties)})"
        if name in _COLOUR_FUNCTIONS:
            with suppress(ValueError):
                return Color(call).convert("srgb").to_string(hex=True, fit="clip")
        return call
