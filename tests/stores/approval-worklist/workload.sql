\set person random(1, 4000)
\set approval random(1, 32000)
SELECT count(*) FROM approval WHERE assignee = :person;
SELECT count(*) FROM offer WHERE person = :person;
SELECT DISTINCT a.approval_no, a.subject FROM approval a LEFT JOIN offer o USING (approval_no)
 WHERE a.assignee = :person OR (a.assignee IS NULL AND o.person = :person) ORDER BY a.approval_no;
UPDATE approval SET opened_count = opened_count + 1 WHERE approval_no = :approval;
