-- NULL unless we came by TCP.
SELECT /* headroom */ CAST(CONNECTIONPROPERTY('local_tcp_port') AS int) AS port;
