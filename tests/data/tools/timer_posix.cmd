time -p sleep 0.02
