\set team random(0, 29)
\set secs random(60, 7200)
INSERT INTO "bookings" ("team", "stage", "began_epoch", "command") VALUES ('team' || :team, 'running', 1710000000, './simulate') RETURNING "bookings"."id" \gset
INSERT INTO "booked_hosts" ("booking_id", "host_no", "cores") VALUES (:id, 1, 8), (:id, 2, 8);
UPDATE "bookings" SET "stage" = 'ended', "ended_epoch" = ("bookings"."began_epoch" + :secs) WHERE ("bookings"."id" = :id);
BEGIN;
SELECT "bookings"."id", "bookings"."team", ("bookings"."ended_epoch" - "bookings"."began_epoch"), sum("booked_hosts"."cores") FROM ("bookings" INNER JOIN "booked_hosts" ON ("booked_hosts"."booking_id" = "bookings"."id")) WHERE ((("bookings"."charged" = 'N') AND (("bookings"."stage" = 'ended') OR ("bookings"."stage" = 'crashed'))) AND ("bookings"."ended_epoch" >= "bookings"."began_epoch")) GROUP BY "bookings"."id";
UPDATE "team_ledger" SET "core_seconds" = ("team_ledger"."core_seconds" + 16 * :secs) WHERE ("team_ledger"."team" = 'team' || :team);
UPDATE "bookings" SET "charged" = 'Y' WHERE ("bookings"."id" = :id);
COMMIT;
