"""The sentences, paths and fonts of a report, without a browser."""

import warnings

import pytest
from browser import require
from PIL import Image

from nearkin.common.errors import Caution
from nearkin.common.words import amount, round_percent
from nearkin.figures import fonts
from nearkin.figures.draw import save
from nearkin.figures.style import new_figure
from nearkin.report import privacy, sentences, winners

SCRIPTS = ["高收入", "ひらがな", "आयु"]


def summary(verdict, accuracy, ends, score="f1"):
    return {
        **{"task": "classify", "target": "y", "score": score, "verdict": verdict},
        **{"scores": {"accuracy": accuracy}, "intervals": {"accuracy": ends}},
        "baseline": {"accuracy": 0.7},
    }


@pytest.mark.parametrize(
    ("facts", "ending"),
    [
        (("better", 0.9, (0.8, 0.95)), "better than guessing does."),
        (("better", 0.6, (0.5, 0.7)), "by F1, though not by accuracy."),
        (("better", 0.72, (0.65, 0.78)), "by F1, though not clearly by accuracy."),
        (("unclear", 0.72, (0.6, 0.8)), "is not clearly better than guessing at y."),
        (("no_better", 0.9, (0.8, 0.95)), "but by F1 it is no better than guessing."),
        (("unclear", 0.9, (0.8, 0.95), "accuracy"), "but a stricter test does not confirm it."),
        (("unclear", 1, (None, None)), "is not clearly better than guessing at y."),
    ],
)
def test_the_verdict_never_contradicts_the_sentence_below_it(facts, ending):
    assert sentences.verdict(summary(*facts)).endswith(ending)


def test_rounding_never_claims_all_or_none():
    shares = [0, 0.0004, 0.8034, 0.996, 0.9999, 1]
    assert list(map(round_percent, shares)) == ["0%", "0.04%", "80%", "99.6%", "99.99%", "100%"]
    assert list(map(amount, [40523.2, 0.031234, 999.9])) == ["40,500", "0.0312", "1,000"]


def test_only_columns_that_matter_are_named():
    rows = [{"column": c, "importance": i} for c, i in (("b", "0.1"), ("a", "0.3"), ("c", "0.01"))]
    assert sentences.what_matters(rows) == "What matters most is a, then b."


@pytest.mark.parametrize(
    ("score", "ends", "start"),
    [
        ("f1", (0.1, 0.2), "The winner is k = 1"),
        ("error", (0.1, 0.2), "The winner is k = 9"),
        ("f1", (-0.1, 0.2), "There is no clear winner"),
        ("f1", (None, None), "There is no winner"),
    ],
)
def test_the_winner_follows_the_scores_direction(score, ends, start):
    sides = [{"scaler": "none", "distance": "cosine", "k": k, "weights": "uniform"} for k in (1, 9)]
    comparison = {"settings": sides, "difference_interval": ends}
    assert winners.of_two_settings({"score": score, "comparison": comparison}).startswith(start)


def test_folders_go_from_paths_and_from_nothing_else():
    config = {
        "data": {"path": ["/home/ann/2023/sales.csv", "/home/ann/2024/sales.csv"]},
        "test": {"file": {"path": ["~/ann/test.npy"], "labels": "../ann/y.npy"}},
        "predict": [{"path": ["new/rows.csv"]}],
        "classes": ["/checkout", "/home"],
    }
    assert privacy.with_paths(config, privacy.paths_of(config)) == {
        "data": {"path": ["2023/sales.csv", "2024/sales.csv"]},
        "test": {"file": {"path": ["test.npy"], "labels": "y.npy"}},
        "predict": [{"path": ["new/rows.csv"]}],
        "classes": ["/checkout", "/home"],
    }
    varied = [("data", "/a b/c.csv"), ("test", "{file: /ann/d.csv}"), ("positive", "/home")]
    assert privacy.variant_labels(varied) == ["c.csv", "{file: d.csv}", "/home"]


def drawn_with(label, folder):
    def draw():
        figure, [axes] = new_figure("Title", (3, 2))
        axes.set_xticks([0], [label])
        return figure

    save(draw, [folder / name for name in ("wide.png", "wide.pdf", "narrow.png")])
    return Image.open(folder / "wide.png").copy()


@pytest.mark.parametrize("label", SCRIPTS)
def test_other_scripts_use_an_installed_font(label, tmp_path, monkeypatch):
    require(not fonts.fonts_for(set(label))[1], f"a font for {label}")
    with warnings.catch_warnings(action="error"):
        with_font = drawn_with(label, tmp_path)
    monkeypatch.setattr(fonts, "installed_fonts", list)
    with pytest.warns(Caution, match="Install Noto Sans (CJK|Devanagari)"):
        with_boxes = drawn_with(label, tmp_path)
    assert with_font.tobytes() != with_boxes.tobytes()
    assert "Warning" not in with_font.info and "Install" in with_boxes.info["Warning"]
