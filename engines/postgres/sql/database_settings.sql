-- Statements that give database $2 the settings of $1, which CREATE DATABASE does not copy.
-- A list of names is stored with its quotes, and must not be quoted again.
SELECT format('ALTER DATABASE %I SET %s = %s', $2::text, option_name,
              CASE WHEN option_name IN ('search_path', 'temp_tablespaces') AND option_value <> '""'
                   THEN option_value ELSE quote_literal(option_value) END)
  FROM pg_db_role_setting, pg_options_to_table(setconfig)
 WHERE setrole = 0 AND setdatabase = (SELECT oid FROM pg_database WHERE datname = $1::text)
