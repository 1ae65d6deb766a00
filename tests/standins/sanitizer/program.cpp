// usage: sanitizer_program CUBIN eager|graph STEPS
// It runs a loop on the stand-in, and then some new work. It prints how many launches ran patched.

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

#include "standin.hpp"

int main(int argc, char** argv) {
  constexpr std::uint64_t mib = 1 << 20;
  if (argc != 4) return 2;
  const char* tool = std::getenv("CUDA_INJECTION64_PATH");
  if (tool != nullptr)
    reinterpret_cast<int (*)()>(dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
  std::ifstream cubin(argv[1]);
  standin::load_module({std::istreambuf_iterator<char>(cubin), {}});
  const standin::Bytes input{1024 * mib, 8 * mib};
  const standin::Bytes output{1032 * mib, 3 * mib};
  standin::allocate(input);
  standin::allocate(output);

  const std::vector<standin::Kernel> step{{"histogram", input, {output.address, mib}},
                                          {"tensor_map_copy", {}, output},
                                          {"texture_copy", {}, output},
                                          {"bulk_copy", output, output},
                                          {"square", {input.address + mib, 2 * mib}, output}};
  const bool as_graph = std::string(argv[2]) == "graph";
  for (long left = std::strtol(argv[3], nullptr, 10); left > 0; --left) {
    if (as_graph) {
      standin::make_graph();
      standin::launch_graph(step);
    } else {
      for (const standin::Kernel& kernel : step) standin::launch(kernel);
    }
  }
  standin::launch({"halve", output, input});
  std::cout << standin::patched_launches() << '\n';
}
