// usage: reprint FILE TIMES
// Parses and prints a document again and again, and says how much it printed.
#include <cstdio>
#include <cstdlib>
#include <tinyxml2.h>

int main(int argc, char **argv)
{
    long printed = 0;
    for (long times = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0; times > 0; times--) {
        tinyxml2::XMLDocument document;
        if (document.LoadFile(argv[1]) != tinyxml2::XML_SUCCESS)
            return 1;
        tinyxml2::XMLPrinter printer;
        document.Print(&printer);
        printed += printer.CStrSize();
    }
    std::printf("%ld\n", printed);
    return printed ? 0 : 2;
}
