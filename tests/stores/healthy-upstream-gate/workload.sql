\set k random(1,1000)
SELECT bool_and(t.done) FROM gates g JOIN tasks t ON t.id=ANY(g.upstream) WHERE g.id=:k;
