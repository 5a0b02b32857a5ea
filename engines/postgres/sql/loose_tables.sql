-- Those whose keys do not hold for every row that a query sees: a child table can repeat a key, a
-- foreign key that is NOT VALID can have orphans, and a policy can hide a parent.
SELECT nspname, relname
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
 WHERE (relkind = 'r' AND relhassubclass) OR relrowsecurity
    OR c.oid IN (SELECT conrelid FROM pg_constraint WHERE contype = 'f' AND NOT convalidated)
