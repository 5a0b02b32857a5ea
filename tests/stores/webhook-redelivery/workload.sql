\set k random(1,2000)
UPDATE deliveries SET attempts=attempts+1 WHERE id=:k RETURNING due;
