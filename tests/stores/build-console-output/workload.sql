\set b random(1, 60)
\set n random(1, 1000000)
SELECT phase FROM build WHERE build_no = :b;
UPDATE build_console SET output = output || chr(10) || 'linked unit ' || :n::int WHERE build_no = :b;
UPDATE build SET beat_at = now() WHERE build_no = :b;
