\set farm random(1, 40)
BEGIN;
INSERT INTO lineup (farm, place, scene) SELECT :farm::int, coalesce(max(place), 0) + 1, 'scene-new' FROM lineup WHERE farm = :farm::int;
DELETE FROM lineup WHERE job_no = (SELECT job_no FROM lineup WHERE farm = :farm ORDER BY place LIMIT 1 FOR UPDATE) RETURNING place AS vacated, scene \gset
UPDATE lineup SET place = place - 1 WHERE farm = :farm AND place > :vacated;
COMMIT;
