"""A class submits at once: 1,000 students within 10 seconds over 50 connections, on loopback.

Run it from the project's folder: python -m benchmarks.load [sqlite] [postgresql]

Requests are due at even intervals, and each is timed from when it was due, so a server that falls behind is charged
for the queue. The server is then killed, and every receipt is sought in the export. It exits 1 on a missed target.
"""

import argparse
import http.client
import json
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from itertools import product
from pathlib import Path

from tests.web.cluster import cluster, postgres_folder
from tests.web.harness import Service, Visitor

STUDENTS, CONNECTIONS, SECONDS = 1000, 50, 9.0  # the last second is for the last replies
DATABASES = ("sqlite", "postgresql")
SHIPPED = Path(__file__).parent.parent / "exercises"
EXERCISES = ("by-hand", "own-numbers")


def submissions(
    students: list[Visitor], exercise: str, questions: list[str], first: int, start: float, span: float
) -> list[tuple[float, str | None]]:
    """One connection's share: the latency and the receipt, or None for an error, of each."""
    outcomes = []
    with closing(http.client.HTTPConnection(students[0].url.removeprefix("http://"), timeout=30)) as connection:
        for number in range(first, len(students), CONNECTIONS):
            due = start + span * number / len(students) if span else time.perf_counter()
            time.sleep(max(0, due - time.perf_counter()))
            # The dearest case: the answers are wrong and no two students' are alike, so each is diagnosed afresh.
            body = json.dumps({"answers": dict.fromkeys(questions, f"{number + 2}/997")})
            headers = {"Authorization": f"Bearer {students[number].token}", "Content-Type": "application/json"}
            try:
                connection.request("POST", f"/api/exercises/{exercise}/attempts", body, headers)
                receipt = json.loads(connection.getresponse().read()).get("receipt")
            except (OSError, ValueError, http.client.HTTPException):
                receipt = None
                connection.close()
            outcomes.append((time.perf_counter() - due, receipt))
    return outcomes


def measure(name: str, database: str | None, exercise: str, folder: Path, span: float) -> bool:
    service = Service(folder, database=database)
    shutil.copy(SHIPPED / f"{exercise}.yaml", service.exercises)
    with service, ThreadPoolExecutor(CONNECTIONS) as pool:
        students = service.invite(*(f"s{number:04}" for number in range(STUDENTS)))
        sheets = [student.api(f"/exercises/{exercise}").json for student in students]  # which each reads first
        questions, start = [question["id"] for question in sheets[0]["questions"]], time.perf_counter()
        shares = pool.map(lambda n: submissions(students, exercise, questions, n, start, span), range(CONNECTIONS))
        outcomes = [outcome for share in shares for outcome in share]
        elapsed = time.perf_counter() - start
    if (exported := service.run("export", "submissions", "--out", folder / "export")).returncode:
        sys.exit(exported.stderr)
    stored = {json.loads(line)["source"] for line in (folder / "export" / "attempts.jsonl").read_bytes().splitlines()}
    latencies = sorted(latency for latency, _receipt in outcomes)
    median, slow = latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100]
    errors = sum(receipt is None for _latency, receipt in outcomes)
    lost = sum(receipt not in stored for _latency, receipt in outcomes if receipt)
    print(
        f"{name}, {exercise}: {len(outcomes)} submissions in {elapsed:.1f} s, median {1000 * median:.0f} ms, "
        f"99th percentile {1000 * slow:.0f} ms, {errors} errors, {lost} lost"
    )
    return not errors and not lost and elapsed <= 10 and slow < 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("databases", nargs="*", metavar="DATABASE", help="sqlite or postgresql; default both")
    parser.add_argument("--burst", action="store_true", help="send without pause, to find the greatest rate")
    options = parser.parse_args()
    names, programs, met = options.databases or DATABASES, postgres_folder(), []
    if set(names) - set(DATABASES) or ("postgresql" in names and programs is None):
        parser.error("name sqlite, or postgresql where it is installed")
    for name, exercise in product(names, EXERCISES):
        with tempfile.TemporaryDirectory() as folder, nullcontext() if name == "sqlite" else cluster(programs) as url:
            met.append(measure(name, url, exercise, Path(folder), 0 if options.burst else SECONDS))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
