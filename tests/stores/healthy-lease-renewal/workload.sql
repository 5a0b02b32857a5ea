\set k random(1,100)
SELECT renew(:k);
