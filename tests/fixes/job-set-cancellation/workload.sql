\set owner random(0, 34)
\set pool 100 + :owner
\set bundle 500 + :owner
\set a :owner + 35 * random(1, 3900)
\set b :a + 35
\set c :a + 70
\set d :a + 105
\set e :a + 140
\set f :a + 175
insert into "public"."pod_request" ("owner_id", "pool_id", "bundle_id", "spec") values (:owner, :pool, :bundle, 'cpu=1') returning "public"."pod_request"."request_id";
update "public"."pod_request" set "halt_wanted" = true where ("public"."pod_request"."owner_id" = :owner and "public"."pod_request"."pool_id" = :pool and "public"."pod_request"."bundle_id" = :bundle and "public"."pod_request"."request_id" in (:a, :b, :c, :d, :e, :f) and "public"."pod_request"."over" = false);
