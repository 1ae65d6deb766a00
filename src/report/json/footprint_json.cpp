#include "report/json/values.hpp"

namespace memroof::report::json {

Json footprint_json(const analysis::FootprintResult& footprint) {
  const auto use_json = [](const analysis::BufferUse& use) {
    return with_reasons(
        {{"buffer", use.buffer},
         {"read_bytes", whole(use.read_bytes)},
         {"write_bytes", whole(use.write_bytes)},
         {"times_read", as_given(or_null(use.times_read()),
                                 "it is not read, or its loads also read other buffers")}});
  };
  const auto line_json = [](const analysis::LineUse& line) {
    return with_reasons(
        {{"file", as_given(text_or_null(line.file), "the kernel was compiled without -lineinfo")},
         {"line", line.line},
         {"access", line.written ? "store" : "load"},
         {"buffer", as_given(or_null(line.buffer), "its instructions use several buffers")},
         {"asked_bytes", whole(line.asked_bytes)},
         {"sector_bytes", whole(line.sector_bytes)},
         {"used_pct", line.used_pct()}});
  };
  return {{"calls", footprint.calls},
          {"read_bytes", whole(footprint.read_bytes)},
          {"write_bytes", whole(footprint.write_bytes)},
          {"buffers", list_of(footprint.buffers, use_json)},
          {"lines", list_of(footprint.lines, line_json)}};
}

Json buffer_json(const analysis::BufferResult& buffer) {
  return with_reasons(
      {{"id", buffer.id},
       {"name", buffer.name},
       {"bytes", buffer.bytes},
       {"site", as_given(or_null(buffer.site),
                         "where it was made was not learned, or the launches have no sites")},
       {"place", place_json(buffer.place)},
       {"read_bytes", whole(buffer.read_bytes)},
       {"write_bytes", whole(buffer.write_bytes)}});
}

Json chain_json(const analysis::FusionChain& chain) {
  const auto link_json = [](const analysis::ChainLink& link) {
    return with_reasons({{"kernel", as_given(or_null(link.kernel), "it is a copy")},
                         {"place", place_json(link.place)},
                         {"calls", link.calls},
                         {"time_ns", whole(link.time_ns)},
                         {"read_bytes", whole(link.read_bytes)},
                         {"write_bytes", whole(link.write_bytes)},
                         {"kept_bytes", whole(link.kept_bytes)},
                         {"takes_from", link.takes_from},
                         {"rereads", link.rereads}});
  };
  return with_reasons({{"phase", as_given(word_or_null(chain.phase), "its site has none")},
                       {"count", chain.count},
                       {"links", list_of(chain.links, link_json)}});
}

}  // namespace memroof::report::json
