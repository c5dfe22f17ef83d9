"""What the manual shows is what happens."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def python(tmp_path, examples):
    shutil.copytree(examples, tmp_path / "examples")
    return lambda *words: subprocess.check_output([sys.executable, *words], cwd=tmp_path, text=True)


def test_the_readmes_command_prints_what_the_readme_shows(python):
    words = shlex.split(blocks("README.md", "sh")[0].partition("&& python")[2])
    assert python(*words).replace("\\", "/") == blocks("README.md", "text")[0]


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_a_python_snippet_prints_what_its_comments_say(python, page):
    (snippet,) = blocks(page, "python")
    assert python("-c", snippet).splitlines() == re.findall(r"print\(.*\)  # (.*)", snippet)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
