"""Exits 0 if two CSV or Parquet files hold the same rows: python same.py JOB GOT.csv WANT.csv

Cells compare as text, computed columns by value. Order counts for the sort job only. A peer's shares are
floating-point, so they compare as a weighted mean.
"""

import sys

import duckdb

COMPUTED = {"compute": ["Gross"], "long": ["Gross", "Revenue"], "week": ["Week"], "net": ["Net"]}
COMPUTED |= {job: ["Spend"] for job in ("report", "big_right_sum", "history_sum")}


def fingerprint(job, path):
    table = f"read_csv('{path}', all_varchar = true, header = true, parallel = false)"
    if path.endswith(".parquet"):
        table = f"(SELECT COLUMNS(*)::TEXT FROM '{path}')"
    names = [row[0] for row in duckdb.sql(f"DESCRIBE FROM {table}").fetchall()]
    if job == "filldates":
        names.sort()
    cells = [f'"{n}"::DECIMAL(38,6)' if n in COMPUTED.get(job, []) else f'"{n}"' for n in names if n != "Share"]
    shares = 'round(avg("Share"::DOUBLE * (h % 1000)), 7)' if job == "share" else "0"
    if job == "sort":
        cells.append("row_number() OVER ()")
    return names, duckdb.sql(f"SELECT count(*), sum(h), {shares} FROM (SELECT *, hash({', '.join(cells)}) AS h FROM {table})").fetchone()


if __name__ == "__main__":
    job, got, want = sys.argv[1:]
    duckdb.sql("SET enable_progress_bar = false")
    sys.exit(fingerprint(job, got) != fingerprint(job, want))
