-- The tables that pgbench's built-in scripts use, at the scale in :scale.
CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int NULL, filler char(88) NULL);
CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int NULL, tbalance int NULL, filler char(84) NULL);
CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int NULL, abalance int NULL, filler char(84) NULL);
CREATE TABLE pgbench_history (tid int NULL, bid int NULL, aid int NULL, delta int NULL, mtime datetime NULL, filler char(22) NULL);
GO
WITH ten AS (SELECT digits.n FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS digits (n)),
     thousand AS (SELECT a.n FROM ten AS a CROSS JOIN ten AS b CROSS JOIN ten AS c),
     series AS (SELECT TOP (100000 * :scale) ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) AS n
                  FROM thousand AS a CROSS JOIN thousand AS b CROSS JOIN thousand AS c)
INSERT INTO pgbench_accounts WITH (TABLOCK) (aid, bid, abalance, filler)
SELECT n, (n - 1) / 100000 + 1, 0, '' FROM series;
INSERT INTO pgbench_tellers (tid, bid, tbalance)
SELECT aid, (aid - 1) / 10 + 1, 0 FROM pgbench_accounts WHERE aid <= 10 * :scale;
INSERT INTO pgbench_branches (bid, bbalance) SELECT aid, 0 FROM pgbench_accounts WHERE aid <= :scale;
UPDATE STATISTICS pgbench_accounts;
