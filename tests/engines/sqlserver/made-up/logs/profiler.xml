<?xml version="1.0" encoding="utf-8"?>
<!-- Made up: the calls of ../giant-job/trace.xml, as Profiler would save them. -->
<TraceData xmlns="http://tempuri.org/TracePersistence.xsd">
  <Header>
    <TraceProvider name="Microsoft SQL Server" MajorVersion="15" MinorVersion="0" BuildNumber="4415" />
    <ProfilerUI><TracedEvents><Event id="10"><EventColumn id="1" /></Event><Event id="16"><EventColumn id="12" /></Event></TracedEvents></ProfilerUI>
  </Header>
  <Events>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7012,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">8400000</Column>
      <Column id="14" name="StartTime">2024-03-14T08:59:52.100+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:00:00.500+01:00</Column>
      <Column id="16" name="Reads">410000</Column>
      <Column id="18" name="CPU">8100</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">96000</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">2100000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:00:40.004+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:00:42.104+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">32104000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:00:10.000+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:00:42.104+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">30820</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">2400000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:01:13.111+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:01:15.511+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">32407000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:00:43.104+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:01:15.511+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">31111</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'SELECT COUNT(*) FROM Task WHERE JobId = @job AND State = @state',N'@job int,@state int',@job=7001,@state=4</Column>
      <Column id="12" name="SPID">61</Column>
      <Column id="13" name="Duration">19500000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:00:56.061+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:01:15.561+01:00</Column>
      <Column id="16" name="Reads">14</Column>
      <Column id="18" name="CPU">2</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">1</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">2700000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:01:46.521+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:01:49.221+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">32710000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:01:16.511+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:01:49.221+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">31402</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">3000000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:02:20.234+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:02:23.234+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">33013000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:01:50.221+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:02:23.234+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">31692</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'SELECT COUNT(*) FROM Task WHERE JobId = @job AND State = @state',N'@job int,@state int',@job=7003,@state=4</Column>
      <Column id="12" name="SPID">61</Column>
      <Column id="13" name="Duration">19500000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:02:03.784+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:02:23.284+01:00</Column>
      <Column id="16" name="Reads">14</Column>
      <Column id="18" name="CPU">2</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">1</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">3300000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:02:54.250+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:02:57.550+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">33316000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:02:24.234+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:02:57.550+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">31983</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="16" name="Attention">
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">3600000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:03:28.569+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:03:32.169+01:00</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'UPDATE Task SET State = @state, ChangeTime = @now WHERE JobId = @job AND State = @old',N'@state int,@now datetime,@job int,@old int',@state=4,@now='2024-03-14 08:59:58',@job=7013,@old=2</Column>
      <Column id="12" name="SPID">57</Column>
      <Column id="13" name="Duration">33619000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:02:58.550+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:03:32.169+01:00</Column>
      <Column id="16" name="Reads">3900000</Column>
      <Column id="18" name="CPU">32274</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">0</Column>
    </Event>
    <Event id="10" name="RPC:Completed">
      <Column id="1" name="TextData">exec sp_executesql N'SELECT COUNT(*) FROM Task WHERE JobId = @job AND State = @state',N'@job int,@state int',@job=7005,@state=4</Column>
      <Column id="12" name="SPID">61</Column>
      <Column id="13" name="Duration">19500000</Column>
      <Column id="14" name="StartTime">2024-03-14T09:03:12.719+01:00</Column>
      <Column id="15" name="EndTime">2024-03-14T09:03:32.219+01:00</Column>
      <Column id="16" name="Reads">14</Column>
      <Column id="18" name="CPU">2</Column>
      <Column id="35" name="DatabaseName">HPCScheduler</Column>
      <Column id="48" name="RowCounts">1</Column>
    </Event>
  </Events>
</TraceData>
