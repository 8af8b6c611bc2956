#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/session.hpp"
#include "cpu/backend.hpp"
#include "gpu/backend.hpp"
#include "report/writer.hpp"

namespace rngcount {

Exit devices(Session& session) {
  const std::vector<std::string> fields{"kind", "device", "usable", "name", "detail"};
  Writer writer(session.request.output, "devices", fields, "name", fields);
  const auto write = [&](std::string_view kind, Cell device, bool usable, Cell what,
                         const std::string& detail) {
    writer.write(Row{}
                     .add("kind", kind)
                     .add("device", std::move(device))
                     .add("usable", usable)
                     .add("name", std::move(what))
                     .add("detail", detail));
  };

  const gpu::Survey& survey = gpu::survey();
  if (survey.devices.empty()) write("gpu", {}, false, {}, survey.problem);
  for (const gpu::Device& device : survey.devices) {
    write("gpu", device.ordinal, true, device.name,
          fmt::format("sm_{}, {} SMs, {} GiB, {} kernels, torch grid {}", device.architecture,
                      device.multiprocessors, device.memory >> 30,
                      device.fast_fp64 ? "FP64" : "integer", torch_grid_of(device).text()));
  }
  write("cpu", {}, true, cpu::targets().front(),
        fmt::format("{} threads, math from {}", session.machine.threads(), cpu::math_library()));
  const gpu::Compiler& compiler = gpu::compiler();
  const bool found = compiler.problem.empty();
  write("compiler", {}, found, found ? Cell("NVRTC " + compiler.version) : Cell(),
        found ? "compiles expressions for a GPU" : compiler.problem);
  writer.finish();
  return Exit::done;
}

}  // namespace rngcount
