#include "profile/store/sample_blocks.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <new>

#include "profile/store/rows.hpp"

namespace memroof::profile::store {
namespace {

constexpr std::size_t samples_per_block = 8192;
constexpr std::size_t longest_value_bytes = 11;  // a tag and a 64-bit varint
constexpr std::size_t best_zlib_ratio = 1032;
constexpr std::uint64_t double_follows = 1;

class Packer {
 public:
  std::vector<std::uint8_t> bytes;

  void put(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<std::uint8_t>(value | 0x80));
    bytes.push_back(static_cast<std::uint8_t>(value));
  }
  void put_signed(std::int64_t value) {
    put((static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63));
  }
  void put_reading(double value) {
    if (!std::signbit(value) && value < 0x1p62 && value == std::floor(value)) {
      put(static_cast<std::uint64_t>(value) << 1);
    } else {
      put(double_follows);
      put(std::bit_cast<std::uint64_t>(value));
    }
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  std::uint64_t take() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && next_ < bytes_.size(); shift += 7) {
      const std::uint64_t byte = bytes_[next_++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    faulty_ = true;
    return 0;
  }
  std::int64_t take_signed() {
    const std::uint64_t value = take();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  double take_reading() {
    const std::uint64_t value = take();
    return value == double_follows ? std::bit_cast<double>(take())
                                   : static_cast<double>(value >> 1);
  }
  [[nodiscard]] bool took_exactly_all() const { return !faulty_ && next_ == bytes_.size(); }

 private:
  std::span<const std::uint8_t> bytes_;
  std::size_t next_ = 0;
  bool faulty_ = false;
};

// Column by column, so that like values lie together: the gaps before samples, which are nearly all
// 0, the changes in their length, and each counter.
std::vector<std::uint8_t> pack_block(const SampleSeries& samples, std::size_t first,
                                     std::size_t end) {
  Packer packer;
  std::int64_t previous = 0;
  for (std::size_t i = first; i < end; ++i) {
    packer.put_signed(wrapping_difference(samples.start_ns[i], previous));
    previous = samples.end_ns[i];
  }
  previous = 0;
  for (std::size_t i = first; i < end; ++i) {
    const std::int64_t length_ns = wrapping_difference(samples.end_ns[i], samples.start_ns[i]);
    packer.put_signed(wrapping_difference(length_ns, previous));
    previous = length_ns;
  }
  const std::size_t width = samples.counters.size();
  for (std::size_t counter = 0; counter < width; ++counter) {
    for (std::size_t i = first; i < end; ++i)
      packer.put_reading(samples.values[i * width + counter]);
  }
  uLongf size = compressBound(packer.bytes.size());
  std::vector<std::uint8_t> compressed(size);
  if (compress2(compressed.data(), &size, packer.bytes.data(), packer.bytes.size(), Z_BEST_SPEED) !=
      Z_OK) {
    throw std::bad_alloc();  // the only way in which it can fail
  }
  compressed.resize(size);
  return compressed;
}

bool unpack_block(support::sqlite::Blob compressed, std::size_t count, SampleSeries& samples) {
  const std::size_t width = samples.counters.size();
  if (count > samples_per_block) return false;
  const std::size_t values = count * (2 + width);
  uLongf size = std::min(values * longest_value_bytes, compressed.size() * best_zlib_ratio);
  std::vector<std::uint8_t> bytes(size);
  if (uncompress(bytes.data(), &size, compressed.data(), compressed.size()) != Z_OK ||
      size < values) {
    return false;
  }
  Unpacker unpacker({bytes.data(), size});
  std::vector<std::int64_t> gaps_ns(count);
  for (std::int64_t& gap_ns : gaps_ns) gap_ns = unpacker.take_signed();
  std::int64_t end_ns = 0;
  std::int64_t length_ns = 0;
  for (const std::int64_t gap_ns : gaps_ns) {
    const std::int64_t start_ns = wrapping_sum(end_ns, gap_ns);
    length_ns = wrapping_sum(length_ns, unpacker.take_signed());
    end_ns = wrapping_sum(start_ns, length_ns);
    samples.start_ns.push_back(start_ns);
    samples.end_ns.push_back(end_ns);
  }
  std::vector<double> readings(count * width);
  for (std::size_t counter = 0; counter < width; ++counter) {
    for (std::size_t i = 0; i < count; ++i) readings[i * width + counter] = unpacker.take_reading();
  }
  for (const double reading : readings) samples.values.push_back(reading);
  return unpacker.took_exactly_all();
}

void write_sample_blocks(const support::sqlite::Database& database, Id series,
                         const SampleSeries& samples) {
  auto insert = database.prepare("INSERT INTO sample_blocks VALUES (?, ?, ?, ?, ?)");
  for (std::size_t first = 0; first < samples.size(); first += samples_per_block) {
    const std::size_t end = std::min(first + samples_per_block, samples.size());
    insert.run(series, samples.start_ns[first], samples.end_ns[end - 1], end - first,
               pack_block(samples, first, end));
  }
}

}  // namespace

void write_sample_series(const support::sqlite::Database& database,
                         const std::vector<SampleSeries>& all) {
  database.execute(R"(
CREATE TABLE sample_series (id INTEGER PRIMARY KEY, device INTEGER);
CREATE TABLE sample_counters (series INTEGER, position INTEGER, name TEXT);
CREATE TABLE sample_blocks (series INTEGER, start_ns INTEGER, end_ns INTEGER, samples INTEGER,
  packed BLOB);
)");
  auto insert = database.prepare("INSERT INTO sample_series VALUES (?, ?)");
  auto insert_counter = database.prepare("INSERT INTO sample_counters VALUES (?, ?, ?)");
  for (Id id = 0; const auto& series : all) {
    insert.run(id, Id(series.device));
    for (std::size_t i = 0; i < series.counters.size(); ++i)
      insert_counter.run(id, i, series.counters[i]);
    write_sample_blocks(database, id++, series);
  }
}

void read_sample_series(const support::sqlite::Database& database, Profile& profile) {
  auto& all = profile.sample_series;
  for (auto row = database.prepare("SELECT device FROM sample_series ORDER BY id"); row.step();) {
    all.push_back(
        {.device = checked_id(database, row.integer(0), profile.devices.size(), "device")});
  }
  const auto series_of = [&](const support::sqlite::Statement& row) -> SampleSeries& {
    return all[checked_id(database, row.integer(0), all.size(), "sample series")];
  };
  for (auto row = database.prepare("SELECT series, name FROM sample_counters ORDER BY position");
       row.step();) {
    series_of(row).counters.emplace_back(row.text(1));
  }
  auto row = database.prepare("SELECT series, samples, packed FROM sample_blocks ORDER BY rowid");
  while (row.step()) {
    if (!unpack_block(row.blob(2), static_cast<std::size_t>(row.integer(1)), series_of(row))) {
      fail_as_damaged(database, "a block of samples cannot be read");
    }
  }
}

}  // namespace memroof::profile::store
