name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian 12 has LLVM 22, and its C library is the oldest that the packages need.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  linux-packages:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/packages/*

  windows-package:
    # The first run builds LLVM, which takes hours.
    if: github.event_name != 'pull_request'
    runs-on: windows-latest
    env:
      LLVM_TAG: llvmorg-22.1.0
      LLVM_SYS_221_PREFIX: C:\llvm-22
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - id: llvm
        uses: actions/cache@v4
        with:
          path: C:\llvm-22
          key: windows-${{ env.LLVM_TAG }}
      - if: steps.llvm.outputs.cache-hit != 'true'
        uses: ilammy/msvc-dev-cmd@v1
      - if: steps.llvm.outputs.cache-hit != 'true'
        name: Build LLVM with the AMDGPU target
        shell: cmd
        working-directory: ${{ runner.temp }}
        run: >
          git clone --depth 1 --branch %LLVM_TAG% https://github.com/llvm/llvm-project &&
          cmake -S llvm-project/llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
          -DCMAKE_INSTALL_PREFIX=%LLVM_SYS_221_PREFIX% -DLLVM_ENABLE_PROJECTS=clang
          -DLLVM_TARGETS_TO_BUILD=AMDGPU -DLLVM_BUILD_LLVM_C_DYLIB=ON
          -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded &&
          cmake --build build --target install
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/zluda-*-windows.zip
