// rustc runs our passes and asks our hooks, with the environment that `rvtti flags cargo` sets.
// REQUIRES: rustc
// DEFINE: %{rustc} = rustc -O --edition=2024 --crate-type=lib --emit=obj %s -o -
// RUN: %{rustc} | %acted STOCK,INDEXED
// RUN: %rvtti flags cargo > %t.sh
// RUN: bash -c '. %t.sh; %{rustc} $RUSTFLAGS' | %acted PASS,INDEXED
// RUN: %rvtti flags cargo --profile=%S/Inputs/no-index.toml > %t.sh
// RUN: bash -c '. %t.sh; %{rustc} $RUSTFLAGS' | %acted PASS,HOOK

// A second run replaces the flags of the first, and keeps the user's.
// RUN: env RUSTFLAGS=-g bash -c '. <(%rvtti flags cargo); %rvtti flags cargo' | FileCheck %s
// CHECK: RUSTFLAGS='-g -Zllvm-plugins={{[^ ]*}} -Cmetadata={{[^ ]*}}'

// It keeps the flags in Cargo's configuration too, which the variable would hide.
// RUN: rm -rf %t && mkdir -p %t/.cargo && cd %t && cp %s lib.rs && cp %S/Inputs/crate.toml Cargo.toml
// RUN: echo 'build.rustflags = ["-Ctarget-cpu=x86-64-v3", "--cfg=a=\"b c\""]' > .cargo/config.toml
// RUN: bash -c '. <(%rvtti flags cargo); cargo build --release --offline'
// RUN: llvm-objdump -d target/release/libkernels.so | grep vpavgb

#[unsafe(no_mangle)]
pub unsafe fn average(out: *mut u8, a: *const u8, b: *const u8, stride: usize) {
    for row in 0..4 {
        for column in 0..16 {
            let at = row * stride + column;
            unsafe { *out.add(at) = ((*a.add(at) as u32 + *b.add(at) as u32 + 1) / 2) as u8 }
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe fn tick(values: *mut usize, count: usize) {
    for index in 0..count {
        unsafe { values.add(index).write_volatile(index) }
    }
}
