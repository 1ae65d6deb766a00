// Takes the program's NVTX calls directly. CUPTI could record them too, but only after CUDA has
// started, and exact mode must know the open ranges as each launch happens.

#include "guest/cuda/nvtx.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstdlib>
#include <cwchar>
#include <set>
#include <string>
#include <vector>

#include "guest/cuda/api_calls.hpp"
#include "guest/runtime/session.hpp"
#include "spool/folder.hpp"

namespace memroof::guest {
namespace {

// The low bit of a range's id says whether it is the range that exact mode was given.
std::atomic<nvtxRangeId_t> next_range_id = 2;
std::atomic<std::int64_t> open_chosen_ranges = 0;

struct PushedRange {
  nvtxDomainHandle_t domain;
  nvtxRangeId_t id;
  std::string name;
};

// Never destroyed, because a destructor of the program's may still pop a range as its thread ends.
std::vector<PushedRange>& pushed_ranges() {
  thread_local auto* const ranges = new std::vector<PushedRange>;
  return *ranges;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* text) {
  if (text == nullptr) return {};
  std::string narrow(std::wcslen(text) * MB_CUR_MAX, '\0');
  const std::size_t size = std::wcstombs(narrow.data(), text, narrow.size());
  return size == static_cast<std::size_t>(-1) ? "(unprintable)" : narrow.substr(0, size);
}

std::string text_of(const nvtxEventAttributes_t* event) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(reinterpret_cast<const char*>(event->message.registered));
    default:
      return "(unnamed)";
  }
}

// The handle of a domain or a registered string is the one lasting copy of its text.
template <typename Handle, typename Text>
Handle handle_for(Text text) {
  static auto* const texts = new std::set<std::string>;
  const char* copy = nullptr;
  shielded([&](Session& session) {
    session.record([&](spool::Buffer&) { copy = texts->insert(text_of(text)).first->c_str(); });
  });
  return reinterpret_cast<Handle>(const_cast<char*>(copy));
}

template <typename Message>
nvtxRangeId_t start_range(Message message) {
  nvtxRangeId_t id = 0;
  shielded([&](Session& session) {
    trace_launch_calls(session);
    if (!session.recording()) return;
    const std::string name = text_of(message);
    const auto chosen = session.settings().find(spool::setting::exact_range);
    id = next_range_id.fetch_add(2);
    if (chosen != session.settings().end() && !name.empty() && chosen->second == name) {
      id |= 1;
      ++open_chosen_ranges;
    }
    session.record([&](spool::Buffer& out) {
      out.add(spool::RangeStart{now_ns(), id, out.name(name), this_thread_id()});
    });
  });
  return id;
}

void end_range(nvtxRangeId_t id) {
  if (id == 0) return;  // it began outside a window
  if ((id & 1) != 0) --open_chosen_ranges;
  shielded([&](Session& session) {
    session.record([&](spool::Buffer& out) { out.add(spool::RangeEnd{now_ns(), id}); });
  });
}

// Push and pop return what they return with no tool attached, in case the program looks.
template <typename Message>
int push_in_domain(nvtxDomainHandle_t domain, Message message) {
  shielded([&](Session&) {
    pushed_ranges().push_back({domain, start_range(message), text_of(message)});
  });
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in_domain(nvtxDomainHandle_t domain) {
  shielded([&](Session&) {
    auto& ranges = pushed_ranges();
    const auto latest =
        std::ranges::find(ranges.rbegin(), ranges.rend(), domain, &PushedRange::domain);
    if (latest == ranges.rend()) return;
    end_range(latest->id);
    ranges.erase(std::next(latest).base());
  });
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <typename Message>
int push_range(Message message) {
  return push_in_domain(nullptr, message);
}

template <typename Text>
nvtxStringHandle_t register_string(nvtxDomainHandle_t, Text text) {
  return handle_for<nvtxStringHandle_t>(text);
}

// One of NVTX's tables of the functions that its calls go to.
class FunctionTable {
 public:
  FunctionTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <typename Function>
  void set(unsigned id, Function* function) const {
    if (id < size_ && slots_[id] != nullptr)
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

void take_nvtx_calls(const NvtxExportTableCallbacks& callbacks) {
  using Event = const nvtxEventAttributes_t*;
  const FunctionTable core(callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_RangeStartEx, start_range<Event>);
  core.set(NVTX_CBID_CORE_RangeStartA, start_range<const char*>);
  core.set(NVTX_CBID_CORE_RangeStartW, start_range<const wchar_t*>);
  core.set(NVTX_CBID_CORE_RangeEnd, end_range);
  core.set(NVTX_CBID_CORE_RangePushEx, push_range<Event>);
  core.set(NVTX_CBID_CORE_RangePushA, push_range<const char*>);
  core.set(NVTX_CBID_CORE_RangePushW, push_range<const wchar_t*>);
  core.set(NVTX_CBID_CORE_RangePop, +[] { return pop_in_domain(nullptr); });

  const FunctionTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(
      NVTX_CBID_CORE2_DomainRangeStartEx,
      +[](nvtxDomainHandle_t, Event event) { return start_range(event); });
  domains.set(
      NVTX_CBID_CORE2_DomainRangeEnd, +[](nvtxDomainHandle_t, nvtxRangeId_t id) { end_range(id); });
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push_in_domain<Event>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in_domain);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, register_string<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, register_string<const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, handle_for<nvtxDomainHandle_t, const char*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, handle_for<nvtxDomainHandle_t, const wchar_t*>);
}

}  // namespace

std::string_view innermost_range() {
  const auto& ranges = pushed_ranges();
  // A library that XLA calls may open ranges of its own, in its own domain.
  const auto latest = std::find_if(ranges.rbegin(), ranges.rend(), [&](const PushedRange& range) {
    return range.domain == ranges.front().domain;
  });
  return latest != ranges.rend() ? std::string_view(latest->name) : std::string_view();
}

bool inside_chosen_range() { return open_chosen_ranges > 0; }

}  // namespace memroof::guest

// NVTX calls this once for each library of the program that uses it.
// NOLINTNEXTLINE(readability-identifier-naming): the name is NVTX's
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  memroof::guest::take_nvtx_calls(*callbacks);
  return 1;
}
