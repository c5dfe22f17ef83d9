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
from typing import TYPE_CHECKING, Any

from pipeline.cli import Parser, run_command, say
from pipeline.defaults import ASR, FALSE_ALARM_RATE

if TYPE_CHECKING:
    from pipeline.inputs import Inputs
    from pipeline.screener import Screener


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser("pipeline.run", __doc__)
    add = parser.add_argument
    add("input", type=Path, help="a folder of recordings, one recording, or a manifest of files or transcripts")
    add("prompts", type=Path, nargs="?", help="a table with the columns prompt_id,prompt or file,prompt")
    add("--prompt", metavar="TEXT", help="one question for all the answers")
    add("--out", metavar="DIR", type=Path, default=Path("results"), help="the results folder (default: results)")
    add(
        "--asr", metavar="MODEL", default=ASR, help=f"a Parakeet, Whisper or wav2vec2 hub id or folder (default: {ASR})"
    )
    add("--detector", metavar="DIR", type=Path, help="a detector made by recipes.train (default: the shipped one)")
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto)")
    add(
        "--false-alarm-rate",
        metavar="RATE",
        type=float,
        help=f"the share of honest answers that may be flagged (default: {FALSE_ALARM_RATE}, or the calibration's)",
    )
    add("--calibration", metavar="FILE", type=Path, help="thresholds made by pipeline.calibrate")
    add(
        "--sessions",
        action="store_true",
        help="each recording is a whole scripted test, in which the prompts are read aloud (an improvised interview "
        "needs a manifest with timings or channels)",
    )
    add(
        "--form",
        choices=("auto", "fixed", "bank"),
        default="auto",
        help="whether every candidate should answer every prompt, or some from a bank (default: tell from the answers)",
    )
    add("--dry-run", action="store_true", help="show which prompt each answer would get, and load no model")
    return parser.parse_intermixed_args(arguments)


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
        inputs = read_inputs(args.input, args.prompts, args.prompt)
    for note in inputs.notes:
        say(note)
    if not args.dry_run:
        return _screen(args, inputs)
    for line in plan_sessions(inputs.responses, inputs.questions) if args.sessions else plan(inputs.responses):
        say(line)
    return int(any(response.error for response in inputs.responses))


def _screen(args: Namespace, inputs: "Inputs") -> int:
    from pipeline.report.page import make_report
    from pipeline.results import RESULTS, RUN, format_results, format_run
    from pipeline.screener import Screener
    from pipeline.sessions.review import survey
    from pipeline.sessions.screening import screen_sessions
    from pipeline.sessions.table import format_sessions
    from pipeline.summary import summary, summary_of_sessions
    from pipeline.verdicts import Status
    from pipeline.workspace import REPORT, SESSIONS, open_workspace

    with (
        Screener(
            asr=args.asr,
            detector=args.detector,
            device=args.device,
            false_alarm_rate=args.false_alarm_rate,
            calibration=args.calibration,
        ) as screener,
        open_workspace(args.out, args.input) as workspace,
    ):
        if args.sessions:
            verdicts = screen_sessions(screener, inputs, workspace.store, progress=True)
        else:
            verdicts = screener.screen_responses(inputs.responses, workspace.store, progress=True)
        found = survey(screener, verdicts, inputs.questions, "fixed" if args.sessions else args.form)
        report = make_report(args.input.resolve().name, verdicts, found, args.out)
        settings = _settings(args, screener, recognised=any(verdict.transcript for verdict in verdicts))
        files = {
            RESULTS: format_results(verdicts),
            RUN: format_run(settings, verdicts),
            SESSIONS: format_sessions(found.assessments),
            REPORT: report.page,
        }
        kept = workspace.publish(files, verdicts, report.clips)
    for line in (*summary(verdicts), *summary_of_sessions(found)):
        say(line)
    if calibration := screener.calibration:
        used = {question.prompt for verdict in verdicts if (question := verdict.response.question)}
        if missing := len(used - calibration.prompts):
            say(f"{missing} of {len(used)} prompts are not in the calibration, and had the default thresholds.")
    if kept:
        say(f"The earlier results covered other answers, and are kept in {kept}")
    say(f"To review: {args.out / REPORT}")
    say(f"Results: {args.out / RESULTS}")
    return int(any(verdict.status is Status.ERROR for verdict in verdicts))


def _settings(args: Namespace, screener: "Screener", recognised: bool) -> dict[str, Any]:
    from importlib.metadata import version

    from pipeline.defaults import VERSION

    libraries = ("onnxruntime", "ctranslate2", "av", "torch", "transformers")
    files = screener.workers.files if recognised else None
    return {
        "versions": {"offtopic": VERSION, **{name: version(name) for name in libraries}},
        "input": str(args.input.resolve()),
        "prompts_file": args.prompts and str(args.prompts.resolve()),
        "asr": files and {"model": files.name, "revision": files.revision},
        "detector": {
            "folder": args.detector and str(screener.detector_folder),
            "revision": screener.detector.scorer.revision,
        },
        "sessions": args.sessions,
        "form": args.form,
        "device": screener.device,
        "false_alarm_rate": screener.false_alarm_rate,
        "calibration": args.calibration and str(args.calibration.resolve()),
    }


if __name__ == "__main__":
    run_command(main)
