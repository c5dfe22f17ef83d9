"""What every command shares: its argument parser, its exit statuses, and safe printing."""

import argparse
import signal
import sqlite3
import sys
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, TextIO

from runtime.errors import OfftopicError

LISTED = 10


class Parser(argparse.ArgumentParser):
    """Reports a bad argument in one line."""

    def __init__(self, module: str, description: str | None) -> None:
        super().__init__(
            f"python -m {module}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def add_device(self) -> None:
        self.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto)")

    def add_detector(self) -> None:
        meaning = "a detector made by recipes.train (default: the shipped one)"
        self.add_argument("--detector", metavar="DIR", type=Path, help=meaning)

    def add_false_alarm_rate(self, default: str) -> None:
        meaning = f"the share of honest answers that may be called off_topic (default: {default})"
        self.add_argument("--false-alarm-rate", metavar="RATE", type=float, help=meaning)

    def add_seed(self) -> None:
        meaning = "for whatever is drawn at random (default: 0)"
        self.add_argument("--seed", metavar="N", type=whole_number(0), default=0, help=meaning)

    def add_decisions(self) -> None:
        meaning = "reviewers' decisions, exported from report.html; repeatable"
        self.add_argument("--decisions", metavar="FILE", type=Path, action="append", help=meaning)

    def error(self, message: str) -> NoReturn:
        raise OfftopicError(f"{message} (see --help)")


def whole_number(least: int) -> Callable[[str], int]:
    """An option's type."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**31):
            raise argparse.ArgumentTypeError(f"expected a whole number of {least} or more, not {text!r}")
        return int(text)

    return parse


def fraction(text: str) -> float:
    """An option's type."""
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number between 0 and 1, as in 0.05 for 5%; not {text!r}")
    return float(text)


def say(line: str = "", file: TextIO | None = None) -> None:
    """Prints one line. Users' text may be in it, so anything that a terminal would act on is shown as an escape."""
    file = file or sys.stdout
    shown = "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in line)
    encoding = file.encoding or "utf-8"
    print(shown.encode(encoding, "backslashreplace").decode(encoding), file=file)


def first_few(lines: Sequence[str]) -> list[str]:
    return [*lines] if len(lines) <= LISTED else [*lines[:LISTED], f"  and {len(lines) - LISTED:,} more"]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exits with `main`'s status, with 2 if it could not start, or with 3 if it did not finish."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except OfftopicError as error:
        status, message = 2, f"error: {error}"
    except KeyboardInterrupt:
        status, message = 3, "Interrupted. Run the same command to resume."
    except BrokenPipeError:
        sys.stdout = None  # type: ignore[assignment,unused-ignore]  # the reader, such as `head`, has left
        sys.exit(3)
    except (OSError, MemoryError, sqlite3.Error) as error:
        status, message = 3, f"error: {str(error) or 'out of memory'}. Mend that, and run the same command to resume."
    except Exception:
        sys.excepthook(*sys.exc_info())
        status, message = 3, "error: this is a fault in offtopic. What had been finished is kept."
    say(message, sys.stderr)
    sys.exit(status)
