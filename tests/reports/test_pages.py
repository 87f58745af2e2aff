"""The pages in headless Chromium. Every test also checks that the console stays clean."""

import io
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect, sync_playwright

import sandlot
from helpers import train
from sandlot.reports.pages import Page, Paragraph
from sandlot.reports.pictures import Painter

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on(
        "request", lambda it: it.url.startswith(("file:", "data:")) or complaints.append(it.url)
    )

    def go_to(path):
        page.goto(Path(path).resolve().as_uri())
        return page

    yield go_to
    page.close()
    assert complaints == []


def tick(page):
    return int(page.locator(".scrub").input_value())


def canvas(page):
    return Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB")


@pytest.fixture
def film():
    return sandlot.watch("corridor", "hand-coded", out="replay.html")


def test_play_pause_and_speed(visit, film):
    page = visit("replay.html")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.click(".play")
    page.clock.run_for(2050)
    assert tick(page) == 20
    page.select_option(".speed", "4")
    page.clock.run_for(1000)
    assert tick(page) == pytest.approx(60, abs=1)
    page.click("text=Pause")
    paused = tick(page)
    page.clock.run_for(1000)
    assert tick(page) == paused


def test_scrubbing_and_keys(visit, film):
    page = visit("replay.html")
    for key, expected in [("End", 500), ("ArrowLeft", 499), ("Home", 0), ("ArrowRight", 1)]:
        page.keyboard.press(key)
        assert tick(page) == expected
    page.keyboard.press("+")
    assert page.input_value(".speed") == "2"
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_have_text("Pause")
    page.locator(".scrub").fill("123")
    expect(page.locator(".play")).to_have_text("Play")
    expect(page.locator(".tick")).to_have_text("tick 123 / 500")


def test_a_click_on_an_agent_shows_what_it_sensed_and_chose(visit, film):
    page = visit("replay.html")
    page.locator(".scrub").fill("40")
    frame, backdrop = film.footage.frames[40], film.footage.backdrop
    place = next(shape for shape in frame.shapes if shape.seat == 4).points[0] - backdrop.top_left
    place *= page.locator("canvas").bounding_box()["width"] / 18
    page.locator("canvas").click(position={"x": place.real, "y": place.imag})
    decision, role = frame.decisions[4], film.footage.places[4].role
    expect(page.locator(".choice")).to_contain_text(f"chose “{role.actions[decision.action]}”")
    shown = page.locator(".senses td:nth-child(2)").all_inner_texts()
    assert list(map(float, shown)) == decision.features


@pytest.mark.parametrize("world", sandlot.catalogue()["worlds"])
def test_the_viewer_and_the_painter_draw_the_same_picture(visit, world):
    footage = sandlot.watch(world, "hand-coded", ticks=15, out="replay.html").footage
    page = visit("replay.html")
    page.keyboard.press("End")
    page.evaluate("document.activeElement.blur()")
    painter, seen = Painter(footage.backdrop), canvas(page)

    def difference(frame):
        pair = (
            np.array(it.resize((120, 120)), float) for it in (seen, painter.paint(frame.shapes))
        )
        return (abs(np.subtract(*pair)) > 60).sum()

    assert difference(footage.frames[-1]) < difference(footage.frames[0]) / 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such folder names")
def test_a_runs_name_stays_text(visit):
    names = ["<script>", "<img src=x onerror=alert(1)>", "_$\\x$ & <!--"]
    runs = [
        train("keepaway", ticks=3000, seed=n, size=20 + n // 2, out=it)
        for n, it in enumerate(names)
    ]
    page = visit(sandlot.report(*runs).path)
    assert page.title() == "keepaway: <script> and 2 more"
    first_column = page.locator("table").first.locator("td:first-child").all_inner_texts()
    assert first_column[:4] == [*names, "<script> and 1 more, over seeds"]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.select_option(".seat", "0")
    expect(page.locator(".choice")).to_contain_text("Played by <script>")


def test_a_notebook_shows_the_viewer_and_the_gif(visit):
    film = sandlot.watch("keepaway", "hold", ticks=10)
    Path("cell.html").write_text(film._repr_html_() + film.gif()._repr_html_(), encoding="utf-8")
    page = visit("cell.html")
    page.frame_locator("iframe").locator(".play").click()
    expect(page.frame_locator("iframe").locator(".tick")).to_have_text("tick 10 / 10")
    assert page.evaluate("document.images[0].naturalWidth") == 400


def test_a_studys_report(visit):
    outcome = sandlot.reproduce("corridor-adaptation", quick=True)
    page = visit(outcome.report)
    assert page.get_by_text("no verdict", exact=True).count() == len(outcome.findings())
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 0).length") >= 6


def test_text_is_escaped():
    assert "<b>" not in Page("<b>", [Paragraph("<b>")]).html()


def test_a_gif_has_a_frame_a_tick_at_the_worlds_pace():
    sandlot.watch("keepaway", "hand-coded", ticks=20, out="film.GIF")
    with Image.open("film.GIF") as gif:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [100] * 21


def test_the_replay_is_the_first_episode_of_the_evaluation():
    frames = sandlot.watch("keepaway", "random", seed=5).footage.frames
    assert len(frames) - 1 == sandlot.evaluate("keepaway", "random", seed=5, episodes=1).ticks


def test_a_report_takes_runs_of_one_world(small_run):
    with pytest.raises(sandlot.SandlotError, match="one world"):
        sandlot.report(small_run, train("corridor", episodes=1))
