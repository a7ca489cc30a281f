import re
from urllib.parse import quote_plus

import pytest
from playwright.sync_api import expect

from core.lessons.catalogue import LESSONS

OVERFLOW = "box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"


def takeaway(page):
    return page.locator(".st-key-lesson_takeaway")


def expect_numbers(page, scene, **settings):
    expect(takeaway(page)).to_contain_text(re.sub("[*`]", "", scene.run(settings).takeaway))


def title(page):
    return page.locator(".gtitle").first


@pytest.mark.parametrize("slug", ["bias-variance", "search", "holdout"])
def test_a_deep_link_opens_a_lesson_that_fits_the_projector_and_answers_a_control(page, server, slug):
    """The fullest screens: most controls, most charts, and a guess beside a table. `test_visitors` opens them all."""
    lesson = LESSONS[slug]
    scene = lesson.scenes[0]
    control = scene.controls[0]
    page.goto(f"{server}/{lesson.link(scene.label, {'seed': 3})}&present=true&reveal=true")
    expect_numbers(page, scene, seed=3)
    expect(title(page)).to_be_visible()
    expect(page.locator(".katex").first).to_be_visible()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == [0, 0]
    assert page.locator(".katex-error").count() == 0

    page.get_by_role("slider", name=control.label).press("ArrowLeft")
    lower = [*control.options][[*control.options].index(control.default) - 1]
    expect_numbers(page, scene, seed=3, **{control.name: lower})
    expect(page).to_have_url(re.compile(f"{control.name}={quote_plus(lower)}"))


def test_predict_step_reveal_share_and_reset(page, server):
    scene = LESSONS["holdout"].scenes[0]
    page.goto(f"{server}/lesson-holdout?scene=nowhere&share=7000&seed=-x&deep=perhaps")
    expect(title(page)).to_contain_text("Split 1 scores")
    page.get_by_role("button", name="Step").click()
    expect(title(page)).to_contain_text("Split 2 scores")
    page.get_by_role("button", name="Step").press("Enter")
    expect(title(page)).to_contain_text("Split 3 scores")
    page.get_by_text("Under 5%").click()
    page.get_by_role("button", name="Next").click()  # which reveals before it moves on
    expect(takeaway(page)).to_contain_text("You said: Under 5%")
    expect_numbers(page, scene)

    page.get_by_text("Use a deep tree").click()
    expect_numbers(page, scene, deep=True)
    page.get_by_text("Use my table").click()
    expect(page.get_by_text("Your table: a random 200 of 392 rows")).to_be_visible()
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("pre")).to_have_text(f"{server}/lesson-holdout?scene=Lottery&deep=true&reveal=true")
    expect(dialog.locator("img")).to_have_js_property("complete", True)
    assert dialog.locator("img").evaluate("image => image.naturalWidth") > 0
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Reset").click()
    expect(page).to_have_url(f"{server}/lesson-holdout")
    expect(page.get_by_text("100 simulated patients")).to_be_visible()
    expect(takeaway(page)).to_contain_text("Predict.")


def test_a_remote_walks_from_a_quiz_into_the_next_lesson_and_back(page, server):
    question, following = LESSONS["bootstrap"].quiz[0], LESSONS["kfold"].scenes[0]
    page.goto(f"{server}/lesson-bootstrap?scene=Rounds&seed=5&present=true")
    expect(title(page)).to_be_visible()
    page.keyboard.press("PageDown")
    for option, why in question.options.items():
        page.get_by_text(option, exact=True).click()
        expect(page.get_by_text(f"{'Right' if option == question.right else 'Not quite'}. {why}")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("heading", name=following.question)).to_be_visible()
    expect(page).to_have_url(re.compile(r"/lesson-kfold\?.*present=true"))
    expect(title(page)).to_be_visible()
    seed = int(page.get_by_role("spinbutton", name="Seed").input_value())
    expect_numbers(page, following, seed=seed)
    page.reload()  # the address alone brings back the same numbers
    expect_numbers(page, following, seed=seed)
    page.get_by_role("button", name="Previous").click()
    expect(page.get_by_text(question.prompt)).to_be_visible()
    expect(page).to_have_url(re.compile(r"/lesson-bootstrap\?.*scene=Quiz"))


def test_the_menu_opens_a_lesson_at_its_start_with_its_answer_hidden(page, server):
    page.goto(f"{server}/lesson-search?scene=Log+scale&reveal=true")
    expect(page.locator(".katex").first).to_be_visible()
    page.get_by_text("Lessons", exact=True).first.click()
    page.locator("a[href*=lesson-overfitting]:visible").click()
    expect(takeaway(page)).to_contain_text(LESSONS["overfitting"].scenes[0].guess.prompt)
    expect(page).to_have_url(f"{server}/lesson-overfitting")


def test_on_a_phone_the_charts_stack_within_the_screen(new_page, server):
    page = new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    page.goto(f"{server}/lesson-kfold")
    expect(page.locator(".gtitle")).to_have_count(2)
    first, second = (chart.bounding_box() for chart in page.get_by_test_id("stPlotlyChart").all())
    expect(page.get_by_test_id("stSlider").first).to_be_in_viewport()
    assert first["width"] > 340 and second["y"] >= first["y"] + first["height"]
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW)[0] == 0
