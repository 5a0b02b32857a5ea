-- The view escapes each quote and backslash, and names the character set of each string.
SELECT t.table_name,
       regexp_replace(regexp_replace(c.check_clause, '\\\\(.)', '$1'), '\\b_[a-z0-9]+''', '''')
  FROM information_schema.table_constraints t
  JOIN information_schema.check_constraints c USING (constraint_schema, constraint_name)
 WHERE t.table_schema = database() AND t.constraint_type = 'CHECK' AND t.enforced = 'YES'
