#include "analysis/needs/operators.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "profile/operator_inputs.hpp"
#include "support/text.hpp"

namespace memroof::analysis::needs {
namespace {

using profile::OperatorInput;

// One call's inputs. A tensor for `out=` follows the operands, and is not read.
class Call {
 public:
  Call(std::vector<OperatorInput> inputs, bool in_place)
      : inputs_(std::move(inputs)), in_place_(in_place) {}

  [[nodiscard]] bool in_place() const { return in_place_; }
  [[nodiscard]] const OperatorInput& operator[](std::size_t position) const {
    static const OperatorInput absent;
    return position < inputs_.size() ? inputs_[position] : absent;
  }
  [[nodiscard]] double element_bytes(std::size_t position) const {
    return profile::element_bytes((*this)[position].type).value_or(0);
  }
  [[nodiscard]] std::size_t rank(std::size_t position) const {
    return element_bytes(position) > 0 ? (*this)[position].dims.size() : 0;
  }
  // Counted from the last dimension.
  [[nodiscard]] double extent(std::size_t position, std::size_t from_end) const {
    const auto& dims = (*this)[position].dims;
    return from_end < dims.size() ? static_cast<double>(dims[dims.size() - 1 - from_end]) : 1;
  }
  [[nodiscard]] double elements(std::size_t position) const {
    double count = 1;
    for (const std::int64_t dim : (*this)[position].dims) count *= static_cast<double>(dim);
    return count;
  }
  // What the operands from `first` up to `end` hold. A broadcast dimension holds its data once.
  [[nodiscard]] double stored_bytes(std::size_t first, std::size_t end) const {
    double total = 0;
    for (std::size_t position = first; position < end; ++position) {
      const OperatorInput& tensor = (*this)[position];
      double bytes = rank(position) > 0 ? element_bytes(position) : 0;
      for (std::size_t axis = 0; axis < tensor.dims.size(); ++axis) {
        const bool broadcast = axis < tensor.strides.size() && tensor.strides[axis] == 0;
        if (!broadcast) bytes *= static_cast<double>(tensor.dims[axis]);
      }
      total += bytes;
    }
    return total;
  }

  void add_flops(Need& need, double flops, std::size_t position) const {
    const auto type = model::find_data_type((*this)[position].type).value_or(DataType{});
    add_product(need, flops, type, type);
  }

 private:
  std::vector<OperatorInput> inputs_;
  bool in_place_;
};

// The factors are at `a` and after it. Before them stands a term to add, and after them its weight.
std::optional<Need> product_into(const Call& call, std::size_t a, double output_element_bytes) {
  const std::size_t b = a + 1;
  const bool by_vector = call.rank(b) == 1;
  const double k = call.extent(a, 0);
  if (call.rank(a) < 2 || call.rank(b) == 0 || k != call.extent(b, by_vector ? 0 : 1) || k == 0)
    return std::nullopt;
  const double outputs = call.elements(a) / k * (by_vector ? 1 : call.extent(b, 0));
  const std::string& beta = call[b + 1].value;
  const bool ignores_term = beta == "0" || beta == "0.";
  Need need =
      need_of(call.stored_bytes(ignores_term ? a : 0, b + 1), outputs * output_element_bytes);
  call.add_flops(need, 2 * outputs * k, a);
  return need;
}

std::optional<Need> product(const Call& call, std::size_t a) {
  return product_into(call, a, call.element_bytes(a));
}

std::optional<Need> integer_product(const Call& call, std::size_t a) {
  return product_into(call, a, 4);
}

// The result's type is recorded as a number of c10::ScalarType.
std::optional<Need> scaled_product(const Call& call, std::size_t type_position) {
  const std::string& type = call[type_position].value;
  if (type != "5" && type != "6" && type != "15") return std::nullopt;
  auto need = product_into(call, 0, type == "6" ? 4 : 2);
  if (need) {
    const double scales_and_bias = call.stored_bytes(2, 5);
    *need->read_bytes += scales_and_bias;
    need->bytes += scales_and_bias;
  }
  return need;
}

// How many scores there are, with the queries at `q` and the keys after them. Packed sequences do
// not give their lengths.
std::optional<double> scores_of(const Call& call, std::size_t q, std::size_t causal_flag,
                                std::size_t length_from_end) {
  const std::string& causal = call[causal_flag].value;
  const double keys = call.extent(q + 1, length_from_end);
  const bool full = causal == "False" || causal == "0";
  const bool triangle = !full && !causal.empty() && keys == call.extent(q, length_from_end);
  if (call.rank(q) != 4 || (!full && !triangle)) return std::nullopt;
  return call.elements(q) / call.extent(q, 0) * (full ? keys : (keys + 1) / 2);
}

constexpr std::size_t by_length = 2;  // batch, length, heads, width
constexpr std::size_t by_head = 1;    // batch, heads, length, width

// Queries, keys, values and perhaps a bias; the scores never have to reach memory.
template <std::size_t LengthFromEnd>
std::optional<Need> attention(const Call& call, std::size_t causal_flag) {
  if (call.rank(0) < 3 || call.rank(1) < 3 || call.rank(2) < 3 || call.elements(0) == 0)
    return std::nullopt;
  const double rows = call.elements(0) / call.extent(0, 0);
  Need need = need_of(call.stored_bytes(0, call.rank(3) == 4 ? 4 : 3),
                      rows * call.extent(2, 0) * call.element_bytes(0));
  if (const auto scores = scores_of(call, 0, causal_flag, LengthFromEnd))
    call.add_flops(need, 2 * *scores * (call.extent(0, 0) + call.extent(2, 0)), 0);
  return need;
}

// It reads every tensor that it is given, and writes the gradients of the queries, keys and values.
// Five products make them: the scores again, their gradient, and one for each result.
template <std::size_t LengthFromEnd>
std::optional<Need> attention_backward(const Call& call, std::size_t causal_flag) {
  const bool bias_may_get_gradient = call.rank(4) == 4 && call[5].dims == call[0].dims;
  if (call.rank(1) < 3 || call.rank(2) < 3 || call.rank(3) < 3 || call.elements(1) == 0 ||
      bias_may_get_gradient)
    return std::nullopt;
  Need need =
      need_of(call.stored_bytes(0, causal_flag),
              (call.elements(1) + call.elements(2) + call.elements(3)) * call.element_bytes(1));
  if (const auto scores = scores_of(call, 1, causal_flag, LengthFromEnd))
    call.add_flops(need, 2 * *scores * (3 * call.extent(1, 0) + 2 * call.extent(3, 0)), 1);
  return need;
}

// The numbers of "[2, 2]", one for each of `count` dimensions. Empty if there are not that many.
std::vector<double> numbers_in(std::string_view list, std::size_t count) {
  if (!list.starts_with('[') || !list.ends_with(']')) return {};
  std::vector<double> numbers;
  for (const std::string_view part : support::split(list.substr(1, list.size() - 2), ',')) {
    const std::string_view text = support::trimmed(part);
    std::uint32_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
      return {};
    numbers.push_back(number);
  }
  if (numbers.size() == 1) numbers.resize(count, numbers[0]);
  return numbers.size() == count ? numbers : std::vector<double>();
}

// A stride that is longer than the filter passes over some of the input.
double share_under_filter(const Call& call, std::size_t weight, std::span<const double> strides) {
  double share = 1;
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    share *= std::min(1.0, call.extent(weight, strides.size() - 1 - axis) / strides[axis]);
  return share;
}

// The input and the weight come first, and the dilation follows the later of the other two lists.
template <std::size_t Padding>
std::optional<Need> convolution(const Call& call, std::size_t stride) {
  if (call.rank(0) < 3 || call.rank(1) != call.rank(0) || call.elements(1) == 0)
    return std::nullopt;
  const std::size_t axes = call.rank(0) - 2;
  const auto strides = numbers_in(call[stride].value, axes);
  const auto paddings = numbers_in(call[Padding].value, axes);
  const auto dilations = numbers_in(call[std::max(stride, Padding) + 1].value, axes);
  if (strides.empty() || paddings.empty() || dilations.empty() || std::ranges::min(strides) == 0)
    return std::nullopt;
  const double channels = call.extent(1, axes + 1);
  double outputs = call.extent(0, axes + 1) * channels;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const double reach = dilations[axis] * (call.extent(1, axes - 1 - axis) - 1) + 1;
    const double room = call.extent(0, axes - 1 - axis) + 2 * paddings[axis] - reach;
    outputs *= std::max(0.0, std::floor(room / strides[axis]) + 1);
  }
  Need need = need_of(call.stored_bytes(0, 1) * share_under_filter(call, 1, strides) +
                          call.stored_bytes(1, std::min(stride, Padding)),
                      outputs * call.element_bytes(0));
  call.add_flops(need, 2 * outputs * call.elements(1) / channels, 0);
  return need;
}

// The result's gradient, the input and the weight come first. The mask says which of those two get
// a gradient; that of the bias is another operator's.
std::optional<Need> convolution_backward(const Call& call, std::size_t mask) {
  const auto wanted = support::split(call[mask].value, ',');
  if (call.rank(0) < 3 || call.rank(2) != call.rank(0) || call.elements(2) == 0 ||
      wanted.size() != 3 || call[7].value != "False")  // a transposed one
    return std::nullopt;
  const std::size_t axes = call.rank(0) - 2;
  const auto strides = numbers_in(call[4].value, axes);
  if (strides.empty() || std::ranges::min(strides) == 0) return std::nullopt;
  const double of_input = wanted[0].ends_with("True") ? 1 : 0;
  const double of_weight = wanted[1].ends_with("True") ? 1 : 0;
  Need need =
      need_of(call.stored_bytes(0, 1) + of_input * call.stored_bytes(2, 3) +
                  of_weight * call.stored_bytes(1, 2) * share_under_filter(call, 2, strides),
              (of_input * call.elements(1) + of_weight * call.elements(2)) * call.element_bytes(1));
  const double flops = 2 * call.elements(0) * call.elements(2) / call.extent(2, axes + 1);
  call.add_flops(need, (of_input + of_weight) * flops, 0);
  need.of_several_kernels = of_input + of_weight > 1;
  return need;
}

double broadcast_elements(const Call& call, std::size_t operands) {
  std::size_t rank = 0;
  for (std::size_t i = 0; i < operands; ++i) rank = std::max(rank, call.rank(i));
  double elements = rank > 0 ? 1 : 0;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    double extent = 1;
    for (std::size_t i = 0; i < operands; ++i) {
      if (call.extent(i, axis) != 1) extent = call.extent(i, axis);
    }
    elements *= extent;
  }
  return elements;
}

// The result has the widest floating-point type of its operands, or failing one the widest of all.
std::optional<Need> elementwise(const Call& call, std::size_t operands) {
  std::pair<bool, double> widest;
  for (std::size_t i = 0; i < (call.in_place() ? 1 : operands); ++i) {
    const bool floating = call[i].type.starts_with('f') || call[i].type == "bf16";
    if (call.rank(i) > 0) widest = std::max(widest, {floating, call.element_bytes(i)});
  }
  return need_of(call.stored_bytes(0, operands),
                 broadcast_elements(call, operands) * widest.second);
}

std::optional<Need> comparison(const Call& call, std::size_t operands) {
  if (call.in_place()) return elementwise(call, operands);
  return need_of(call.stored_bytes(0, operands), broadcast_elements(call, operands));
}

// The first operand is only written.
std::optional<Need> assignment(const Call& call, std::size_t operands) {
  if (!call.in_place()) return std::nullopt;
  return need_of(call.stored_bytes(1, operands), call.stored_bytes(0, 1));
}

std::optional<Need> normalisation(const Call& call, std::size_t operands) {
  return need_of(call.stored_bytes(0, operands), call.elements(0) * call.element_bytes(0));
}

std::optional<Need> softmax(const Call& call, std::size_t widening_flag) {
  const double element_bytes = call[widening_flag].value == "True" ? 4 : call.element_bytes(0);
  return need_of(call.stored_bytes(0, 1), call.elements(0) * element_bytes);
}

struct Family {
  std::optional<Need> (*need)(const Call&, std::size_t);
  std::size_t parameter;
  std::string_view names;
};

constexpr std::array<Family, 26> families{{
    {product, 0, "mm bmm mv"},
    {product, 1, "addmm baddbmm addmv _addmm_activation"},
    {integer_product, 0, "_int_mm"},
    {scaled_product, 6, "_scaled_mm"},
    {attention<by_length>, 8, "_flash_attention_forward"},
    {attention<by_length>, 9, "_efficient_attention_forward"},
    {attention<by_head>, 4, "_scaled_dot_product_flash_attention"},
    {attention<by_head>, 6,
     "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention"},
    {attention<by_head>, 10, "_cudnn_attention_forward"},
    {attention_backward<by_length>, 11, "_flash_attention_backward"},
    {attention_backward<by_length>, 14, "_efficient_attention_backward"},
    {attention_backward<by_head>, 11,
     "_scaled_dot_product_flash_attention_backward "
     "_scaled_dot_product_efficient_attention_backward"},
    {attention_backward<by_head>, 14,
     "_cudnn_attention_backward _scaled_dot_product_cudnn_attention_backward"},
    {convolution<2>, 3, "cudnn_convolution"},
    {convolution<3>, 4, "miopen_convolution miopen_depthwise_convolution"},
    {convolution<5>, 4, "_conv_depthwise2d"},
    {convolution_backward, 10, "convolution_backward"},
    {elementwise, 1,
     "abs neg exp log sqrt rsqrt reciprocal sin cos tanh sigmoid erf relu gelu silu elu mish "
     "leaky_relu hardtanh hardswish softplus threshold floor ceil round sign bitwise_not"},
    {elementwise, 2,
     "add sub rsub mul div pow remainder fmod maximum minimum clamp_min clamp_max bitwise_and "
     "bitwise_or bitwise_xor gelu_backward silu_backward tanh_backward sigmoid_backward "
     "threshold_backward _softmax_backward_data _log_softmax_backward_data"},
    {elementwise, 3, "addcmul addcdiv lerp where clamp"},
    {comparison, 2, "eq ne lt le gt ge logical_and logical_or"},
    {assignment, 2, "copy"},
    {assignment, 1, "fill zero"},
    {normalisation, 4, "native_layer_norm _fused_rms_norm"},
    {normalisation, 3, "native_group_norm native_batch_norm cudnn_batch_norm miopen_batch_norm"},
    {softmax, 2, "_softmax _log_softmax"},
}};

}  // namespace

std::optional<Need> operator_need(std::string_view name, std::string_view inputs) {
  constexpr std::string_view prefix = "aten::";
  if (!name.starts_with(prefix)) return std::nullopt;
  const bool in_place = name.ends_with('_');
  const auto stem = name.substr(prefix.size(), name.size() - prefix.size() - (in_place ? 1 : 0));
  const auto* family = std::ranges::find_if(families, [&](const Family& each) {
    return std::ranges::count(support::split(each.names, ' '), stem) > 0;
  });
  auto parsed = profile::parse_inputs(inputs);
  if (family == families.end() || !parsed) return std::nullopt;
  auto need = family->need(Call(std::move(*parsed), in_place), family->parameter);
  if (!need || !(need->write_bytes > 0) || !(need->read_bytes >= 0) ||
      need->bytes > model::most_bytes)
    return std::nullopt;
  need->method = Method::modelled;
  need->origin = name;
  return need;
}

}  // namespace memroof::analysis::needs
