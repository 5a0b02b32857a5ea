\set step random(1, 300)
\set slot random(1, 20)
\set try random(1, 3)
\set luck random(0, 99)
\set seconds random(5, 300)
\set report random(1, 200)
UPDATE step_result SET passed = :luck::int >= step_id % 23, seconds = :seconds WHERE step_id = :step AND build_slot = :slot AND try_no = :try;
\if :report = 1
SELECT step_id, count(*) FILTER (WHERE mixed) AS flaky_builds, sum(seconds) FILTER (WHERE mixed)::float8 / sum(seconds) AS share_of_time
  FROM (SELECT step_id, bool_or(passed) AND NOT bool_and(passed) AS mixed, sum(seconds) AS seconds FROM step_result GROUP BY step_id, build_slot) b
 GROUP BY step_id ORDER BY 2 DESC, 1 LIMIT 10;
\endif
