\set h random(3, 12)
\set u random(0, 2)
INSERT INTO "Tickets" ("id","handlerName","urgency","stage","input") VALUES (DEFAULT,'handler' || :h::int,:u,'open','{}') RETURNING "id";
SELECT "Ticket"."id", "Ticket"."handlerName", "Ticket"."input" FROM "Handlers" AS "handler" CROSS JOIN LATERAL (SELECT t."id", t."handlerName", t."input", t."urgency" FROM "Tickets" AS t WHERE t."handlerName" = "handler"."name" AND t."stage" = 'open' ORDER BY t."urgency" DESC, t."id" ASC LIMIT 1) AS "Ticket" WHERE "handler"."freeSlots" > 0 ORDER BY "Ticket"."urgency" DESC, "Ticket"."id" ASC LIMIT 1 \gset
UPDATE "Tickets" SET "stage"='taken',"updatedAt"=now() WHERE "id" = :id AND "stage" = 'open';
DELETE FROM "Tickets" WHERE "id" = :id;
