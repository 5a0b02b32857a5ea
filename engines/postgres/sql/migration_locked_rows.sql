-- From another session: the rows that an update would have to wait for, and those that a delete would.
SELECT marked - (SELECT count(*) FROM (SELECT FROM ONLY {0} WHERE xmax::text <> '0'
                                          FOR NO KEY UPDATE SKIP LOCKED) free),
       marked - (SELECT count(*) FROM (SELECT FROM ONLY {0} WHERE xmax::text <> '0'
                                          FOR UPDATE SKIP LOCKED) free)
  FROM (SELECT count(*) FROM ONLY {0} WHERE xmax::text <> '0') rows (marked)
