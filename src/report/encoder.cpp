#include "report/encoder.hpp"

#include <fmt/compile.h>

#include <cmath>

namespace rngcount {
namespace {

struct PlainAppender {
  std::string& out;

  void operator()(std::monostate) const {}
  void operator()(bool x) const { out += x ? "true" : "false"; }
  void operator()(const std::string& text) const { out += text; }
  void operator()(Decimal x) const { (*this)(x.value); }

  template <class Number>
  void operator()(Number x) const {
    if constexpr (std::floating_point<Number>) {
      if (std::isnan(x)) x = std::abs(x);  // never "-nan"
    }
    char digits[32];
    const char* end = fmt::format_to(digits, FMT_COMPILE("{}"), x);
    out.append(digits, static_cast<std::size_t>(end - digits));
  }
};

}  // namespace

void append_plain(std::string& out, const Cell& cell) {
  std::visit(PlainAppender{out}, cell.value);
}

}  // namespace rngcount
