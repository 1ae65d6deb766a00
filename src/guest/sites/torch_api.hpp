#pragma once

// The seam to PyTorch's observers of operator calls (ATen/record_function.h), which its own
// profiler uses too. They change nothing in a call, and any number may be installed. The functions
// are looked up in the running program, so that one build serves every release of PyTorch 2.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace memroof::guest::sites::torch {

struct RecordFunction;

enum class Library : std::uint8_t { absent, unknown, known };

// It takes the loader's lock, so call it outside any launch. The rest needs a known library.
Library find_library();

// None of these may throw.
struct Observer {
  void (*operator_starts)(const RecordFunction&);
  void (*node_starts)(const RecordFunction&);  // a node of a backward pass
  void (*ends)(const RecordFunction&);
};

// Each does nothing if it is done already, and says whether it did anything.
bool install(const Observer& wanted);
bool remove_observer();

std::string_view name_of(const RecordFunction& call);

// These two hold only as the call starts. They give nothing until an operator with two tensors has
// shown where this release keeps them.
std::string inputs_of(const RecordFunction& call);  // as in spool::Site
std::optional<std::int64_t> node_number_of(const RecordFunction& node);

// That of the next autograd node that this thread will make.
std::int64_t next_node_number();

}  // namespace memroof::guest::sites::torch
