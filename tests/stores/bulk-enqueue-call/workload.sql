\set c random(1, 100)
SELECT min(n) AS lo, max(n) AS hi FROM campaign c, enqueue_many(c.specs) n WHERE c.campaign_no = :c \gset
DELETE FROM outbox WHERE job_no BETWEEN :lo AND :hi RETURNING handler, args;
