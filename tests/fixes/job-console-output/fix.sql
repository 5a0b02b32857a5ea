CREATE INDEX "IX_StreamEntries_Stream_Id" ON backstage."StreamEntries" ("Stream", "Id");
