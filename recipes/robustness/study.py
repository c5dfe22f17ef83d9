"""The whole experiment: real recognisers on a sample, and then simulated errors on that sample and on all the text."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from asr.spoken_form import spoken_form
from asr.wer import Alignment, align
from pipeline.cli import say
from pipeline.evaluation.measurement import rows_for_wer
from pipeline.evaluation.pairing import is_honest
from pipeline.responses import Response
from pipeline.results import read_run
from pipeline.screener import Screener
from pipeline.store import Store
from pipeline.transcription import LocalWorkers
from recipes.robustness.answers import limited, with_off_topic, with_references
from recipes.robustness.confusions import Confusions, TooFewErrors
from recipes.robustness.experiment import Experiment, Point
from recipes.robustness.report import Series
from recipes.robustness.simulation import MAX_WER
from recipes.robustness.speech import draw_sample, spoken
from runtime.errors import OfftopicError
from runtime.hub import locate


def study(args: Namespace, answers: Sequence[Response], store: Store) -> Iterator[Series]:
    """Yields a series again whenever it grows. The first recogniser's errors are the ones imitated."""
    for model in args.asr if args.sample else ():
        locate(model)  # a mistyped name should not come to light after an hour
    borrowed = _alignments(args.confusions) if args.confusions else []
    with Screener(
        asr=args.asr[0], detector=args.detector, device=args.device, false_alarm_rate=args.false_alarm_rate
    ) as screener:
        if unreferenced := sum(answer.text is None for answer in answers):
            say(f"{unreferenced:,} recordings have no reference, so their WER is against {args.asr[0]}'s transcript.")
        answers = with_references(answers, screener, store)
        labelled = with_off_topic(limited(answers, args.limit, args.seed) if args.limit else answers, args.seed)
        vocabulary = [word for text in dict.fromkeys(a.text or "" for a in answers) for word in spoken_form(text)]
        confusions = Confusions(borrowed, vocabulary) if borrowed else None
        if args.sample:
            name, sample = _sample(args, answers)
            experiment = Experiment(sample, screener)
            heard = [experiment.recognise(store, each, args.seed) for each in (None, *args.degrade)]
            try:
                confusions = confusions or Confusions([a for _, alignments in heard for a in alignments], vocabulary)
            except TooFewErrors as error:
                say(f"Nothing is simulated: {error}.")
            real = [point for point, _ in heard]
            real[1:1] = _other_recognisers(experiment, args.asr[1:], screener, store)
            twinned = [_twinned(p, experiment, confusions, args.seed + place) for place, p in enumerate(real)]
            yield Series(name, [experiment.reference, *twinned])
        if confusions and args.wer:
            experiment = Experiment(labelled, screener)
            points = [experiment.reference]
            for wer in sorted(set(args.wer)):
                points = [*points, experiment.simulate(wer / 100, confusions, args.seed)]
                yield Series("Text with simulated errors", points)


def _sample(args: Namespace, answers: Sequence[Response]) -> tuple[str, list[Response]]:
    drawn = draw_sample([answer for answer in answers if is_honest(answer)], args.sample, args.max_words, args.seed)
    if not drawn:
        raise OfftopicError(f"no answer has at most {args.max_words} words; raise --max-words")
    name = "Recorded sample" if drawn[0].recording else "Sample in synthetic speech"
    progress = tqdm(drawn, "Speaking", unit=" answers", delay=0.5)
    return name, with_off_topic([spoken(a, place, args.out / "speech") for place, a in enumerate(progress)], args.seed)


def _other_recognisers(
    experiment: Experiment, models: Sequence[str], screener: Screener, store: Store
) -> Iterator[Point]:
    """One recogniser is in memory at a time, and the detector stays the very same."""
    for model in models:
        screener.workers.close()
        screener.workers = LocalWorkers(model, screener.device)
        yield experiment.recognise(store)[0]


def _twinned(point: Point, experiment: Experiment, confusions: Confusions | None, seed: int) -> Point:
    if confusions is None or point.wer > MAX_WER:
        return point
    return replace(point, twin=experiment.simulate(point.wer, confusions, seed))


def _alignments(folder: Path) -> list[Alignment]:
    rows = rows_for_wer(read_run(folder))
    if not rows:
        raise OfftopicError(f"the run in {folder} has no references; give its manifest a reference column")
    return [align(row["reference"], row["transcript"]) for row in rows]
