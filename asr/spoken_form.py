"""The normaliser for WER: writes a text as the words that were said, whoever transcribed it."""

import re
import unicodedata

from num2words import num2words

_TAG = re.compile(r"\[[\w' -]{1,30}\]|<[\w' -]{1,30}>")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_FILLER = re.compile(r"u+h+m*|u+m+|e+h+m*|e+r+m*|a+h+m*|o+h+|h+m+|m{2,}|m+h+m+|huh")
_TIME = re.compile(r"\b([0-9]{1,2}):([0-5][0-9])(?![0-9])")
_NUMBER = re.compile(r"([$£€])?([0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.([0-9]+)|(st|nd|rd|th)\b)?")
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_VARIANTS = {
    "won't": "will not",
    "can't": "can not",
    "cannot": "can not",
    "shan't": "shall not",
    "ain't": "aint",
    "let's": "let us",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "ok": "okay",
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
    **{f"{word}'s": f"{word} is" for word in "he she it that there here what who where when how why".split()},
}
_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would"}
_SCALES = "(?:hundred|thousand|million|billion)"
_SMALL = "|".join(num2words(n, ordinal=o) for n in (*range(1, 20), *range(20, 100, 10)) for o in (False, True))
_AND_IN_NUMBER = re.compile(rf"\b({_SCALES}) and (?=(?:{_SMALL})\b)")
_A_FOR_ONE = re.compile(rf"\ba (?={_SCALES}\b)")


def spoken_form(text: str) -> list[str]:
    """Lower case, with numbers and contractions written out, and no punctuation, accents, fillers or [tags]."""
    text = unicodedata.normalize("NFKD", text.replace("\u2019", "'")).casefold()
    text = _TAG.sub(" ", "".join(c for c in text if not unicodedata.combining(c)))
    text = _NUMBER.sub(_number, _TIME.sub(_time, text)).replace("%", " percent ").replace("&", " and ")
    words = (part for word in _WORD.findall(text) for part in _expand(word).split())
    text = " ".join(word for word in words if not _FILLER.fullmatch(word))
    return _AND_IN_NUMBER.sub(r"\1 ", _A_FOR_ONE.sub("one ", text)).split()


def _expand(word: str) -> str:
    if "'" in word and word not in _VARIANTS:
        for ending, full in _ENDINGS.items():
            if word.endswith(ending):
                stem = word.removesuffix(ending).replace("'", "")
                return f"{_VARIANTS.get(stem, stem)} {full}"
        word = word.replace("'", "")
    return _VARIANTS.get(word, word)


def _time(match: re.Match[str]) -> str:
    return f"{int(match[1])} {int(match[2]) or ''} "


def _number(match: re.Match[str]) -> str:
    currency, written, decimals, ordinal = match.groups()
    digits = written.replace(",", "")
    if len(digits) > 15 or digits.startswith("0"):
        words = _digit_by_digit(digits)
    elif len(written) == 4 and 1100 <= int(digits) < 2100 and not (currency or decimals or ordinal):
        words = num2words(int(digits), to="year")
    else:
        words = num2words(int(digits), ordinal=bool(ordinal))
    if decimals:
        words += f" point {_digit_by_digit(decimals)}"
    if currency:
        words += f" {_CURRENCIES[currency]}{'' if words == 'one' else 's'}"
    return f" {words} "


def _digit_by_digit(digits: str) -> str:
    return " ".join(num2words(int(digit)) for digit in digits)
