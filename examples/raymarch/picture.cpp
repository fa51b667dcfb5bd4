#include "picture.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace {

using Colour = std::array<int, 3>;

// The mean colour of one square of `size` pixels a side.
Colour average(const Picture& picture, int column, int row, int size) {
  Colour sum = {};
  for (int y = row * size; y < (row + 1) * size; y++)
    for (int x = column * size; x < (column + 1) * size; x++)
      for (int channel = 0; channel < 3; channel++)
        sum[channel] += picture.rgb[3 * (y * picture.width + x) + channel];
  for (int& channel : sum) channel /= size * size;
  return sum;
}

// A character is about twice as high as it is wide, so it stands for two squares.
void print_in_colour(Colour upper, Colour lower) {
  std::printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm▀", upper[0], upper[1], upper[2], lower[0], lower[1], lower[2]);
}

void print_as_text(Colour upper, Colour lower) {
  constexpr std::string_view kShades = " .:-=+*#%@";
  int sum = upper[0] + upper[1] + upper[2] + lower[0] + lower[1] + lower[2];
  std::putchar(kShades[sum * kShades.size() / (6 * 256)]);
}

std::string big_endian(uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

const Bytef* bytes(const std::string& text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string png_chunk(const char* type, const std::string& data) {
  std::string body = type + data;
  return big_endian(data.size()) + body + big_endian(crc32(0, bytes(body), body.size()));
}

}  // namespace

void Picture::show() const {
  winsize terminal = {};
  bool colour = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && !std::getenv("NO_COLOR");
  int columns = terminal.ws_col == 0 ? 80 : std::min<int>(terminal.ws_col, 160);
  int size = (width + columns - 1) / columns;
  auto print = colour ? print_in_colour : print_as_text;
  for (int row = 0; row + 1 < height / size; row += 2) {
    for (int column = 0; column < width / size; column++)
      print(average(*this, column, row, size), average(*this, column, row + 1, size));
    std::puts(colour ? "\033[0m" : "");
  }
}

bool Picture::save_png(const char* path) const {
  std::string rows;
  for (auto row = rgb.begin(); row != rgb.end(); row += 3 * width)
    rows.append(1, '\0').append(row, row + 3 * width);  // The zero says that the row is not filtered.
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes(rows), rows.size()) != Z_OK) return false;
  packed.resize(size);

  const std::string eight_bit_rgb = {8, 2, 0, 0, 0};
  std::ofstream file(path, std::ios::binary);
  file << "\x89PNG\r\n\x1a\n"
       << png_chunk("IHDR", big_endian(width) + big_endian(height) + eight_bit_rgb)
       << png_chunk("IDAT", packed) << png_chunk("IEND", "") << std::flush;
  return file.good();
}
