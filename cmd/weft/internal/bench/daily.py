"""Times the morning's work on a history, beside DuckDB and Polars.

    python cmd/weft/internal/bench/daily.py path/to/weft [--ads 10000] [--days 365] [--alone]
    python cmd/weft/internal/bench/daily.py path/to/weft --orders 10000000

Each morning brings a CSV with the last 30 days, in which some rows have changed and some are gone. An engine replaces
those days in its history, durably, and writes the report of the whole history as CSV. DuckDB keeps a table in its own
file, and Polars a Parquet file per month. weft is timed as a whole process; a peer's clock starts after its imports.
Figures are medians of the last seven mornings. Exits 1 if weft's report is wrong or a target is missed.

With --alone only weft runs, and gets a pull for every day, which shows how a morning grows with the history.
With --orders it keeps a history by keys instead, of which each morning changes 1% and adds 1%.
It needs a Python that has duckdb and polars.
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
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

HERE = Path(__file__).resolve().parent
FIRST_DAY, WINDOW, MORNINGS = date(2023, 1, 1), 30, 7
TARGET, TARGET_SHARE = 2.0, 0.5
PROJECT = """
[streams.campaigns]

[streams.ads]
history = { by = "Date" }

[streams.report]
from = "ads"
scripts = ["report.weft"]
export = "report.csv"
"""
ORDERS_PROJECT = """
[streams.orders]
history = { keys = ["Order ID"] }
"""
REPORT = """SELECT "Date", "Objective", "Country", sum("Clicks") AS "Clicks", sum("Spend") AS "Spend"
    FROM ads JOIN read_csv('campaigns.csv') USING ("Campaign ID") WHERE "Status" = 'active' GROUP BY ALL"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float = 0
    peak_mebibytes: float = 0


def write_campaigns(db: "Connection", folder: Path, ads: int) -> None:
    db.execute(f"""COPY (SELECT printf('CMP-%08d', c) AS "Campaign ID", 'Campaign ' || c AS "Campaign name",
        ['Brand', 'Generic', 'Retargeting', 'Video'][1 + c % 4] AS "Objective", if(c % 5 = 0, 'paused', 'active') AS "Status"
        FROM range({ads // 5 + 1}) t(c)) TO '{folder}/campaigns.csv'""")


def write_pull(db: "Connection", path: Path, last: int, ads: int, seed: int) -> None:
    """The window that ends on day `last`, by ad and then by day. A day's figures settle once it is a week old."""
    db.execute(f"""COPY (
        WITH cells AS (SELECT a, d, hash(concat_ws('/', a, d, least({last} - d, 7), {seed})) AS h
                       FROM range({ads}) x(a), range({max(last - WINDOW + 1, 0)}, {last + 1}) y(d))
        SELECT DATE '{FIRST_DAY}' + d::INT AS "Date", printf('CMP-%08d', a // 5) AS "Campaign ID",
            120200000000000000 + a * 104729 AS "Ad ID", if(a % 20 = 0, 'Sale, ', 'Ad_') || a AS "Ad name",
            ['US', 'DE', 'GB', 'FR', 'AT', 'CH', 'ES', 'IT'][1 + (h % 8)::INT] AS "Country",
            ['mobile', 'desktop', 'tablet'][1 + (h // 8 % 3)::INT] AS "Device", h // 32 % 50000 AS "Impressions",
            h // 2000000 % 900 AS "Clicks", (h // 2000000000 % 90000 * 0.01)::DECIMAL(18, 2) AS "Spend", 'EUR' AS "Currency"
        FROM cells WHERE h % 97 > 0 ORDER BY a, d) TO '{path}'""")


def write_orders(db: "Connection", path: Path, numbers: str, morning: int) -> None:
    """The orders whose numbers a query gives, as they are on a morning."""
    db.execute(f"""COPY (SELECT 1000000 + n AS "Order ID", printf('C-%07d', hash(n) % 900000) AS "Customer",
        ['open', 'paid', 'shipped', 'returned'][1 + (hash(n, {morning}) % 4)::INT] AS "Status",
        (hash(n, {morning}) // 4 % 90000 * 0.01)::DECIMAL(18, 2) AS "Amount" FROM ({numbers}) t(n) ORDER BY n) TO '{path}'""")


def morning_of_duckdb(pull: str) -> float:
    import duckdb

    start = time.perf_counter()
    with duckdb.connect("history.duckdb") as db:
        db.execute(f"""SET preserve_insertion_order = false;
            CREATE TEMP TABLE pull AS FROM read_csv('{pull}', types = {{'Spend': 'DECIMAL(18,2)'}});
            BEGIN;
            CREATE TABLE IF NOT EXISTS ads AS FROM pull LIMIT 0;
            DELETE FROM ads WHERE "Date" >= (SELECT min("Date") FROM pull);
            INSERT INTO ads FROM pull;
            COMMIT;
            COPY ({REPORT}) TO 'report.csv'""")
    return time.perf_counter() - start


def morning_of_polars(pull: str) -> float:
    import polars as pl

    start = time.perf_counter()
    new = pl.read_csv(pull, schema_overrides={"Date": pl.Date, "Spend": pl.Decimal(18, 2)})
    first = new["Date"].min()
    for (month,), rows in new.group_by(pl.col("Date").dt.month_start()):
        path = f"{month}.parquet"
        if os.path.exists(path):
            rows = pl.concat([pl.scan_parquet(path).filter(pl.col("Date") < first).collect(), rows])
        with open("next", "wb") as file:
            rows.write_parquet(file)
            os.fsync(file.fileno())
        os.replace("next", path)
    active = pl.scan_csv("campaigns.csv").filter(pl.col("Status") == "active")
    sums = pl.scan_parquet("*.parquet").join(active, on="Campaign ID").group_by("Date", "Objective", "Country")
    sums.agg(pl.col("Clicks").sum(), pl.col("Spend").sum()).sink_csv("report.csv")
    return time.perf_counter() - start


def run_weft(weft: str, folder: Path, *arguments: str | Path) -> Cost:
    """Runs weft from a small parent, since a child's peak memory starts at that of the process that forked it."""
    measure = """import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)"""
    printed = subprocess.check_output([sys.executable, "-S", "-c", measure, weft, *arguments, "-q"], cwd=folder)
    return Cost(*map(float, printed.split()))


def fetch(weft: str, folder: Path, stream: str, pull: Path, last: int) -> Cost:
    return run_weft(weft, folder, "fetch", stream, pull, "--at", f"{FIRST_DAY + timedelta(last + 1)}T06:00:00Z", "--scheduled")


def morning(engine: str, folder: Path, pull: Path, last: int, weft: str) -> Cost:
    if engine == "weft":
        return fetch(weft, folder, "ads", pull, last)
    return Cost(float(subprocess.check_output([sys.executable, HERE / "daily.py", f"--peer={engine}", pull], cwd=folder)))


def start_project(folder: Path, weft: str) -> None:
    (folder / "weft.toml").write_text(PROJECT)
    (folder / "report.weft").write_text((HERE / "jobs/report.weft").read_text())
    run_weft(weft, folder, "fetch", "campaigns", "campaigns.csv", "--at", str(FIRST_DAY))


def same_rows(db: "Connection", ours: str, theirs: str) -> bool:
    return not db.sql(f"({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours})").fetchall()


def report_in(folder: Path) -> str:
    return f"FROM read_csv('{folder}/report.csv', types = {{'Spend': 'DECIMAL(18,2)'}})"


def mebibytes(folder: Path) -> float:
    return sum(f.stat().st_size for f in folder.rglob("*") if f.is_file()) / 2**20


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(figures) for figures in zip(*costs[-MORNINGS:], strict=True)))


def describe(cost: Cost) -> str:
    return f"{cost.seconds:.3f} s ({cost.processor_seconds:.3f} s of processor time) in {cost.peak_mebibytes:.0f} MiB"


def compare(db: "Connection", root: Path, weft: str, args: argparse.Namespace) -> bool:
    pull, pulled = root / "pull.csv", 0.0
    folders = {engine: root / engine for engine in ["weft"] + ["duckdb", "polars"] * (not args.alone)}
    for folder in folders.values():
        folder.mkdir()
        write_campaigns(db, folder, args.ads)
    start_project(folders["weft"], weft)
    costs: dict[str, list[Cost]] = {engine: [] for engine in folders}
    for last in [*range(WINDOW - 1, args.days - MORNINGS, 1 if args.alone else WINDOW), *range(args.days - MORNINGS, args.days)]:
        write_pull(db, pull, last, args.ads, args.seed)
        pulled += pull.stat().st_size / 2**20
        for engine, folder in folders.items():
            costs[engine].append(morning(engine, folder, pull, last, weft))
        if args.alone and (last + 1) % 365 == 0 and last + 1 < args.days:
            print(f"weft after {last + 1} days: {describe(median(costs['weft']))}")
    share = mebibytes(folders["weft"]) / pulled
    print(f"weft after {args.days} days: {describe(median(costs['weft']))}")
    print(f"store {share:.0%} of the {pulled:.0f} MiB pulled (target {TARGET_SHARE:.0%})")
    if args.alone:
        return share <= TARGET_SHARE
    seconds = {engine: median(costs[engine]).seconds for engine in folders}
    print("; ".join(f"{engine} {seconds[engine]:.2f} s, {mebibytes(folders[engine]):.0f} MiB on disk" for engine in folders))
    ratio = min(seconds["duckdb"], seconds["polars"]) / seconds["weft"]
    right = same_rows(db, report_in(folders["weft"]), report_in(folders["duckdb"]))
    print(f"daily {ratio:.1f}x (target {TARGET})" + ("" if right else ", WRONG ROWS"))
    return ratio >= TARGET and share <= TARGET_SHARE and right


def time_keys(db: "Connection", root: Path, weft: str, orders: int) -> bool:
    """Changes orders among the newest 5% for a week, and then anywhere for a week."""
    pull, each, count, day = root / "pull.csv", orders // 100, orders, 0
    (root / "weft.toml").write_text(ORDERS_PROJECT)
    write_orders(db, pull, f"FROM range({orders})", day)
    print(f"first fetch of {orders:,} orders: {describe(fetch(weft, root, 'orders', pull, day))}")
    db.execute(f"CREATE TABLE orders AS FROM read_csv('{pull}', all_varchar = true)")
    for where, reach in {"among the newest": orders // 20, "anywhere": orders}.items():
        costs = []
        for _ in range(MORNINGS):
            day += 1
            changed = f"SELECT {count} - 1 - (hash(i, {day}) % {reach})::BIGINT FROM range({each}) t(i)"
            write_orders(db, pull, f"{changed} UNION FROM range({count}, {count + each})", day)
            count += each
            costs.append(fetch(weft, root, "orders", pull, day))
            new = f"read_csv('{pull}', all_varchar = true)"
            db.execute(f"""DELETE FROM orders WHERE "Order ID" IN (SELECT "Order ID" FROM {new}); INSERT INTO orders FROM {new}""")
        print(f"a morning with changes {where}: {describe(median(costs))}")
    print(f"export of {count:,} orders: {describe(run_weft(weft, root, 'export', 'orders', '-o', 'orders.csv'))}")
    right = same_rows(db, f"FROM read_csv('{root}/orders.csv', all_varchar = true)", "FROM orders")
    print(f"store {mebibytes(root / 'data'):.0f} MiB" + ("" if right else ", WRONG ROWS"))
    return right


def main() -> int:
    flags = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("path", help="the weft to time")
    flags.add_argument("--alone", action="store_true")
    flags.add_argument("--peer", help=argparse.SUPPRESS)
    for name, default in {"ads": 10_000, "days": 365, "seed": 1, "orders": 0}.items():
        flags.add_argument(f"--{name}", type=int, default=default)
    args = flags.parse_args()
    if args.peer:
        print({"duckdb": morning_of_duckdb, "polars": morning_of_polars}[args.peer](args.path))
        return 0
    import duckdb

    db, weft = duckdb.connect(), os.path.abspath(args.path)
    with tempfile.TemporaryDirectory() as root:
        met = time_keys(db, Path(root), weft, args.orders) if args.orders else compare(db, Path(root), weft, args)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
