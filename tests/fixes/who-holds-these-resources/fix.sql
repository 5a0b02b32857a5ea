CREATE INDEX "dispatch_chore_open_resources" ON "dispatch_chore" USING gin ("held_resources") WITH (fastupdate = off)
  WHERE "stage" IN ('pending', 'active', 'aborting');
