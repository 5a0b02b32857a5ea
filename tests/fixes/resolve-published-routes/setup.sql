-- A function looks routes up by folder and leaf joined with a dot, which the two-column key cannot serve.
CREATE TABLE published_route (
  folder text NOT NULL, leaf text NOT NULL, precedence integer NOT NULL, build_ref uuid NOT NULL,
  valid_until timestamptz NOT NULL, PRIMARY KEY (folder, leaf));
INSERT INTO published_route
SELECT 'ci.repo' || g / 100 || '.nightly', 'target' || g % 100, 0, md5(g::text)::uuid,
       CASE WHEN g % 19 = 0 THEN timestamptz '2020-01-01+00' ELSE timestamptz '2099-01-01+00' END
FROM generate_series(0, 69999) g;
CREATE FUNCTION resolve_routes(wanted_in text[], page_size_in integer) RETURNS SETOF published_route
LANGUAGE plpgsql STABLE AS $$
begin
  return query
    select r.* from published_route r
    where r.folder || '.' || r.leaf = any (wanted_in)
      and r.valid_until > now()
    order by r.build_ref
    limit page_size_in;
end $$;
CREATE FUNCTION publish_route(folder_in text, leaf_in text, build_in uuid) RETURNS void
LANGUAGE plpgsql AS $$
begin
  insert into published_route as r values (folder_in, leaf_in, 1, build_in, now() + interval '1 year')
  on conflict (folder, leaf) do update
    set precedence = r.precedence + 1, build_ref = excluded.build_ref, valid_until = excluded.valid_until;
end $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
