/* Turns an image of interleaved bytes into planes of floats from 0 to 1, and upside down, in one
 * pass. */
#include <restride.h>
#include <stdio.h>

enum { height = 48, width = 64, channels = 3 };

int main(void) {
  static unsigned char image[height][width][channels];
  static float planes[channels][height][width];
  image[0][5][2] = 51;

  const restride_array src = {.data = image[height - 1],
                              .dtype = RESTRIDE_U8,
                              .rank = 3,
                              .extents = {height, width, channels},
                              .strides = {-width * channels, channels, 1},
                              .scaled = 1,
                              .factor = {1.0 / 255}};
  const restride_array dst = {.data = planes,
                              .dtype = RESTRIDE_F32,
                              .rank = 3,
                              .extents = {channels, height, width},
                              .strides = {height * width, width, 1}};
  const int axes[] = {2, 0, 1};
  if (restride_permute(&dst, &src, axes, NULL) != RESTRIDE_OK) {
    fprintf(stderr, "%s\n", restride_last_error());
    return 1;
  }

  const float value = planes[2][height - 1][5];
  printf("planes[2][%d][5] = %.2f\n", height - 1, value);
  return value > 0.199F && value < 0.201F ? 0 : 1;
}
