\set a random(1, 300)
\set i random(1, 10)
UPDATE agent SET capabilities = (SELECT tools FROM image WHERE id = :i), reported_at = now() WHERE id = :a;
SELECT reported_at FROM agent WHERE id = :a;
