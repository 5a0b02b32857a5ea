\set hour random(2200, 2320)
\set work random(140001, 900000)
INSERT INTO "work_attempts" ("work_id", "worker_class", "lane", "planned_for") VALUES (:work, 'MailJob', 'lane_1', LOCALTIMESTAMP) RETURNING "id" \gset
UPDATE "work_attempts" SET "elapsed" = 'PT1.2S' WHERE "work_attempts"."id" = :id;
SELECT SUM("work_attempts"."elapsed") AS "sum_elapsed", date_trunc('hour', planned_for) AS "date_trunc_hour_planned_for", "work_attempts"."worker_class" AS "work_attempts_worker_class" FROM "work_attempts" WHERE "work_attempts"."planned_for" BETWEEN TIMESTAMP '2024-01-01' + make_interval(hours => :hour) AND TIMESTAMP '2024-01-01' + make_interval(hours => :hour::integer + 4) AND "work_attempts"."elapsed" IS NOT NULL GROUP BY date_trunc('hour', planned_for), "work_attempts"."worker_class" /*action='show',controller='charts'*/;
