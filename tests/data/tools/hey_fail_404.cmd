hey -n 20 -c 2 http://127.0.0.1:55431/none
