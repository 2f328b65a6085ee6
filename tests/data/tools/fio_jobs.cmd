fio --name=mixed --rw=randrw --size=4m --numjobs=2 --filename=data
