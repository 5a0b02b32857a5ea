\set k random(1,50)
UPDATE dispatchers SET block_end=reserve(10000) WHERE id=:k RETURNING block_end;
