"""A message is English until it is shown, so one run can write Chinese files and answer in English, or the reverse."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path


class Text(str):
    """English that remembers the message and the parts that it was made of. `+` keeps that; an f-string loses it."""

    message: str
    parts: tuple[object, ...]

    def __new__(cls, message: str, *parts: object) -> Text:
        text = super().__new__(cls, message.format(*parts) if parts else message)
        text.message, text.parts = message, parts
        return text

    def __add__(self, other: str) -> Text:
        return joined("", (self, other))

    def __radd__(self, other: str) -> Text:
        return joined("", (other, self))

    def strip(self, chars: str | None = None) -> Text:
        text = str.__new__(Text, super().strip(chars))
        text.message, text.parts = self.message, self.parts
        return text


def _(message: str, *parts: object) -> str:
    """A message for the catalogue. {0} and so on stand for the parts."""
    return Text(message, *parts)


def joined(separator: str, texts: Iterable[str]) -> Text:
    parts = [text for text in texts if text]
    return Text(separator.join(f"{{{i}}}" for i in range(len(parts))), *parts)


def catalogue_path(lang: str) -> Path:
    return Path(__file__).with_name(f"{lang}.po")


@cache
def _catalogue(lang: str) -> dict[object, str]:
    from babel.messages.pofile import read_po

    with catalogue_path(lang).open("rb") as file:
        return {message.id: str(message.string) for message in read_po(file) if message.id and message.string}


def translate(text: str, lang: str = "zh") -> str:
    """Parts that are not messages themselves, such as a user's names or a compiler's words, stay as they are."""
    if lang == "en":
        return text
    if not isinstance(text, Text) or not text.parts:
        return _catalogue(lang).get(text, text)
    parts = (translate(part, lang) if isinstance(part, Text) else part for part in text.parts)
    return _catalogue(lang).get(text.message, text.message).format(*parts)
