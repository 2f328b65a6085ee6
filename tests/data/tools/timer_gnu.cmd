/usr/bin/time sleep 0.02
