\set s random(0, 5)
\set j random(1, 60000)
SELECT note FROM transfer WHERE id = :j;
SELECT id, note FROM transfer WHERE args @> jsonb_build_object('from', 'vault-' || :s::int, 'to', 'site-' || :s::int);
