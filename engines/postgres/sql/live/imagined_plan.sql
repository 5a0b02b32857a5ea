-- A prepared statement and HypoPG's indexes outlast a transaction, so the block catches every error
-- and takes them away. Values pass through settings, so that none can end the block's quotes.
SELECT set_config('headroom.statement', @statement@, true), set_config('headroom.hypopg', @hypopg@, true),
       set_config('headroom.indexes', ARRAY[@indexes@]::text, true),
       set_config('plan_cache_mode', 'force_generic_plan', true),
       set_config('standard_conforming_strings', 'on', true);
DO /* headroom */ $$
DECLARE
  hypopg text := current_setting('headroom.hypopg');
  plan json;
  nulls text;
  names text[] := '{}';
  costs text[] := '{}';
  code text := '';
BEGIN
  BEGIN
    FOR turn IN 1..2 LOOP
      IF turn = 2 THEN
        EXECUTE 'SELECT /* headroom */ array_agg(indexrelid) FROM unnest($1) one, ' || hypopg || '.hypopg_create_index(one)'
           INTO names USING current_setting('headroom.indexes')::text[];
      END IF;
      EXECUTE 'PREPARE /* headroom */ headroom_plan AS ' || current_setting('headroom.statement');
      SELECT /* headroom */ '(' || string_agg('NULL', ',') || ')' INTO nulls
        FROM pg_prepared_statements, unnest(parameter_types) WHERE name = 'headroom_plan';
      EXECUTE 'EXPLAIN /* headroom */ (FORMAT JSON) EXECUTE headroom_plan' || coalesce(nulls, '') INTO plan;
      DEALLOCATE /* headroom */ headroom_plan;
      costs := costs || (plan -> 0 -> 'Plan' ->> 'Total Cost');
    END LOOP;
  EXCEPTION WHEN OTHERS OR query_canceled THEN
    code := SQLSTATE;
  END;
  PERFORM /* headroom */ FROM pg_prepared_statements WHERE name = 'headroom_plan';
  IF FOUND THEN DEALLOCATE /* headroom */ headroom_plan; END IF;
  EXECUTE 'SELECT /* headroom */ ' || hypopg || '.hypopg_reset()';
  PERFORM /* headroom */ set_config('headroom.opinion', (ARRAY[code, bool_and(strpos(plan::text, '"<' || one || '>') > 0)::text] || costs)::text, true)
     FROM unnest(names) one;
END $$;
SELECT /* headroom */ opinion[1], opinion[2]::bool, opinion[3], opinion[4]
  FROM CAST(current_setting('headroom.opinion') AS text[]) opinion
