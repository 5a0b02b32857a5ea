\set l random(1, 12)
\set g random(1, 30)
\set m random(1, 900)
\set asked random(1, 100000)
INSERT INTO submission (level_id, group_id, minutes)
SELECT :l, group_id, :m FROM node_group WHERE title = 'group-' || :g AND accepting;
SELECT s.minutes, l.title, g.title
  FROM submission s JOIN service_level l USING (level_id) JOIN node_group g USING (group_id)
 WHERE s.submission_id = :asked;
