-- Whether the store has a function of its own, in which statements could run.
SELECT EXISTS (SELECT FROM pg_proc
                WHERE oid >= 16384 AND prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql'))
                  AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e'))
