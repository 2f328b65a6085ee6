fio --name=full --rw=write --size=1m --filename=/dev/full
