-- The first run of a continue-as-new chain is found by walking some 2,000 links, although each row names its chain.
CREATE TABLE runs(id int PRIMARY KEY,chain int,previous int,input text);
INSERT INTO runs SELECT g,(g-1)/2000,CASE WHEN g%2000<>1 THEN g-1 END,md5(g::text) FROM generate_series(1,40000) g;
CREATE INDEX ON runs(chain,id);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
