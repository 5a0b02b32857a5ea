INSERT INTO errand DEFAULT VALUES;
WITH head AS (
  SELECT errand_id FROM errand WHERE standing = 'available' AND channel = 'default'
   ORDER BY wanted_at, errand_id LIMIT 1 FOR UPDATE SKIP LOCKED
)
UPDATE errand SET standing = 'completed' WHERE errand_id IN (SELECT errand_id FROM head);
