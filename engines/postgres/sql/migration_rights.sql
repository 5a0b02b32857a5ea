-- For each of the user's objects, what some role may rely on: its owner, each grant, and its row
-- security with all its policies.
WITH objects (name, owner, acl, security) AS (
  SELECT oid::regclass::text, relowner,
         coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))
         || ARRAY(SELECT unnest(attacl) FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped),
         CASE WHEN relrowsecurity THEN concat_ws(' ', relforcerowsecurity, (
           SELECT string_agg(concat_ws(' ', polcmd, polpermissive, polroles, pg_get_expr(polqual, c.oid),
                                       pg_get_expr(polwithcheck, c.oid)), ' ' ORDER BY polname)
             FROM pg_policy WHERE polrelid = c.oid)) END
    FROM pg_class c WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'S')
  UNION ALL
  SELECT oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner)), nullif(prosecdef, false)::text
    FROM pg_proc WHERE oid >= 16384
  UNION ALL
  SELECT 'the schema ' || quote_ident(nspname), nspowner, coalesce(nspacl, acldefault('n', nspowner)), NULL
    FROM pg_namespace WHERE nspname !~ '^pg_'
)
SELECT name, concat_ws(' ', 'owner', owner, security) FROM objects
UNION ALL
SELECT name, concat_ws(' ', grantee, privilege_type) FROM objects, aclexplode(nullif(acl, '{}'))
