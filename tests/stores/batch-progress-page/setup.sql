-- A view totals the items of every batch before it is joined to the five batches asked for, because the filter cannot pass through its GROUP BY.
CREATE TABLE batch (batch_no int PRIMARY KEY, owner_no int NOT NULL, title text NOT NULL);
CREATE TABLE batch_item (
  batch_no int NOT NULL REFERENCES batch, item_no int NOT NULL, finished boolean NOT NULL, tries int NOT NULL DEFAULT 0,
  PRIMARY KEY (batch_no, item_no)) WITH (fillfactor = 85);
INSERT INTO batch SELECT n, n % 1000, 'import ' || n FROM generate_series(1, 5000) n;
INSERT INTO batch_item SELECT b, i, (b + i) % 3 = 0 FROM generate_series(1, 5000) b, generate_series(1, 16) i ORDER BY 1, 2;
CREATE INDEX batch_by_owner ON batch (owner_no);
CREATE VIEW batch_progress AS
SELECT b.batch_no, b.owner_no, b.title, t.items, t.finished, t.tries
  FROM batch b LEFT JOIN (
    SELECT batch_no, count(*) AS items, count(*) FILTER (WHERE finished) AS finished, sum(tries) AS tries
      FROM batch_item GROUP BY batch_no) t USING (batch_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
