\set lane random(0, 2)
\set window_ms 250
START TRANSACTION;
INSERT INTO "durable_call"("laneName", "phase", "throttled", "launchedMs", "procedureName") VALUES ('lane' || :lane, 'LAUNCHED', true, (EXTRACT(epoch FROM now()) * 1000)::bigint, 'callVendor1') RETURNING "id" \gset
SELECT COUNT(1) AS "cnt" FROM "durable_call" "call" WHERE "call"."laneName" = 'lane' || :lane AND "call"."throttled" = true AND "call"."phase" != 'PARKED' AND "call"."launchedMs" > floor(EXTRACT(epoch FROM now()) * 1000 - :window_ms::integer)::bigint;
COMMIT;
UPDATE "durable_call" SET "phase" = 'FINISHED' WHERE "id" IN (:id);
