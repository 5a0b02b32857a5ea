-- Those with our mark $1, whose run holds no lock and has no session in any of its copies.
SELECT datname FROM pg_database d, left(datname, 22) prefix
 WHERE datname ~ '^headroom_[0-9a-f]{12}_[0-9]+$'
   AND shobj_description(d.oid, 'pg_database') = $1 || datname
   AND pg_has_role(datdba, 'USAGE')
   AND NOT EXISTS (SELECT FROM pg_locks
                    WHERE locktype = 'advisory' AND objsubid = 1
                      AND prefix = 'headroom_' || lpad(to_hex(classid::bigint << 32 | objid::bigint), 12, '0') || '_')
   AND NOT EXISTS (SELECT FROM pg_stat_activity a
                    WHERE starts_with(a.datname, prefix) AND a.usesysid IS NOT NULL)
 ORDER BY 1
