\set l random(1, 59)
INSERT INTO "errands" ("lane_id","state","tries","added_at") VALUES (:l,'ready',0,now()) RETURNING "id" \gset
UPDATE "errands" AS e0 SET "state" = 'done', "tries" = e0."tries" + 1 WHERE (e0."id" = :id);
UPDATE "lanes" AS l0 SET "beat_at" = now() WHERE (l0."id" = :l);
SELECT l0."label", l0."beat_at",
  (SELECT count(*) FROM "errands" AS se0 WHERE (se0."lane_id" = l0."id") AND (se0."state" = 'ready')),
  CASE WHEN l0."halted" THEN (SELECT count(*) FILTER (WHERE se0."state" = 'dead') FROM "errands" AS se0 WHERE (se0."lane_id" = l0."id")) END,
  CASE WHEN l0."halted" THEN (SELECT avg(se0."tries")::float FROM "errands" AS se0 WHERE (se0."lane_id" = l0."id")) END
FROM "lanes" AS l0 ORDER BY l0."id";
