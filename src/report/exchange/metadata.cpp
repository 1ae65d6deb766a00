#include "report/exchange/fields.hpp"
#include "report/exchange/tables.hpp"

namespace memroof::report::exchange {
namespace {

// Writes the rows "scope,id,key,value" of a table, leaving out what is unknown.
template <typename Row>
void describe_all(const profile::Profile& profile, CsvFile& file) {
  for (std::int64_t id = 0; const Row& row : profile::rows_of<Row>(profile)) {
    const auto describe = [&]<typename Field>(const profile::Column& column, std::string_view key,
                                              const Field& field) {
      if constexpr (profile::TextField<Field> || profile::OptionalField<Field>) {
        if (field == Field{}) return;
      }
      write_field(profile, column, field, file.text(Row::table.row_name).integer(id).text(key));
      file.end_row();
    };
    profile::for_each_column(
        row, [&]<typename Field>(const profile::Column& column, const Field& field) {
          if constexpr (profile::MapField<Field>) {
            for (const auto& [key, value] : field) {
              describe(column, std::string(column.key_name) + "." + key, value);
            }
          } else {
            describe(column, column.name, field);
          }
        });
    ++id;
  }
}

}  // namespace

void write_metadata(const profile::Profile& profile, CsvFile& file) {
  file.text("scope").text("id").text("key").text("value").end_row();
  describe_all<profile::Run>(profile, file);
  describe_all<profile::Device>(profile, file);
  describe_all<profile::Process>(profile, file);
  describe_all<profile::Loss>(profile, file);
  describe_all<profile::Note>(profile, file);
}

}  // namespace memroof::report::exchange
