import gzip

import pytest

from pipeline import OfftopicError
from pipeline.training_tables import read_training_table


@pytest.mark.parametrize(("name", "pack"), [("pairs.jsonl", bytes), ("pairs.jsonl.gz", gzip.compress)])
def test_json_lines_are_a_table(name, pack, tmp_path):
    path = tmp_path / name
    path.write_bytes(pack(b'{"Prompt": "Why?", "level": 3}\n\n{"Prompt": "How?", "level": null}\n'))
    rows = read_training_table(path, ["prompt"]).rows
    assert [(row.line, row["prompt"], row["level"]) for row in rows] == [(1, "Why?", "3"), (3, "How?", "")]
    with pytest.raises(OfftopicError, match="has the key response"):
        read_training_table(path, ["response"])
    path.write_bytes(pack(b'{}\n["Why?"]'))
    with pytest.raises(OfftopicError, match="line 2: expected one JSON object"):
        read_training_table(path)
