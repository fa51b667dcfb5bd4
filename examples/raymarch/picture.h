// A picture in memory, and two ways to look at it.
#pragma once

#include <vector>

struct Picture {
  int width, height;
  // Three bytes a pixel, row by row from the top.
  std::vector<unsigned char> rgb;

  Picture(int width, int height) : width(width), height(height), rgb(3 * width * height) {}

  // Prints a smaller copy: in true colour on a terminal, and otherwise as plain text.
  void show() const;

  // Sets `errno` if it fails.
  [[nodiscard]] bool save_png(const char* path) const;
};
