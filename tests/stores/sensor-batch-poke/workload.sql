\set k random(1,10)
UPDATE sensors SET pokes=pokes+1,state=CASE WHEN id%1000=0 THEN 'seen '||pokes ELSE state END WHERE batch=:k;
