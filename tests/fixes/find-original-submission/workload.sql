\set leaf 4 * random(1, 16000)
\set routed :leaf - 1
with recursive "trail"("input_id", "hops") as (select "public"."parcel_link"."input_id", 1 from "public"."parcel_link" where "public"."parcel_link"."output_id" = cast(:leaf as bigint) union all select "public"."parcel_link"."input_id", ("trail"."hops" + 1) from "public"."parcel_link" join "trail" on "trail"."input_id" = "public"."parcel_link"."output_id") select "public"."parcel"."parcel_id", "public"."parcel"."sender", "trail"."hops" from "trail" join "public"."parcel" on "public"."parcel"."parcel_id" = "trail"."input_id" where "public"."parcel"."stage" = 'intake';
begin;
insert into "public"."parcel" ("stage", "stored_at") values ('deliver', current_timestamp) returning "public"."parcel"."parcel_id" \gset
insert into "public"."parcel_link" ("input_id", "output_id", "linked_at") values (:routed, :parcel_id, current_timestamp);
commit;
