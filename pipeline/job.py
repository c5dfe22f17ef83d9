"""One run, from its inputs to its results folder and summary."""

from argparse import Namespace
from importlib.metadata import version
from typing import Any

from pipeline.cli import say
from pipeline.defaults import VERSION
from pipeline.inputs import Inputs
from pipeline.report.page import make_report
from pipeline.results import RESULTS, RUN, format_results, format_run
from pipeline.screener import Screener
from pipeline.sessions.review import survey
from pipeline.sessions.screening import screen_sessions
from pipeline.sessions.table import format_sessions
from pipeline.summary import summary, summary_of_sessions
from pipeline.verdicts import Status
from pipeline.workspace import REPORT, SESSIONS, open_workspace


def screen_and_write(args: Namespace, inputs: Inputs) -> int:
    """Takes `pipeline.run`'s arguments, and returns its exit status."""
    kaldi = None
    if args.kaldi_out:
        from pipeline.kaldi.export import KaldiExport

        kaldi = KaldiExport(args.kaldi_out, args.asr if args.posteriors else None)
    with (
        Screener(
            asr=args.asr,
            detector=args.detector,
            device=args.device,
            false_alarm_rate=args.false_alarm_rate,
            calibration=args.calibration,
            scheduler=args.scheduler,
            keep_loaded=False,
        ) as screener,
        open_workspace(args.out, args.hypotheses or args.input) as workspace,
    ):
        if args.sessions:
            verdicts = screen_sessions(screener, inputs, workspace.store, progress=True)
        else:
            verdicts = screener.screen_responses(inputs.responses, workspace.store, progress=True)
        found = survey(screener, verdicts, inputs.questions, args.form)
        report = make_report(args.input.resolve().name, verdicts, found, args.out, screener.detector.thresholds.unit)
        settings = _settings(args, screener, recognised=any(verdict.transcript for verdict in verdicts))
        files = {
            RESULTS: format_results(verdicts),
            RUN: format_run(settings, verdicts),
            SESSIONS: format_sessions(found.assessments),
            REPORT: report.page,
        }
        kept = workspace.publish(files, verdicts, report.clips)
    if kaldi:
        kaldi.write(verdicts, screener.device)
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


def _settings(args: Namespace, screener: Screener, recognised: bool) -> dict[str, Any]:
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
        "scheduler": args.scheduler,
        "hypotheses": args.hypotheses and str(args.hypotheses.resolve()),
        "false_alarm_rate": screener.false_alarm_rate,
        "calibration": args.calibration and str(args.calibration.resolve()),
    }
