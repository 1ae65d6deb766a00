#pragma once

// One table of a needs file, read as people type it: keys in any letter case and with '-' for '_',
// and numbers bare or quoted. Every fault is a UserError at its line.

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/data_type.hpp"
#include "support/error.hpp"

namespace memroof::analysis::needs {

class Fields {
 public:
  // `keys` are those that the table may have, between spaces. Keeps references to the first two.
  Fields(const std::filesystem::path& file, const toml::node& node, std::string_view name,
         std::string_view keys);

  [[nodiscard]] bool has(const std::string& key) const { return nodes_.contains(key); }
  void require(std::string_view keys) const;

  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;  // not negative
  [[nodiscard]] std::optional<double> bytes(const std::string& key) const;   // or "4 GiB"
  [[nodiscard]] std::optional<std::int64_t> count(const std::string& key) const;
  [[nodiscard]] std::optional<DataType> type(const std::string& key) const;
  [[nodiscard]] std::vector<std::int64_t> extents(const std::string& key) const;  // or "8x8"
  // Those of [[key]], or the one of [key].
  [[nodiscard]] std::vector<Fields> tables(const std::string& key, std::string_view keys) const;

  [[nodiscard]] std::size_t line() const { return node_->source().begin.line; }
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail(const std::string& key, std::string_view problem) const;

  // Gives a model's complaint this table's line.
  template <typename Work>
  auto here(Work work) const {
    try {
      return work();
    } catch (const support::UserError& error) {
      fail(error.what());
    }
  }

 private:
  template <typename Work>
  auto at(const std::string& key, Work work) const;

  const std::filesystem::path* file_;
  const toml::node* node_;
  std::string name_;
  std::map<std::string, const toml::node*> nodes_;
};

}  // namespace memroof::analysis::needs
