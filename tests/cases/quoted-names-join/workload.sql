\set from_id random(1000, 30000)
-- A page of failed jobs, each with the reason that it failed.
SELECT page."Id", page."Invocation", t."Reason"
  FROM (SELECT "Id", "Invocation" FROM "JobStore"."Job"
         WHERE "StateName" = 'Failed' AND "Id" < :from_id ORDER BY "Id" DESC LIMIT 10) page
  JOIN "JobStore"."Transition" t ON t."JobId" = page."Id" AND t."Into" = 'Failed'
 ORDER BY page."Id" DESC;
-- Meanwhile another job runs.
INSERT INTO "JobStore"."Job" ("StateName") VALUES ('Succeeded') RETURNING "Id" AS added \gset
INSERT INTO "JobStore"."Transition" ("JobId", "Into")
VALUES (:added, 'Enqueued'), (:added, 'Processing'), (:added, 'Succeeded');
