#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::profile {

// Adds to the loss of that id, if there is one.
void add_loss(Profile& profile, const Loss& loss);

// Fills a profile, storing each distinct kernel, shape and name once.
class Builder {
 public:
  Builder() = default;
  explicit Builder(Profile begun);

  Profile profile;

  Id kernel(std::string_view name, std::string_view mangled_name = {});
  Id shape(const Shape& shape);
  Id name(std::string_view name);

  void lose(const Loss& loss) { add_loss(profile, loss); }

  // Sets each run's clock origin to its earliest device work, and gives the profile up.
  Profile finish();

 private:
  std::map<std::string, Id, std::less<>> kernel_ids_;
  std::map<Shape, Id> shape_ids_;
  std::map<std::string, Id, std::less<>> name_ids_;
};

}  // namespace memroof::profile
