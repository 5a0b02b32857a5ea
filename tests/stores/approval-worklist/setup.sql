-- "Assigned to me OR offered to me" spans two joined tables, so neither table's index can be used and both are joined whole for a dozen rows.
CREATE TABLE approval (approval_no int PRIMARY KEY, assignee int, subject text NOT NULL, opened_count int NOT NULL DEFAULT 0, form text NOT NULL DEFAULT repeat('f', 100)) WITH (fillfactor = 90);
INSERT INTO approval (approval_no, assignee, subject) SELECT n, CASE WHEN n % 2 = 0 THEN 1 + (n / 2) % 4000 END, 'Release step ' || n FROM generate_series(1, 32000) n;
CREATE INDEX approval_assignee ON approval (assignee);
CREATE TABLE offer (approval_no int NOT NULL, person int NOT NULL, PRIMARY KEY (approval_no, person));
INSERT INTO offer SELECT n, 1 + (n / 2 + k * 977) % 4000 FROM generate_series(1, 32000, 2) n, generate_series(1, 2) k;
ALTER TABLE offer ADD FOREIGN KEY (approval_no) REFERENCES approval;
CREATE INDEX offer_person ON offer (person);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
