// Many boxes in one launch: a table of equal chunks in the order of their sources, the widest words
// that each box allows, and a thread's loads before its stores.
#include <memory>
#include <utility>
#include <vector>

#include "common.cuh"

namespace restride_native {
namespace {

constexpr int threads = 256;
constexpr int words_each = 4;
constexpr int box_rank = 4;

struct Chunk {
  char* dst;
  const char* src;
  unsigned first;
  unsigned words;  ///< Of the whole box.
  int word;
  unsigned extent[box_rank];
  std::int64_t dst_stride[box_rank];  ///< In bytes.
  std::int64_t src_stride[box_rank];
};

template <class Word>
__device__ void copy_chunk(const Chunk& chunk) {
  Word values[words_each];
  std::int64_t to[words_each];
#pragma unroll
  for (int n = 0; n < words_each; ++n) {
    unsigned index = chunk.first + n * threads + threadIdx.x;
    to[n] = -1;
    if (index >= chunk.words) continue;
    std::int64_t from = to[n] = 0;
#pragma unroll
    for (int k = 0; k < box_rank; ++k) {
      const unsigned rest =
          k + 1 < box_rank && index >= chunk.extent[k] ? index / chunk.extent[k] : 0;
      const unsigned i = index - rest * chunk.extent[k];
      to[n] += i * chunk.dst_stride[k];
      from += i * chunk.src_stride[k];
      index = rest;
    }
    values[n] = *reinterpret_cast<const Word*>(chunk.src + from);
  }
#pragma unroll
  for (int n = 0; n < words_each; ++n) {
    if (to[n] >= 0) *reinterpret_cast<Word*>(chunk.dst + to[n]) = values[n];
  }
}

__global__ void __launch_bounds__(threads) copy_chunks(const Chunk* __restrict__ chunks) {
  const Chunk& chunk = chunks[blockIdx.x];
  if (chunk.word == 16) return copy_chunk<uint4>(chunk);
  if (chunk.word == 8) return copy_chunk<std::uint64_t>(chunk);
  if (chunk.word == 4) return copy_chunk<std::uint32_t>(chunk);
  if (chunk.word == 2) return copy_chunk<std::uint16_t>(chunk);
  copy_chunk<std::uint8_t>(chunk);
}

Chunk whole(char* base, const Box& box, int size) {
  const Nest& nest = box.nest;
  std::int64_t bits = nest.dst[0] == 1 && nest.src[0] == 1
                          ? pack_bytes | nest.extent[0] * size | box.dst | box.src
                          : size;
  for (int k = 1; k < nest.rank; ++k) bits |= nest.dst[k] * size | nest.src[k] * size;
  Chunk chunk{base + box.dst, base + box.src, 0, 1, static_cast<int>(bits & -bits)};
  const int width = chunk.word / size;
  for (int k = 0; k < box_rank; ++k) {
    chunk.extent[k] = k < nest.rank ? nest.extent[k] / (k == 0 ? width : 1) : 1;
    chunk.dst_stride[k] = nest.dst[k] * (k == 0 ? chunk.word : size);
    chunk.src_stride[k] = nest.src[k] * (k == 0 ? chunk.word : size);
    chunk.words *= chunk.extent[k];
  }
  return chunk;
}

}  // namespace

std::function<void()> chunk_table(cudaStream_t stream, void* base, std::size_t element_size,
                                  std::span<const Box> boxes) {
  std::vector<std::pair<const char*, Chunk>> located;
  for (const Box& box : boxes) {
    if (box.nest.rank > box_rank || steps(box.nest) > max_blocks) {
      throw std::invalid_argument("native: a box has at most 4 axes and 2^31 elements");
    }
    Chunk chunk = whole(static_cast<char*>(base), box, static_cast<int>(element_size));
    for (; chunk.first < chunk.words; chunk.first += threads * words_each) {
      const char* source = chunk.src;
      for (unsigned k = 0, index = chunk.first; k < box_rank; index /= chunk.extent[k++]) {
        source += index % chunk.extent[k] * chunk.src_stride[k];
      }
      located.emplace_back(source, chunk);
    }
  }
  std::stable_sort(located.begin(), located.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Chunk> chunks;
  for (const auto& each : located) chunks.push_back(each.second);

  Chunk* memory = nullptr;
  check(cudaMalloc(&memory, chunks.size() * sizeof(Chunk)), "allocating a table of chunks");
  const std::shared_ptr<Chunk> table(memory, cudaFree);
  check(cudaMemcpyAsync(memory, chunks.data(), chunks.size() * sizeof(Chunk),
                        cudaMemcpyHostToDevice, stream),
        "copying a table of chunks");
  check(cudaStreamSynchronize(stream), "copying a table of chunks");
  return [stream, table, count = static_cast<unsigned>(chunks.size())] {
    copy_chunks<<<count, threads, 0, stream>>>(table.get());
    check(cudaGetLastError(), "copy_chunks");
  };
}

}  // namespace restride_native
