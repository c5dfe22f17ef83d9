"""Trains a detector on your own on-topic answers. Negatives are drawn from the answers to other prompts.

The table needs the columns `prompt` and `response` (or `transcript`). The same command resumes an interrupted run.

examples:
  python -m recipes.train pairs.csv --out mine                       tune the shipped detector
  python -m recipes.train pairs.csv --out mine --vectors glove.txt   GCBiA on word vectors, as published
  python -m pipeline.run audio_dir/ prompts.csv --detector mine
"""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say
from runtime.errors import OfftopicError


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("recipes.train", __doc__)
    add, start = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("pairs", type=Path, help="a CSV, TSV, XLSX or JSON lines file")
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder for the detector")
    start("--detector", metavar="DIR", type=Path, help="tune this detector (default: the shipped one)")
    start("--encoder", metavar="MODEL", help="start afresh on a sentence encoder, by hub id or folder")
    start("--vectors", metavar="FILE", type=Path, help="start afresh on a GloVe or word2vec text file")
    add("--epochs", type=int, help="(default: 1 for --encoder, 5 for --vectors, else 2)")
    add(
        "--learning-rate",
        metavar="RATE",
        type=float,
        help="(default: 5e-4 for --encoder, 2e-3 for --vectors, else 2e-4)",
    )
    add("--batch", type=int, default=32, help="answers a step; lower it if memory runs out (default: 32)")
    add("--seed", type=int, default=0)
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto)")
    args = parser.parse_args(arguments)
    epochs, rate = (1, 5e-4) if args.encoder else (5, 2e-3) if args.vectors else (2, 2e-4)
    args.epochs = epochs if args.epochs is None else args.epochs
    args.learning_rate = rate if args.learning_rate is None else args.learning_rate
    if args.epochs < 1 or args.batch < 4 or not 0 < args.learning_rate < 1:
        raise OfftopicError("--epochs must be at least 1, --batch at least 4, and --learning-rate between 0 and 1")
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)

    from detector.building import Start, build_detector, finish_detector
    from detector.config import DEFAULT, THRESHOLDS
    from detector.fitting import fit_thresholds
    from detector.interface import Prompt
    from detector.thresholds import Thresholds, answers_needed
    from detector.training import Schedule
    from pipeline.defaults import FALSE_ALARM_RATE
    from recipes.pairs import read_pairs, split
    from runtime.device import pick_device

    pairs, held_out = split(read_pairs(args.pairs), args.seed)
    start = Start(args.encoder, args.vectors, None if args.encoder or args.vectors else args.detector or DEFAULT)
    schedule = Schedule(args.epochs, args.learning_rate, args.batch, args.seed)
    say(f"Training on {len(pairs):,} answers, with {len(held_out):,} held out to set the thresholds.")
    scorer = build_detector(args.out, start, pairs, schedule, pick_device(args.device))
    thresholds = fit_thresholds(scorer, [(Prompt(pair.prompt), pair.response) for pair in held_out])
    if start.detector:  # the held-out answers are few, and from one test, so they may only lower its thresholds
        thresholds += Thresholds.load(start.detector / THRESHOLDS)
    finish_detector(args.out, thresholds)
    if not start.detector and len(held_out) < answers_needed(FALSE_ALARM_RATE):
        say("So few answers give only a rough threshold. Use pipeline.calibrate once you have more.")
    say(f"Detector: {args.out}")
    return 0


if __name__ == "__main__":
    run_command(main)
