\set k random(100,10000000)
SELECT host FROM slices WHERE :k BETWEEN lo AND hi;
