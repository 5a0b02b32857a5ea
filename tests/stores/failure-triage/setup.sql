-- Each log line is tried against 40 patterns in turn, more than the 32 that the server keeps compiled, so every single match compiles its pattern again.
CREATE TABLE triage_rule (rule_no int PRIMARY KEY, pattern text NOT NULL, verdict text NOT NULL);
INSERT INTO triage_rule
SELECT n, '^(error|fatal|panic) E' || 100 + n || ': [a-z0-9_.-]{1,24} (timed out|refused|was reset|not found) after [0-9]{1,6} ?(ms|s)', (ARRAY['retry', 'give up', 'page'])[1 + n % 3] FROM generate_series(1, 40) n;
CREATE TABLE log_tail (attempt_no int, line_no int, line text NOT NULL, PRIMARY KEY (attempt_no, line_no));
INSERT INTO log_tail
SELECT a, l, CASE WHEN l % 20 = 0 THEN 'error E' || 101 + (a + l) % 40 || ': store-' || a % 7 || ' timed out after ' || a || ' ms' ELSE 'info step ' || l || ' of attempt ' || a || ' finished' END
  FROM generate_series(1, 1000) a, generate_series(1, 40) l ORDER BY a, l;
CREATE TABLE attempt (attempt_no int PRIMARY KEY, triaged_at timestamptz) WITH (fillfactor = 70);
INSERT INTO attempt SELECT generate_series(1, 1000);
CREATE VIEW triaged_line AS
SELECT attempt_no, line_no, r.rule_no, r.verdict FROM log_tail t,
  LATERAL (SELECT rule_no, verdict FROM triage_rule WHERE t.line ~ pattern ORDER BY rule_no LIMIT 1) r;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
