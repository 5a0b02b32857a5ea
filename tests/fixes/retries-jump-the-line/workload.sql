\set t random(0, 1)
\set r random(0, 4)
INSERT INTO "work_units" ("topic","phase","rank","due_at","body") VALUES ('topic' || :t::int,'fresh',:r,now(),'{}') RETURNING "id";
BEGIN;
SELECT * FROM "work_units" WHERE "work_units"."topic" = 'topic' || :t::int AND "work_units"."phase" IN ('fresh','again') AND "work_units"."due_at" <= now() ORDER BY "work_units"."phase" = 'again' DESC,"work_units"."rank","work_units"."due_at","work_units"."id" LIMIT 1 FOR UPDATE SKIP LOCKED \gset u_
UPDATE "work_units" SET "phase"='done',"updated_at"=now() WHERE "id" = :u_id;
COMMIT;
