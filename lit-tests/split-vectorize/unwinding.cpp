// Vector code between calls that throw, in handlers, and across a coroutine's suspension.
// RUN: %clang --driver-mode=g++ -std=c++20 -O2 -g %s -o %t -Rpass=rvtti-split-vectorize 2>&1 \
// RUN:   | FileCheck %s
// RUN: clang++ -std=c++20 %s -o %t.stock && %t.stock > %t.expected && %t | diff - %t.expected
// RUN: %clang -O2 --target=x86_64-windows-msvc -DFUNCLETS -c %s -o %t.o -Xclang -llvm-verify-each
// CHECK-COUNT-4: remark: vectorized
using Byte = unsigned char;

[[gnu::always_inline]] static inline unsigned mix(Byte *to, const Byte *from) {
  unsigned sum = 0;
  for (int i = 0; i < 16; i++)
    sum += to[i] = (to[i] + from[i] + 1) >> 1;
  return sum;
}

[[gnu::noinline]] void check(unsigned sum) {
  if (sum & 1)
    throw sum;
}

[[gnu::noinline]] unsigned catches(Byte *to, const Byte *from) {
  unsigned sum = 0;
  try {
    check(sum = mix(to, from));
  } catch (unsigned thrown) {
    sum += thrown + mix(to + 16, from);
  }
  return sum;
}

#ifndef FUNCLETS
#include <coroutine>
#include <cstdio>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

[[gnu::noinline]] Task suspends(Byte *to, const Byte *from) {
  unsigned before = mix(to, from);
  co_await std::suspend_always();
  std::printf("%u\n", before + mix(to + 8, from));
}

int main() {
  Byte bytes[128];
  for (int distance = 0; distance < 80; distance++) {
    for (int i = 0; i < 128; i++)
      bytes[i] = i * i * 37 + distance;
    Task task = suspends(bytes + 40, bytes + distance);
    std::printf("%u\n", catches(bytes + 40, bytes + distance));
    task.handle.resume();
  }
}
#endif
