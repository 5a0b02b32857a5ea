\set job random(1, 8000)
select s1_0.phase_run_id,s1_0.phase_name,s1_0.items_done,a1_0.attempt_id,a1_0.outcome from import_attempt a1_0,phase_run s1_0 where s1_0.attempt_id=a1_0.attempt_id and s1_0.phase_name='load' and a1_0.import_id=:job order by s1_0.begun desc,s1_0.phase_run_id desc;
begin;
insert into import_attempt (import_id,outcome,begun) values (:job,'OPEN',localtimestamp) returning attempt_id \gset
insert into phase_run (attempt_id,phase_name,items_done,begun) values (:attempt_id,'load',100,localtimestamp);
update import_attempt set outcome='DONE' where attempt_id=:attempt_id;
commit;
