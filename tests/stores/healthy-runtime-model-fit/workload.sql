\set k random(1,15000)
\set r random(1,200)
UPDATE samples SET seconds=input_mb*2+random() WHERE id=:k;
\if :r = 1
SELECT regr_slope(seconds,input_mb),regr_intercept(seconds,input_mb),regr_r2(seconds,input_mb) FROM samples;
\endif
