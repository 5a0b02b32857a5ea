\set fan random(1, 50)
SELECT outputs FROM reduce_input WHERE fan_no = :fan;
UPDATE fan_out SET gathered = gathered + 1 WHERE fan_no = :fan;
