SELECT database(), current_user(), concat(@@read_only) IN ('1', 'ON')
