#include "guest/sites/torch_api.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace memroof::guest::sites::torch {
namespace {

// c10::IValue
struct Value {
  std::int64_t payload;
  std::uint32_t tag;
};
constexpr std::uint32_t tensor_tag = 1;

// c10::ArrayRef
template <typename Element>
struct Array {
  const Element* first;
  std::size_t size;
};

// at::RecordFunctionCallback
struct Callback {
  std::unique_ptr<char> (*start)(const RecordFunction&);  // it returns no state
  void (*end)(const RecordFunction&, void*);
  double sampling_probability = 1;
  std::array<bool, 10> scopes{};
  bool needs_inputs = false;
  std::array<bool, 5> other_needs{};
};
constexpr std::size_t operator_scope = 0;
constexpr std::size_t node_scope = 1;

struct Functions {
  std::uint64_t (*add_callback)(Callback);
  void (*remove_callback)(std::uint64_t);
  const char* (*name)(const RecordFunction*);
  std::uint64_t (*next_node_number)();
  // These are null where PyTorch was built with C++'s old strings.
  std::vector<std::string> (*input_types)(const RecordFunction&);
  std::string (*value_text)(const Value&, bool quoted);
  // Unlike sizes() and strides(), these do not throw on the tensors that a compiler traces with.
  Array<std::int64_t> (*sizes)(std::int64_t tensor);
  Array<std::int64_t> (*strides)(std::int64_t tensor);
} functions;

std::atomic<bool> found = false;
std::atomic<bool> installed = false;
std::array<std::atomic<std::uint64_t>, 2> handles;
std::atomic<const Observer*> observer = nullptr;
std::atomic<std::size_t> inputs_offset = 0;  // within a RecordFunction, after the node's number

template <typename Field>
Field field_at(const RecordFunction& call, std::size_t offset) {
  Field field{};
  std::memcpy(&field, reinterpret_cast<const char*>(&call) + offset, sizeof field);
  return field;
}

bool is_tensor(std::string_view type) {
  constexpr std::array others{"",       "Int",      "Double",  "Bool",       "ComplexDouble",
                              "SymInt", "SymFloat", "SymBool", "GenericList"};
  return std::ranges::find(others, type) == others.end();
}

// Whether all of it lies in the frames of this thread's callers, and so can be read.
bool is_on_stack(const void* first, std::size_t bytes) {
  thread_local const std::uintptr_t top = [] {
    pthread_attr_t attributes;
    void* bottom = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return std::uintptr_t{0};
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    return reinterpret_cast<std::uintptr_t>(bottom) + size;
  }();
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  return address > reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) && address < top &&
         bytes < top - address;
}

// No exported function gives a call's inputs, and their place differs between releases. It is the
// one list on the stack that has the right length, with tensors in the right places.
void find_inputs(const RecordFunction& call, const std::vector<std::string>& types) {
  constexpr std::size_t searched_bytes = 400;
  if (std::ranges::count_if(types, is_tensor) < 2 ||
      !is_on_stack(&call, searched_bytes + sizeof(Array<Value>)))
    return;
  for (std::size_t offset = sizeof(void*); offset < searched_bytes; offset += sizeof(void*)) {
    const auto list = field_at<Array<Value>>(call, offset);
    if (list.size != types.size() || !is_on_stack(list.first, list.size * sizeof(Value))) continue;
    const auto agrees = [](const std::string& type, const Value& value) {
      return type.empty() || is_tensor(type) == (value.tag == tensor_tag);
    };
    const auto node = field_at<std::int64_t>(call, offset - sizeof(std::int64_t));
    if ((node == -1 || node == next_node_number()) &&
        std::ranges::equal(types, std::span(list.first, list.size), agrees)) {
      inputs_offset = offset;
      return;
    }
  }
}

// False if an extent is symbolic, which shows as a large negative number.
bool add_extents(std::string& text, Array<std::int64_t> extents, std::string_view brackets) {
  for (std::size_t axis = 0; axis < extents.size; ++axis) {
    if (extents.first[axis] < 0) return false;
    text.append(1, axis == 0 ? brackets[0] : ',').append(std::to_string(extents.first[axis]));
  }
  if (extents.size > 0) text += brackets[1];
  return true;
}

std::string scalar_text(std::string_view type, const Value& value) {
  if (type == "Bool") return (value.payload & 1) != 0 ? "=True" : "=False";
  if (type == "Int") return '=' + std::to_string(value.payload);
  // Other real numbers, such as a learning rate, would make each step's call a new one.
  return type == "Double" && value.payload == 0 ? "=0" : "";
}

}  // namespace

Library find_library() {
  if (found) return Library::known;
  void* library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return Library::absent;
  const auto find = [&]<typename Function>(Function*& function, const char* symbol) {
    function = reinterpret_cast<Function*>(dlsym(library, symbol));
    return function != nullptr;
  };
  const bool has_inputs = find(functions.sizes, "_ZNK3c1010TensorImpl16sym_sizes_customEv") &&
                          find(functions.strides, "_ZNK3c1010TensorImpl18sym_strides_customEv");
  if (has_inputs)
    find(functions.input_types,
         "_ZN5torch8profiler4impl10inputTypesB5cxx11ERKN2at14RecordFunctionE");
  find(functions.value_text, "_ZN5torch8profiler4impl11ivalueToStrB5cxx11ERKN3c106IValueEb");
  found = find(functions.add_callback, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE") &&
          find(functions.remove_callback, "_ZN2at14removeCallbackEm") &&
          find(functions.name, "_ZNK2at14RecordFunction4nameEv") &&
          find(functions.next_node_number, "_ZN2at15sequence_number4peekEv");
  return found && functions.input_types != nullptr ? Library::known : Library::unknown;
}

bool install(const Observer& wanted) {
  if (!found || installed.exchange(true)) return false;
  observer = &wanted;
  const auto add = [](std::size_t scope, std::unique_ptr<char> (*start)(const RecordFunction&)) {
    Callback callback{start,
                      [](const RecordFunction& call, void*) { observer.load()->ends(call); }};
    callback.scopes[scope] = true;
    callback.needs_inputs = scope == operator_scope;
    handles[scope] = functions.add_callback(callback);
  };
  add(node_scope, [](const RecordFunction& node) {
    observer.load()->node_starts(node);
    return std::unique_ptr<char>();
  });
  add(operator_scope, [](const RecordFunction& call) {
    observer.load()->operator_starts(call);
    return std::unique_ptr<char>();
  });
  return true;
}

bool remove_observer() {
  // The operators' handle is set last, so whoever takes it has both.
  const std::uint64_t handle = handles[operator_scope].exchange(0);
  if (handle == 0) return false;
  functions.remove_callback(handle);
  functions.remove_callback(handles[node_scope]);
  installed = false;
  return true;
}

std::string_view name_of(const RecordFunction& call) { return functions.name(&call); }

std::string inputs_of(const RecordFunction& call) {
  if (functions.input_types == nullptr) return {};
  const std::vector<std::string> types = functions.input_types(call);
  if (inputs_offset == 0) find_inputs(call, types);
  if (inputs_offset == 0) return {};
  const auto values = field_at<Array<Value>>(call, inputs_offset);
  // To print a list of tensors would launch kernels. A convolution's lists hold numbers.
  const bool prints_lists = functions.value_text != nullptr &&
                            name_of(call).starts_with("aten::") &&
                            (name_of(call).find("convolution") != std::string_view::npos ||
                             name_of(call) == "aten::_conv_depthwise2d");
  std::string text;
  for (std::size_t at = 0; at < std::min(types.size(), values.size); ++at) {
    const Value& value = values.first[at];
    if (at > 0) text += "; ";
    if (is_tensor(types[at]) && value.tag == tensor_tag) {
      text += types[at];
      if (!add_extents(text, functions.sizes(value.payload), "[]") ||
          !add_extents(text, functions.strides(value.payload), "{}"))
        return {};
    } else if (types[at] == "GenericList") {
      text += prints_lists ? "scalar=" + functions.value_text(value, false) : "list";
    } else if (!types[at].empty()) {
      text += "scalar" + scalar_text(types[at], value);
    }
  }
  return text;
}

std::optional<std::int64_t> node_number_of(const RecordFunction& node) {
  if (inputs_offset == 0) return std::nullopt;
  return field_at<std::int64_t>(node, inputs_offset - sizeof(std::int64_t));
}

std::int64_t next_node_number() { return static_cast<std::int64_t>(functions.next_node_number()); }

}  // namespace memroof::guest::sites::torch
