"""Tells from a file's path which prompt it answers, and whose answer it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_TOKEN = re.compile(r"[^\W_]+")
_TAKE = re.compile(r"[\s_.-](?:re)?take[\s_-]?(\d{1,4})(?![^\W_])", re.IGNORECASE)
# Numbers that recorders, file managers and people use to count something other than prompts.
_OTHER_NUMBER = re.compile(
    r"(?<![^\W_])(?:recording|record|rec|memo|voice|note|audio|sound|track|clip|file|untitled|copy|video|img|vid"
    r"|cand|candidate|student|speaker|day|week|session|room|class|group|test|exam|batch)[\s_#-]*\d+(?![^\W_])"
    r"|\(\d+\)|(?:\d{4}[-_.]\d\d?[-_.]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?:(?: at |[ _T])\d\d?(?:[-_.:]\d\d){1,2})?",
    re.IGNORECASE,
)
_MOST = 0.8
_NO_ID = (
    "no prompt id is a whole part of this name; name it like cand12_q7.wav, or list file,prompt rows, "
    "or give --sessions if it is a whole test"
)

Span = tuple[int, int]


@dataclass(frozen=True)
class Match:
    """`pattern` shows where the id stood, when it was a bare number. With no `prompt_id`, `problem` says why."""

    prompt_id: str | None
    candidate: str
    take: int = 1
    problem: str = ""
    pattern: str = ""


@dataclass(frozen=True)
class _Name:
    text: str
    take: int
    ids: dict[str, list[Span]]  # the ids in it that are more than a number
    numbers: list[Span]


def match_names(names: Sequence[str], prompt_ids: Iterable[str]) -> list[Match]:
    """`names` are paths below the folder, with slashes and without extensions."""
    ids: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for prompt_id in prompt_ids:
        ids[tuple(token.casefold() for token in _TOKEN.findall(_composed(prompt_id)))].append(prompt_id)
    sizes, siblings = {len(tokens) for tokens in ids}, set(map(_composed, names))
    parsed = [_parse(_composed(name), ids, sizes, siblings) for name in names]
    if sum(map(len, ids.values())) == 1:
        ((sole,),) = ids.values()
        return [Match(sole, _remainder(name.text, name.ids.get(sole, [])), name.take) for name in parsed]

    by_count = defaultdict(list)
    for name in parsed:
        if not name.ids:
            by_count[len(name.numbers)].append(name)
    places = {count: _id_places(group, ids) for count, group in by_count.items()}
    matches = []
    for name in parsed:
        numbered = [] if name.ids else [name.numbers[place] for place in places[len(name.numbers)]]
        readings = [*name.ids.items(), *((i, [span]) for span in numbered for i in _ids_at(name, span, ids))]
        # Where the folder's pattern is ambiguous, a name that happens to fit only one reading proves nothing.
        matches.append(_decide(name, readings if len(readings) >= len(numbered) else []))
    return matches


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _parse(text: str, ids: dict[tuple[str, ...], list[str]], sizes: set[int], siblings: set[str]) -> _Name:
    take = _TAKE.search(text)
    text = _TAKE.sub("", text, count=1)
    tokens = list(_TOKEN.finditer(text))
    found = [
        (prompt_id, (run[0].start(), run[-1].end()))
        for size in sizes - {0}
        for run in (tokens[start : start + size] for start in range(len(tokens) - size + 1))
        if size > 1 or not run[0][0].isdecimal()
        for prompt_id in ids.get(tuple(token[0].casefold() for token in run), [])
    ]
    named = defaultdict(list)
    for prompt_id, span in found:
        if not any(other != span and _inside(span, other) for _, other in found):  # q1_b is no answer to q1
            named[prompt_id].append(span)
    others = [match.span() for match in _OTHER_NUMBER.finditer(text)]
    # "High Street 2" beside "High Street" is a second recording made there.
    if (counter := re.search(r" \d+$", text)) and text[: counter.start()] in siblings:
        others.append(counter.span())
    numbers = [t.span() for t in tokens if t[0].isdecimal() and not any(_inside(t.span(), o) for o in others)]
    return _Name(text, int(take[1]) if take else 1, named, numbers)


def _inside(span: Span, other: Span) -> bool:
    return other[0] <= span[0] and span[1] <= other[1]


def _ids_at(name: _Name, span: Span, ids: dict[tuple[str, ...], list[str]]) -> list[str]:
    return ids.get((name.text[slice(*span)],), [])


def _id_places(group: list[_Name], ids: dict[tuple[str, ...], list[str]]) -> list[int]:
    """Which of the numbers in these names is a prompt id in most of them. If two are, the names are ambiguous."""
    shares = [
        sum(bool(_ids_at(name, name.numbers[place], ids)) for name in group) / len(group)
        for place in range(len(group[0].numbers))
    ]
    return [place for place, share in enumerate(shares) if share >= _MOST]


def _decide(name: _Name, readings: list[tuple[str, list[Span]]]) -> Match:
    if not readings:
        return Match(None, "", name.take, _NO_ID)
    if len({prompt_id for prompt_id, _ in readings}) > 1:
        shown = " or ".join(f"prompt {i} (candidate {_remainder(name.text, spans)!r})" for i, spans in readings)
        return Match(None, "", name.take, f"the name could mean {shown}; rename it, or list it in a manifest")
    prompt_id, spans = readings[0]
    pattern = ""
    if not name.ids:
        before, after = (_TOKEN.sub("*", part) for part in (name.text[: spans[0][0]], name.text[spans[0][1] :]))
        pattern = f"{before}<prompt>{after}"
    return Match(prompt_id, _remainder(name.text, spans), name.take, pattern=pattern)


def _remainder(text: str, spans: list[Span]) -> str:
    for start, end in sorted(spans, reverse=True):
        before, after = text[:start].rstrip(" _.-"), text[end:]
        text = before + (after.lstrip(" _.-") if not before or before.endswith("/") else after)
    return "/".join(part for part in text.split("/") if part)
