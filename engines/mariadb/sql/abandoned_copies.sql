-- Those with our mark, whose run holds no lock and has no session in any of its copies.
SELECT schema_name FROM information_schema.schemata
 WHERE schema_name REGEXP '^headroom_[0-9a-f]{12}_[0-9]+$'
   AND schema_comment = concat($1, schema_name)
   AND is_free_lock(left(schema_name, 22))
   AND NOT EXISTS (SELECT 1 FROM information_schema.processlist WHERE left(db, 22) = left(schema_name, 22))
