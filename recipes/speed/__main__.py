"""Times the product beside its peers, one after the other on the same input. Run it with nothing else running.

races:
  command   the whole default command, against faster-whisper small.en (int8, batched, greedy) transcribing only
  one-file  the same, on one file of 45 seconds
  api       Screener.screen_many, against our recogniser alone (models loaded, as in the next three)
  parakeet  the default recogniser, against the same model in stock transformers at its best precision
  whisper   whisper-base.en, against faster-whisper with the same model
  wav2vec2  wav2vec2-base, against stock transformers
  rerun     the command with its transcripts stored, against the first run
  text      the command on --transcripts, against the cosine of sentence-transformers' all-mpnet-base-v2
  study     pipeline.evaluate and pipeline.calibrate on that run, against the run itself
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from pipeline.cli import Parser, run_command, say, whole_number
from runtime.errors import OfftopicError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.speed", __doc__)
    add = parser.add_argument
    add("manifest", type=Path, help="a table with the columns file and reference")
    add("--transcripts", metavar="FILE", type=Path, help="a labelled manifest of transcripts, for text and study")
    add("--races", metavar="NAME", nargs="+", help="(default: all)")
    add("--first", metavar="N", type=whole_number(1), help="use only the first N files")
    add("--runs", metavar="N", type=whole_number(1), default=1, help="report the median of N runs (default: 1)")
    parser.add_device()
    args = parser.parse_args(arguments)

    from asr.wer import Errors, count_errors
    from recipes.speed.races import Races, read_recordings
    from runtime.device import core_count, pick_device

    files, references = read_recordings(args.manifest, args.first)
    if not files:
        raise OfftopicError(f"{args.manifest} lists no files")
    device = pick_device(args.device)
    with TemporaryDirectory() as scratch:
        races = Races(files, args.transcripts, device, Path(scratch))
        if unknown := set(args.races or []) - races.all.keys():
            raise OfftopicError(f"no race is named {min(unknown)}, or it needs --transcripts (see --help)")
        races.warm_up(args.races or races.all)
        say(f"{len(files)} files, {core_count()} cores, device {device}")
        say("| race | ours, s | peer, s | times as fast | our WER | peer's WER |")
        say("|---|---|---|---|---|---|")
        for name in args.races or races.all:
            sides = list(zip(*(races.all[name]() for _ in range(args.runs)), strict=True))
            ours, peer = (median(lap.seconds for lap in laps) for laps in sides)
            errors = [Errors.total(map(count_errors, references, laps[0].texts)) for laps in sides]
            rates = " | ".join("" if e.rate is None else f"{100 * e.rate:.1f}" for e in errors)
            say(f"| {name} | {ours:.1f} | {peer:.1f} | {peer / ours:.2f} | {rates} |")
    return 0


if __name__ == "__main__":
    run_command(main)
