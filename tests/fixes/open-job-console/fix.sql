CREATE INDEX "IX_ConsoleLines_StreamKey_Id" ON "ConsoleLines" ("StreamKey", "Id");
