#include "batch/lists.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "errors.hpp"
#include "input/random.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

std::vector<std::string> mode_names() { return {"exchange", "fold", "pack", "unpack"}; }

std::int64_t times(std::int64_t count, double factor) {
  return std::llround(std::clamp(static_cast<double>(count) * factor, 1.0, 1e15));
}

void check_count(double boxes) {
  if (boxes <= max_boxes) return;
  throw UsageError(
      fmt::format("the batch would have {:.0f} boxes; the limit is {}", boxes, max_boxes));
}

void check(const Mesh& mesh) {
  if (mesh.blocks.size() != 3) throw UsageError("--mesh needs three extents, such as 8x8x8");
  double blocks = 1;
  for (const std::int64_t count : mesh.blocks) blocks *= static_cast<double>(count);
  if (blocks < 1) throw UsageError("--mesh needs at least one block");
  check_count(26 * blocks);
  if (mesh.ghosts > mesh.cells) {
    throw UsageError(
        fmt::format("{} ghost cells reach past a neighbour of {} cells", mesh.ghosts, mesh.cells));
  }
  if (blocks * mesh.fields * std::pow(mesh.cells + 2.0 * mesh.ghosts, 3) > 0x1p50) {
    throw UsageError("the mesh has more than 2^50 cells");
  }
}

Boxes ghost_boxes(const Mesh& mesh) {
  const auto& [blocks, cells, ghosts, fields, dtype, mode] = mesh;
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const std::int64_t side = cells + 2 * ghosts;
  const std::array strides{std::int64_t{1}, side, side * side, side * side * side};
  const std::int64_t count = blocks[0] * blocks[1] * blocks[2];
  Boxes boxes{dtype, dtype, mode == GhostMode::fold};
  boxes.allocate(count * fields * strides[3] * size);
  for (std::int64_t block = 0; block < count; ++block) {
    for (int way = 0; way < 27; ++way) {
      if (way == 13) continue;
      Box box{.nest = {4, {0, 0, 0, fields}}};
      std::int64_t neighbour = 0;
      for (std::int64_t k = 0, place = 1, digit = 1; k < 3; place *= blocks[k++], digit *= 3) {
        const std::int64_t step = way / digit % 3 - 1;
        const std::int64_t first = step < 0 ? 0 : step == 0 ? ghosts : ghosts + cells;
        neighbour += (block / place + step + blocks[k]) % blocks[k] * place;
        box.nest.extent[k] = step == 0 ? cells : ghosts;
        box.dst += first * strides[k] * size;
        box.src += (first - step * cells) * strides[k] * size;
      }
      box.dst += block * fields * strides[3] * size;
      box.src += neighbour * fields * strides[3] * size;
      std::copy(strides.begin(), strides.end(), box.nest.dst);
      std::copy(strides.begin(), strides.end(), box.nest.src);
      if (mode == GhostMode::fold) std::swap(box.dst, box.src);
      if (mode == GhostMode::pack || mode == GhostMode::unpack) {
        std::int64_t* dense = mode == GhostMode::pack ? box.nest.dst : box.nest.src;
        for (int k = 1; k < 4; ++k) dense[k] = dense[k - 1] * box.nest.extent[k - 1];
        (mode == GhostMode::pack ? box.dst : box.src) = boxes.allocate(dense[3] * fields * size);
      }
      boxes.list.push_back(box);
    }
  }
  return boxes;
}

/// A single block grows, and otherwise their number does.
BatchCase mesh_case(const std::string& list, Mesh mesh, double scale) {
  check(mesh);
  const std::int64_t count = mesh.blocks[0] * mesh.blocks[1] * mesh.blocks[2];
  const std::string mode = mode_names().at(static_cast<std::size_t>(mesh.mode));
  const std::string name = fmt::format("{}_{}_of_{}_{}_g{}", mode, count, mesh.cells,
                                       to_string(mesh.dtype), mesh.ghosts);
  if (count == 1) mesh.cells = std::max(mesh.ghosts, times(mesh.cells, std::cbrt(scale)));
  if (count > 1) mesh.blocks[2] = times(mesh.blocks[2], scale);
  check(mesh);
  return {list, name,
          fmt::format("{} of {} blocks of {}^3, {} fields of {}, {} ghost cells", mode,
                      fmt::join(mesh.blocks, "x"), mesh.cells, mesh.fields, to_string(mesh.dtype),
                      mesh.ghosts),
          ghost_boxes(mesh), true};
}

/// Each entry has two dense arrays of its own. `draw` gives their extents and the source's strides.
template <class Draw>
Boxes separate_arrays(Boxes boxes, std::int64_t count, const Draw& draw) {
  check_count(static_cast<double>(count));
  for (; count > 0; --count) {
    Nest nest = draw();
    std::int64_t elements = 1;
    for (int k = 0; k < nest.rank; elements *= nest.extent[k++]) nest.dst[k] = elements;
    const std::int64_t dst = boxes.allocate(elements * size_of(boxes.dst_type));
    boxes.list.push_back({dst, boxes.allocate(elements * size_of(boxes.src_type)), nest});
  }
  return boxes;
}

std::vector<BatchCase> arrays_suite(double scale, std::uint64_t seed) {
  Random random(seed);
  const auto between = [&](double low, double high) {
    return std::llround(low * std::pow(high / low, random.uniform()));
  };
  const auto image = [&] {
    const std::int64_t width = 128 + random.below(385);
    return Nest{3, {width, 128 + random.below(385), 3}, {}, {3, 3 * width, 1}};
  };
  const auto tensor = [&] { return Nest{1, {between(250, 1e6)}, {}, {1}}; };
  const auto matrix = [&] {
    const std::int64_t rows = between(200, 2000);
    return Nest{2, {between(200, 2000), rows}, {}, {rows, 1}};
  };
  return {{"arrays", "images", "u8 images with sides of 128 to 512, HWC to f16 CHW",
           separate_arrays({Dtype::f16, Dtype::u8}, times(1000, scale), image)},
          {"arrays", "tensors", "dense f32 tensors of 1 KB to 4 MB",
           separate_arrays({Dtype::f32, Dtype::f32}, times(1000, scale), tensor)},
          {"arrays", "transposes", "f32 matrices with sides of 200 to 2,000, transposed",
           separate_arrays({Dtype::f32, Dtype::f32}, times(200, scale), matrix)}};
}

std::vector<Mesh> meshes_of(const std::string& suite) {
  using enum GhostMode;
  std::vector<Mesh> meshes{{.blocks = {1, 1, 1}, .cells = 256, .mode = pack},
                           {.blocks = {1, 1, 1}, .cells = 256, .mode = unpack},
                           {},
                           {.blocks = {4, 4, 4}, .cells = 32}};
  if (suite == "folds") meshes.erase(meshes.begin());
  for (Mesh& mesh : meshes) {
    if (suite == "folds") mesh.mode = fold;
    if (suite == "ghosts-wide") mesh.ghosts = 3;
    if (suite == "ghosts-f32") mesh.dtype = Dtype::f32;
  }
  return meshes;
}

}  // namespace

GhostMode parse_ghost_mode(const std::string& text) {
  return static_cast<GhostMode>(number_among(mode_names(), text));
}

std::vector<std::string> batch_suite_names() {
  return {"ghosts", "ghosts-wide", "ghosts-f32", "folds", "arrays"};
}

std::vector<BatchCase> select_batches(const std::vector<std::string>& suites,
                                      const std::optional<Mesh>& mesh, double scale,
                                      std::uint64_t seed) {
  if (suites.empty() && !mesh) return select_batches({"ghosts"}, {}, scale, seed);
  std::vector<BatchCase> cases;
  for (const std::string& suite : suites) {
    if (suite == "arrays") {
      for (BatchCase& each : arrays_suite(scale, seed)) cases.push_back(std::move(each));
    } else {
      for (const Mesh& each : meshes_of(suite)) cases.push_back(mesh_case(suite, each, scale));
    }
  }
  if (mesh) cases.push_back(mesh_case("batch", *mesh, scale));
  return cases;
}

}  // namespace restride::bench
