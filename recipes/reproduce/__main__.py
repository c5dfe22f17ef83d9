"""Trains every system of the two papers on the same data, scores each, and writes the tables and pictures.

Training takes the project's model-written answers, and those of --train. The same command resumes.

examples:
  python -m recipes.reproduce suites/ --train nict_jle.jsonl.gz --seen-suites interview
  python -m recipes.reproduce suites/ --vectors glove.txt --systems gcbia gcbia-shuffled --out on_glove
  python -m recipes.reproduce --quick
"""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say
from recipes.reproduce.papers import ROWS


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("recipes.reproduce", __doc__)
    add = parser.add_argument
    add("suites", type=Path, nargs="?", help="a folder of manifests with prompt, transcript and label")
    add("--train", metavar="FILE", type=Path, nargs="+", default=[], help="more answers, as recipes.train reads them")
    add("--seen-suites", metavar="NAME", nargs="+", default=[], help="those whose prompts are like training's")
    add("--vectors", metavar="FILE", type=Path, help="a GloVe or word2vec file (default: derived from an encoder)")
    add("--systems", metavar="NAME", nargs="+", choices=ROWS, default=ROWS, help="some rows alone (default: all)")
    add("--quick", action="store_true", help="try everything briefly on model-written data; its figures mean little")
    add("--out", metavar="DIR", type=Path, help="(default: reproduction, or quick_reproduction)")
    parser.add_device()
    args = parser.parse_args(arguments)
    if args.quick == bool(args.suites) or (args.quick and (args.train or args.seen_suites)):
        parser.error("give a folder of suites, or else --quick, which takes no --train or --seen-suites")
    args.out = args.out or Path("quick_reproduction" if args.quick else "reproduction")
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)

    from pipeline.outputs import OutputFolder
    from recipes.reproduce import pictures, tables
    from recipes.reproduce.data import quick_data, read_data
    from recipes.reproduce.runs import Runs
    from runtime.device import pick_device

    data = quick_data() if args.quick else read_data(args.suites, args.train, args.seen_suites)
    whole = set(args.systems) == set(ROWS)
    folder = OutputFolder(args.out, [*tables.FILES, *(pictures.FILES if whole else ())])
    folder.create()
    runs = Runs(args.out, data, args.vectors, args.quick, pick_device(args.device))
    files = tables.make(runs, [row for row in ROWS if row in args.systems])
    folder.write(files | pictures.make(runs) if whole else files)
    for line in files[tables.MARKDOWN].decode().splitlines():
        say(line)
    say(f"Tables and pictures: {args.out}")
    return 0


if __name__ == "__main__":
    run_command(main)
