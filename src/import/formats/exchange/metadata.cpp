// scope,id,key,value
// device,0,name,NVIDIA H200
// device,0,property.compute_units,132
//
// Scopes and keys that this version does not know are passed over.

#include "import/formats/exchange/fields.hpp"
#include "support/text.hpp"

namespace memroof::import::exchange {
namespace {

class MetadataReader {
 public:
  MetadataReader(const std::filesystem::path& path, Recording& recording)
      : recording_(&recording), table_(path, {.required = {"scope", "id", "key", "value"}}) {}

  void read() {
    auto& profile = recording_->builder.profile;
    while (table_.next_row()) {
      const std::string scope = support::lower_case(table_.text(scope_));
      const std::int64_t label = table_.required_integer(id_);
      key_ = support::lower_case(table_.text(key_column_));
      if (scope == "run") read_fact(profile.runs, recording_->run(label));
      if (scope == "device") read_fact(profile.devices, recording_->device(label));
      if (scope == "process")
        read_fact(profile.processes, recording_->process(label, std::nullopt));
      if (scope == "loss") read_fact(losses_, label);
      if (scope == "note") read_fact(notes_, label);
    }
    for (auto& device : profile.devices) {
      device.vendor = support::lower_case(device.vendor);
      device.arch = support::lower_case(device.arch);
    }
    for (const auto& [label, loss] : losses_) recording_->builder.lose(loss);
    for (const auto& [label, note] : notes_) profile.notes.push_back(note);
  }

 private:
  // Sets the field that the current row's key names.
  void read_fact(auto& rows, auto id) {
    if (key_ == "clock_origin_ns") {
      table_.refuse_lost_digits(value_);
      recording_->has_clock_origins = true;
    }
    profile::for_each_column(
        rows[id], [&]<typename Field>(const profile::Column& column, Field& field) {
          if constexpr (profile::MapField<Field>) {
            const std::string prefix = std::string(column.key_name) + ".";
            if (!key_.starts_with(prefix) || key_ == prefix) return;
            read_field(table_, value_, *recording_, field[key_.substr(prefix.size())]);
          } else if (key_ == column.name) {
            if constexpr (std::integral<Field>) table_.required_integer(value_);
            read_field(table_, value_, *recording_, field);
          }
        });
  }

  Recording* recording_;
  text::Table table_;
  text::Column scope_ = table_.column("scope");
  text::Column id_ = table_.column("id");
  text::Column key_column_ = table_.column("key");
  text::Column value_ = table_.column("value");
  std::string key_;
  std::map<std::int64_t, profile::Loss> losses_;
  std::map<std::int64_t, profile::Note> notes_;
};

}  // namespace

void read_metadata(const std::filesystem::path& path, Recording& recording) {
  MetadataReader(path, recording).read();
}

}  // namespace memroof::import::exchange
