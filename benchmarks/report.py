"""The timings as a table in docs/benchmarks.md, and as a figure."""

import platform
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

import psutil
from matplotlib.figure import Figure

from benchmarks.harness import Case, Timing
from nearkin.engine.kernels.compiler import CPU_FEATURES

DOCS = Path(__file__).parent.parent / "docs"
PACKAGES = ("numpy", "numba", "scipy", "scikit-learn", "scikit-learn-intelex", "faiss-cpu")
USES_AVX512 = "avx512f" in CPU_FEATURES


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.0995 else f"{seconds * 1000:.2g} ms"


def verdict(timing: Timing) -> str:
    if timing.case.target is None:
        return ""
    return f"{timing.case.target:g}×{', missed' if timing.is_miss else ''}"


def peer_times(timing: Timing) -> list[str]:
    """Fastest first."""
    ranked = sorted(timing.peers.items(), key=lambda peer: peer[1])
    return [f"{name} {duration(seconds)}" for name, seconds in ranked]


def progress_line(timing: Timing) -> str:
    target = f" (target {verdict(timing)})" if timing.case.target else ""
    peers = "; ".join(peer_times(timing))
    return f"{timing.case.name}: {timing.ratio:.1f}×{target}, {duration(timing.ours)}; {peers}"


class Row(NamedTuple):
    """A line of the table. The page is the only record, so a partial run reads its rows back."""

    work: str
    ours: str
    fastest: str
    ratio: str
    target: str
    others: str

    @classmethod
    def of(cls, timing: Timing) -> "Row":
        fastest, *others = peer_times(timing)
        ours, ratio = duration(timing.ours), f"**{timing.ratio:.1f}×**"
        return cls(timing.case.work, ours, fastest, ratio, verdict(timing), "; ".join(others))


def rows_in(section: str) -> list[Row]:
    lines = [line for line in section.splitlines() if line.startswith("|")]
    return [Row(*map(str.strip, line.split("|")[1:-1])) for line in lines[2:]]


def table(rows: list[Row]) -> str:
    head = [["Work", "nearkin", "Fastest peer", "Ratio", "Target", "Other peers"], ["---"] * 6]
    return "\n".join(f"| {' | '.join(row)} |" for row in [*head, *rows])


def hardware(threads: int) -> str:
    details = Path("/proc/cpuinfo")
    text = details.read_text() if details.exists() else ""
    model = re.search(r"model name\s*: (.+)", text)
    processor = model[1] if model else platform.processor() or platform.machine()
    vectors = " with AVX-512" if USES_AVX512 else " with AVX2" * ("avx2" in CPU_FEATURES)
    versions = [f"Python {platform.python_version()}"]
    for package in PACKAGES:
        try:
            versions.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            versions.append(f"no {package}")
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"Hardware: {processor}{vectors}, {threads} threads, {memory:.0f} GiB of memory, "
        f"{platform.system()}; {', '.join(versions)}."
    )


def draw(rows: list[Row], path: Path) -> None:
    figure = Figure(figsize=(11, 1.2 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    places, ratios = range(len(rows)), [float(row.ratio.strip("*×")) for row in rows]
    colours = ["#d55e00" if "missed" in row.target else "#0072b2" for row in rows]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, color=colours, height=0.6)
    for place, row, ratio in zip(places, rows, ratios, strict=True):
        target, peer = float(row.target.partition("×")[0] or 0), row.fastest.rsplit(" ", 2)[0]
        axes.text(max(ratio, target, 1) * 1.08, place, f"{ratio}× {peer}", va="center", size=8)
        if target:
            axes.plot(target, place, "k|", markersize=13)
    axes.set_yticks(places, [row.work.replace("`", "") for row in rows], size=8)
    axes.set(xscale="log", xlim=(min(0.9, 0.9 * min(ratios)), 12 * max(ratios)))
    axes.set(ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlabel("Times faster than the fastest peer (a tick marks the target)")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def write(timings: list[Timing], cases: list[Case], threads: int, docs: Path = DOCS) -> None:
    """Renew these timings' rows in the table for this kind of CPU, and keep all the rest."""
    name = "avx512" if USES_AVX512 else "benchmarks"
    by_work = {row.work: row for row in [*rows_in(_parts(name, docs)[1]), *map(Row.of, timings)]}
    rows = [by_work[case.work] for case in cases if case.work in by_work]
    parts = [table(rows), hardware(threads)]
    if not USES_AVX512:
        draw(rows, docs / "images" / "benchmarks.png")
        picture = "![nearkin's speed against the fastest peer, by case](images/benchmarks.png)"
        parts = [picture, *parts]
    write_section(name, "\n\n".join(parts), docs)


def write_section(name: str, text: str, docs: Path = DOCS) -> None:
    before, _, after = _parts(name, docs)
    (docs / "benchmarks.md").write_text(f"{before}\n\n{text}\n\n{after}", encoding="utf-8")


def _parts(name: str, docs: Path) -> list[str]:
    """The page up to the first of a section's two markers, the section, and the rest."""
    page = (docs / "benchmarks.md").read_text(encoding="utf-8")
    return re.split(f"(?<=<!-- {name}:start -->)|(?=<!-- {name}:end -->)", page)
