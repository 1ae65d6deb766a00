#pragma once

// A stand-in for Compute Sanitizer's library, and for the driver that calls it back. Like the real
// ones, it bears no patching from a launch's callback or once a graph is made, and it gives all of
// a graph's nodes the last one's data.

#include <cstdint>
#include <string>
#include <vector>

namespace standin {

struct Bytes {
  std::uint64_t address = 0;
  std::uint64_t count = 0;
};

struct Kernel {
  const char* name;
  Bytes read;
  Bytes written;
  std::uint32_t blocks = 1;
};

void load_module(const std::string& image);
void allocate(Bytes bytes);
void launch(const Kernel& kernel);
void make_graph();
void launch_graph(const std::vector<Kernel>& nodes);

int patched_launches();

}  // namespace standin
