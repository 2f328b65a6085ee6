memcaslap -s 127.0.0.1:55433 -T 1 -c 4 -t 1s
