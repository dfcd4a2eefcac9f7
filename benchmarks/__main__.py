"""Time nearkin beside its peers, and check its answers. A full run rewrites docs/benchmarks.md."""

import argparse
import os

from benchmarks.harness import gather_cases, load_peers, time_case
from nearkin.common.threads import thread_count


def set_environment(threads: int) -> None:
    """The libraries read these as they load, so nothing may import NumPy before this."""
    for handicap in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(handicap, None)
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("filters", nargs="*", help="only print the cases whose names hold one")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    arguments = parser.parse_args()
    threads = thread_count()
    set_environment(threads)
    from benchmarks import report

    wanted = arguments.filters or [""]
    cases = [case for case in gather_cases() if any(word in case.name for word in wanted)]
    if not cases:
        parser.error("no case has such a name; --list names them")
    if arguments.list:
        print("\n".join(f"{case.name:28}{case.work}" for case in cases))
        return

    load_peers()
    timings = []
    for case in cases:
        try:
            timings.append(time_case(case))
        except FileNotFoundError as error:
            print(f"{case.name}: skipped, as {error.filename or error} is missing")
        else:
            print(report.progress_line(timings[-1]), flush=True)
    if not arguments.filters:
        report.write(timings, threads)


if __name__ == "__main__":
    main()
