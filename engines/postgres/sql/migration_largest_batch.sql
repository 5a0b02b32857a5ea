-- The most rows that any one transaction since $1 has written.
SELECT max(rows) FROM (SELECT count(*) FROM ONLY {} WHERE age(xmin) BETWEEN 0 AND age($1::xid8::xid)
                        GROUP BY xmin::text) batches (rows)
