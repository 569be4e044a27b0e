import shutil

import pytest
from lxml import html
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from mobile_explorer_core import Action
from mobile_explorer_sessions import Library, Recorder, SessionWriter, import_runs
from tests.support.scripted_run import SETTINGS, record, record_follow_through, record_plan
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.outside_runs import (
    ANSWER,
    FAILED,
    ask,
    bundle,
    click,
    failed,
    task,
    typed,
)
from tests.support.sessions.session_files import MARKUP, import_trajectory, trajectories


def test_the_page_names_nothing_outside_itself_and_forbids_fetching(released, export):
    page = html.parse(export(released, "html"))
    assert not page.xpath("//*[@src or @href]")
    assert "url(" not in page.findtext(".//style")
    (policy,) = page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    assert policy.startswith("default-src 'none'; img-src data:;")
    assert page.xpath("string(//*[@id='simulated'])") == "Simulated: no real phone, no real model"


def test_markup_adds_no_element_to_the_page(marked_up, export):
    page = html.parse(export(marked_up, "html"))
    assert page.findtext(".//h1") == f"goal {MARKUP}"
    assert page.findtext(".//title").startswith(f"goal {MARKUP}")
    assert not page.xpath("//img | //*[@id='bold'] | //comment()")
    assert "<" not in page.xpath("string(//script[@id='data'])")


@pytest.mark.parametrize(("redact", "word"), [(False, "No diary"), (True, "••••••")])
def test_the_page_has_the_verdict_and_what_was_worked_out(path, export, redact, word):
    record(path, [Action("home"), SETTINGS, Action("type", text="diary")])
    Library().judge(path, False, "No diary")
    page = html.parse(export(path, "html", redact=redact))
    assert page.xpath("string(//*[@id='verdict'])") == f"It failed. {word}"
    data = page.xpath("string(//script[@id='data'])")
    assert "Nothing changed" in data and ("diary" in data) != redact


def imported(folder, name, *run):
    return import_runs(bundle(folder / f"{name}.json.gz", {"Letter": task(*run)})).sessions[0]


def test_the_cause_is_the_windows_without_the_words_of_other_runs(tmp_path, export):
    imported(tmp_path, "polite", [ask("Is it the lawyer?"), typed("ines@x.org"), ANSWER])
    path = imported(tmp_path, "bold", [click(1), typed("Ines"), ANSWER], FAILED)
    file = export(path, "html")
    assert html.parse(file).xpath("string(//*[@id='cause'])").startswith("Did not ask at step 2.")
    assert "lawyer" not in file.read_text(encoding="utf-8")
    assert "Did not ask" not in export(path, "html", redact=True).read_text(encoding="utf-8")


class Report:
    def __init__(self, browser, file, step=""):
        self.browser = browser
        browser.get("about:blank")
        browser.get(file.as_uri() + step)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector):
        return "\n".join(each.get_property("textContent") for each in self.all(selector))

    def click(self, selector, position=0):
        self.all(selector)[position].click()

    def tab(self, name):
        next(each for each in self.all("#tabs button") if each.text == name).click()
        return self.text("#inspector")

    def press(self, key):
        ActionChains(self.browser).send_keys(key).perform()

    def picture(self):
        return self.all("#phone image")[0].get_dom_attribute("href")

    def pictures_drawn(self):
        widths = "return Promise.all([...document.images].map(i => i.decode().then(() => 1)))"
        return sum(self.browser.execute_script(widths))


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    offline = ("--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking")
    for argument in ("--headless", "--no-sandbox", "--window-size=1440,900", *offline):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver") or pytest.fail("Install chromium and chromium-driver.")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """Fails the test if a script throws, or the page tries to fetch something."""
    yield chromium
    assert chromium.get_log("browser") == []


@pytest.mark.slow
def test_the_report_steps_through_a_run(browser, released, export):
    report = Report(browser, export(released, "html"))
    assert report.text("#caption") == "Step 1 · Settings"
    assert report.text("#detail") == "tap 'Display'"
    assert "Turn on dark theme" in report.text("#inspector")
    first = report.picture()

    report.click("#next")
    assert report.text("#caption") == "Step 2 · Display"
    assert report.picture() != first
    assert report.pictures_drawn() >= 3
    assert "The switch is under 'Appearance'." in report.tab("Hints")
    assert "Relevance" in report.tab("Ranking")
    assert "Dark theme" in report.tab("Elements")
    assert "revisit_penalty" in report.tab("Run")

    for key, step in ((Keys.RIGHT, 3), (Keys.RIGHT, 4), (Keys.RIGHT, 4), (Keys.LEFT, 3)):
        report.press(key)
        assert report.text("#steps [aria-current] b") == str(step)
    browser.refresh()
    assert report.text("#caption").startswith("Step 3")


@pytest.mark.slow
def test_the_tree_the_distances_and_the_timeline_lead_to_their_screens(browser, path, export):
    report = Report(browser, export(write_long_session(path, 3, probes=2), "html"), "#2")
    start = report.picture()
    assert len(report.all("#tree .branch")) == 3
    report.click("#tree .node.probe")
    assert report.text("#detail").startswith("After tap")
    assert report.picture() != start

    report.click("#plot .mark")
    assert report.text("#caption").startswith("Step 1")
    assert "δ 8: rejected. the title differs" in report.text("#detail")
    assert len(report.all("#phone .failure")) == 1

    assert len(report.all("#timeline .mark.model")) == 3
    report.click("#timeline .mark.probe", -1)
    assert report.text("#caption").startswith("Step 3")
    report.click("#whole")
    assert len(report.all("#timeline .mark.model")) == 1


@pytest.mark.slow
def test_the_problem_button_goes_to_where_something_went_wrong(browser, tmp_path, path, export):
    import_trajectory(trajectories(tmp_path / "theirs") / "wifi", path)
    report = Report(browser, export(path, "html", redact=True))
    assert "Redacted" in report.text(".chips")
    report.click("#problem")
    assert "Input refused." in report.text("#inspector")
    report = Report(browser, export(path, "html"))
    assert "Imported: partly inferred" in report.text(".chips")
    report.click("#problem")
    assert report.text("#caption").startswith("Step 7")
    assert "Input refused. No such element." in report.text("#inspector")
    assert "matched by their order alone" in report.tab("Run")


@pytest.mark.slow
def test_markup_stays_text_at_every_step(browser, marked_up, export):
    report, seen = Report(browser, export(marked_up, "html")), {}
    for step in range(1, 6):
        report.click("#steps button", step - 1)
        for tab in ("Model", "Elements", "Run"):
            seen[step, tab] = report.tab(tab)
            assert not report.all("#bold, [onerror]")
    assert report.text("h1") == f"goal {MARKUP}"
    assert browser.title.startswith("goal </script>")
    assert MARKUP in seen[4, "Elements"]
    assert f"reply {MARKUP}" in seen[5, "Model"]
    assert f"notes {MARKUP}" in seen[5, "Run"]


@pytest.mark.slow
def test_a_run_without_steps_says_so(browser, path, export):
    SessionWriter(path).close()
    assert Report(browser, export(path, "html")).text(".empty").endswith("before its first step.")


@pytest.mark.slow
def test_the_report_shows_where_calls_were_saved(browser, tmp_path, export):
    report = Report(browser, export(record_plan(tmp_path / "plan.mxs"), "html"))
    assert "calls saved2" in report.text(".figures div")
    assert "go on: tap 'Display', tap 'Dark theme'. Note: It was light" in report.tab("Model")
    assert report.text("#steps").count("planned, no call") == 2
    walked = export(record_follow_through(tmp_path / "walk.mxs"), "html")
    report = Report(browser, walked, "#2")
    assert "followed through, 1 call saved" in report.text("#tree .chip")
    assert "Connection preferences: Bluetooth" in report.tab("Hints")


@pytest.mark.slow
def test_right_to_left_words_keep_their_order_among_ours(browser, path, export):
    with Recorder("Open it", path) as run:
        run.screen(Image.new("RGB", (108, 240)))
        run.action("type", text="הגדרות Wi-Fi")
        run.verdict(False, "لم يُفتح Chrome بعد")
    report = Report(browser, export(path, "html"))
    left_edge = """
        const [selector, word] = arguments, range = new Range();
        const texts = document.createTreeWalker(document.querySelector(selector), 4);
        while (texts.nextNode() && !texts.currentNode.data.includes(word));
        const at = texts.currentNode.data.indexOf(word);
        range.setStart(texts.currentNode, at);
        range.setEnd(texts.currentNode, at + word.length);
        return range.getBoundingClientRect().left;"""
    for selector, words in (
        ("#steps", ("type", "Wi-Fi", "הגדרות")),
        ("#verdict", ("failed", "بعد", "Chrome", "لم")),
    ):
        edges = [browser.execute_script(left_edge, selector, word) for word in words]
        assert edges == sorted(set(edges))
    assert not report.all("#plot-card")[0].is_displayed()


@pytest.mark.slow
def test_the_cause_has_its_evidence_and_leads_to_its_step(browser, tmp_path, export):
    steps = [click(1), typed("<b>Ines"), click(2), ANSWER]
    path = imported(tmp_path, "bold", steps, failed("Sent to wrong recipient: <b>Ines"))
    report = Report(browser, export(path, "html"))
    assert "Wrong value at step 2. Step 2 typed '<b>Ines'" in report.text("#cause")
    report.click("#wrong-step")
    assert report.text("#caption").startswith("Step 2")
    assert "First wrong step: Wrong value" in report.text("#inspector")
