CREATE INDEX chore_claim ON chores.chore (rank DESC, "addedAt", id) WHERE phase < 'taken';
