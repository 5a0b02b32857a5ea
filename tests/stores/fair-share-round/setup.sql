-- A view probes the queue once for each of 8,000 accounts ever registered, although only eight have work.
CREATE TABLE account(id int PRIMARY KEY, name text NOT NULL, weight int NOT NULL);
INSERT INTO account SELECT g,'account-'||g,1+g%5 FROM generate_series(1,8000) g;
CREATE TABLE job(id bigint PRIMARY KEY, account_id int NOT NULL REFERENCES account, task text NOT NULL, offers int NOT NULL DEFAULT 0) WITH (fillfactor=80);
INSERT INTO job SELECT g,(g%8+1)*997,'task-'||g FROM generate_series(1,2000) g;
CREATE INDEX ON job(account_id,id);
CREATE VIEW next_fair_jobs AS SELECT a.id account_id,a.weight,j.id,j.task FROM account a CROSS JOIN LATERAL (SELECT id,task FROM job WHERE account_id=a.id ORDER BY id LIMIT 2) j;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
