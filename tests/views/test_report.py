import numpy as np
import pytest

import brinell
from brinell import BrinellError
from tests.helpers.signals import BEARING, HEALTHY, OUTER, RATE, RPM

MARKUP = '<img src=x onerror="window.injected=1">'
OPTIONS = {"rate": RATE, "rpm": RPM, "bearing": BEARING}


@pytest.fixture
def open_page(browser):
    def opened(path):
        page, troubles = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda r: r.url == path.as_uri() or troubles.append(r.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".plot svg")
        assert not troubles and page.evaluate("window.injected") is None
        return page

    return opened


def test_one_file_with_markup_in_its_names(tmp_path, open_page):
    file = tmp_path / f"{MARKUP}.npz"
    np.savez(file, **{f"</script>{MARKUP}": OUTER})
    brinell.diagnose(file, report=tmp_path / "a.html", unit="g", machine="large-rigid", **OPTIONS)
    page = open_page(tmp_path / "a.html")
    assert page.inner_text("h2") == "There is damage to the outer race."
    assert (
        page.inner_text(".file") == str(file)
        and page.inner_text(".channel") == f"</script>{MARKUP}"
    )
    assert page.locator(".js-plotly-plot").count() == 4 and "D (large-rigid)" in page.content()

    def first_cursor():
        shown = (
            "document.querySelector('[data-figure^=envelope]').data.find(t => t.visible === true)"
        )
        return page.evaluate(f"{shown}.x[0]")

    assert first_cursor() == pytest.approx(3.585, abs=0.01)
    page.click("text=Show Hz")
    assert first_cursor() == pytest.approx(3.585 * RPM / 60, abs=0.2)
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1


def test_many_files_give_a_sortable_summary(tmp_path, open_page, command):
    for name, samples in (("a", 9 * HEALTHY), ("b", OUTER), ("c", np.zeros(RATE))):
        np.save(tmp_path / f"{name}.npy", samples)
    files = [tmp_path / f"{name}.npy" for name in "abcd"]
    options = ("--rate", RATE, "--rpm", RPM, "--bearing", 6205, "--report", tmp_path / "all.html")
    assert command("diagnose", *files, *options).code == 2
    page = open_page(tmp_path / "all.html")
    assert page.locator("td.state").all_inner_texts() == ["outer", "uncertain", "normal"]
    page.click("#summary >> text=RMS")
    assert page.locator("td.state").all_inner_texts() == ["uncertain", "outer", "normal"]
    assert "d.npy: no such file" in page.inner_text("body")
    page.click("#summary >> text=Condition")
    assert page.locator("td.condition").all_inner_texts() == ["good", "unknown", "plan"]


def test_run_and_comparison_reports(tmp_path, open_page, tones):
    manifest = (
        tones.read_text().replace(",low,", ",<b>low</b>,").replace("\n", f"\n{tones.parent}/")
    )
    (tmp_path / "list.csv").write_text(manifest.removesuffix(f"{tones.parent}/"))
    results = brinell.compare(
        tmp_path / "list.csv", tmp_path / "out", models=["compact"], seeds=1, snrs=[0], epochs=3
    )
    (run,) = (tmp_path / "out/runs").iterdir()
    for path, plots in ((results.report, 5), (brinell.report_run(run, tmp_path / "run.html"), 5)):
        page = open_page(path)
        assert page.locator(".js-plotly-plot").count() == plots
        assert "<b>low</b>" in page.locator(".ytick").all_text_contents()


def test_a_report_overwrites_nothing_unasked(tmp_path):
    (tmp_path / "a.html").write_text("mine")
    with pytest.raises(BrinellError, match="overwrite="):
        brinell.diagnose(OUTER, report=tmp_path / "a.html", **OPTIONS)
    assert (tmp_path / "a.html").read_text() == "mine"


def test_results_plot_in_a_notebook():
    found = brinell.diagnose(OUTER, **OPTIONS)
    assert "Order" in found.plot().layout.xaxis.title.text
    assert all(found.plot(name).data for name in ("waveform", "spectrum", "bands", "envelope_hz"))
