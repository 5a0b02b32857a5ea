-- A lock's holder is the blocker that is not itself waiting, where there is one.
WITH sessions AS MATERIALIZED (
  SELECT * FROM pg_stat_get_activity(NULL)
   WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
     AND backend_type = 'client backend' AND state <> 'idle' AND query !~ '/\* headroom \*/')
SELECT concat(s.pid, ' ', s.xact_start), coalesce(s.wait_event_type, 'CPU'),
       coalesce(s.wait_event, 'CPU'), s.application_name, s.query,
       extract(epoch FROM clock_timestamp() - s.xact_start) * 1000,
       greatest(age(s.backend_xmin), age(s.backend_xid)),
       holder.query, holder.state <> 'active'
  FROM sessions s
  LEFT JOIN LATERAL (
    SELECT h.query, h.state FROM sessions h
     WHERE h.pid = ANY (CASE WHEN s.wait_event_type = 'Lock'
                             THEN (SELECT pg_blocking_pids(s.pid)) END)
     ORDER BY h.wait_event_type IS NOT DISTINCT FROM 'Lock' LIMIT 1) holder ON true
