"""Runs one benchmark job on a peer engine and prints the seconds it took.

    python peers.py duckdb|polars JOB INPUT DATA_DIR OUT

The clock starts after the imports, and every column is read as text unless the job
computes with it, so each peer runs at its best and its output keeps every digit.
"""

import sys
import time
from pathlib import Path

BY_CAMPAIGN = """SELECT l.*, r."Date", r."Ad ID", r."Spend" FROM input l JOIN {} r USING ("Campaign ID")"""
SUM_BY_OBJECTIVE = 'SELECT "Date", "Objective", sum("Spend"::DECIMAL(18,2)) AS "Spend" FROM ({}) GROUP BY ALL'
SORTED = ("sort", "filldates")
GERMAN_NUMBERS = ["Impressionen", "Klicks", "Kosten", "CTR"]
RESPELLED = ", ".join(f"replace(replace({c}, '.', ''), ',', '.') AS {c}" for c in GERMAN_NUMBERS)
SPEND = '"Spend"::DECIMAL(18,2)'
ACTIONS = """from_json("Actions", '[{"action_type": "VARCHAR", "value": "VARCHAR"}]')"""
SQL = {
    "share": f'SELECT *, {SPEND} / nullif(sum({SPEND}) OVER (PARTITION BY "Campaign ID"), 0) AS "Share" FROM input',
    "rank": f'SELECT *, rank() OVER (PARTITION BY "Date" ORDER BY {SPEND} DESC) AS "Rank" FROM input',
    "lag": 'SELECT *, lag("Spend") OVER (PARTITION BY "Ad ID" ORDER BY "Date") AS "Before" FROM input',
    "week": f"""SELECT *, sum({SPEND}) OVER (PARTITION BY "Ad ID" ORDER BY "Date"::DATE RANGE INTERVAL 6 DAY PRECEDING)
        AS "Week" FROM input""",
    "filldates": """FROM (WITH t AS MATERIALIZED (SELECT * REPLACE ("Date"::DATE AS "Date") FROM input WHERE "Device" <> 'tablet'),
        calendar AS (SELECT unnest(generate_series(min("Date"), max("Date"), INTERVAL 1 DAY))::DATE AS "Date" FROM t)
        SELECT * REPLACE (coalesce("Spend", '0') AS "Spend") FROM calendar CROSS JOIN (SELECT DISTINCT "Ad ID" FROM t)
        LEFT JOIN t USING ("Date", "Ad ID")) ORDER BY "Ad ID", "Date" """,
    "explode": f"""SELECT "Date", "Ad ID", item.action_type, item.value, "Spend" FROM
        (SELECT *, unnest(if(len(items) = 0, [NULL], items)) AS item FROM (SELECT *, {ACTIONS} AS items FROM input))""",
    "find": f"""SELECT "Date", "Ad ID", "Spend",
        coalesce(list_filter({ACTIONS}, lambda a: a.action_type = 'purchase')[1].value, '0') AS "Purchases" FROM input""",
    "copy": "FROM input",
    "net": 'SELECT *, "Spend" * 0.85 AS "Net" FROM input WHERE "Clicks" > 10',
    "german": f"SELECT * REPLACE ({RESPELLED}) FROM input",
    "lookup": 'SELECT * FROM input LEFT JOIN campaigns USING ("Campaign ID")',
    "outer": 'SELECT * FROM input FULL JOIN analytics USING ("Date", "Ad ID")',
    "interval": """SELECT a.*, f."Start", f."Stop", f."Flight" FROM input a LEFT JOIN flights f
        ON a."Campaign ID" = f."Campaign ID" AND a."Date" >= f."Start" AND a."Date" < f."Stop" """,
    "compute": """SELECT *, "Spend"::DECIMAL(18,2) * 1.19 AS "Gross", lower("Country") || '-' || "Device" AS "Segment"
        FROM input WHERE "Clicks"::BIGINT > 10 AND "Device" <> 'tablet'""",
    "report": """SELECT "Date", "Objective", "Country", sum("Clicks"::BIGINT) AS "Clicks",
        sum("Spend"::DECIMAL(18,2)) AS "Spend" FROM input JOIN campaigns USING ("Campaign ID")
        WHERE "Status" = 'active' GROUP BY ALL""",
    "sort": 'SELECT * FROM input ORDER BY "Campaign ID", "Date", "Ad ID"',
    "unicode": 'SELECT * FROM input LEFT JOIN terms USING ("Term")',
    "big_right": BY_CAMPAIGN.format("ads"),
    "history": BY_CAMPAIGN.format("days"),
    "big_right_sum": SUM_BY_OBJECTIVE.format(BY_CAMPAIGN.format("ads")),
    "history_sum": SUM_BY_OBJECTIVE.format(BY_CAMPAIGN.format("days")),
    "long": """SELECT lower("Country") || '-' || "Device" AS "Segment", "Date", "Campaign ID", "Ad ID",
        lower("Country") AS "Market", "Device", "Impressions", "Clicks", "Spend", "Objective", "Revenue", "Purchases",
        "Purchases" > 400 AS "Sells", "Flights", "Spend"::DECIMAL(18,2) * 1.19 AS "Gross",
        if("Clicks"::BIGINT > 500, 'big', 'small') AS "Size"
        FROM input JOIN campaigns USING ("Campaign ID")
        LEFT JOIN (SELECT "Ad ID", sum("Revenue"::DECIMAL(18,2)) AS "Revenue", sum("Purchases"::BIGINT) AS "Purchases"
            FROM analytics WHERE "Sessions"::BIGINT > 0 GROUP BY ALL) USING ("Ad ID")
        LEFT JOIN (SELECT "Campaign ID", count(*) AS "Flights" FROM flights GROUP BY ALL) USING ("Campaign ID")
        WHERE "Impressions"::BIGINT > 100 AND "Status" = 'active'""",
}


def run_duckdb(job, source, data, out):
    import duckdb

    start = time.perf_counter()
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    if job not in SORTED:
        db.execute("SET preserve_insertion_order = false")

    def read(path):
        if path.endswith(".parquet"):
            return f"read_parquet('{path}')"
        if ".json" in path:
            columns = "{'Date': 'TEXT', 'Ad ID': 'TEXT', 'Campaign': 'JSON', 'Actions': 'JSON', 'Text': 'TEXT', 'Spend': 'TEXT'}"
            return f"read_json('{path}', columns = {columns})"
        # DuckDB's parallel reader loses its place among the line breaks of texts.csv.
        options = {"ads-utf16.csv": ", encoding = 'utf-16'", "texts.csv": ", parallel = false"}.get(Path(path).name, "")
        return f"read_csv('{path}', all_varchar = true, header = true{options})"

    paths = {t: f"{data}/{t}.csv" for t in ("ads", "campaigns", "analytics", "flights", "terms")}
    paths |= {"input": source, "days": f"{data}/days/*.csv"}
    tables = ", ".join(f"{t} AS NOT MATERIALIZED (FROM {read(path)})" for t, path in paths.items())
    db.execute(f"COPY (WITH {tables} {SQL[job]}) TO '{out}'")
    return time.perf_counter() - start


def run_polars(job, source, data, out):
    import polars as pl

    start = time.perf_counter()
    col, money = pl.col, pl.Decimal(18, 2)
    gross = col("Spend").cast(pl.Decimal(18, 4)) * pl.lit("1.19").cast(money)
    segment = col("Country").str.to_lowercase() + "-" + col("Device")

    def scan(name, **types):
        return pl.scan_csv(f"{data}/{name}.csv", infer_schema=False, schema_overrides=types)

    def left(**types):
        if source.endswith(".parquet"):
            return pl.scan_parquet(source)
        if "utf16" in source:
            return pl.read_csv(source, infer_schema=False, encoding="utf-16").lazy()
        if job == "german":
            return pl.scan_csv(source, infer_schema=False, separator=";")
        return pl.scan_csv(sys.stdin.buffer.read() if source == "/dev/stdin" else source, infer_schema=False, schema_overrides=types)

    if job == "lookup":
        plan = left().join(scan("campaigns"), on="Campaign ID", how="left")
    elif job == "german":
        plan = left().with_columns(col(GERMAN_NUMBERS).str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True))
    elif job == "share":
        spend = col("Spend").cast(pl.Float64)
        plan = left().with_columns(Share=spend / spend.sum().over("Campaign ID"))
    elif job == "rank":
        plan = left().with_columns(Rank=col("Spend").cast(pl.Float64).rank("min", descending=True).over("Date"))
    elif job == "lag":
        plan = left().with_columns(Before=col("Spend").shift().over("Ad ID", order_by="Date"))
    elif job == "week":
        cents = (col("Spend").cast(pl.Float64) * 100).round().cast(pl.Int64)
        plan = left(Date=pl.Date).with_columns(Week=cents).with_columns(col("Week").rolling_sum_by("Date", "7d").over("Ad ID") / 100)
    elif job == "filldates":
        rows = left(Date=pl.Date).filter(col("Device") != "tablet").cache()
        days = rows.select(pl.date_range(col("Date").min(), col("Date").max()))
        plan = (
            rows.select(col("Ad ID").unique(maintain_order=True)).join(days, how="cross", maintain_order="left_right")
            .join(rows, on=["Ad ID", "Date"], how="left", maintain_order="left").with_columns(col("Spend").fill_null("0"))
        )
    elif job in ("explode", "find"):
        actions = col("Actions").str.json_decode(pl.List(pl.Struct({"action_type": pl.String, "value": pl.String})))
        if job == "explode":
            plan = left().with_columns(actions).explode("Actions", empty_as_null=True).unnest("Actions")
        else:
            purchase = actions.list.filter(pl.element().struct.field("action_type") == "purchase").list.first()
            plan = left().with_columns(Purchases=purchase.struct.field("value").fill_null("0")).drop("Actions")
    elif job == "unicode":
        plan = left().join(scan("terms"), on="Term", how="left")
    elif job in ("big_right", "history"):
        right = scan("ads" if job == "big_right" else "days/*")
        plan = left().join(right.select("Campaign ID", "Date", "Ad ID", "Spend"), on="Campaign ID")
    elif job in ("big_right_sum", "history_sum"):
        right = scan("ads" if job == "big_right_sum" else "days/*", Spend=money)
        plan = left().join(right, on="Campaign ID").group_by("Date", "Objective").agg(col("Spend").sum())
    elif job == "outer":
        plan = left().join(scan("analytics"), on=["Date", "Ad ID"], how="full", coalesce=True)
    elif job == "interval":
        # The flights of a campaign never overlap, so the faster as-of join gives the same rows.
        day = col("Date").str.to_date("%Y-%m-%d").alias("day")
        flights = scan("flights").with_columns(col("Start").str.to_date("%Y-%m-%d").alias("day")).sort("day")
        plan = (
            left().with_columns(day).sort("day")
            .join_asof(flights, on="day", by="Campaign ID", check_sortedness=False)
            .with_columns(pl.when(col("Date") < col("Stop")).then(col(c)).alias(c) for c in ("Start", "Stop", "Flight"))
            .drop("day")
        )
    elif job == "compute":
        plan = (
            left(Clicks=pl.Int64, Spend=money)
            .filter((col("Clicks") > 10) & (col("Device") != "tablet"))
            .with_columns(Gross=gross, Segment=segment)
        )
    elif job == "report":
        plan = (
            left(Clicks=pl.Int64, Spend=money)
            .join(scan("campaigns").filter(col("Status") == "active"), on="Campaign ID")
            .group_by("Date", "Objective", "Country")
            .agg(col("Clicks").sum(), col("Spend").sum())
        )
    elif job == "long":
        sales = (
            scan("analytics", Sessions=pl.Int64, Purchases=pl.Int64, Revenue=money)
            .filter(col("Sessions") > 0)
            .group_by("Ad ID").agg(col("Revenue").sum(), col("Purchases").sum())
            .with_columns(Sells=col("Purchases") > 400)
        )
        plan = (
            left(Impressions=pl.Int64, Clicks=pl.Int64, Spend=money)
            .filter(col("Impressions") > 100)
            .join(scan("campaigns").filter(col("Status") == "active").select("Campaign ID", "Objective"), on="Campaign ID")
            .join(sales, on="Ad ID", how="left")
            .join(scan("flights").group_by("Campaign ID").agg(Flights=pl.len()), on="Campaign ID", how="left")
            .with_columns(Gross=gross, Segment=segment, Country=col("Country").str.to_lowercase())
            .with_columns(Size=pl.when(col("Clicks") > 500).then(pl.lit("big")).otherwise(pl.lit("small")))
            .drop("Currency", "Ad name")
        )
    else:
        plan = left().sort("Campaign ID", "Date", "Ad ID")
    plan.sink_csv(out, maintain_order=job in SORTED)
    return time.perf_counter() - start


if __name__ == "__main__":
    engine, *arguments = sys.argv[1:]
    run = {"duckdb": run_duckdb, "polars": run_polars}[engine]
    print(f"{run(*arguments):.4f}")
