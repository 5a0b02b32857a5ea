\set s random(1, 40)
\set t random(0, 2)
insert into "public"."source_revision" ("source_id", "track", "usable", "seen_seq", "manifest") values (:s, :t, true, nextval('seen_seq'), repeat('m', 288)) returning "public"."source_revision"."id";
select "alias_4821"."track", max("alias_4821"."seen_seq"), count(*) from (select "public"."source_revision"."track", "public"."source_revision"."seen_seq" from "public"."source_revision" where ("public"."source_revision"."source_id" = cast(:s as int) and "public"."source_revision"."usable" = true)) as "alias_4821" group by "alias_4821"."track";
