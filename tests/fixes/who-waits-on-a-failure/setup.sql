-- A recursive query works out the dependants of every order and only then keeps those of the one that failed.
CREATE TABLE work_order (order_no serial PRIMARY KEY, status text NOT NULL, failures integer NOT NULL DEFAULT 0, touched timestamptz NOT NULL);
CREATE TABLE waits_for (blocker_no integer NOT NULL REFERENCES work_order, waiter_no integer NOT NULL REFERENCES work_order, PRIMARY KEY (blocker_no, waiter_no));
INSERT INTO work_order (status, touched) SELECT CASE WHEN g > 16000 THEN 'done' WHEN g % 4 = 1 THEN 'active' ELSE 'waiting' END, timestamptz '2024-01-01 00:00+00' + g * interval '1 minute' FROM generate_series(1, 60000) g;
INSERT INTO waits_for SELECT g - 1, g FROM generate_series(1, 16000) g WHERE g % 4 <> 1;
CREATE INDEX waits_for_waiter ON waits_for (waiter_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
