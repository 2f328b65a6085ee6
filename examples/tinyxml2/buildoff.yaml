# For `buildoff tune`: a C++ library under CMake. Get the source first: make -C examples tinyxml2
source: source
configure: cmake -S . -B out -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
build: cmake --build out && c++ -O2 -I. "$STUDY/reprint.cpp" out/libtinyxml2.a -o reprint

variants:
  default:

workloads:
  dream: {run: ./reprint resources/dream.xml 150, same_output: true}
