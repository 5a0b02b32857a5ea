CREATE INDEX tickets_handler_urgency_id ON "Tickets" ("handlerName", "urgency" DESC, "id") WHERE "stage" = 'open';
