-- The tables that pgbench's built-in scripts use, at the scale in :scale.
CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88)) ENGINE = InnoDB;
CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84)) ENGINE = InnoDB;
CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84)) ENGINE = InnoDB;
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime datetime, filler char(22)) ENGINE = InnoDB;

SET cte_max_recursion_depth = 4294967295;
INSERT INTO pgbench_accounts
WITH RECURSIVE series (seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM series WHERE seq < 100000 * :scale)
SELECT seq, (seq - 1) DIV 100000 + 1, 0, '' FROM series;
INSERT INTO pgbench_tellers SELECT aid, (aid - 1) DIV 10 + 1, 0, NULL FROM pgbench_accounts WHERE aid <= 10 * :scale;
INSERT INTO pgbench_branches SELECT aid, 0, NULL FROM pgbench_accounts WHERE aid <= :scale;

ANALYZE TABLE pgbench_branches, pgbench_tellers, pgbench_accounts, pgbench_history;
