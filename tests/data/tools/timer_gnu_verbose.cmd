/usr/bin/time -v sleep 0.02
