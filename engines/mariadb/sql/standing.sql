SELECT database(), current_user(), @@read_only IN ('1', 'ON')
