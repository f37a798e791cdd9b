import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_readme_runs_as_written(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^brinell (.*)$", (ROOT / "README.md").read_text(), re.MULTILINE)
    outcomes = [
        command(*shlex.split(line, comments=True)) for line in lines if "monitor" not in line
    ]
    assert len(outcomes) >= 5 and [outcome.code for outcome in outcomes] == [0] * len(outcomes)
    assert "outer (confidence" in outcomes[1].out and "outer (confidence" in outcomes[-1].out


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], anchor
