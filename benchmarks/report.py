"""The timings as a table in docs/benchmarks.md, and as a figure."""

import platform
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil
from matplotlib.figure import Figure

from benchmarks.harness import Timing

DOCS = Path(__file__).parent.parent / "docs"
START, END = "<!-- benchmarks:start -->", "<!-- benchmarks:end -->"
PACKAGES = ("numpy", "numba", "scipy", "scikit-learn", "scikit-learn-intelex", "faiss-cpu")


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


def table(timings: list[Timing]) -> str:
    rows = [["Work", "nearkin", "Fastest peer", "Ratio", "Target", "Other peers"], ["---"] * 6]
    for timing in timings:
        fastest, *others = peer_times(timing)
        ours, ratio = duration(timing.ours), f"**{timing.ratio:.1f}×**"
        rows.append([timing.case.work, ours, fastest, ratio, verdict(timing), "; ".join(others)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def hardware(threads: int) -> str:
    details = Path("/proc/cpuinfo")
    text = details.read_text() if details.exists() else ""
    model = re.search(r"model name\s*: (.+)", text)
    processor = model[1] if model else platform.processor() or platform.machine()
    vectors = " with AVX-512" if "avx512f" in text else ""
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


def draw(timings: list[Timing], path: Path) -> None:
    figure = Figure(figsize=(10, 1.2 + 0.3 * len(timings)), layout="constrained")
    axes = figure.subplots()
    places = range(len(timings))
    colours = ["#d55e00" if timing.is_miss else "#0072b2" for timing in timings]
    axes.barh(places, [timing.ratio - 1 for timing in timings], left=1, color=colours, height=0.6)
    for place, timing in enumerate(timings):
        end = max(timing.ratio, timing.case.target or 1, 1)
        axes.text(
            end * 1.08, place, f"{timing.ratio:.1f}× {timing.fastest_peer}", va="center", size=8
        )
        if timing.case.target:
            axes.plot(timing.case.target, place, "k|", markersize=13)
    axes.set_yticks(places, [timing.case.work.replace("`", "") for timing in timings], size=8)
    ratios = [timing.ratio for timing in timings]
    axes.set(xscale="log", xlim=(min(0.9, 0.9 * min(ratios)), 12 * max(ratios)))
    axes.set(ylim=(len(timings) - 0.5, -0.5))
    axes.set_xlabel("Times faster than the fastest peer (a tick marks the target)")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def write(timings: list[Timing], threads: int, docs: Path = DOCS) -> None:
    """Replace what is between the page's two markers, and keep the rest."""
    draw(timings, docs / "images" / "benchmarks.png")
    page = docs / "benchmarks.md"
    text = page.read_text(encoding="utf-8") if page.exists() else "# Benchmarks\n\n"
    before, _, rest = text.partition(START)
    after = rest.partition(END)[2] or "\n"
    picture = "![nearkin's speed against the fastest peer, by case](images/benchmarks.png)"
    section = "\n\n".join([START, picture, table(timings), hardware(threads), END])
    page.write_text(before + section + after, encoding="utf-8")
