#include "guest/sites/native_stack.hpp"

#include <link.h>
#include <unwind.h>

#include <array>
#include <charconv>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "guest/runtime/per_process.hpp"
#include "spool/stack.hpp"

namespace memroof::guest::sites {
namespace {

constexpr std::size_t most_native_frames = 48;

struct LoadedObject {
  std::uintptr_t address = 0;  // that is looked for
  std::uintptr_t base = 0;
  const char* path = nullptr;
};

// Unlike dladdr, this does not wait for a library that another thread is loading.
LoadedObject object_at(std::uintptr_t address) {
  LoadedObject found{address};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        auto& wanted = *static_cast<LoadedObject*>(data);
        for (int at = 0; at < object->dlpi_phnum; ++at) {
          const auto& segment = object->dlpi_phdr[at];
          if (segment.p_type != PT_LOAD ||
              wanted.address - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
            continue;
          wanted.base = object->dlpi_addr;
          wanted.path = object->dlpi_name;
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

bool is_runtime(std::string_view path) {
  constexpr std::array names{"libmemroof_",
                             "libcuda",
                             "libcupti",
                             "libcublas",
                             "libcudnn",
                             "libcufft",
                             "libcusparse",
                             "libcusolver",
                             "libcurand",
                             "libnccl",
                             "libOpenCL",
                             "libc.so",
                             "libc-",
                             "libpthread",
                             "libstdc++",
                             "libclang_rt",
                             "libsanitizer-public",
                             "libamdhip64",
                             "librocblas",
                             "libhipblas",
                             "libMIOpen",
                             "librccl"};
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(names, [&](const char* name) { return file.starts_with(name); });
}

// Empty for the frames of runtimes, and for code that was generated at run time.
std::string frame_at(std::uintptr_t address) {
  const LoadedObject object = object_at(address);
  if (object.path == nullptr || is_runtime(object.path)) return {};
  std::error_code absent;
  const std::string path =
      std::filesystem::canonical(*object.path != '\0' ? object.path : "/proc/self/exe", absent);
  if (absent) return {};
  std::array<char, 20> text{'0', 'x'};
  std::to_chars(text.data() + 2, text.data() + text.size() - 1, address - object.base, 16);
  std::string frame;
  spool::add_frame(frame, spool::without_own_home(path), text.data(), spool::stamp_of(path));
  return frame;
}

struct KnownFrames {
  std::mutex mutex;
  std::map<std::uintptr_t, std::string> by_address;
};

}  // namespace

std::string native_stack() {
  std::vector<std::uintptr_t> addresses;
  addresses.reserve(most_native_frames);
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& found = *static_cast<std::vector<std::uintptr_t>*>(data);
        // A return address may belong to the next line, and the byte before it is the call's.
        found.push_back(_Unwind_GetIP(frame) - 1);
        return found.size() < most_native_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &addresses);
  auto& known = per_process<KnownFrames>();
  const std::scoped_lock lock(known.mutex);
  std::string stack;
  for (const std::uintptr_t address : addresses) {
    const auto [frame, is_new] = known.by_address.try_emplace(address);
    if (is_new) frame->second = frame_at(address);
    stack += frame->second;
  }
  return stack;
}

}  // namespace memroof::guest::sites
