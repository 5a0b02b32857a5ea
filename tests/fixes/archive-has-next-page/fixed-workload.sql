\set r random(1, 3)
\set cursor random(70000, 75000)
insert into filed_flow (filed_on,realm_id,title) values (localtimestamp,:r,'flow') returning id \gset
insert into filed_flow_mark (flow_id,mark) values (:id,'cron');
select exists(select 1 from filed_flow ff1_0 where ff1_0.realm_id=:r and not exists(select 1 from filed_flow_mark fm1_0 where fm1_0.flow_id=ff1_0.id and fm1_0.mark='hidden') and ff1_0.id<:cursor) as more;
