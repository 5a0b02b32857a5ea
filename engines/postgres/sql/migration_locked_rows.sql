-- From another session: the rows that a writer would have to wait for.
SELECT (SELECT count(*) FROM ONLY {0} WHERE xmax::text <> '0')
     - (SELECT count(*) FROM (SELECT FROM ONLY {0} WHERE xmax::text <> '0'
                                 FOR NO KEY UPDATE SKIP LOCKED) free)
