"""Sets thresholds for your own prompts from a run on past answers.

Answers with a `label` column give thresholds with a confidence bound. Unlabelled ones give an estimate.

example:
  python -m pipeline.run past_audio/ prompts.csv --out past
  python -m pipeline.calibrate past/
  python -m pipeline.run audio_dir/ prompts.csv --calibration calibration.json
"""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say
from runtime.errors import OfftopicError
from runtime.files import write_atomically


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("pipeline.calibrate", __doc__)
    add = parser.add_argument
    add("results", type=Path, help="the results folder of a run")
    add(
        "--out",
        metavar="FILE",
        type=Path,
        default=Path("calibration.json"),
        help="a new file (default: calibration.json)",
    )
    parser.add_false_alarm_rate("that of the run")
    parser.add_decisions()
    parser.add_device()
    args = parser.parse_args(arguments)

    from detector.thresholds import check_rate
    from pipeline.history import calibrate_run, describe, read_history, scorer_of
    from pipeline.labels import merge_decisions
    from pipeline.results import read_run

    if args.out.exists():
        raise OfftopicError(f"{args.out} already exists; delete it, or choose another --out")
    run = read_run(args.results)
    rate = check_rate(run.settings["false_alarm_rate"] if args.false_alarm_rate is None else args.false_alarm_rate)
    if args.decisions:
        run = merge_decisions(run, args.decisions)
        say(f"{len(run.reviewed):,} of {len(run.table.rows):,} answers have a reviewer's label.")
    scorer = scorer_of(run, args.device)
    history = read_history(run, scorer)
    calibration = calibrate_run(run, history, rate, scorer)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically({args.out: calibration.to_bytes()})
    for line in describe(calibration, run, history):
        say(line)
    say(f"Calibration: {args.out}")
    return 0


if __name__ == "__main__":
    run_command(main)
