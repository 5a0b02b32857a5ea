-- The limits that other sessions start with, in milliseconds: their role's, or else the database's
-- or the server's.
WITH stored AS (
  SELECT setrole, setdatabase, option_name AS name, option_value AS value
    FROM pg_db_role_setting, pg_options_to_table(setconfig)
   WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database())))
SELECT CASE WHEN value ~ '^[0-9.]+$' THEN value::float8 ELSE extract(epoch FROM value::interval) * 1000 END
  FROM pg_settings s,
       LATERAL (SELECT coalesce(
         (SELECT value FROM stored
           WHERE name = s.name
             AND (setrole = 0 OR setrole IN (SELECT usesysid FROM pg_stat_activity
                                              WHERE datname = current_database() AND pid <> pg_backend_pid()))
           ORDER BY setrole = 0, setdatabase = 0 LIMIT 1),
         CASE WHEN EXISTS (SELECT FROM stored WHERE name = s.name
                              AND setrole = (SELECT oid FROM pg_roles WHERE rolname = session_user))
              THEN '0' ELSE reset_val END)) limits (value)
 WHERE name IN ('statement_timeout', 'lock_timeout') ORDER BY name DESC
