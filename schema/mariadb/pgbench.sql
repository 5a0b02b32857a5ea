-- The tables that pgbench's built-in scripts use, at the scale in :scale.
CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88)) ENGINE = InnoDB;
CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84)) ENGINE = InnoDB;
CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84)) ENGINE = InnoDB;
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime datetime, filler char(22)) ENGINE = InnoDB;

INSERT INTO pgbench_branches SELECT seq, 0, NULL FROM seq_1_to_2000000000 WHERE seq <= :scale;
INSERT INTO pgbench_tellers
SELECT seq, (seq - 1) DIV 10 + 1, 0, NULL FROM seq_1_to_2000000000 WHERE seq <= 10 * :scale;
INSERT INTO pgbench_accounts
SELECT seq, (seq - 1) DIV 100000 + 1, 0, '' FROM seq_1_to_2000000000 WHERE seq <= 100000 * :scale;

ANALYZE TABLE pgbench_branches, pgbench_tellers, pgbench_accounts, pgbench_history;
