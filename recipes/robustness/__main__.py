"""Answers "how good must my recogniser be?": AOR and false alarms against WER, on your own audio or transcripts.

Errors come from real recognisers, from the first of them on degraded audio, and from a simulation of its errors.
Where there are only transcripts, Piper speaks a sample. Speech and transcripts are kept, so a rerun is quick.

examples:
  python -m recipes.robustness manifest.csv
  python -m recipes.robustness audio_dir/ --prompts prompts.csv --detector my_detector/
  python -m recipes.robustness transcripts.csv --confusions results/ --sample 0
"""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from pipeline.cli import Parser, run_command, say, whole_number
from pipeline.defaults import ASR, FALSE_ALARM_RATE
from runtime.errors import OfftopicError

TABLE, PICTURE = "robustness.csv", "robustness.png"
_RECOGNISERS = (ASR, "openai/whisper-base.en", "facebook/wav2vec2-base-960h")
_DEGRADATIONS = ("noise:5", "noise:0", "noise:-3", "reverb:1", "telephone:3400", "speed:1.4")


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("recipes.robustness", __doc__)

    def add(
        name: str, metavar: str, kind: Callable[[str], object], default: object, meaning: str, nargs: str | None = None
    ) -> None:
        shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
        meaning += "" if default is None else f" (default: {shown})"
        parser.add_argument(name, metavar=metavar, type=kind, default=default, help=meaning, nargs=nargs)

    add("inputs", "INPUT", Path, None, "manifests or folders of recordings, as pipeline.run reads them", "+")
    add("--prompts", "FILE", Path, None, "a prompts file")
    add("--out", "DIR", Path, Path("robustness"), "for the table, the picture, the speech and the transcripts")
    parser.add_detector()
    parser.add_false_alarm_rate(str(FALSE_ALARM_RATE))
    add("--asr", "MODEL", str, _RECOGNISERS, "the real recognisers", "+")
    add("--degrade", "KIND:AMOUNT", str, _DEGRADATIONS, "SNR in dB, seconds of echo, top of the band, factor", "*")
    add("--wer", "PERCENT", float, (13, 23, 40), "the simulated error rates", "*")
    add(
        "--limit",
        "N",
        whole_number(1),
        None,
        "to save time, simulate them on at most this many honest answers a prompt",
    )
    add("--confusions", "DIR", Path, None, "imitate the errors of this run, which has references")
    add("--sample", "N", whole_number(0), 120, "how many answers the real recognisers hear; 0 for none")
    add("--max-words", "N", whole_number(1), 50, "the longest answer that Piper speaks")
    parser.add_seed()
    parser.add_device()
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)

    from pipeline.outputs import OutputFolder
    from pipeline.store import Store
    from recipes.robustness.answers import read_answers
    from recipes.robustness.degradations import Degradation
    from recipes.robustness.plot import draw
    from recipes.robustness.report import Series, lines, table
    from recipes.robustness.study import study

    _check(args)
    args.degrade = [Degradation.parse(text) for text in args.degrade]
    answers = read_answers(args.inputs, args.prompts)
    folder = OutputFolder(args.out, (TABLE, PICTURE))
    folder.create()
    so_far: dict[str, Series] = {}
    with closing(Store(args.out)) as store:
        for series in study(args, answers, store):
            so_far[series.name] = series
            folder.write({TABLE: table([*so_far.values()]), PICTURE: draw([*so_far.values()])})
    for series in so_far.values():
        for line in (*lines(series), ""):
            say(line)
    say(f"Table: {args.out / TABLE}")
    say(f"Picture: {args.out / PICTURE}")
    return 0


def _check(args: Namespace) -> None:
    from recipes.robustness.simulation import MAX_WER

    if not all(1 <= wer <= 100 * MAX_WER for wer in args.wer):
        raise OfftopicError(f"--wer takes percentages from 1 to {100 * MAX_WER:g}, as in --wer 13 23")
    if not args.sample and not (args.confusions and args.wer):
        raise OfftopicError("--sample 0 leaves only simulated errors, which need --confusions and a --wer")
    if any(source.is_dir() and source.resolve().is_relative_to(args.out.resolve()) for source in args.inputs):
        raise OfftopicError(f"{args.out} holds the recordings; give the results a folder of their own with --out")


if __name__ == "__main__":
    run_command(main)
