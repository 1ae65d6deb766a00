#pragma once

// Nsight Systems' own file, whose layout is not published.

#include "import/format.hpp"

namespace memroof::import::nsys {

bool is_report(const InputFile& file);

// Has nsys export it into a scratch folder. Throws NothingMeasured if nsys is absent or fails.
profile::Profile read_report(const std::filesystem::path& report);

}  // namespace memroof::import::nsys
