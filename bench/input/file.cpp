#include "input/file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "errors.hpp"

namespace restride::bench {

std::string read_file(const std::string& path, std::size_t max_mib) {
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (text.size() > max_mib << 20) {
      throw UsageError(
          fmt::format("{}: the file is larger than the limit of {} MiB", path, max_mib));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError(fmt::format("can't read {}: {}", path, std::strerror(errno)));
  }
  return text;
}

}  // namespace restride::bench
