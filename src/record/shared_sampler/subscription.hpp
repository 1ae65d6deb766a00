#pragma once

#include "record/launcher/descriptor.hpp"
#include "record/shared_sampler/protocol.hpp"

namespace memroof::record::shared_sampler {

// While this exists, the GPU's samples go to the request's folder.
class Subscription {
 public:
  // Starts the sampler if no other rank has. Throws nvidia::CountersRefused.
  explicit Subscription(const Request& request);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription();

 private:
  Descriptor socket_;
};

}  // namespace memroof::record::shared_sampler
