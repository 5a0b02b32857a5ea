\set k random(1,5)
SELECT high_water(:k);
