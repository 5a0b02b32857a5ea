DO $batches$
DECLARE
  batch_first {table}.{key}%TYPE;
  batch_last  {table}.{key}%TYPE;
BEGIN
  SELECT {key} INTO batch_first FROM {table} ORDER BY {key} LIMIT 1;
  WHILE batch_first IS NOT NULL LOOP
    SELECT {key} INTO batch_last
      FROM (SELECT {key} FROM {table} WHERE {key} >= batch_first ORDER BY {key} LIMIT {size}) batch
     ORDER BY {key} DESC LIMIT 1;
    {statement}
     WHERE {condition}{alias}.{key} BETWEEN batch_first AND batch_last;
    COMMIT;
    SELECT {key} INTO batch_first FROM {table} WHERE {key} > batch_last ORDER BY {key} LIMIT 1;
  END LOOP;
END $batches$
