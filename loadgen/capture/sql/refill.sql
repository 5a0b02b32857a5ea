-- The INSERT that adds $2 rows like the JSON in $1, with keys and times of their own. With this
-- query's $2, only the columns that must be given are taken from that row. A copy's times all move
-- back by the same part of a second, since jobs do not tie in time.
WITH keyed AS (SELECT indkey[indnkeyatts - 1] AS place FROM pg_index
                WHERE indrelid = $1::regclass AND indisunique AND indpred IS NULL)
SELECT format('INSERT /* headroom */ INTO %1$s (%2$s) SELECT %3$s FROM jsonb_populate_record(NULL::%1$s, $1), '
              '(SELECT generate_series(1, $2), random() * interval ''1 s'') headroom (headroom_copy, headroom_shift) '
              'ON CONFLICT DO NOTHING',
              $1::regclass, string_agg(quote_ident(attname), ', '),
              string_agg(CASE WHEN atttypid IN ('timestamp'::regtype, 'timestamptz'::regtype)
                              THEN format('%I - headroom_shift', attname)
                              WHEN attnum NOT IN (TABLE keyed) THEN quote_ident(attname)
                              WHEN NOT attnotnull THEN 'NULL'
                              WHEN atttypid IN (20, 21, 23)
                              THEN format('(SELECT max(%I) FROM %s) + headroom_copy', attname, $1::regclass)
                              ELSE format('md5(random()::text)::%s', format_type(atttypid, atttypmod)) END, ', '))
  FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
 WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attidentity = ''
   AND coalesce(pg_get_expr(adbin, adrelid), '') !~* 'nextval|uuid|now\(|timestamp\(|current_|localtime'
   AND (NOT $2 OR attnotnull AND adbin IS NULL)
