\set case_no random(1, 25000)
\set subject 4500000000 + :case_no
begin;
select cr1_0.case_no,cr1_0.closed_on,cr1_0.lock_rev,cr1_0.model_ref from case_record cr1_0 where cr1_0.case_no=:case_no;
update case_record set closed_on=localtimestamp,lock_rev=(lock_rev+1) where case_no=:case_no;
insert into trail_item (actor,logged_on,purge_on,subject_ref,subject_sort,verb) values ('engine',localtimestamp,null,:subject,'CASE','CLOSE');
update trail_item ti1_0 set purge_on=(localtimestamp+(30)*interval '1 day') where ti1_0.subject_ref=:subject and ti1_0.subject_sort in ('CASE') and ti1_0.purge_on is null;
commit;
