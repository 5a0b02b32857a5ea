\set h random(3, 12)
\set u random(0, 2)
INSERT INTO "Tickets" ("id","handlerName","urgency","stage","input") VALUES (DEFAULT,'handler' || :h::int,:u,'open','{}') RETURNING "id";
SELECT "Ticket"."id", "Ticket"."handlerName", "Ticket"."input" FROM "Tickets" AS "Ticket" INNER JOIN "Handlers" AS "handler" ON "Ticket"."handlerName" = "handler"."name" AND "handler"."freeSlots" > 0 WHERE "Ticket"."stage" = 'open' ORDER BY "Ticket"."urgency" DESC, "Ticket"."id" ASC LIMIT 1 \gset
UPDATE "Tickets" SET "stage"='taken',"updatedAt"=now() WHERE "id" = :id AND "stage" = 'open';
DELETE FROM "Tickets" WHERE "id" = :id;
