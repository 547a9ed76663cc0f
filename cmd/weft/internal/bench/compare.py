"""Times weft beside DuckDB and Polars, in turn, and checks that weft's rows are right.

    python cmd/weft/internal/bench/compare.py [JOB...]

It needs Go, and a Python that has duckdb and polars. It builds weft and generates the inputs itself.
weft is timed as a whole process; a peer's clock starts after its imports. Figures are medians.
Exits 1 if a result is wrong or a target is missed.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
STREAMS = ("ads", "campaigns", "analytics", "flights", "terms")
DAYS = 365


class Job(NamedTuple):
    script: str
    input: str = "ads.csv"
    # How many times faster than the faster peer it must be, in no more memory than the leaner peer.
    target: float = 2.0
    piped: bool = False
    output: str = "csv"
    peers: tuple[str, ...] = ("duckdb", "polars")


MAIN = {
    name: Job(name, target=target)
    for name, target in {"lookup": 3.5, "compute": 3.5, "outer": 2.5, "interval": 2.5, "sort": 2.0, "report": 2.0}.items()
}
SHAPES = {
    "wide": Job("lookup", "wide.csv"),
    "texts": Job("lookup", "texts.csv"),
    "unicode": Job("unicode", "searches.csv"),
    "skewed": Job("lookup", "skewed.csv"),
    "big_right": Job("big_right", "campaigns.csv"),
    "long": Job("long"),
    "history": Job("history", "campaigns.csv"),
    "big_right_sum": Job("big_right_sum", "campaigns.csv"),
    "history_sum": Job("history_sum", "campaigns.csv"),
    "utf16": Job("lookup", "ads-utf16.csv"),
    "gzip": Job("lookup", "ads.csv.gz"),
    "parquet": Job("lookup", "ads.parquet"),
    "german": Job("german", "german.csv"),
    "pipe": Job("lookup", piped=True),
    "jsonl": Job("copy", "nested.jsonl", 1.5, peers=("duckdb",)),
    "json": Job("copy", "nested.json", 1.5, peers=("duckdb",)),
    "typed": Job("copy", "typed.parquet", 1.5, output="parquet", peers=("duckdb",)),
    "typed_net": Job("net", "typed.parquet", 1.5, output="parquet", peers=("duckdb",)),
}
# The inputs that DuckDB makes out of ads.csv, as a query and the options of its COPY.
NESTED = """SELECT "Date", "Ad ID", {'id': "Campaign ID", 'name': "Ad name", 'targets': {'countries': ["Country", 'DE']}} AS "Campaign",
    [{'type': 'view', 'value': "Impressions"::INT}, {'type': 'click', 'value': "Clicks"::INT}][:1 + "Clicks"::INT % 2] AS "Actions",
    'Try "' || "Ad name" || '"' || chr(10) || 'on your ' || "Device" AS "Text", "Spend" FROM ads WHERE "Impressions"::INT % 3 = 0"""
TYPED = """SELECT "Date"::DATE AS "Date", "Date"::TIMESTAMP + to_seconds("Impressions"::INT) AS "Updated", "Campaign ID",
    "Ad ID"::BIGINT AS "Ad ID", "Ad name", "Device", "Impressions"::BIGINT AS "Impressions", "Clicks"::INT AS "Clicks",
    "Spend"::DECIMAL(18,2) AS "Spend", "Clicks"::INT / nullif("Impressions"::INT, 0) AS "CTR" FROM ads"""
DERIVED = {
    "ads.parquet": ("FROM ads", "parquet"),
    "typed.parquet": (TYPED, "parquet"),
    "nested.jsonl": (NESTED, "json"),
    "nested.json": (NESTED, "json, ARRAY"),
}
REPORTS = {name: Job(name) for name in ("share", "rank", "lag", "week", "filldates")} | {
    name: Job(name, "actions.csv") for name in ("explode", "find")
}
JOBS = MAIN | SHAPES | REPORTS


def call(*command, **options):
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL, **options)


def generate(args, data):
    flags = [f"-rows={args.rows}", f"-seed={args.seed}", f"-messy={args.messy}", f"-shapes={args.shapes}"]
    call("go", "run", "./gen", "-out", data, *flags, f"-actions={args.actions}", cwd=HERE)
    if not args.shapes:
        return
    ads = data / "ads.csv"
    call("gzip", "--keep", "--force", ads)
    with open(ads, newline="", encoding="utf-8") as text, open(data / "ads-utf16.csv", "w", newline="", encoding="utf-16") as wide:
        shutil.copyfileobj(text, wide)
    for name, (query, options) in DERIVED.items():
        copy = f"COPY (WITH ads AS (FROM read_csv('{ads}', all_varchar = true)) {query}) TO '{data}/{name}' (FORMAT {options})"
        call(sys.executable, "-c", "import duckdb, sys; duckdb.sql(sys.argv[1])", copy, stdout=subprocess.DEVNULL)
    (data / "days").mkdir(exist_ok=True)
    with open(ads, "rb") as lines:
        header = lines.readline()
        for day in range(DAYS):
            (data / f"days/{day:03}.csv").write_bytes(header + b"".join(lines.readlines(ads.stat().st_size // DAYS)))


def new_project(weft, data, job, folder):
    """Returns a project whose stream "input" runs the job, with the streams that it reads fetched."""
    folder.mkdir()
    script = (HERE / f"jobs/{job.script}.weft").read_text()
    (folder / "job.weft").write_text(script)
    files = {name: [data / f"{name}.csv"] for name in STREAMS} | {"days": sorted(data.glob("days/*.csv"))}
    files = {name: paths for name, paths in files.items() if f'["{name}"]' in script}
    (folder / "weft.toml").write_text("".join(f"[streams.{name}]\n" for name in files) + '[streams.input]\nscripts = ["job.weft"]\n')
    for name, paths in files.items():
        for path in paths:
            call(weft, "-C", folder, "fetch", name, path, stdout=subprocess.DEVNULL)
    return folder


def measure(command, piped=None):
    """Returns wall seconds, peak MiB and standard output."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        feeder = piped and subprocess.Popen(["cat", piped], stdout=subprocess.PIPE)
        child = subprocess.Popen(command, stdin=feeder and feeder.stdout, stdout=subprocess.PIPE, stderr=errors)
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{command[0]} failed: {errors.read().decode(errors='replace').strip()}")
    return seconds, usage.ru_maxrss / 1024, output


def compare(args, weft, data, name, job, scratch):
    out = {engine: scratch / f"{engine}.{job.output}" for engine in ("weft", *(() if args.alone else job.peers))}
    source, piped = data / job.input, data / job.input if job.piped else None
    given, script = "-" if piped else source, HERE / f"jobs/{job.script}.weft"
    project = new_project(weft, data, job, scratch / name) if args.through == "fetch" or name.startswith("history") else None
    if args.through == "fetch":
        command = [weft, "-C", project, "fetch", "input", given]
    elif project:
        command = [weft, "-C", project, "run", script, given, "-o", out["weft"]]
    elif args.through == "api":
        command = [scratch / "embed", script, "/dev/stdin" if piped else source, data, out["weft"]]
    else:
        command = [weft, "run", script, given, *(f"--stream={s}={data}/{s}.csv" for s in STREAMS), "-o", out["weft"]]

    runs = {engine: [] for engine in out}
    for _ in range(args.runs):
        for engine, path in out.items():
            path.unlink(missing_ok=True)
            if engine == "weft":
                seconds, memory, _ = measure(command, piped)
            else:
                peer = [sys.executable, HERE / "peers.py", engine, job.script, "/dev/stdin" if piped else source, data, path]
                _, memory, printed = measure(peer, piped)
                seconds = float(printed)
            runs[engine].append((seconds, memory))
    if args.through == "fetch" and not args.alone:
        call(weft, "-C", project, "export", "input", "-o", out["weft"])
    if project:
        shutil.rmtree(project)
    if args.alone:
        out["weft"].unlink(missing_ok=True)
        seconds, memory = map(statistics.median, zip(*runs["weft"]))
        print(f"{name:14}weft {seconds:.3f} s {memory:.0f} MiB", flush=True)
        return None, ""

    right = subprocess.run([sys.executable, HERE / "same.py", job.script, out["weft"], out["duckdb"]], check=False).returncode == 0
    (seconds, memory), *peers = medians = [tuple(map(statistics.median, zip(*r))) for r in runs.values()]
    ratio = min(s for s, _ in peers) / seconds
    faults = {"WRONG ROWS": not right, "too slow": ratio < job.target, "too much memory": memory > min(m for _, m in peers)}
    figures = "  ".join(f"{engine} {s:.3f} s {m:.0f} MiB" for engine, (s, m) in zip(runs, medians))
    verdict = ", ".join(fault for fault, found in faults.items() if found)
    print(f"{name:14}{figures}  {ratio:.1f}x (target {job.target}) {verdict}", flush=True)
    return ratio, verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default the first six")
    parser.add_argument("--shapes", action="store_true", help="run the jobs with unusual shapes instead")
    parser.add_argument("--reports", action="store_true", help="run the jobs with windows, missing days and JSON instead")
    parser.add_argument("--through", choices=["run", "fetch", "api"], default="run", help="the interface to time")
    parser.add_argument("--alone", action="store_true", help="time only weft, and do not check its rows")
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--messy", action="store_true", help="CRLF, quotes in every row and accents in a third")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--data", type=Path, help="keep the inputs in this folder, and use those that it has")
    parser.add_argument("--outputs", type=Path, help="write in this folder; the default is /dev/shm, if there is one")
    parser.add_argument("--weft", type=Path, help="time this program instead of building one")
    args = parser.parse_args()
    jobs = {name: JOBS[name] for name in args.jobs} or (SHAPES if args.shapes else REPORTS if args.reports else MAIN)
    args.shapes = any(name in SHAPES for name in jobs)
    args.actions = any(job.input == "actions.csv" for job in jobs.values())

    in_memory = "/dev/shm" if os.path.isdir("/dev/shm") else None
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory(dir=args.outputs or in_memory) as outputs:
        data, scratch = (args.data or Path(inputs)).resolve(), Path(outputs).resolve()
        if not all((data / name).exists() for name in ["nested.json" if args.shapes else "ads.csv"] + ["actions.csv"] * args.actions):
            generate(args, data)
        weft = (args.weft or scratch / "weft").resolve()
        if not args.weft:
            subprocess.run(["go", "build", "-o", weft, "../.."], check=True, cwd=HERE)
        if args.through == "api":
            subprocess.run(["go", "build", "-o", scratch / "embed", "./embed"], check=True, cwd=HERE)
        results = [compare(args, weft, data, name, job, scratch) for name, job in jobs.items()]
    if not args.alone:
        print(f"geometric mean {statistics.geometric_mean(ratio for ratio, _ in results):.1f}x")
    sys.exit(any(verdict for _, verdict in results))


if __name__ == "__main__":
    main()
