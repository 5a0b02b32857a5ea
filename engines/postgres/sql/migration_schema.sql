-- Each of the user's objects, and its definition. The order of a table's columns is left out:
-- no rollback can restore it.
WITH spaces AS (
  SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
), relations AS (
  SELECT c.*, format('%I.%I', nspname, relname) AS name FROM pg_class c JOIN spaces n ON n.oid = relnamespace
   WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
)
SELECT 'schema ' || quote_ident(nspname), '' FROM spaces
UNION ALL
SELECT 'extension ' || extname, extversion FROM pg_extension
UNION ALL
SELECT CASE WHEN relkind IN ('v', 'm') THEN 'view ' ELSE 'table ' END || name,
       concat_ws(' ', CASE relpersistence WHEN 'u' THEN 'UNLOGGED' END, pg_get_viewdef(oid),
                 'PARTITION BY ' || pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid),
                 (SELECT 'WITH (' || string_agg(o, ', ' ORDER BY o) || ')' FROM unnest(reloptions) o),
                 CASE WHEN relrowsecurity THEN 'ROW LEVEL SECURITY' END,
                 CASE WHEN relforcerowsecurity THEN 'FORCED' END,
                 CASE WHEN relreplident NOT IN ('d', 'n') THEN 'REPLICA IDENTITY ' || relreplident::text END)
  FROM relations WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
UNION ALL
SELECT format('column %s.%I', name, attname),
       concat_ws(' ', format_type(atttypid, atttypmod),
                 CASE WHEN attcollation NOT IN (0, 100) THEN 'COLLATE ' || attcollation::regcollation END,
                 CASE WHEN attnotnull THEN 'NOT NULL' END,
                 CASE attgenerated WHEN '' THEN 'DEFAULT ' ELSE 'GENERATED AS ' END || pg_get_expr(adbin, adrelid),
                 CASE attidentity WHEN 'a' THEN 'ALWAYS AS IDENTITY' WHEN 'd' THEN 'BY DEFAULT AS IDENTITY' END)
  FROM relations r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
 WHERE relkind IN ('r', 'p', 'f', 'c')
UNION ALL
SELECT 'index ' || name, pg_get_indexdef(r.oid) || CASE WHEN indisvalid THEN '' ELSE ' INVALID' END
  FROM relations r JOIN pg_index ON indexrelid = r.oid
UNION ALL
SELECT 'sequence ' || name,
       format('%s INCREMENT %s MAXVALUE %s CACHE %s', seqtypid::regtype, seqincrement, seqmax, seqcache)
  FROM relations r JOIN pg_sequence ON seqrelid = r.oid
UNION ALL
SELECT format('constraint %I on %s', conname, name), pg_get_constraintdef(k.oid)
  FROM relations r JOIN pg_constraint k ON conrelid = r.oid
UNION ALL
SELECT format('trigger %I on %s', tgname, name),
       pg_get_triggerdef(t.oid) || CASE tgenabled WHEN 'D' THEN ' DISABLED' ELSE '' END
  FROM relations r JOIN pg_trigger t ON tgrelid = r.oid AND NOT tgisinternal
UNION ALL
SELECT format('rule %I on %s', rulename, name), pg_get_ruledef(w.oid)
  FROM relations r JOIN pg_rewrite w ON ev_class = r.oid AND rulename <> '_RETURN'
UNION ALL
SELECT format('policy %I on %s', polname, name),
       concat_ws(' ', polcmd, pg_get_expr(polqual, r.oid), pg_get_expr(polwithcheck, r.oid))
  FROM relations r JOIN pg_policy ON polrelid = r.oid
UNION ALL
SELECT format('statistics %I on %s', stxname, name), pg_get_statisticsobjdef(s.oid)
  FROM relations r JOIN pg_statistic_ext s ON stxrelid = r.oid
UNION ALL
-- By a digest: the body of a function can hold secrets.
SELECT format('function %I.%I(%s)', nspname, proname, pg_get_function_identity_arguments(p.oid)),
       quote_literal(left(encode(sha256(convert_to(
         regexp_replace(pg_get_functiondef(p.oid), '\s+', ' ', 'g'), 'UTF8')), 'hex'), 12))
  FROM pg_proc p JOIN spaces n ON n.oid = pronamespace
 WHERE prokind IN ('f', 'p') AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')
UNION ALL
SELECT format('type %I.%I', nspname, typname),
       concat_ws(' ', (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
                         FROM pg_enum WHERE enumtypid = t.oid),
                 format_type(nullif(typbasetype, 0), typtypmod),
                 (SELECT string_agg(pg_get_constraintdef(k.oid), ' ' ORDER BY conname)
                    FROM pg_constraint k WHERE contypid = t.oid))
  FROM pg_type t JOIN spaces n ON n.oid = typnamespace WHERE typtype IN ('e', 'd')
