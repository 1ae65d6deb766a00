#include "report/watch/gauge_server.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <netdb.h>

#include <array>
#include <charconv>

#include "support/error.hpp"
#include "support/install_paths.hpp"

namespace memroof::report::watch {
namespace {

int port_in(std::string_view text, const std::string& address) {
  std::uint16_t port = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), port);
  if (fault != std::errc{} || end != text.end()) {
    throw support::UserError(
        fmt::format("--prometheus '{}' does not end in a port. Write 9835 or HOST:9835.", address));
  }
  return port;
}

// The server takes a list of addresses with options, so it is never given the user's own text.
std::string numeric_host(const std::string& host) {
  if (host.empty()) return "127.0.0.1";
  if (host.find(':') != std::string::npos) {  // Debian builds the server without IPv6
    throw support::UserError("--prometheus serves IPv4 only. Write it as in 0.0.0.0:9835.");
  }
  const addrinfo wanted{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (const int fault = getaddrinfo(host.c_str(), nullptr, &wanted, &found); fault != 0) {
    throw support::UserError(
        fmt::format("--prometheus names the host '{}': {}. Give an address "
                    "of this machine, or the port alone.",
                    host, gai_strerror(fault)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0,
              NI_NUMERICHOST);
  return text.data();
}

StartGaugeServer* load_gauge_server() {
  const auto path = support::module_path("prometheus");
  if (!std::filesystem::exists(path)) {
    throw support::UserError(
        "this memroof was built without prometheus-cpp. Install it and build again.");
  }
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : dlsym(module, start_gauge_server_symbol);
  if (entry == nullptr) {
    throw support::UserError(fmt::format("{}. Install prometheus-cpp's libraries.", dlerror()));
  }
  return reinterpret_cast<StartGaugeServer*>(entry);
}

}  // namespace

std::unique_ptr<GaugeServer> serve_gauges(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const bool has_host = colon != std::string::npos;
  const int port = port_in(std::string_view(address).substr(has_host ? colon + 1 : 0), address);
  const std::string host = numeric_host(has_host ? address.substr(0, colon) : "");
  StartGaugeServer* start = load_gauge_server();
  try {
    return std::unique_ptr<GaugeServer>(start(host.c_str(), port));
  } catch (const std::exception&) {
    throw support::UserError(
        fmt::format("cannot listen on {}:{}. Choose a free port above 1023, on an address of this "
                    "machine.",
                    host, port));
  }
}

}  // namespace memroof::report::watch
