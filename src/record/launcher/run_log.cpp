#include "record/launcher/run_log.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <random>

#include "spool/command_line.hpp"
#include "spool/folder.hpp"
#include "spool/rank.hpp"
#include "support/messages.hpp"

namespace memroof::record {
namespace {

std::string new_uuid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), random() & 0xffff,
                     random() & 0xfff, 0x8000 | (random() & 0x3fff), random() & 0xffff, random());
}

}  // namespace

RunLog::RunLog(const std::filesystem::path& folder, const Options& options)
    : folder_(std::filesystem::absolute(folder)), file_(folder_ / spool::run_file) {
  utsname system{};
  uname(&system);
  set(spool::setting::run_uuid, new_uuid());
  set(spool::setting::host, system.nodename);
  set(spool::setting::command, spool::command_to_record(options.command, options.keep_arguments));
  if (options.keep_arguments) set(spool::setting::keep_arguments, "1");
  if (options.no_sites) set(spool::setting::no_sites, "1");
  if (const auto place = spool::own_place(); place && place->ranks > 1) {
    set("rank", std::to_string(place->rank));
    set("ranks", std::to_string(place->ranks));
  }
}

void RunLog::set(const std::string& key, const std::string& value) {
  add(spool::Setting{}, spool::texts({key, value}));
}

void RunLog::warn(const std::string& id, const std::string& text) {
  support::tell(text);
  add(spool::Note{}, spool::texts({id, text}));
}

void RunLog::finish(int exit_status) {
  set(spool::setting::exit_status, std::to_string(exit_status));
  add(spool::End{});
}

}  // namespace memroof::record
