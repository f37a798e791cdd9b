import numpy as np
import pytest

import brinell
from brinell import BrinellError
from tests.helpers.signals import BEARING, HEALTHY, OUTER, RATE, RPM, shaking

MARKUP = '<img src=x onerror="window.injected=1">'
OPTIONS = {"rate": RATE, "rpm": RPM, "bearing": BEARING}


@pytest.fixture
def open_page(browser):
    def opened(path, *, waits_for=".plot svg", **options):
        page, troubles = browser.new_page(offline=True, **options), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda r: r.url == path.as_uri() or troubles.append(r.url))
        page.goto(path.as_uri())
        page.wait_for_selector(waits_for)
        assert not troubles and page.evaluate("window.injected") is None
        return page

    return opened


def of_plot(page, name, what):
    return page.evaluate(f"document.querySelector('[data-figure^={name}]').{what}")


def test_one_file_with_markup_in_its_names(tmp_path, open_page):
    file = tmp_path / f"{MARKUP}.npz"
    np.savez(file, **{f"</script>{MARKUP}": OUTER / 300})
    machine = brinell.Machine([brinell.Shaft(MARKUP)], iso_class="large-rigid")
    brinell.diagnose(file, report=tmp_path / "a.html", unit="g", machine=machine, **OPTIONS)
    page = open_page(tmp_path / "a.html")
    assert page.inner_text("h2") == "There is damage to the outer race."
    assert page.inner_text(".file") == str(file)
    assert page.inner_text(".channel") == f"</script>{MARKUP}"
    assert page.locator(".js-plotly-plot").count() == 6 and "A (large-rigid)" in page.content()


def test_a_page_says_what_was_looked_for_also_when_all_is_well(tmp_path, open_page):
    brinell.diagnose(HEALTHY, report=tmp_path / "a.html", **OPTIONS)
    text = open_page(tmp_path / "a.html").inner_text("body")
    for stated in ("outer race 3.585", "12800 Hz", "1480 rpm", "Looked for", "Nothing needs doing"):
        assert stated in text
    assert "not judged" in text and "Strength" not in text


def test_the_envelope_keeps_its_zoom_and_resets_to_its_own_axis(tmp_path, open_page):
    brinell.diagnose(OUTER, report=tmp_path / "a.html", **OPTIONS)
    page, hertz = open_page(tmp_path / "a.html"), RPM / 60
    whole = of_plot(page, "envelope", "layout.xaxis.range[1]")
    page.evaluate(
        "Plotly.relayout(document.querySelector('[data-figure=envelope]'), 'xaxis.range', [3, 8])"
    )
    page.click("text=Show Hz")
    page.wait_for_function(
        "document.querySelector('[data-figure=envelope_hz]').layout.xaxis.range[0] > 9"
    )
    assert of_plot(page, "envelope", "layout.xaxis.range") == pytest.approx(
        [3 * hertz, 8 * hertz], 1e-2
    )
    cursor = of_plot(page, "envelope", "data.find(t => t.visible === true).x[0]")
    assert cursor == pytest.approx(3.585 * hertz, abs=0.2)
    page.hover("[data-figure=envelope_hz]")
    page.click("[data-figure=envelope_hz] [data-title='Reset axes']")
    assert of_plot(page, "envelope", "layout.xaxis.range[1]") == pytest.approx(whole * hertz, 1e-2)


def test_the_velocity_has_labels_a_reference_and_a_cursor(tmp_path, open_page):
    pump = brinell.Machine([brinell.Shaft("pump", vanes=7)])
    options = {"unit": "g", "machine": pump, "reference": shaking({1: 1, 7: 1}), **OPTIONS}
    brinell.diagnose(shaking({1: 1, 7: 6}), report=tmp_path / "a.html", **options)
    page, vanes = open_page(tmp_path / "a.html"), 7 * RPM / 60
    assert "vanes of pump" in page.locator("[data-figure=velocity] .annotation").all_text_contents()
    peaks = of_plot(page, "velocity", "data.map(trace => Math.max(...trace.y))")
    assert peaks == pytest.approx([6, 1], rel=0.2)
    area = page.locator("[data-figure=velocity] .nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.17, box["y"] + 150)
    page.wait_for_selector("[data-figure=velocity] .hovertext")
    page.mouse.click(box["x"] + box["width"] * 0.17, box["y"] + 150)
    page.wait_for_function("document.querySelector('input[name=at]').value")
    page.fill("input[name=spacing] >> nth=0", "10")
    marks = of_plot(page, "velocity", "layout.shapes.filter(s => s.name).map(s => s.x0)")
    assert marks[:8] == pytest.approx(
        [vanes + step for step in (0, -30, -20, -10, 10, 20, 30, vanes)], abs=1.5
    )


def test_the_waveform_is_a_band_and_its_detail_holds_true_samples():
    found = brinell.diagnose(OUTER, **OPTIONS)
    low, high = found.plot("waveform").data
    assert high.fill == "tonexty" and (min(low.y), max(high.y)) == pytest.approx(
        (OUTER.min(), OUTER.max()), 1e-3
    )
    (detail,) = found.plot("samples").data
    np.testing.assert_allclose(
        detail.y, OUTER[round(detail.x0 * RATE) :][: len(detail.y)], rtol=1e-3
    )


@pytest.fixture
def route(tmp_path, command):
    quiet = shaking({1: 1})
    signals = {
        "a": np.array([quiet, shaking({1: 9})]),
        "b": OUTER / 300,
        "c": 0 * quiet,
        "e": quiet,
    }
    for name, samples in signals.items():
        np.save(tmp_path / f"{name}.npy", samples)
    files = [tmp_path / f"{name}.npy" for name in "edcba"]
    options = ("--rate", RATE, "--rpm", RPM, "--bearing", 6205, "--unit", "g")
    assert command("diagnose", *files, *options, "--report", tmp_path / "all.html").code == 2
    return tmp_path / "all.html"


def test_a_route_opens_on_its_work_list(route, open_page):
    page = open_page(route, waits_for="#worklist")
    conditions = page.locator("#worklist .badge").all_text_contents()
    assert conditions == ["act", "plan", "unknown", "unknown", "good"]
    assert page.locator("#worklist tbody tr >> nth=0 >> td >> nth=5").inner_text() == "D"
    assert (
        "d.npy: no such file" in page.inner_text("body") and not page.locator(".plot svg").count()
    )
    page.click("#points summary")
    page.click("#summary >> text=Condition")
    assert page.locator("td.condition").all_inner_texts() == ["good", "unknown", "plan", "act"]
    page.click("#worklist a >> nth=1")
    page.wait_for_selector("#machine-2 .plot svg")
    page.click("#machine-2 >> text=Back to the work list")
    assert page.url.endswith("#worklist")


def test_one_machine_of_a_route_is_printed_by_itself(route, open_page):
    page = open_page(route, waits_for="#worklist")
    whole = page.pdf(format="A4").count(b"/Type /Page\n")
    page.evaluate("window.print = () => {}")
    page.click("#worklist a >> nth=1")
    page.click("#machine-2 >> text=Print this machine")
    page.emulate_media(media="print")
    assert not page.is_visible("#worklist") and not page.is_visible("#machine-1")
    captions = page.locator("#machine-2 figcaption").all_inner_texts()
    assert captions and all("b.npy" in caption for caption in captions)
    assert page.pdf(format="A4").count(b"/Type /Page\n") <= 2 < whole


def test_a_phone_scrolls_only_downwards(route, open_page):
    page = open_page(
        route, waits_for="#worklist", viewport={"width": 390, "height": 800}, has_touch=True
    )
    page.click("#worklist a >> nth=1")
    page.locator("#machine-2 [data-figure=envelope]").scroll_into_view_if_needed()
    legend = page.wait_for_selector("#machine-2 [data-figure=envelope] .legend").bounding_box()
    area = page.locator("#machine-2 [data-figure=envelope] .bglayer rect").bounding_box()
    assert legend["y"] >= area["y"] + area["height"]
    assert (
        page.evaluate("document.querySelector('#machine-2 [data-figure=envelope]').layout.dragmode")
        is False
    )
    wide = (
        "[...document.querySelectorAll('html, table')].some(e => e.scrollWidth > e.clientWidth + 1)"
    )
    assert not page.evaluate(wide)


def test_run_and_comparison_reports(tmp_path, open_page, tones):
    manifest = (
        tones.read_text().replace(",low,", ",<b>low</b>,").replace("\n", f"\n{tones.parent}/")
    )
    (tmp_path / "list.csv").write_text(manifest.removesuffix(f"{tones.parent}/"))
    results = brinell.compare(
        tmp_path / "list.csv", tmp_path / "out", models=["compact"], seeds=1, snrs=[0], epochs=3
    )
    (run,) = (tmp_path / "out/runs").iterdir()
    for path, plots in ((results.report, 6), (brinell.report_run(run, tmp_path / "run.html"), 6)):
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
