\set book random(1, 200)
\set callee random(201, 231)
begin;
insert into launch (runbook_id, operator, begun) values (:book, 'timer', localtimestamp) returning id \gset
insert into nested_call (launch_id, callee_id, node_name, outcome) values (:id, :callee, 'node-4', 'ok');
update launch set version=version+1, outcome='ok', ended=localtimestamp where id=:id and version=0;
commit;
select this_.id as id1_7_0_, this_.operator as operator2_7_0_, this_.outcome as outcome3_7_0_, this_.begun as begun4_7_0_, (select count(nc1_.id) from nested_call nc1_ where nc1_.launch_id=this_.id) as formula1_0_ from launch this_ where (this_.runbook_id=:book and this_.ended is not null) order by this_.begun desc limit 10;
