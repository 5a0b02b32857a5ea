\set repo random(0, 699)
\set other random(0, 699)
\set target random(0, 99)
select publish_route('ci.repo' || :repo || '.nightly', 'target' || :target, gen_random_uuid());
select * from resolve_routes(array['ci.repo' || :repo || '.nightly.target' || :target, 'ci.repo' || :other || '.nightly.target7'], 100);
