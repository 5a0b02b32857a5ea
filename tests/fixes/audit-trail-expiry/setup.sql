-- History cleanup marks the audit rows of a finished case by a subject column that has no index, so each update scans the audit table.
create table case_record (case_no bigint primary key, model_ref varchar(64) not null, closed_on timestamp(6), lock_rev integer not null);
create table trail_item (item_no bigserial primary key, subject_ref varchar(64) not null, subject_sort varchar(20) not null, verb varchar(20) not null, actor varchar(40), logged_on timestamp(6) not null, purge_on timestamp(6));
insert into case_record select g, 'model-' || g % 25, null, 0 from generate_series(1, 25000) g;
insert into trail_item (subject_ref, subject_sort, verb, actor, logged_on)
select (4500000000 + 1 + g % 25000)::text, case when g % 7 = 0 then 'DECISION' else 'CASE' end, (array['OPEN','ASSIGN','EDIT'])[1 + g % 3], 'user' || g % 200, timestamp '2024-01-01' + g * interval '30 seconds' from generate_series(1, 100000) g;
create index ix_trail_purge on trail_item (purge_on);
create index ix_trail_actor on trail_item (actor);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
