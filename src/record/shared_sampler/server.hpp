#pragma once

namespace memroof::record::shared_sampler {

// Samples one GPU for the ranks that connect to the socket, until the last has left.
void serve(int listener);

}  // namespace memroof::record::shared_sampler
