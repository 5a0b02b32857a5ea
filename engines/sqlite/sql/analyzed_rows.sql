-- Each entry starts with the rows that its index had. A partial index had fewer than its table.
SELECT tbl, max(CAST(stat AS integer)) FROM sqlite_stat1 GROUP BY tbl
