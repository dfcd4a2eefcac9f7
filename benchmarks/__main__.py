"""Time nearkin beside its peers, and check its answers. It can rewrite docs/benchmarks.md."""

import argparse
import os
from dataclasses import replace

from benchmarks.harness import gather_cases, load_peers, time_case
from nearkin.common.threads import thread_count

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt",
    "OPENBLAS_CORETYPE": "Haswell",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FAISS_OPT_LEVEL": "avx2",
    "FAISS_SIMD_LEVEL": "AVX2",
}
# Without AVX-512, bytes gain less on float32.
AVX2_TARGETS = {
    "search-128-columns": 3,
    "search-embeddings-384": 3,
    "search-embeddings-768": 3,
    "kmeans-sweep-small": 2,
    "kmeans-sweep-large": 2,
    "kmeans-fashion": 2,
}


def set_environment(threads: int, is_avx2: bool) -> None:
    """The libraries read these as they load, so nothing may import NumPy before this."""
    for handicap in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(handicap, None)
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    if is_avx2:
        os.environ.update(AVX2)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("filters", nargs="*", help="only the cases whose names hold one")
    parser.add_argument("--record", action="store_true", help="rewrite those cases' rows too")
    parser.add_argument("--avx2", action="store_true", help="limit every contender to AVX2")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    arguments = parser.parse_args()
    threads = thread_count()
    set_environment(threads, arguments.avx2)
    from benchmarks import report

    wanted = arguments.filters or [""]
    cases = [case for case in gather_cases() if any(word in case.name for word in wanted)]
    if not cases:
        parser.error("no case has such a name; --list names them")
    if arguments.list:
        print("\n".join(f"{case.name:28}{case.work}" for case in cases))
        return

    if not report.USES_AVX512:
        cases = [replace(case, target=AVX2_TARGETS.get(case.name, case.target)) for case in cases]
    load_peers()
    timings = []
    for case in cases:
        try:
            timings.append(time_case(case, without="intelex" if arguments.avx2 else None))
        except FileNotFoundError as error:
            print(f"{case.name}: skipped, as {error.filename or error} is missing")
        else:
            print(report.progress_line(timings[-1]), flush=True)
    if arguments.record or not arguments.filters:
        report.write(timings, gather_cases(), threads)


if __name__ == "__main__":
    main()
