CFLAGS = -O2
OBJECTS = main.o compile.o machine.o stack.o value.o

rpn: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $(OBJECTS)

$(OBJECTS): rpn.h
