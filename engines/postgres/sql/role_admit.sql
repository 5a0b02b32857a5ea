-- Migrations run as our own user here. So a role that owns the store joins that user, to own what
-- they make, and the default privileges of other roles hold for that user too. Joining a superuser
-- does not make one.
DO $$
DECLARE
  login  text := current_setting('headroom.first');
  logins text := current_setting('headroom.fourth');
  step   text;
  stored oid[] := ARRAY(SELECT oid FROM pg_class c WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v')
                           AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e'));
BEGIN
  FOR step IN SELECT format('CREATE ROLE %I', name) FROM unnest(ARRAY[login, logins]) name
               WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) LOOP
    EXECUTE step;
  END LOOP;
  EXECUTE format('ALTER ROLE %I LOGIN CONNECTION LIMIT -1 VALID UNTIL ''infinity'' PASSWORD %L',
                 login, current_setting('headroom.second'));
  EXECUTE format('GRANT %I TO %I', logins, login);

  IF current_setting('headroom.third') = 'owner' THEN
    FOR step IN SELECT format('GRANT %I TO %I', rolname, login) FROM pg_roles
                 WHERE rolname !~ '^pg_' AND rolname <> login
                   AND (rolname = current_user OR oid IN (
                         SELECT relowner FROM pg_class UNION SELECT proowner FROM pg_proc
                         UNION SELECT nspowner FROM pg_namespace)) LOOP
      EXECUTE step;
    END LOOP;
  ELSIF EXISTS (SELECT FROM pg_class WHERE oid = ANY (stored) AND pg_has_role(login, relowner, 'USAGE')) THEN
    EXECUTE format('GRANT %I TO %I', current_user, login);
  ELSIF NOT EXISTS (SELECT FROM unnest(stored) one
                     WHERE has_any_column_privilege(login, one, 'SELECT, INSERT, UPDATE'))
    AND NOT EXISTS (SELECT FROM pg_proc, aclexplode(proacl) WHERE pg_get_userbyid(grantee) = login) THEN
    FOR step IN SELECT format('GRANT ALL ON %s %I TO %I', objects, nspname, login)
                  FROM pg_namespace, unnest(ARRAY['SCHEMA', 'ALL TABLES IN SCHEMA', 'ALL SEQUENCES IN SCHEMA']) objects
                 WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
                UNION ALL
                SELECT format('ALTER DEFAULT PRIVILEGES GRANT ALL ON %s TO %I', objects, login)
                  FROM unnest(ARRAY['SCHEMAS', 'TABLES', 'SEQUENCES']) objects LOOP
      EXECUTE step;
    END LOOP;
  END IF;

  FOR step IN SELECT format('ALTER DEFAULT PRIVILEGES %s GRANT %s ON %s TO %s',
                            'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace, privilege_type,
                            CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES'
                                 WHEN 'f' THEN 'FUNCTIONS' WHEN 'T' THEN 'TYPES' ELSE 'SCHEMAS' END,
                            coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
                FROM pg_default_acl, aclexplode(defaclacl)
               WHERE pg_get_userbyid(defaclrole) <> current_user LOOP
    EXECUTE step;
  END LOOP;
END $$
