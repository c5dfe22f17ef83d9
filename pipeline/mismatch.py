"""Makes a labelled set from honest answers: each is on-topic for its own prompt, and off-topic for unrelated ones.

example:
  python -m pipeline.mismatch audio_dir/ prompts.csv
  python -m pipeline.run labelled/manifest.csv labelled/prompts.csv --out labelled/results
  python -m pipeline.evaluate labelled/results
"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, first_few, fraction, run_command, say, whole_number
from pipeline.evaluation import EACH, SIMILARITY
from runtime.errors import OfftopicError

MANIFEST, PROMPTS = "manifest.csv", "prompts.csv"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("pipeline.mismatch", __doc__)
    add = parser.add_argument
    add("input", type=Path, help="a folder of recordings, a manifest, or a results folder, whose transcripts are used")
    add("prompts", type=Path, nargs="?", help="a prompts file, as for pipeline.run")
    add("--out", metavar="DIR", type=Path, default=Path("labelled"), help="(default: labelled)")
    add(
        "--each",
        metavar="N",
        type=whole_number(1),
        default=EACH,
        help=f"off-topic answers a prompt, at most (default: {EACH})",
    )
    add(
        "--similarity",
        metavar="COSINE",
        type=fraction,
        default=SIMILARITY,
        help=f"prompts this alike are near-duplicates, and swap no answers (default: {SIMILARITY})",
    )
    parser.add_decisions()
    parser.add_seed()
    args = parser.parse_intermixed_args(arguments)

    from pipeline.evaluation.labelled_set import format_manifest, format_prompts, judged_answers
    from pipeline.evaluation.pairing import is_honest, pair_with_others
    from pipeline.inputs import read_inputs
    from pipeline.labels import merge_decisions
    from pipeline.outputs import OutputFolder
    from pipeline.results import RUN, read_run

    folder = OutputFolder(args.out, (MANIFEST, PROMPTS))
    if (args.input / RUN).is_file():
        if args.prompts:
            raise OfftopicError("a results folder has its own prompts; leave out the prompts file")
        run = read_run(args.input)
        answers = judged_answers(merge_decisions(run, args.decisions) if args.decisions else run)
        notes = [f"Took the {len(answers):,} of {len(run.table.rows):,} answers that a threshold decided."]
    elif args.decisions:
        raise OfftopicError("--decisions goes with the results folder that was reviewed")
    else:
        inputs = read_inputs(args.input, args.prompts)
        answers = [response for response in inputs.responses if not response.error]
        failed = [f"Left out {response.id}: {response.error}" for response in inputs.responses if response.error]
        notes = [*inputs.notes, *first_few(failed)]
    for note in notes:
        say(note)
    answers = [answer for answer in answers if not answer.is_mismatch]
    honest = [answer for answer in answers if is_honest(answer)]
    pairing = pair_with_others(honest, args.each, args.similarity, args.seed)
    responses = [*answers, *pairing.mismatches]
    folder.write({MANIFEST: format_manifest(responses, args.out), PROMPTS: format_prompts(responses)})
    for line in first_few(
        [f"Near-duplicates: {a.prompt.text[:50]} | {b.prompt.text[:50]}" for a, b in pairing.near_duplicates]
    ):
        say(line)
    say(f"{len(honest):,} answers are taken to be on-topic, and {len(pairing.mismatches):,} off-topic ones were made.")
    manifest, prompts, results = (shlex.quote((args.out / name).as_posix()) for name in (MANIFEST, PROMPTS, "results"))
    say(f"Next: python -m pipeline.run {manifest} {prompts} --out {results}")
    say(f"Then: python -m pipeline.evaluate {results}")
    return 0


if __name__ == "__main__":
    run_command(main)
