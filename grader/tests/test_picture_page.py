"""The picture in a real browser."""

import shutil
from dataclasses import replace

import pytest
from pictures import failing
from playwright.sync_api import expect, sync_playwright

from chanlab.report import picture

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
PATIENCE = 30_000  # milliseconds, for a loaded machine

pytestmark = [
    pytest.mark.skipif(not BROWSER, reason="no chromium on PATH"),
    pytest.mark.usefixtures("harness"),
]


@pytest.fixture(scope="module")
def tab():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"]
        )
        page = browser.new_page(offline=True)
        page.set_default_timeout(PATIENCE)
        yield page
        browser.close()


@pytest.fixture
def show(tab):
    """Opens a result's page. No page may log an error, or ask for anything."""
    trouble = []

    def note(event):
        trouble.append(event)

    def open_page(result, width=1280, scheme="light"):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.goto("about:blank")
        tab.set_content(picture.page(result))
        return tab

    for event in ("console", "pageerror", "request"):
        tab.on(event, note)
    yield open_page
    for event in ("console", "pageerror", "request"):
        tab.remove_listener(event, note)
    assert trouble == []


def state_of(page, name):
    return page.locator("#state tr").filter(has=page.get_by_text(name, exact=True)).locator("td")


def test_it_opens_on_the_failure(show):
    page = show(failing("race"))
    expect(page.locator("h1")).to_contain_text("nothing orders them")
    expect(page.locator("#step")).to_contain_text("RACE: writes balance")
    expect(page.locator(".label.failure")).to_have_count(2)
    for marked in [*page.locator(".label.failure").all(), page.locator(".arrow.race")]:
        expect(marked).to_be_in_viewport(ratio=0.99)


def test_arrow_keys_step_through_source_channels_and_goroutines(show):
    page = show(failing("channels"))
    page.keyboard.press("Home")
    expect(page.locator(".here")).to_contain_text("go(worker, nullptr);")
    expect(page.locator(".listing")).to_contain_text("results = chan_make(int, 1);")
    expect(state_of(page, "g2 worker")).to_have_text("has not run yet")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    wash, dry = '{id=1, name="wash"}', '{id=2, name="dry"}'
    expect(state_of(page, "jobs").locator(".full")).to_have_text([wash, dry])
    page.keyboard.press("ArrowLeft")
    expect(state_of(page, "jobs").locator(".full")).to_have_text([wash])
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    expect(state_of(page, "g2 worker")).to_have_text("waits to send 20 on channel results")


def test_fifty_goroutines_and_thousands_of_steps_by_keyboard_alone(show):
    page = show(failing("crowd", "ROUNDS=20"))
    expect(page.locator("#lanes div")).to_have_count(4)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#lanes div")).to_have_count(51)
    assert int(page.locator("#slider").get_attribute("max")) > 2000
    expect(page.locator(".label.failure").last).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    page.keyboard.press("PageDown")
    expect(page.locator("#position")).to_contain_text("step 11 of")
    expect(page.locator(".current")).to_be_in_viewport()
    assert page.locator(".label").count() < 30  # only what is in view is drawn

    page.locator(".card button").first.press("Enter")
    expect(page.locator("#step")).to_contain_text("goroutine 50 (worker) RACE")


def test_a_narrow_window_does_not_scroll_sideways(show):
    page = show(failing("cycle"), width=340)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.locator("#diagram").scroll_into_view_if_needed()
    expect(page.locator(".across.failure")).to_be_in_viewport(ratio=0.99)


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(show, scheme):
    page = show(failing("cycle"), scheme=scheme)

    def shade(name):
        read = "name => getComputedStyle(document.body).getPropertyValue(name)"
        return luminance(page.evaluate(read, f"--{name}").strip()) + 0.05

    assert (shade("paper") > shade("ink")) == (scheme == "light")
    grounds = [shade(name) for name in ("paper", "panel", "red-wash", "amber-wash")]
    for ink in map(shade, ("ink", "quiet", "red", "amber", "blue", "green")):
        assert min(max(ink / ground, ground / ink) for ground in grounds) >= 4.5


def test_markup_in_source_values_names_and_output_stays_text(show):
    markup = "</title></script><img src=x onerror='window.ran=true'>"
    result = failing("markup")
    page = show(replace(result, name=markup, about=markup))
    assert page.title() == f"deadlock: {markup}"
    expect(page.locator(".here")).to_contain_text("// </code><b id=markup>")
    expect(page.locator(".card code")).to_contain_text('"</script><img src=x onerror=')
    printed = r"</script></pre><img src=x onerror='window.ran=true'>\x1b[2J\u202e"
    expect(page.locator(".cell")).to_have_text(f'"{printed}"')
    expect(page.locator("details pre")).to_contain_text(f"  {printed}")
    assert page.locator("img, #markup").count() == 0
    assert page.evaluate("window.ran") is None
