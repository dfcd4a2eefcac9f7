"""Reports of generated tables, as a reader gets them: on a desktop, on a phone and on paper."""

import csv
import html
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from browser import DESKTOP, PHONE, chromium, require, visit
from in_memory import QUICK, study
from project import DATA

import nearkin
from nearkin.common.words import round_percent

pytestmark = pytest.mark.filterwarnings("ignore::nearkin.Caution")

LABELS = ["<script>alert(1)</script>", "=1+1", "$a_{b$", "-1", "{{ 7 * 7 }}", "_hidden"]
COLUMNS = ["<img src=x>", r"cost $\frac$ {0}", "=SUM(A1)"]
WIDE = [f"measurement_{n:02}" for n in range(24)]


def text_of(page):
    bare = re.sub(r"<style>.*?</style>|<[^>]+>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(bare).split())


def saved(result, folder):
    result.path = result.save(folder)
    result.page = result.path.read_text(encoding="utf-8")
    return result


def without_examples(result, folder):
    """The page again with `examples: false`, over the figures that were drawn already."""
    shutil.copytree(result.path.parent, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(result, "config", result.config.model_copy(update={"examples": False}))
        patch.setattr("nearkin.figures.draw.draw_figures", lambda *arguments: None)
        return result.save(folder).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """A file with names, a diagnosis that no study is given, and a pay that is capped."""
    rng, rows = np.random.default_rng(0), 400
    age, side = rng.uniform(20, 65, rows).round(1), rng.integers(2, size=rows)
    frame = pd.DataFrame(
        {
            "employee_id": [f"SECRET-{n:04}" for n in range(rows)],
            "name": [f"Private Person{n}" for n in range(rows)],
            "diagnosis": np.array(["hiddenitis", "covertosis"])[side],
            "age": age,
            "pay": np.minimum(1000 * age + rng.normal(0, 3000, rows), 60_001).round(),
            **{name: 4 * side + rng.normal(size=rows) for name in WIDE},
        }
    )
    frame.to_csv(file := tmp_path_factory.mktemp("confidential") / "people.csv", index=False)
    return file


@pytest.fixture(scope="module")
def pay(people, tmp_path_factory):
    shutil.copy(people, other := people.with_name("others.csv"))
    settings = {"compare": [{"k": 1}, {"k": 15}], "vary": {"k": [1], "data": [str(other)]}}
    result = study(people, "pay", features="age", predict=other, k=15, **QUICK | settings)
    return saved(result, tmp_path_factory.mktemp("pay"))


@pytest.fixture(scope="module")
def groups(people, tmp_path_factory):
    return saved(study(people, None, features=WIDE, k={"to": 3}), tmp_path_factory.mktemp("groups"))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    rng, label = np.random.default_rng(0), np.arange(180) % 6
    columns = {name: 3 * label + rng.normal(size=180) for name in COLUMNS[:2]}
    frame = pd.DataFrame(columns | {COLUMNS[2]: np.array(LABELS)[label]})
    result = study(frame, COLUMNS[2], predict=frame, **QUICK)
    result.frame = frame
    return saved(result, tmp_path_factory.mktemp("awkward") / "naïve knn")


def test_the_first_screen_answers_in_plain_words(awkward, browser):
    page, summary = visit(browser, awkward.path, DESKTOP), awkward.summary
    answer, (low, high) = page.inner_text(".answer"), summary["intervals"]["accuracy"]
    assert f"predicts {COLUMNS[2]} better than guessing" in answer and "F1 is a score" in answer
    assert (
        f"Right for {round_percent(summary['scores']['accuracy'])} of 36 rows that it had not seen "
        f"({round_percent(low)} to {round_percent(high)}), against 17% for always answering"
    ) in answer
    assert "euclidean" not in answer.lower()
    box = page.locator(".answer").bounding_box()
    assert box["y"] + box["height"] < 800
    assert text_of(awkward._repr_html_()).startswith(" ".join(answer.split()))


def test_the_contents_list_every_section_with_results_before_settings(pay, groups, browser):
    for result in (groups, pay):
        page = visit(browser, result.path)
        titles = page.locator("h2").all_inner_texts()
        assert page.locator("nav a").all_inner_texts() == titles
        for link in page.locator("nav a").all():
            assert page.inner_text(link.get_attribute("href")) == link.inner_text()
    assert titles[0] == "How good it is" and titles[-3] == "The settings"


def test_a_regression_gives_its_error_in_units_and_explains_a_cap(pay, browser):
    page = visit(browser, pay.path)
    answer = page.inner_text(".answer")
    assert f"Off by {round(pay.summary['scores']['mae'], -1):,.0f} on average" in answer
    assert "worse where pay is" in answer and "exactly 60,001" in answer
    assert sum("stripe" in c for c in page.locator("figcaption").all_inner_texts()) == 2
    recorded = page.locator("table:has(th:text('recorded as')) td:nth-child(2)").all_inner_texts()
    assert len(recorded) == 10 and "60,001" not in recorded


def test_comparisons_end_with_a_winner_or_say_that_there_is_none(pay):
    text = text_of(pay.page)
    assert "The winner is k = 15: its R² is better than that of k = 1" in text
    assert "The winner is k = 15 (this study)" in text
    assert "no clear winner: data = people.csv (this study) comes first, but others.csv is" in text


def test_a_report_holds_no_id_no_folder_and_no_column_that_was_not_given(pay, groups, people):
    for result in (pay, groups):
        page = re.sub(r"base64,[^\"]*", "", result.page)
        for private in ("SECRET", "Private", "hiddenitis", "covertosis", people.parent.name):
            assert private not in page
        assert "This page holds some single rows" in page and "people.csv" in page
    assert "SECRET" in (pay.path.parent / "suspects.csv").read_text()


def test_without_examples_no_single_row_is_shown(pay, groups, tmp_path):
    for result, figure in ((pay, "Predicted against actual"), (groups, "Where the")):
        page = without_examples(result, tmp_path / result.summary["task"])
        assert ">row</th>" in result.page and ">row</th>" not in page
        assert f'alt="{figure}' in result.page and f'alt="{figure}' not in page
        assert "shows no single row" in page


def test_suspects_show_their_text_without_contact_details(tmp_path):
    rng = np.random.default_rng(0)
    words = np.array([["win", "prize", "cash", "free"], ["lunch", "home", "later", "mum"]])
    label = np.arange(120) % 2
    texts = [" ".join(rng.choice(words[one], 12)) + f" see you {n}" for n, one in enumerate(label)]
    texts[1] = "win <b>cash</b> prize free, call 0800 123 4567 or ann@example.com"
    frame = pd.DataFrame({"message": texts, "kind": np.array(["spam", "ham"])[label]})
    result = study(frame, "kind", text="message", scalers="tfidf", distances="cosine", k=5)
    page = result.save(tmp_path).read_text(encoding="utf-8")
    assert "win &lt;b&gt;cash&lt;/b&gt; prize free, call [number] or [address]" in page


def test_without_examples_a_cluster_of_one_row_is_not_described(tmp_path):
    rows = np.vstack([np.random.default_rng(0).normal(size=(60, 2)), [[7654, 0]]])
    frame, settings = pd.DataFrame(rows, columns=["a", "b"]), {"k": 2, "scaler": "none"}
    assert re.search("7,?654", study(frame, None, **settings)._repr_html_())
    page = saved(study(frame, None, examples=False, **settings), tmp_path).page
    page = re.sub(r"base64,[^\"]*", "", page)
    assert "It is a single row" in page and not re.search("7,?654", page)


def test_suspects_show_their_picture(tmp_path):
    source = {"path": DATA / "digits.csv", "image": [8, 8]}
    result = study(source, "digit", classes=[1, 8], k=1, weights="uniform", **QUICK)
    page = result.save(tmp_path).read_text(encoding="utf-8")
    assert f'alt="The picture in row {result.suspects["row"].iloc[0]}"' in page


def test_each_figure_has_its_content_as_alt_text(pay, groups, awkward):
    for result in (pay, groups, awkward):
        texts = re.findall(r'alt="([^"]*)"', result.page)
        assert len(set(texts)) == len(texts) >= 3 and all(len(t.split()) > 10 for t in texts)
    assert "of Actual class by Predicted class" in awkward.page


def test_on_a_phone_panels_stack_and_letters_stay_readable(pay, groups, browser):
    measure = "[...document.images].map(i => [i.naturalWidth, i.naturalHeight, i.width])"
    for result in (pay, groups):
        narrow, wide = (visit(browser, result.path, w).evaluate(measure) for w in (PHONE, DESKTOP))
        assert all(10 / 72 * 150 * shown / pixels >= 10 for pixels, _, shown in narrow)
        assert sum(shown > PHONE for *_, shown in narrow) <= 1  # a grid of 14 columns scrolls
        assert any(n[1] > 1.5 * n[0] and w[0] > w[1] for n, w in zip(narrow, wide, strict=True))


def test_printing_loses_no_cell_and_no_closed_section(pay, groups, browser, tmp_path):
    require(shutil.which("pdftotext"), "pdftotext")
    for result in (pay, groups):
        page = visit(browser, result.path, 700)  # about the width of A4 within its margins
        assert page.locator("details:not([open]) table").count()
        cells = page.locator("td, th").all_text_contents()
        page.emulate_media(media="print")
        edges = "[...document.querySelectorAll('table')].map(t => t.getBoundingClientRect().right)"
        assert 0 < min(page.evaluate(edges)) <= max(page.evaluate(edges)) <= 700
        page.pdf(path=tmp_path / "page.pdf", format="A4")
        printed = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
        numbers = {cell.strip() for cell in cells if re.fullmatch(r"-?[\d.,]+", cell.strip())}
        assert len(numbers) > 30 and numbers <= set(printed.split())


def test_users_text_stays_text_in_pages_and_tables(awkward, browser, tmp_path):
    clusters = saved(study(awkward.frame, COLUMNS[2], task="cluster", k=6), tmp_path)
    for result in (awkward, clusters):
        page = visit(browser, result.path)
        assert page.locator("script, b, img:not(figure img)").count() == 0
        assert all(typed in page.text_content("body") for typed in LABELS + COLUMNS)
        files = result.path.parent.rglob("*.csv")
        cells = {c for f in files for row in csv.reader(f.open(encoding="utf-8")) for c in row}
        assert not [cell for cell in cells if cell.startswith("=")]
        assert {"'=1+1", "-1", "$a_{b$"} <= cells
    assert clusters.model.predict(awkward.frame).tolist() == clusters.clusters["cluster"].tolist()


def reproduction(result):
    return html.unescape(re.search(r"<pre>(.*?)</pre>", result.page, re.DOTALL)[1])


def test_a_frames_page_gives_python_that_repeats_the_study(awkward):
    assert "--configfile" not in awkward.page and "index.html" not in awkward.page
    names = {"nearkin": nearkin, "data": awkward.frame, "rows_1": awkward.frame}
    exec(reproduction(awkward), names)
    assert names["result"].summary == awkward.summary


def test_a_files_page_gives_a_config_that_repeats_the_study(pay, people, monkeypatch):
    monkeypatch.chdir(people.parent)
    [settings] = yaml.safe_load(reproduction(pay))["studies"].values()
    assert study(**settings).summary == pay.summary
