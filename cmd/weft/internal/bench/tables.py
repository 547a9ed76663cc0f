"""Times weft's loads beside psql, and its other databases alone, and checks the totals.

    python cmd/weft/internal/bench/tables.py path/to/weft --postgres URL [--mysql URL] [first] [morning] [memory] [others]

It needs psql and a Python that has duckdb. It makes and drops tables whose names start with bench_.
first    `weft export` and `weft run` of 3 million rows into a new table, beside psql's \\copy of the CSV into the same types.
morning  The load of a pull of 30 days, of which a week has changed, into a year's table. psql deletes and copies the 30 days.
memory   weft's peak at ten times the rows.
others   A first load into MySQL, SQLite and DuckDB.
Figures are medians of whole processes. Exits 1 if a total is wrong or a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

FIRST_DAY, WINDOW, YEAR = date(2023, 1, 1), 30, 365
MOST_MEBIBYTES = 200
TOTALS = 'SELECT count(*), sum("Clicks"), sum("Spend"), sum("Ad ID"), max("Date"), count(DISTINCT "Ad name") FROM '


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), max(c.mebibytes for c in costs))


def write_pull(path: Path, first: int, last: int, ads: int) -> None:
    """Some days, by ad and then by day. A day's figures settle once it is a week old."""
    query = f"""COPY (
        WITH cells AS (SELECT n // {last - first + 1} AS a, {first} + n % {last - first + 1} AS d,
                              hash(concat_ws('/', a, d, least({last} - d, 7))) AS h
                       FROM range({ads * (last - first + 1)}) t(n))
        SELECT DATE '{FIRST_DAY}' + d::INT AS "Date", printf('CMP-%08d', a // 5) AS "Campaign ID",
            120200000000000000 + a * 104729 AS "Ad ID", if(a % 20 = 0, 'Sale, ', 'Ad_') || a AS "Ad name",
            ['US', 'DE', 'GB', 'FR', 'AT', 'CH', 'ES', 'IT'][1 + (h % 8)::INT] AS "Country",
            ['mobile', 'desktop', 'tablet'][1 + (h // 8 % 3)::INT] AS "Device", h // 32 % 50000 AS "Impressions",
            h // 2000000 % 900 AS "Clicks", (h // 2000000000 % 90000 * 0.01)::DECIMAL(18, 2) AS "Spend", 'EUR' AS "Currency"
        FROM cells WHERE h % 97 > 0) TO '{path}'"""
    # In a process of its own, since a child's peak memory counts that of its parent at the fork.
    subprocess.run([sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", query], check=True, stdout=subprocess.DEVNULL)


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        (folder / "weft.toml").write_text('streams.plain = {}\nstreams.large = {}\nstreams.ads.history = { by = "Date" }\n')
        (folder / "all.weft").write_text('select({Date} != "")\n')

    def measure(self, *command: object) -> Cost:
        start = time.perf_counter()
        child = subprocess.Popen([str(part) for part in command], cwd=self.folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)

    def weft(self, *arguments: object) -> Cost:
        return self.measure(self.args.weft.resolve(), *arguments, "-q")

    def psql_command(self, *statements: str) -> list[str]:
        options = ["-XqAt", "--set=ON_ERROR_STOP=1", "--command=SET client_min_messages = error"]
        return ["psql", self.args.postgres, *options, *(f"--command={s}" for s in statements)]

    def psql(self, *statements: str) -> Cost:
        return self.measure(*self.psql_command(*statements))

    def drop(self) -> None:
        self.psql("DROP TABLE IF EXISTS bench_weft, bench_psql", "CHECKPOINT")

    def load(self, *source: str) -> Cost:
        return self.weft(*source, "-o", self.args.postgres, "--table-name", "bench_weft")

    def is_right(self) -> bool:
        ours, theirs = subprocess.check_output(self.psql_command(TOTALS + "bench_weft", TOTALS + "bench_psql")).splitlines()
        return ours == theirs

    def report(self, name: str, ours: list[Cost], theirs: list[Cost], target: float) -> bool:
        ratio, right = median(theirs).seconds / median(ours).seconds, self.is_right()
        verdict = "" if right else ", WRONG TOTALS"
        print(f"{name}: weft {median(ours)}; psql {median(theirs).seconds:.2f} s; {ratio:.2f}x (target {target}){verdict}", flush=True)
        return right and ratio >= target

    def fetch_rows(self, stream: str, rows: int) -> str:
        path = self.folder / f"{stream}.csv"
        if not path.exists():
            write_pull(path, 0, 299, rows * 97 // 96 // 300)
            self.weft("fetch", stream, path)
        return path.name

    def first(self) -> bool:
        file, passed = self.fetch_rows("plain", self.args.rows), True
        for source in (["export", "plain"], ["run", "all.weft", file]):
            ours, theirs = [], []
            for _ in range(self.args.runs):
                self.drop()
                ours.append(self.load(*source))
                self.psql("CHECKPOINT")
                copy = f"\\copy bench_psql FROM '{file}' CSV HEADER"
                theirs.append(self.psql("BEGIN", "CREATE TABLE bench_psql (LIKE bench_weft)", copy, "COMMIT"))
            passed &= self.report(f"first load by weft {source[0]}", ours, theirs, 1.0)
        return passed

    def morning(self) -> bool:
        def fetch(first: int, last: int) -> Cost:
            write_pull(self.folder / "pull.csv", first, last, self.args.ads)
            return self.weft("fetch", "ads", "pull.csv", "--at", FIRST_DAY + timedelta(last + 1))

        start = YEAR - self.args.runs
        self.drop()
        fetch(0, start - 1)
        self.load("export", "ads")
        self.psql("CREATE TABLE bench_psql (LIKE bench_weft INCLUDING INDEXES)", "INSERT INTO bench_psql SELECT * FROM bench_weft")
        fetches, ours, theirs = [], [], []
        for last in range(start, YEAR):
            fetches.append(fetch(last - WINDOW + 1, last))
            self.psql("VACUUM ANALYZE bench_weft, bench_psql", "CHECKPOINT")  # as a night would
            ours.append(self.load("export", "ads"))
            delete = f"""DELETE FROM bench_psql WHERE "Date" >= '{FIRST_DAY + timedelta(last - WINDOW + 1)}'"""
            theirs.append(self.psql("BEGIN", delete, "\\copy bench_psql FROM 'pull.csv' CSV HEADER", "COMMIT"))
        whole = [Cost(f.seconds + o.seconds, max(f.mebibytes, o.mebibytes)) for f, o in zip(fetches, ours)]
        return self.report("morning, the load", ours, theirs, 2.0) & self.report("morning, with the fetch", whole, theirs, 2.0)

    def memory(self) -> bool:
        file, passed = self.fetch_rows("large", 10 * self.args.rows), True
        for source in (["export", "large"], ["run", "all.weft", file]):
            self.drop()
            cost = self.load(*source)
            print(f"ten times the rows by weft {source[0]}: {cost} (target {MOST_MEBIBYTES} MiB)", flush=True)
            passed &= cost.mebibytes < MOST_MEBIBYTES
        return passed

    def others(self) -> bool:
        self.fetch_rows("plain", self.args.rows)
        for name, address in {"MySQL": self.args.mysql, "SQLite": "bench.sqlite", "DuckDB": "bench.duckdb"}.items():
            if address:
                table = f"bench_{os.getpid()}"
                print(f"first load into {name}: {self.weft('export', 'plain', '-o', address, '--table-name', table)}", flush=True)
        if self.args.mysql:
            print(f"MySQL keeps the table {table}")
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weft", type=Path)
    parser.add_argument("jobs", nargs="*", default=["first", "morning", "memory", "others"])
    parser.add_argument("--postgres", required=True)
    parser.add_argument("--mysql")
    for name, default in {"rows": 3_000_000, "ads": 10_000, "runs": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        try:
            passed = [getattr(bench, job)() for job in args.jobs]
        finally:
            bench.drop()
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
