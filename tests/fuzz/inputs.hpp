#pragma once

// Turns a fuzzer's bytes into files, in forms that get past checksums and binary layouts.

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::fuzz {

std::filesystem::path fixture_path(std::string_view name);  // under tests/fixtures
std::string fixture(std::string_view name);

// This process's scratch folder, emptied.
std::filesystem::path empty_folder();

// Several files as one input, each under a line "==> name <==", as `tail` prints them.
std::string bundle(std::initializer_list<std::string_view> fixture_names);

// Writes a bundle's files into empty_folder(). Text above the first name is the file "input", and
// NAME.sql becomes the database NAME.db.
std::vector<std::filesystem::path> unbundle(std::string_view input);

// Runs as many of the statements as are sound, on this file and no other. They may call
// deflate(blob), and ?1 stands for `parameter`. Returns whether any of them wrote.
bool run_sql(const std::filesystem::path& database, std::string_view statements,
             std::string_view parameter = {});

// A record is its type, its length and its bytes, one byte each for the first two. Type 0 begins
// the next file, and the bytes of type 255 are written with no frame. Returns the folder.
std::filesystem::path write_spools(std::string_view input);
std::string spool_seed();

}  // namespace memroof::fuzz
