-- The third column tells the store's sessions from the rest. The list itself has whole seconds.
SELECT p.id, p.user,
       p.db <=> database() OR locate(concat(database(), '.'), replace(left(p.info, 4096), '`', '')) > 0,
       p.command, p.state, coalesce(running.ms, 1000 * p.time),
       left(p.info, 4096), running.event
  FROM information_schema.processlist p
  LEFT JOIN (SELECT t.processlist_id AS id, max(s.timer_wait) / 1e9 AS ms, min(s.event_id) AS event
               FROM performance_schema.events_statements_current s
               JOIN performance_schema.threads t USING (thread_id)
              WHERE s.end_event_id IS NULL GROUP BY 1) running ON running.id = p.id
 WHERE p.id <> connection_id() AND p.command <> 'Daemon'
