"""Trains a detector on your own on-topic answers. Negatives are drawn from the answers to other prompts.

The table needs the columns `prompt` and `response` (or `transcript`). The same command resumes an interrupted run.

examples:
  python -m recipes.train pairs.csv --out mine                                      tune the shipped detector
  python -m recipes.train pairs.csv --out mine --system gcbia --vectors glove.txt   GCBiA as published
  python -m pipeline.run audio_dir/ prompts.csv --detector mine

systems:
  Zha 2020    att-rnn, g-att-rnn, bi-att-rnn, cnn-mean, cnn-max, gcbia
  Yoon 2017   question-vsm, mean-embedding, idf-embedding, wmd, siamese-cnn, response-vsm, and the decision trees
              tree-question-vsm, tree-embeddings, tree-wmd, tree-siamese-cnn, tree-response-vsm, tree-all
  the peer    sentence-cosine
"""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from detector.systems import ABLATION, GCBIA, ON_VECTORS, RESPONSE_VSM, SIAMESE, SYSTEMS, parts
from pipeline.cli import Parser, counted, fraction, run_command, say, whole_number

_HELD_OUT, _MOST_HELD_OUT = 0.2, 5_000


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("recipes.train", __doc__)
    add, start = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("pairs", type=Path, help="a CSV, TSV, XLSX or JSON lines file")
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder for the detector")
    add("--system", metavar="NAME", choices=SYSTEMS, help="train a published system, in place of the shipped design")
    start("--detector", metavar="DIR", type=Path, help="tune this detector (default: the shipped one)")
    start("--encoder", metavar="MODEL", help="start afresh on this sentence encoder, or derive word vectors from it")
    start("--vectors", metavar="FILE", type=Path, help="start afresh on a GloVe or word2vec file")
    add("--shuffled", action="store_true", help="add shuffled-word negatives, to a system of Zha 2020")
    add("--disjoint", nargs="+", choices=("prompt", "speaker"), help="what held-out answers never share with the rest")
    add(
        "--epochs",
        metavar="N",
        type=whole_number(1),
        help="(default: at most 20 on word vectors, 1 for --encoder, else 2)",
    )
    add("--learning-rate", metavar="RATE", type=fraction, help="(default: 2e-3, 5e-4 and 2e-4, likewise)")
    add("--batch", metavar="N", type=whole_number(4), help="answers a step; lower it if memory runs out")
    parser.add_seed()
    parser.add_device()
    args = parser.parse_args(arguments)
    args.system = args.system or (GCBIA if args.vectors else None)
    if args.system and args.detector:
        parser.error("--system starts afresh, so it takes no --detector")
    if args.shuffled and args.system not in ABLATION:
        parser.error(f"--shuffled needs one of these as the --system: {', '.join(ABLATION)}")
    learns = not args.system or args.system in ABLATION or SIAMESE in (args.system, *parts(args.system))
    if args.vectors and not (learns or set(parts(args.system)) & set(ON_VECTORS)):
        parser.error(f"{args.system} uses no word vectors, so it takes no --vectors")
    if not learns and (args.epochs or args.batch or args.learning_rate):
        parser.error(f"{args.system} trains no network, so it takes no --epochs, --batch or --learning-rate")
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)

    from detector.config import DEFAULT, THRESHOLDS
    from detector.thresholds import Thresholds, answers_needed, is_short
    from detector.training.building import build_detector, finish_detector
    from detector.training.features import pool_answers
    from detector.training.fitting import fit_thresholds
    from detector.training.pairs import as_answered, as_asked, split, unrelated
    from detector.training.plan import Start, usual_schedule
    from pipeline.defaults import FALSE_ALARM_RATE
    from recipes.pairs import read_pairs
    from runtime.device import pick_device

    disjoint = tuple(sorted(set(args.disjoint or ())))
    everything = read_pairs(args.pairs, needs_speakers="speaker" in disjoint)
    pairs, held_out = split(everything, min(_HELD_OUT, _MOST_HELD_OUT / len(everything)), args.seed, disjoint)
    asked = as_asked(held_out, args.system)
    honest = as_answered(asked)
    parent = None if args.system or args.encoder else args.detector or DEFAULT
    start = Start(args.system, args.encoder, args.vectors, parent)
    given = {name: value for name in ("epochs", "learning_rate", "batch") if (value := getattr(args, name))}
    schedule = usual_schedule(start, len(pairs))
    schedule = replace(schedule, seed=args.seed, shuffled=args.shuffled, disjoint=disjoint, **given)
    say(f"Training on {len(pairs):,} answers, with {len(held_out):,} held out to set the thresholds.")
    if unused := len(everything) - len(pairs) - len(held_out):
        say(f"To keep the two sides apart, {counted(unused, 'answer')} went to neither.")
    scorer = build_detector(args.out, start, pairs, schedule, pick_device(args.device))
    thresholds = fit_thresholds(scorer, honest)
    if parent:  # the held-out answers are few, and from one test, so they may only lower its thresholds
        thresholds += Thresholds.load(parent / THRESHOLDS)
    if RESPONSE_VSM in parts(args.system or ""):
        pool_answers(args.out, everything)
    finish_detector(args.out, thresholds)
    random = Random(args.seed)
    moved = [(prompt, unrelated(pair, random, held_out, pairs).response) for pair, prompt in asked.items()]
    caught = sum(
        score.weakest < thresholds.threshold(FALSE_ALARM_RATE, is_short(text))
        for score, (_, text) in zip(scorer.score(moved), moved, strict=True)
    )
    say(f"At the default false-alarm rate, it catches {caught:,} of {len(moved):,} answers to the wrong prompt.")
    if not parent and len(honest) < answers_needed(FALSE_ALARM_RATE):
        say("So few answers give only a rough threshold. Use pipeline.calibrate once you have more.")
    say(f"Detector: {args.out}")
    return 0


if __name__ == "__main__":
    run_command(main)
