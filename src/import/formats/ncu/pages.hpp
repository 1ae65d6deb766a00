#pragma once

#include "import/formats/ncu/launches.hpp"
#include "import/text/table.hpp"

namespace memroof::import::ncu {

// Each reads from the table's current row up to the next repeated header, and returns whether a row
// follows that.

// "0","884",...,"GPU Speed Of Light Throughput","Duration","us","275.33",
bool read_details_page(text::Table& table, Launches& launches);

// "ID","Process ID",...,"dram__bytes_read.sum"
// "","",...,"Gbyte"
// "0","884",...,"1.073745"
bool read_raw_page(text::Table& table, Launches& launches);

}  // namespace memroof::import::ncu
