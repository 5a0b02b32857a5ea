SELECT rule, 'Statements inside functions, triggers and foreign keys were not counted. ' ||
             'That needs pg_stat_statements.track = all, which only a superuser can set.'
  FROM unnest(ARRAY['missing-index', 'unindexed-foreign-key']) rule
 WHERE current_setting('pg_stat_statements.track') <> 'all'
