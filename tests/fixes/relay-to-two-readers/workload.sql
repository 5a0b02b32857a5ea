\set run random(20000, 900000)
insert into "relay" ("channel", "subject", "body") values (cast('RUN' as "channel_kind"), ('run-' || :run), cast('{"seq": 0}' as jsonb)), (cast('LOG_LINE' as "channel_kind"), ('run-' || :run), cast('{"seq": 1}' as jsonb));
BEGIN;
select "relay"."position" as "run_at", "relay"."body" from "relay" where ("relay"."channel" = cast('RUN' as "channel_kind") and "relay"."seen_by_driver" = false) order by "relay"."position" asc fetch next 1 rows only for update skip locked \gset
update "relay" set "seen_by_driver" = true, "touched" = current_timestamp where "relay"."position" in (:run_at);
COMMIT;
BEGIN;
select "relay"."position" as "log_at", "relay"."body" from "relay" where ("relay"."channel" = cast('LOG_LINE' as "channel_kind") and "relay"."seen_by_archiver" = false) order by "relay"."position" asc fetch next 1 rows only for update skip locked \gset
update "relay" set "seen_by_archiver" = true, "touched" = current_timestamp where "relay"."position" in (:log_at);
COMMIT;
