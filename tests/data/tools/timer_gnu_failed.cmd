/usr/bin/time false
