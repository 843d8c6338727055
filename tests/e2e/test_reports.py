"""`runner report`, `show`, `history` and `note` as users run them, and the pages in a real browser."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.console import plain
from tests.runner.report.large import enlarge
from tests.runner.report.story import HIDDEN_MARK, KEY, MARKUP, environment, told
from tests.support import BIN, FIXED, cli, cli_json, toy, write_set
from tests.support.model_server import ModelServer, Say

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def story(tmp_path_factory, default_kind):
    return told(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as started:
        yield started


@contextmanager
def opened(browser, path, fragment="", **options):
    """On the way out: the page logged nothing, and asked for nothing but itself."""
    logged, asked = [], []
    with browser.new_context(**options) as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("console", lambda message: logged.append(message.text))
        page.on("pageerror", lambda error: logged.append(str(error)))
        page.on("request", lambda request: asked.append(request.url.partition("#")[0]))
        page.goto(path.as_uri() + fragment)
        yield page
    assert logged == []
    assert asked == [path.as_uri()]


def cell(page, name):
    return page.locator(f'#grid button[aria-label^="{name}:"]')


def test_the_page_leads_with_the_answer_and_holds_every_part(browser, story):
    with opened(browser, story / "report.html") as page:
        expect(page.locator("h1")).to_have_text(
            "This run does not show that card fixes more bugs than seat, or fewer."
        )
        expect(page.locator(".decision")).to_contain_text("REVERT")
        expect(page.locator(".lead")).to_contain_text("A card <u>helps</u>")
        assert page.locator("h2:visible").all_inner_texts() == [
            *("Solve rate", "Difference", "Tasks", "Cost and time", "Process", "By family", "Repeats"),
            *("Failures", "Cards", "Amendments", "Provenance"),
        ]
        for said in (
            "predicted 90.0%",
            "2 of 3 tasks",
            "pass@2",
            "these same tasks, run again",
            "on Python 3.",
        ):
            expect(page.locator("main")).to_contain_text(said)
        assert page.locator(".row", has_text="−").filter(has_text="voter: vote of 2").count() == 2
        assert {cell(page, "card/alpha/1").inner_text(), cell(page, "seat/alpha/1").inner_text()} == {
            "✓",
            "✕",
        }


def test_the_plot_puts_each_mark_where_its_figure_says(browser, story):
    result = cli_json("runner", "report", story)
    drawn = [[a[key] for key in ("low", "rate", "high")] for a in result["arms"].values()]
    drawn += [[(c[key] + 1) / 2 for key in ("low", "difference", "high")] for c in result["comparisons"]]
    measure = """svg => {
        const all = svg.getBoundingClientRect(), at = x => (x - all.left) / all.width;
        const [bar, dot] = [".interval", ".dot"].map(name => svg.querySelector(name).getBoundingClientRect());
        return [at(bar.left), at(dot.left + dot.width / 2), at(bar.right)];
    }"""
    with opened(browser, story / "report.html") as page:
        for plot, expected in zip(page.locator(".row:not(.axis) > svg").all(), drawn, strict=True):
            assert plot.evaluate(measure) == pytest.approx(expected, abs=0.005)


def test_a_cell_opens_its_transcript_and_markup_stays_text(browser, story):
    with opened(browser, story / "report.html") as page:
        assert page.locator(".step").count() == 0
        cell(page, "seat/beta/1").click()
        dialog = page.locator("dialog")
        for said in (
            plain(MARKUP),
            "+    return abs(a) + abs(b)",
            "+++ b/<i>.txt",
            "1 passed",
            "past the limit",
        ):
            expect(dialog).to_contain_text(said)
        assert dialog.locator("img, i, script").count() == 0 and "owned" not in page.title()
        page.get_by_role("button", name="Close").click()
        cell(page, "voter/gamma/1").click()
        dialog.get_by_text("Other attempt 1 of the vote").click()
        expect(dialog.locator("h3:visible", has_text="Final diff")).to_have_count(2)


def test_the_policy_stops_a_script_that_got_into_the_file(browser, story, tmp_path):
    planted = tmp_path / "planted.html"
    planted.write_text(
        (story / "report.html").read_text().replace("<main>", "<main><script>window.ran = 1</script>")
    )
    with browser.new_page() as page:
        page.goto(planted.as_uri())
        assert page.evaluate("window.ran") is None


def test_the_keyboard_reaches_a_cell_and_comes_back(browser, story):
    with opened(browser, story / "report.html") as page:
        page.locator("#only").focus()
        for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#title")).to_contain_text("card/beta/2")
        expect(page.locator("#transcript")).to_contain_text("cards fired: evidence")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#title")).to_contain_text("voter/beta/1")
        assert page.url.endswith("#cell=voter/beta/1")
        page.keyboard.press("Escape")
        expect(cell(page, "voter/beta/1")).to_be_focused()
        page.locator("#find").fill("DIAGNOSIS")
        expect(page.locator("#matches")).to_have_text("2 of 3 tasks")
        expect(cell(page, "card/beta/1")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_pages_fit_a_phone_and_their_text_has_contrast(browser, story, tmp_path, scheme):
    cli("runner", "history", story.parent, "--html", tmp_path / "history.html")
    worst = r"""() => {
        const light = colour => colour.match(/[\d.]+/g).slice(0, 3)
            .reduce((sum, v, i) => sum + [.2126, .7152, .0722][i] * ((v / 255 + .055) / 1.055) ** 2.4, .05);
        const behind = node => {
            const colour = getComputedStyle(node).backgroundColor;
            return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
        };
        const texts = [...document.querySelectorAll("body *")].filter(n => n.firstChild?.nodeValue?.trim());
        const ratios = texts.map(node => light(getComputedStyle(node).color) / light(behind(node)));
        return [Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio))), light(behind(document.body))];
    }"""
    for path, fragment in ((story / "report.html", "#cell=seat/beta/1"), (tmp_path / "history.html", "")):
        with opened(
            browser, path, fragment, color_scheme=scheme, viewport={"width": 360, "height": 740}
        ) as page:
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            contrast, background = page.evaluate(worst)
            assert contrast >= 4.5 and (background > 0.5) == (scheme == "light")


def test_a_link_opens_a_cell_far_into_a_larger_report(browser, story, tmp_path):
    enlarge(story, tmp_path / "run", tasks=25, calls=1, size=8000)
    cli("runner", "report", tmp_path / "run", "--html", tmp_path / "large.html")
    with opened(browser, tmp_path / "large.html", "#cell=seat/task-0024/2") as page:
        expect(page.locator("#transcript")).to_contain_text("Step 0 of seat/task-0024/2.")
        page.get_by_role("button", name="Show all 8,000 characters").click()
        assert len(page.locator("pre.output").inner_text()) == 8000


def test_json_is_printed_whatever_else_is_written_and_nothing_secret_is_anywhere(story, tmp_path):
    out = tmp_path / "a földer"
    flags = [
        part
        for name in ("html", "markdown", "csv", "predictions", "atif")
        for part in (f"--{name}", out / name)
    ]
    result = cli_json("runner", "report", story, *flags, env=environment(story.parent.parent))
    assert (result["complete"], result["arms"]["card"]["solved"], len(result["cells"])) == (True, 4, 15)
    written = [path.read_text() for path in out.rglob("*") if path.is_file()]
    assert len(written) == 3 + 5 + 18
    assert not [
        secret for secret in (KEY, HIDDEN_MARK, str(story.parent.parent)) if secret in "".join(written)
    ]
    assert cli("runner", "report", story, "--markdown", "-").stdout == (out / "markdown").read_text()
    assert r"A card \<u\>helps\</u\> \| @&#8203;octocat \[a\]" in (out / "markdown").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "--html", "."], "is a folder"),
        (["report", "--csv", "x", "--html", "x"], "the same place"),
        (["report", "--csv", "-", "--json"], "--json takes stdout"),
        (["report", "--atif", "-"], "Name a folder"),
        (["show", "seat/bta/1"], "Did you mean `seat/beta/1`?"),
    ],
)
def test_bad_usage_gets_one_clear_line(story, tmp_path, arguments, message):
    assert message in cli("runner", arguments[0], story, *arguments[1:], status=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_show_prints_a_transcript_that_cannot_drive_the_terminal(story):
    shown = cli("runner", "show", story, "seat/beta").stdout
    assert shown.startswith("seat/beta/1: failed\n")
    assert f"  | {plain(MARKUP)}\n" in shown and "\x1b" not in shown and "\u202e" not in shown
    assert shown.endswith("-    return a - b\n+    return abs(a) + abs(b)\n")
    found = cli_json("runner", "show", story, "voter/gamma/1")
    assert (found["cell"]["status"], len(found["attempts"])) == ("solved", 2)


def test_a_run_in_progress_can_be_read_and_noted(workdir, default_kind, browser):
    write_set(workdir / "set", toy("quick"), toy("slow"))
    stalled, go_on = threading.Event(), threading.Event()

    def script(request):
        if "(slow)" in request.issue:
            stalled.set()
            go_on.wait(600)
        return Say(
            "Done." * request.turn,
            [{"action": "write", "path": "calc.py", "content": FIXED}] * (1 - request.turn),
        )

    with ModelServer(script) as server:
        flags = [
            "--bare",
            "--taskset=set",
            "--model=openai/scripted",
            f"--base-url={server.url}",
            "-j1",
            "--json",
        ]
        with subprocess.Popen([BIN / "runner", "eval", *flags], stdout=subprocess.PIPE, text=True) as running:
            try:
                assert stalled.wait(300)
                so_far = cli_json("runner", "report", "--html", "now.html", status=3)
                assert [found["status"] for found in so_far["cells"]] == ["solved", "void"]
                assert "+    return a + b" in cli("runner", "show", "latest", "bare/quick/1").stdout
                assert "bare/slow/1   pending" in cli("runner", "show").stdout
                cli("runner", "note", "latest", "Slow is \x1b[31mslow.")
            finally:
                go_on.set()
            assert json.loads(running.communicate()[0])["complete"]
    with opened(browser, workdir / "now.html", "#cell=bare/slow/1") as page:
        expect(page.locator("h1")).to_have_text("No answer yet: there is no verdict for 1 of 2 cells.")
        expect(page.locator("#transcript")).to_contain_text("it has not run")
    cli("runner", "note", "latest", "--baseline")
    listed = cli("runner", "history").stdout
    assert listed.startswith("The latest score on toy is 100.0%, by bare.")
    assert "baseline: bare" in listed and r"Slow is \x1b[31mslow." in listed
    assert (workdir / "runs/history.html").exists()
