SELECT start_build();
