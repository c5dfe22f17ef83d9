import pytest

from pipeline import OfftopicError
from recipes.reproduce import runs
from recipes.reproduce.__main__ import main
from recipes.reproduce.data import quick_data
from recipes.reproduce.folds import folds
from recipes.reproduce.papers import ROWS


def test_the_quick_form_writes_every_row_and_picture_and_resumes(tmp_path, read_csv, monkeypatch):
    options = ["--quick", "--out", str(tmp_path), "--device", "cpu"]
    main(options)
    table = {row["system"]: row for row in read_csv(tmp_path / "table.csv")}
    assert tuple(table) == ROWS
    assert float(table["shipped"]["unseen AOR"]) > float(table["question-vsm"]["unseen AOR"]) + 30
    assert float(table["sentence-cosine"]["accuracy"]) > 70
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["amount", "attention", "relevance"]

    monkeypatch.delattr(runs, "build_detector")
    main([*options, "--systems", "tree-all"])
    assert read_csv(tmp_path / "table.csv") == [table["tree-all"]] and (tmp_path / "amount.png").exists()
    (tmp_path / "glove.txt").write_text("word 1 2 3")
    with pytest.raises(OfftopicError, match="other data or vectors"):
        main([*options, "--vectors", str(tmp_path / "glove.txt")])


def test_nothing_that_is_tested_on_is_fitted_on():
    data = quick_data()
    assert {item.text for item in data.items}.isdisjoint(p.response for p in (*data.training, *data.held_out))
    made = list(folds(data))
    assert len(made) == len(data.rows)
    for fitted, tested in made:
        for field in ("prompt", "text"):
            one, other = ({getattr(data.items[row], field) for row in rows} for rows in (fitted, tested))
            assert one.isdisjoint(other)
        assert data.on_topic[tested].mean() == 0.5 and not data.is_sample[tested].any()
