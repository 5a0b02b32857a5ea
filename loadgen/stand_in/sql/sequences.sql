-- Each sequence that feeds a column goes on after that column's rows.
SELECT DISTINCT format('SELECT setval(%L, greatest(max(%I), (SELECT last_value FROM %s))) FROM %s',
                       sequence::regclass, attname, sequence::regclass, owner::regclass)
  FROM (SELECT objid, refobjid, refobjsubid FROM pg_depend
         WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
        UNION ALL
        SELECT refobjid, adrelid, adnum FROM pg_attrdef d
          JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid) feeds (sequence, owner, place)
  JOIN pg_sequence ON seqrelid = sequence
  JOIN pg_attribute ON (attrelid, attnum) = (owner, place) AND atttypid IN (20, 21, 23)
