-- The tables that pgbench's built-in scripts use.
CREATE TABLE pgbench_branches (bid INTEGER PRIMARY KEY, bbalance INTEGER, filler TEXT);
CREATE TABLE pgbench_tellers (tid INTEGER PRIMARY KEY, bid INTEGER, tbalance INTEGER, filler TEXT);
CREATE TABLE pgbench_accounts (aid INTEGER PRIMARY KEY, bid INTEGER, abalance INTEGER, filler TEXT);
CREATE TABLE pgbench_history (tid INTEGER, bid INTEGER, aid INTEGER, delta INTEGER, mtime TEXT, filler TEXT);

WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 100000 * :scale)
INSERT INTO pgbench_accounts SELECT n, (n - 1) / 100000 + 1, 0, printf('%84s', '') FROM numbers;
INSERT INTO pgbench_tellers
SELECT aid, (aid - 1) / 10 + 1, 0, NULL FROM pgbench_accounts WHERE aid <= 10 * :scale;
INSERT INTO pgbench_branches SELECT aid, 0, NULL FROM pgbench_accounts WHERE aid <= :scale;

ANALYZE;
