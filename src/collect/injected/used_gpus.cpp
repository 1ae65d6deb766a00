#include "collect/injected/used_gpus.hpp"

#include <array>
#include <atomic>

#include "collect/injected/driver_call.hpp"
#include "spool/uuid.hpp"

namespace memroof::collect::injected {
namespace {

enum class Use : std::uint8_t { none, seen, reported };
std::array<std::atomic<Use>, 256> uses;  // by device

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  return call_driver("cuDevicePrimaryCtxGetState", device, &flags, &active) && active != 0;
}

}  // namespace

void note_work_on(std::uint32_t device) {
  if (device < uses.size() && uses[device] == Use::none) uses[device] = Use::seen;
}

void report_used_gpus(Session& session) {
  int count = 0;
  call_driver("cuDeviceGetCount", &count);
  for (CUdevice device = 0; device < count && device < std::ssize(uses); ++device) {
    if (uses[device] == Use::reported) continue;
    if (uses[device] == Use::none && !has_primary_context(device)) continue;
    CUuuid uuid{};
    if (!call_driver("cuDeviceGetUuid_v2", &uuid, device)) continue;
    session.note_use_of(spool::gpu_uuid_text(uuid.bytes));
    uses[device] = Use::reported;
  }
}

}  // namespace memroof::collect::injected
