<?xml version="1.0" encoding="utf-16"?>
<TraceData xmlns="http://tempuri.org/TracePersistence.xsd">
  <Header>
    <TraceProvider name="Microsoft SQL Server" MajorVersion="15" MinorVersion="0" BuildNumber="4415" />
    <ProfilerUI><TracedEvents><Event id="10"><EventColumn id="1" /></Event><Event id="16"><EventColumn id="12" /></Event></TracedEvents></ProfilerUI>
  </Header>
  <Events>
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
</Events></TraceData>
