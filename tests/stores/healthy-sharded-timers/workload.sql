\set workflow random(1, 8000)
\set timer random(1, 12)
SELECT timer_no, label, fires_at, turn FROM timer_order WHERE workflow_no = :workflow AND label ILIKE '%retry%' ORDER BY turn;
UPDATE timer SET fires_at = fires_at + interval '30 seconds' WHERE workflow_no = :workflow AND timer_no = :timer;
