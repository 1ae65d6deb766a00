#include "guest/cuda/used_gpus.hpp"

#include <array>
#include <atomic>

#include "guest/cuda/driver_call.hpp"
#include "spool/uuid.hpp"

namespace memroof::guest {
namespace {

enum class Use : std::uint8_t { none, seen, reported };
std::array<std::atomic<Use>, 256> uses;  // by device

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  return MEMROOF_DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &active) && active != 0;
}

}  // namespace

void note_work_on(std::uint32_t device) {
  if (device < uses.size() && uses[device] == Use::none) uses[device] = Use::seen;
}

void report_used_gpus(Session& session) {
  int count = 0;
  MEMROOF_DRIVER(cuDeviceGetCount, &count);
  for (CUdevice device = 0; device < count && device < std::ssize(uses); ++device) {
    if (uses[device] == Use::reported) continue;
    if (uses[device] == Use::none && !has_primary_context(device)) continue;
    CUuuid uuid{};
    if (!MEMROOF_DRIVER(cuDeviceGetUuid_v2, &uuid, device)) continue;
    session.note_use_of(spool::gpu_uuid_text(uuid.bytes));
    uses[device] = Use::reported;
  }
}

}  // namespace memroof::guest
