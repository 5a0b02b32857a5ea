<!-- Made up: a deadlock, its victim's error and two reports of one wait, in a ring buffer. -->
<RingBufferTarget truncated="0" totalEventsProcessed="4" eventCount="4" droppedCount="0">
<event name="xml_deadlock_report" package="sqlserver" timestamp="2024-03-14T09:00:05.000Z"><data name="xml_report"><value>
<deadlock><victim-list><victimProcess id="p2" /></victim-list><process-list>
<process id="p1" spid="57" lastbatchstarted="2024-03-14T09:00:01.100"><inputbuf>(@id int)UPDATE Job SET Owner = N'made-up-secret' WHERE Id = @id</inputbuf></process>
<process id="p2" spid="61" lastbatchstarted="2024-03-14T09:00:01.200"><executionStack><frame procname="Queue.dbo.EndTask">UPDATE Task SET State = 9 WHERE Id = @task</frame></executionStack><inputbuf>Proc [Database Id = 5 Object Id = 77]</inputbuf></process>
</process-list><resource-list><keylock objectname="Queue.dbo.Job" indexname="PK_Job" mode="X" /></resource-list></deadlock>
</value></data></event>
<event name="error_reported" package="sqlserver" timestamp="2024-03-14T09:00:05.001Z"><data name="error_number"><value>1205</value></data><data name="severity"><value>13</value></data><data name="message"><value>made-up-secret</value></data><action name="session_id"><value>61</value></action></event>
<event name="blocked_process_report" package="sqlserver" timestamp="2024-03-14T09:01:05.000Z"><data name="duration"><value>5000000</value></data><data name="blocked_process"><value><blocked-process-report><blocked-process><process spid="70"><inputbuf>SELECT Owner FROM Job WHERE Id = 4</inputbuf></process></blocked-process><blocking-process><process spid="57"><inputbuf>DELETE Job WHERE Id = 4</inputbuf></process></blocking-process></blocked-process-report></value></data></event>
<event name="blocked_process_report" package="sqlserver" timestamp="2024-03-14T09:01:10.000Z"><data name="duration"><value>10000000</value></data><data name="blocked_process"><value><blocked-process-report><blocked-process><process spid="70"><inputbuf>SELECT Owner FROM Job WHERE Id = 4</inputbuf></process></blocked-process><blocking-process><process spid="57"><inputbuf>DELETE Job WHERE Id = 4</inputbuf></process></blocking-process></blocked-process-report></value></data></event>
</RingBufferTarget>
