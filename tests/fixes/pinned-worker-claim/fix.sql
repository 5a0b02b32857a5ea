CREATE INDEX index_chores_for_channel_pickup ON chores (channel, urgency, created_at) WHERE closed_at IS NULL;
