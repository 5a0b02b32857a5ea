\set k random(1,60)
SELECT n,event FROM history WHERE run=:k ORDER BY n;
