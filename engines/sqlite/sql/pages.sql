-- $1 a table or an index, $2 the most pages to read.
-- Pages, bytes, cells on leaves, cells elsewhere, and the share of the leaves that is in use.
SELECT count(*), sum(pgsize), sum(ncell) FILTER (WHERE pagetype = 'leaf'),
       sum(ncell) FILTER (WHERE pagetype = 'internal'),
       1 - total(unused) FILTER (WHERE pagetype = 'leaf') / sum(pgsize) FILTER (WHERE pagetype = 'leaf')
  FROM (SELECT pagetype, ncell, unused, pgsize FROM dbstat WHERE name = $1 LIMIT $2)
