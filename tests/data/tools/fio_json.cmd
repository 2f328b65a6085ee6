fio --name=scan --rw=read --size=4m --filename=data --output-format=json
