\set line random(0, 8)
insert into work_item (step, line, rank, wake_at) values ('postponed', 'line' || :line, 1, now()) returning item_no as item \gset
select wake_due_items(now(), 100);
update work_item set step = 'finished' where item_no = :item;
