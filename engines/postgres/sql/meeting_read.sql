-- $1 topic, $2 ranks. For each: its note, and whether it has posted once and given up its seat.
SELECT note,
       EXISTS (SELECT FROM notes earlier WHERE earlier.rank = seat)
       AND seat NOT IN (SELECT objid::bigint FROM pg_locks JOIN pg_database d ON d.oid = database
                         WHERE locktype = 'advisory' AND datname = current_database())
  FROM generate_series(0, $2::int - 1) seat
  LEFT JOIN notes ON topic = $1 AND rank = seat
 ORDER BY seat
