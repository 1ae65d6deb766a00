#pragma once

#include <filesystem>
#include <string>

#include "record/options.hpp"
#include "spool/writer.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::record {

// The launcher's own file in a spool folder. Each record reaches the disk at once.
class RunLog {
 public:
  // Starts the file with a new run id, the host and the command.
  RunLog(const std::filesystem::path& folder, const Options& options);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  void set(const std::string& key, const std::string& value);
  // Tells the user now, and keeps the warning for the report.
  void warn(const std::string& id, const std::string& text);
  void finish(int exit_status);

  template <typename Record>
  void add(const Record& record, std::string_view tail = {}) {
    spool::Buffer buffer;
    buffer.add(record, tail);
    file_.append(buffer.take());
  }

 private:
  std::filesystem::path folder_;
  spool::File file_;
};

}  // namespace memroof::record
