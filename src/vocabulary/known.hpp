#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace memroof {

// The reason why a value is missing, as a clause: "no sample covers this work".
struct Unknown {
  explicit Unknown(std::string_view reason) : why(reason) {}
  std::string why;
};

// A value, or the reason why there is none. It reads like an optional, but cannot be emptied
// without a reason, and its arithmetic passes the reason on:
//
//   Known<double> bytes = Unknown("it was not counted");
//   const auto bytes_per_s = bytes / seconds;  // unknown, as "it was not counted"
template <typename T>
class Known {
  using Optional = std::optional<T>;

 public:
  Known() = default;
  Known(T value) : value_(std::move(value)) {}
  Known(Unknown unknown) : why_(std::move(unknown.why)) {}
  Known(Optional value, std::string_view why_not)
      : value_(std::move(value)), why_(value_ ? "" : why_not) {}

  operator const Optional&() const { return value_; }
  explicit operator bool() const { return value_.has_value(); }
  [[nodiscard]] bool has_value() const { return value_.has_value(); }
  const T& operator*() const { return *value_; }
  T& operator*() { return *value_; }
  const T* operator->() const { return &*value_; }
  T* operator->() { return &*value_; }
  [[nodiscard]] const T& value() const { return value_.value(); }
  [[nodiscard]] T value_or(T otherwise) const { return value_.value_or(std::move(otherwise)); }

  // These two are for a missing value.
  [[nodiscard]] std::string_view why() const {
    return why_.empty() ? std::string_view("it was not measured") : why_;
  }
  [[nodiscard]] Unknown unknown() const { return Unknown(why()); }

  // The same, with another reason if it is missing.
  [[nodiscard]] Known or_because(std::string_view why_not) const { return {value_, why_not}; }

  template <typename Convert>
  [[nodiscard]] auto transform(Convert convert) const -> Known<decltype(convert(**this))> {
    if (!*this) return unknown();
    return convert(**this);
  }

  // It compares as an optional does, whatever its reason.
  friend bool operator==(const Known& known, const auto& other) {
    return known.value_ == plain(other);
  }
  friend std::partial_ordering operator<=>(const Known& known, const auto& other) {
    return known.value_ <=> plain(other);
  }
  friend bool operator==(const Known& known, const Optional& other) {
    return known.value_ == other;
  }
  friend std::partial_ordering operator<=>(const Known& known, const Optional& other) {
    return known.value_ <=> other;
  }

 private:
  static const Optional& plain(const Known& known) { return known.value_; }
  static const auto& plain(const auto& other) { return other; }

  Optional value_;
  std::string why_;
};

inline Known<double> operator+(const Known<double>& a, const Known<double>& b) {
  return a && b ? *a + *b : (a ? b : a);
}
inline Known<double> operator-(const Known<double>& a, const Known<double>& b) {
  return a && b ? *a - *b : (a ? b : a);
}
inline Known<double> operator*(const Known<double>& a, const Known<double>& b) {
  return a && b ? *a * *b : (a ? b : a);
}
inline Known<double> operator/(const Known<double>& a, const Known<double>& b) {
  return a && b ? *a / *b : (a ? b : a);
}

// Adds to a sum that is missing until some part of it is known.
template <typename Sum>
void add_if_known(Sum& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

}  // namespace memroof
