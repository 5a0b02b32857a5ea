\set node random(1, 4)
\set horizon 4102444800000000
\set grace 1717100000000
BEGIN;
select ac1_0.alarm_no as due_no,ac1_0.rings_at_ms as due_ms,ac1_0.alarm_group as due_group from alarm_clock ac1_0 where ac1_0.cluster_name='billing' and ac1_0.phase='ARMED' and ac1_0.rings_at_ms<=:horizon and (ac1_0.late_policy=-1 or ac1_0.late_policy<>-1 and ac1_0.rings_at_ms>=:grace) order by ac1_0.rings_at_ms,ac1_0.weight desc fetch first 1 rows only \gset
insert into alarm_ring (alarm_no,node_name,rang_at) values (:due_no,('node-'||:node),localtimestamp);
update alarm_clock set rings_at_ms=(rings_at_ms+259200000),lock_version=(lock_version+1) where cluster_name='billing' and alarm_no=:due_no;
COMMIT;
