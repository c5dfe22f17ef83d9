"""Makes a calibration from a finished run, and explains it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from detector.calibration import Calibration
from detector.config import DEFAULT, Config
from detector.estimation import Past, estimate
from detector.interface import Prompt, Scorer
from detector.loading import load_detector
from detector.scoring import LONG_ANSWER
from detector.text import names_no_subject, normalise
from detector.thresholds import answers_needed, is_short
from pipeline.cli import LISTED
from pipeline.labels import read_label
from pipeline.results import Run
from pipeline.tables import Row
from pipeline.verdicts import Status, was_decided
from runtime.device import pick_device
from runtime.errors import OfftopicError

_MISMATCHES = 300
_PASSED_OVER = (Status.ON_TOPIC, Status.ERROR)
# With one prompt there are no answers to others, so its own answers are set against these.
_DECOYS = (
    "How has the weather been this year?",
    "Describe a piece of jewellery that you have seen.",
    "Should governments spend more on railways?",
    "How do you make your favourite soup?",
    "Tell me about a time that you lost your keys.",
    "Which sport is the most dangerous?",
)


@dataclass(frozen=True)
class Answer:
    row: Row
    past: Past


def scorer_of(run: Run, device: str) -> Scorer:
    scorer = load_detector(_detector_folder(run), pick_device(device)).scorer
    if scorer.revision != run.settings["detector"]["revision"]:
        raise OfftopicError("the detector has changed since that run; repeat the run, which will transcribe nothing")
    return scorer


def read_history(run: Run, scorer: Scorer) -> list[Answer]:
    """The answers that a threshold decided. Long ones are scored again, for the part that the results do not show."""
    answers = []
    for row in run.table.rows:
        text, score = row["transcript"], run.number(row, "score")
        if was_decided(row["status"], row["reason"]) and score is not None and not names_no_subject(text):
            answers.append(Answer(row, Past(run.prompt_of(row), is_short(text), score, read_label(run.table, row))))
    long = [i for i, a in enumerate(answers) if len(normalise(a.row["transcript"])) >= LONG_ANSWER]
    for index, again in zip(
        long, scorer.score([(answers[i].past.prompt, answers[i].row["transcript"]) for i in long]), strict=True
    ):
        row, past = answers[index].row, answers[index].past
        if again.rest is not None:
            answers[index] = Answer(row, replace(past, score=min(past.score, again.rest)))
    return answers


def calibrate_run(run: Run, history: Sequence[Answer], rate: float, scorer: Scorer) -> Calibration:
    if any(answer.past.on_topic is None for answer in history) and not Config.load(_detector_folder(run)).has_cohort:
        raise OfftopicError(
            "this detector gives many honest answers low scores, so unlabelled ones cannot set its thresholds; "
            "give every answer a label"
        )
    usable = sum(answer.past.on_topic is not False for answer in history)
    enough = usable >= answers_needed(rate)
    entries = estimate([a.past for a in history], rate, _mismatched_scores(history, scorer)) if enough else []
    if not entries:
        raise OfftopicError(
            f"the run has {usable:,} honest or unlabelled answers. {_needs(rate)} Answers of up to ten words "
            "are counted apart from longer ones. Add answers, or choose a higher --false-alarm-rate"
        )
    asr = run.settings["asr"] or {}
    return Calibration(
        rate, run.settings["detector"]["revision"], asr.get("revision"), asr.get("model"), tuple(entries)
    )


def describe(calibration: Calibration, run: Run, history: Sequence[Answer]) -> Iterator[str]:
    names = {prompt: name for name, prompt in run.prompts.items()}
    yield f"{'prompt':<14} {'answers':<8} {'threshold':>9} {'count':>7}  false alarms"
    for entry in calibration.entries:
        bound = "an estimate" if entry.upper_bound is None else f"at most {entry.upper_bound:.2%}, with 95% confidence"
        band, pooled = "short" if entry.short else "longer", " (pooled)" if entry.pooled else ""
        yield f"{names[entry.prompt]:<14} {band:<8} {entry.threshold:>9.2f} {entry.answers:>7}  {bound}{pooled}"
    yield f"{_needs(calibration.rate)} Whatever is not listed above keeps the default threshold."
    if others := sum(
        r["status"] not in _PASSED_OVER and not was_decided(r["status"], r["reason"]) for r in run.table.rows
    ):
        yield f"{others:,} more answers were flagged for reasons that no threshold changes, such as being too short."
    unlabelled = sorted((answer for answer in history if answer.past.on_topic is None), key=lambda a: a.past.score)
    if unlabelled:
        yield (
            f"{len(unlabelled):,} answers have no label, so this is an estimate, which allows for off-topic ones among "
            "them. To improve it, review and label the lowest:"
        )
    for answer in unlabelled[:LISTED]:
        yield f"  {answer.past.score:6.2f}  {answer.row['id']}  {answer.row['transcript'][:70]}"


def _detector_folder(run: Run) -> Path:
    return Path(run.settings["detector"]["folder"] or DEFAULT)


def _needs(rate: float) -> str:
    return (
        f"A rate of {100 * rate:g}% takes {answers_needed(rate):,} honest answers, "
        f"or {answers_needed(rate, 0.95):,} for 95% confidence."
    )


def _mismatched_scores(history: Sequence[Answer], scorer: Scorer) -> dict[Prompt, list[float]]:
    """How off-topic answers score on each prompt that has unlabelled ones."""
    prompts = list(dict.fromkeys(answer.past.prompt for answer in history if answer.past.on_topic is None))
    if not prompts:
        return {}
    random = Random(0)
    sample = random.sample(history, min(len(history), 2 * _MISMATCHES))
    each = max(20, min(_MISMATCHES, 20_000 // len(prompts)))
    owners, pairs = [], []
    for prompt in prompts:
        others = [(prompt, a.row["transcript"]) for a in sample if a.past.prompt.text != prompt.text]
        if len(others) < 20:
            others = [(Prompt(random.choice(_DECOYS)), answer.row["transcript"]) for answer in sample]
        pairs += others[:each]
        owners += [prompt] * len(others[:each])
    scores = defaultdict(list)
    for prompt, score in zip(owners, scorer.score(pairs), strict=True):
        scores[prompt].append(score.weakest)
    return scores
