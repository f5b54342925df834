#include "common.cuh"

namespace restride_native {
namespace {

/// A batch of matrices, each with rows that are dense in the source and columns that are dense in
/// the destination. The first two axes of `tiles` step along a column and along a row.
struct Transpose {
  Nest tiles;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t src_pitch;
  std::int64_t dst_pitch;
};

/// The block's tile: where it starts, and how much of the matrix lies beyond that.
struct Corner {
  Offsets at;
  std::int64_t rows;
  std::int64_t columns;
};

__device__ Corner corner_of(const Transpose& job, int edge) {
  const auto down = static_cast<unsigned>(job.tiles.extent[0]);
  const auto across = static_cast<unsigned>(job.tiles.extent[1]);
  return {locate(job.tiles, blockIdx.x), job.rows - std::int64_t{blockIdx.x % down} * edge,
          job.columns - std::int64_t{blockIdx.x / down % across} * edge};
}

/// Threads along each side of a block. A thread of bytes holds 64 registers of data, so fewer fit.
template <class T>
constexpr int side = sizeof(T) == 1 ? 8 : 16;

/// Each thread transposes a square of one pack a side in registers, and shared memory transposes
/// the squares. The exclusive-or spreads a column of squares over the banks.
template <class T>
__global__ void transpose_packs(T* __restrict__ dst, const T* __restrict__ src, Transpose job) {
  constexpr int n = Pack<T>::size;
  __shared__ uint4 tile[side<T> * n][side<T>];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const Corner corner = corner_of(job, side<T> * n);

  if (x * n < corner.columns && y * n < corner.rows) {
    const T* from = src + corner.at.src + y * n * job.src_pitch + x * n;
    Pack<T> rows[n];
#pragma unroll
    for (int i = 0; i < n; ++i) {
      rows[i] = unpack<T>(*reinterpret_cast<const uint4*>(from + i * job.src_pitch));
    }
#pragma unroll
    for (int j = 0; j < n; ++j) {
      Pack<T> column;
#pragma unroll
      for (int i = 0; i < n; ++i) column.item[i] = rows[i].item[j];
      tile[x * n + j][y ^ x] = bits_of(column);
    }
  }
  __syncthreads();
  if (x * n < corner.rows && y * n < corner.columns) {
    T* to = dst + corner.at.dst + y * n * job.dst_pitch + x * n;
#pragma unroll
    for (int j = 0; j < n; ++j) {
      *reinterpret_cast<uint4*>(to + j * job.dst_pitch) = tile[y * n + j][x ^ y];
    }
  }
}

template <class T>
constexpr int scalar_edge = sizeof(T) <= 4 ? 64 : 32;
constexpr int scalar_threads = 256;

/// The classic padded tile, for any extents and alignment.
template <class T>
__global__ void transpose_elements(T* __restrict__ dst, const T* __restrict__ src, Transpose job) {
  constexpr int edge = scalar_edge<T>;
  constexpr int step = scalar_threads / edge;
  __shared__ T tile[edge][edge + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
  const int x = threadIdx.x % edge;
  const int first = threadIdx.x / edge;
  const Corner corner = corner_of(job, edge);

  T held[edge / step] = {};
#pragma unroll
  for (int i = 0; i < edge / step; ++i) {
    const int y = first + i * step;
    if (x < corner.columns && y < corner.rows) held[i] = src[corner.at.src + y * job.src_pitch + x];
  }
#pragma unroll
  for (int i = 0; i < edge / step; ++i) tile[first + i * step][x] = held[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < edge / step; ++i) {
    const int y = first + i * step;
    if (x < corner.rows && y < corner.columns) {
      dst[corner.at.dst + y * job.dst_pitch + x] = tile[x][y];
    }
  }
}

template <class Word>
__global__ void copy_rows(Word* __restrict__ dst, const Word* __restrict__ src, Nest nest,
                          unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const Offsets at = locate(nest, i);
  dst[at.dst] = src[at.src];
}

/// Whether the nest can be walked `n` elements at a time along `column` in the source and along
/// axis 0 in the destination.
bool divides(const Nest& nest, int column, std::int64_t n) {
  bool whole = nest.extent[0] % n == 0 && nest.extent[column] % n == 0;
  for (int k = 0; k < nest.rank; ++k) {
    whole = whole && (k == 0 || nest.dst[k] % n == 0) && (k == column || nest.src[k] % n == 0);
  }
  return whole;
}

void launch_rows(cudaStream_t stream, void* dst, const void* src, std::size_t size, Nest nest) {
  while (size < pack_bytes && aligned(dst, 2 * size) && aligned(src, 2 * size) &&
         divides(nest, 0, 2)) {
    size *= 2;
    nest.extent[0] /= 2;
    for (int k = 1; k < nest.rank; ++k) {
      nest.dst[k] /= 2;
      nest.src[k] /= 2;
    }
  }
  const std::int64_t count = steps(nest);
  if (nest.rank == 1) return grid_stride_copy(stream, dst, src, size, count);
  if (count > max_blocks) return plain_copy(stream, dst, src, size, nest);
  with_word(size, [&]<class Word>(Word) {
    copy_rows<<<blocks_for(count), LaunchShape{}.threads, 0, stream>>>(
        static_cast<Word*>(dst), static_cast<const Word*>(src), nest, static_cast<unsigned>(count));
  });
}

Transpose make_transpose(const Nest& nest, int column, int edge) {
  Transpose job{nest, nest.extent[0], nest.extent[column], nest.src[0], nest.dst[column]};
  Nest& tiles = job.tiles;
  std::swap(tiles.extent[1], tiles.extent[column]);
  std::swap(tiles.dst[1], tiles.dst[column]);
  std::swap(tiles.src[1], tiles.src[column]);
  for (int k = 0; k < 2; ++k) {
    tiles.extent[k] = ceil_div(tiles.extent[k], edge);
    tiles.dst[k] *= edge;
    tiles.src[k] *= edge;
  }
  return job;
}

template <class T>
void launch_transpose(cudaStream_t stream, T* dst, const T* src, const Nest& nest, int column) {
  const bool packed =
      aligned(dst, pack_bytes) && aligned(src, pack_bytes) && divides(nest, column, Pack<T>::size);
  const Transpose job =
      make_transpose(nest, column, packed ? side<T> * Pack<T>::size : scalar_edge<T>);
  if (steps(job.tiles) > max_blocks) return plain_copy(stream, dst, src, sizeof(T), nest);
  const auto blocks = static_cast<unsigned>(steps(job.tiles));
  if (packed) {
    transpose_packs<<<blocks, dim3(side<T>, side<T>), 0, stream>>>(dst, src, job);
  } else {
    transpose_elements<<<blocks, scalar_threads, 0, stream>>>(dst, src, job);
  }
}

}  // namespace

void tuned_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                const Nest& nest) {
  if (steps(nest) == 0) return;
  const auto column = static_cast<int>(std::find(nest.src, nest.src + nest.rank, 1) - nest.src);
  if (column == nest.rank || nest.dst[0] != 1) {
    return plain_copy(stream, dst, src, element_size, nest);
  }
  if (column == 0) {
    launch_rows(stream, dst, src, element_size, nest);
  } else {
    with_word(element_size, [&]<class T>(T) {
      launch_transpose(stream, static_cast<T*>(dst), static_cast<const T*>(src), nest, column);
    });
  }
  check(cudaGetLastError(), "native tuned copy");
}

}  // namespace restride_native
