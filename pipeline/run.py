"""Screens recorded answers, and flags those that do not address their prompt.

examples:
  python -m pipeline.run audio_dir/ prompts.csv
  python -m pipeline.run audio_dir/ --prompt "Describe your home town."
  python -m pipeline.run manifest.csv
  python -m pipeline.run whole_tests/ prompts.csv --sessions

exit status: 0 every input got a verdict, 1 some rows are errors, 2 could not start, 3 did not finish
"""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say
from pipeline.defaults import ASR, FALSE_ALARM_RATE, VERSION


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("pipeline.run", __doc__)
    add = parser.add_argument
    add("input", type=Path, help="a folder of recordings, one recording, a manifest, or a Kaldi data directory")
    add("prompts", type=Path, nargs="?", help="a table with the columns prompt_id,prompt or file,prompt")
    add("--prompt", metavar="TEXT", help="one question for all the answers")
    add("--out", metavar="DIR", type=Path, default=Path("results"), help="the results folder (default: results)")
    add(
        "--asr", metavar="MODEL", default=ASR, help=f"a Parakeet, Whisper or wav2vec2 hub id or folder (default: {ASR})"
    )
    parser.add_detector()
    parser.add_device()
    parser.add_false_alarm_rate(f"{FALSE_ALARM_RATE}, or the calibration's")
    add("--calibration", metavar="FILE", type=Path, help="thresholds made by pipeline.calibrate")
    add(
        "--sessions",
        action="store_true",
        help="each recording is a whole scripted test, in which the prompts are read aloud (an improvised interview "
        "needs a manifest with timings)",
    )
    add(
        "--form",
        choices=("auto", "fixed", "bank"),
        default="auto",
        help="whether every candidate should answer every prompt, or some from a bank (default: tell from the answers)",
    )
    add("--version", action="version", version=f"offtopic {VERSION}")
    add("--dry-run", action="store_true", help="show which prompt each answer would get, and load no model")
    add("--scheduler", metavar="ADDRESS", help="transcribe on the workers of this Dask scheduler")
    add = parser.add_argument_group("Kaldi").add_argument
    add("--hypotheses", metavar="FILE", type=Path, help="screen this text or CTM of a data directory, not its audio")
    add("--kaldi-out", metavar="DIR", type=Path, help="also write text and ctm here")
    add("--posteriors", action="store_true", help="with --kaldi-out, also write the CTC log-posteriors as ark and scp")
    args = parser.parse_intermixed_args(arguments)
    if args.posteriors and (args.hypotheses or not args.kaldi_out):
        parser.error("--posteriors needs --kaldi-out, and no --hypotheses")
    if args.hypotheses and args.sessions:
        parser.error("--hypotheses cannot be used with --sessions")
    if args.sessions and args.form == "bank":
        parser.error("--sessions asks every candidate every question, so it takes no --form bank")
    args.form = "fixed" if args.sessions else args.form
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)

    from detector.thresholds import check_rate
    from pipeline.inputs import read_inputs
    from pipeline.sessions.script import read_sessions
    from pipeline.summary import plan, plan_sessions

    if args.false_alarm_rate is not None:
        check_rate(args.false_alarm_rate)
    if args.sessions:
        inputs = read_sessions(args.input, args.prompts, args.prompt)
    else:
        inputs = read_inputs(args.input, args.prompts, args.prompt, args.hypotheses)
    for note in inputs.notes:
        say(note)
    if not args.dry_run:
        from pipeline.job import screen_and_write

        return screen_and_write(args, inputs)
    for line in plan_sessions(inputs.responses, inputs.questions) if args.sessions else plan(inputs.responses):
        say(line)
    return int(any(response.error for response in inputs.responses))


if __name__ == "__main__":
    run_command(main)
