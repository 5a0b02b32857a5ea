-- The tables that pgbench's built-in scripts use, at the scale in headroom.scale.
CREATE TABLE pgbench_branches (bid int NOT NULL, bbalance int, filler char(88));
CREATE TABLE pgbench_tellers (tid int NOT NULL, bid int, tbalance int, filler char(84));
CREATE TABLE pgbench_accounts (aid int NOT NULL, bid int, abalance int, filler char(84));
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp, filler char(22));

INSERT INTO pgbench_branches SELECT n, 0 FROM generate_series(1, current_setting('headroom.scale')::int) n;
INSERT INTO pgbench_tellers
SELECT n, (n - 1) / 10 + 1, 0 FROM generate_series(1, 10 * current_setting('headroom.scale')::int) n;
INSERT INTO pgbench_accounts
SELECT n, (n - 1) / 100000 + 1, 0, '' FROM generate_series(1, 100000 * current_setting('headroom.scale')::int) n;

ALTER TABLE pgbench_branches ADD PRIMARY KEY (bid);
ALTER TABLE pgbench_tellers ADD PRIMARY KEY (tid);
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);
