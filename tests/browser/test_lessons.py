"""The player: on the dashboard's pages, and in an exported folder with no server."""

import io
import re
from urllib.parse import urlsplit

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving.server import serving
from core.lessons.catalogue import LESSONS
from core.site.export import write_site
from core.site.files import SCENE_FILES, Site

OVERFLOW = "box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
LOTTERY, STRATIFYING, RARE_CLASS = LESSONS["holdout"].scenes[:3]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With only the scenes that these tests open."""
    site, path = Site(), tmp_path_factory.mktemp("site")
    opened = re.compile(r"scenes/(holdout-0-.-0|holdout-[12]-0|holdout-2-1|kfold-0-0|intervals-2-0)\.js")
    write_site(site.files(name for name in site.names if name not in SCENE_FILES or opened.match(name)), path)
    return path


def words(page):
    return page.locator(".lesson-words")


def expect_numbers(page, scene, **settings):
    expect(words(page)).to_contain_text(re.sub("[*`]", "", scene.run(settings).takeaway))


def title(page):
    return page.locator("figcaption").first


@pytest.mark.parametrize("slug", ["bias-variance", "search", "holdout"])
def test_a_deep_link_opens_a_lesson_that_fits_the_projector_and_answers_a_control(page, server, slug):
    """The fullest screens: most controls, most charts, and a guess beside a table. Seed 3 is not stored."""
    lesson = LESSONS[slug]
    scene = lesson.scenes[0]
    control = scene.controls[0]
    page.goto(f"{server}/{lesson.link(scene.label, {'seed': 3})}&present=true&reveal=true")
    expect_numbers(page, scene, seed=3)
    expect(title(page)).to_be_visible()
    expect(page.locator("math").first).to_be_visible()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == [0, 0]

    page.get_by_role("slider", name=control.label).press("ArrowLeft")
    lower = control.stored[control.stored.index(control.default) - 1]
    expect_numbers(page, scene, seed=3, **{control.name: lower})
    page.reload()  # the address alone brings back the same numbers
    expect_numbers(page, scene, seed=3, **{control.name: lower})


def test_predict_step_reveal_share_and_reset(page, server):
    page.goto(f"{server}/lesson-holdout?scene=nowhere&share=7000&seed=-x&deep=perhaps")
    expect(title(page)).to_contain_text("Split 1: score")
    page.get_by_role("button", name="Step").click()
    expect(title(page)).to_contain_text("Split 2: score")
    page.get_by_role("radio", name="Under 5 points").check()
    page.get_by_role("button", name="Next").click()  # which reveals before it moves on
    expect(words(page)).to_contain_text("You said: Under 5 points. Answer: Over 15 points.")
    expect_numbers(page, LOTTERY)

    page.get_by_text("Use a deep tree").click()
    expect_numbers(page, LOTTERY, deep=True)
    page.get_by_text("Use my table").click()
    note = page.get_by_text("The sample pima.csv, predicting diabetes: a random 200 of 392 rows")
    expect(note).to_be_visible()
    expect(page).to_have_url(f"{server}/lesson-holdout?deep=true&own=true")
    page.reload()
    expect(note).to_be_visible()
    expect(words(page)).to_contain_text("You said: Under 5 points")
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("pre")).to_have_text(f"{server}/lessons/lesson-holdout.html?deep=true&reveal=true")
    expect(dialog).to_contain_text("--server.address 0.0.0.0")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Reset").click()
    expect(page).to_have_url(f"{server}/lesson-holdout")
    expect(page.get_by_text("100 simulated patients")).to_be_visible()
    expect(words(page)).to_contain_text("Predict.")


def test_a_remote_walks_into_the_next_lesson_and_back(page, server):
    following = LESSONS["kfold"].scenes[0]
    start = f"{server}/lesson-bootstrap?scene=Code&seed=1&rounds=5&present=true"
    page.goto(start)
    expect(page.get_by_text("out_of_bag.append")).to_be_visible()
    page.keyboard.press("PageDown")
    expect_numbers(page, following, seed=1)
    expect(page).to_have_url(f"{server}/lesson-kfold?seed=1&present=true")
    page.keyboard.press("Tab")
    expect(page.get_by_role("slider", name="Folds, k")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("PageUp")
    expect(page.get_by_text("out_of_bag.append")).to_be_visible()
    expect(page).to_have_url(start)
    page.keyboard.press("PageDown")
    expect_numbers(page, following, seed=1, k="4")
    page.go_back()
    expect(page.get_by_text("out_of_bag.append")).to_be_visible()


def test_the_menu_opens_a_lesson_at_its_start_and_leaving_gives_the_keys_back(page, server):
    page.goto(f"{server}/lesson-search?scene=Log+scale&reveal=true")
    expect(page.locator("math").first).to_be_visible()
    page.get_by_text("Lessons", exact=True).first.click()
    page.locator("a[href*=lesson-overfitting]:visible").click()
    expect(words(page)).to_contain_text(LESSONS["overfitting"].scenes[0].guess.prompt)
    expect(page).to_have_url(f"{server}/lesson-overfitting")
    typeface = "element => getComputedStyle(element).fontFamily"
    around = page.get_by_test_id("stApp").evaluate(typeface)
    assert words(page).evaluate(typeface) == page.locator(".xtick text").first.evaluate(typeface) == around
    page.locator("a[href*=truth-lab]:visible").click()
    expect(page.get_by_role("button", name="Run study")).to_be_visible()
    assert page.evaluate("dispatchEvent(new KeyboardEvent('keydown', {key: 'PageDown', cancelable: true}))")
    expect(page).to_have_url(f"{server}/truth-lab")


def test_from_disk_a_clicker_works_whatever_was_touched_and_back_reveals_nothing(page, folder):
    page.goto(f"{folder.as_uri()}/lesson-holdout.html")
    page.get_by_role("slider", name="Test share").press("ArrowLeft")
    page.keyboard.press("PageDown")
    expect_numbers(page, LOTTERY, share="20%")
    page.get_by_label("Seed").focus()
    page.keyboard.press("PageDown")
    expect_numbers(page, STRATIFYING, share="20%")
    page.go_back()
    expect(words(page)).to_contain_text("Predict.")
    page.get_by_role("radio", name="Rare class").check()
    page.keyboard.press("PageDown")
    page.get_by_role("button", name="Draw again").click()
    expect_numbers(page, RARE_CLASS, seed=1)
    page.get_by_role("button", name="Draw again").click()  # this folder lacks that file
    expect(words(page)).to_contain_text("could not be loaded")


def test_answers_survive_a_reload(page, folder):
    question = LESSONS["holdout"].quiz[0]
    page.goto(f"{folder.as_uri()}/lesson-holdout.html?scene=Quiz")
    for option, why in question.options.items():
        page.get_by_role("radio", name=option).check()
        page.reload()
        expect(page.get_by_text(f"{'Right' if option == question.right else 'Not quite'}. {why}")).to_be_visible()


def test_a_link_to_a_seed_that_is_not_stored_says_so_above_the_numbers(new_page, folder):
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(f"{folder.as_uri()}/lesson-holdout.html?scene=Stratifying&seed=77")
    expect_numbers(page, STRATIFYING)
    assert page.get_by_text("The link asked for Seed 77").bounding_box()["y"] < words(page).bounding_box()["y"]


def test_a_lesson_works_in_a_sandboxed_frame(page, folder):
    course = folder / "course.html"
    page.route("http://127.0.0.1/**", lambda route: route.fulfill(path=folder / urlsplit(route.request.url).path[1:]))
    course.write_text('<iframe sandbox="allow-scripts" src="lesson-holdout.html" width=1000 height=650></iframe>')
    page.goto("http://127.0.0.1/course.html")
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Next").click()
    expect_numbers(frame, LOTTERY)
    expect(title(frame)).to_be_visible()


def test_on_a_phone_the_charts_stack_within_the_screen(new_page, folder):
    page = new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    page.goto(f"{folder.as_uri()}/lesson-kfold.html")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    first, second = (chart.bounding_box() for chart in page.locator(".lesson-plot").all())
    expect(page.get_by_role("slider").first).to_be_in_viewport()
    assert first["width"] > 340 and second["y"] >= first["y"] + first["height"]
    assert page.locator("html").evaluate(OVERFLOW)[0] == 0

    page.goto(f"{folder.as_uri()}/lesson-intervals.html?scene=100+intervals&reveal=true")  # the longest formula
    expect(page.locator("math").first).to_be_visible()
    for box in page.locator("html, figcaption, .lesson-formula, .lesson-formula > *").all():
        assert box.evaluate(OVERFLOW)[0] == 0


def test_the_qr_code_holds_the_link(browser, server):
    """The browser maps this made-up name to loopback, so the server takes it for a public one."""
    address = server.replace("127.0.0.1", "distant.test")
    link = f"{address}/lessons/lesson-holdout.html?scene=Stratifying&share=20%25&seed=1"
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{link}&present=true")
        page.get_by_role("button", name="Share").click()
        picture = Image.open(io.BytesIO(page.get_by_alt_text("QR code").screenshot()))
        expect(page.get_by_role("dialog").locator("pre")).to_have_text(link)
    assert [code.text for code in zxingcpp.read_barcodes(picture)] == [link]


def test_a_tab_that_was_left_open_says_that_it_waits_and_goes_on_after_a_restart(page, tmp_path):
    variables = {"FOLDWISE_WORKERS": "0", "FOLDWISE_HOME": str(tmp_path)}
    with serving(environment=variables) as first:
        page.goto(f"http://127.0.0.1:{first.port}/lesson-holdout?scene=Stratifying&seed=3&present=true")
        expect_numbers(page, STRATIFYING, seed=3)
    page.get_by_role("button", name="Draw again").dispatch_event("click")
    expect(page.get_by_text("Still waiting for the server")).to_be_visible()
    with serving(environment=variables, port=first.port):
        expect_numbers(page, STRATIFYING, seed=4)
        expect(page.get_by_text("Still waiting for the server")).to_be_hidden()
