// RUN: clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=rvtti-fmv-bypass -S | FileCheck %s
// RUN: %clang -Os -S -emit-llvm %s -o - | FileCheck %s --check-prefix=SIZE
// SIZE-NOT: .resolved
#define TARGET(name) __attribute__((target(name))) int
#define CLONES(...) __attribute__((target_clones(__VA_ARGS__, "default"))) int

// Having a model's features does not make a CPU that model, nor the other way round.
CLONES("arch=haswell") by_model(void) { return 1; }
CLONES("avx2") by_feature(void) { return 1; }
// CHECK-LABEL: define {{.*}} @has_features(
// CHECK: call i32 @by_model(
// CHECK: call i32 @by_feature.avx2.0(
TARGET("arch=haswell") has_features(void) { return by_model() + by_feature(); }
// CHECK-LABEL: define {{.*}} @is_model.arch_haswell.0(
// CHECK: call i32 @by_model.arch_haswell.0(
// CHECK: call i32 @by_feature(
// CHECK-LABEL: define {{.*}} @is_model.arch_skylake.1(
// CHECK: call i32 @by_model.default.1(
CLONES("arch=haswell", "arch=skylake") is_model(void) { return by_model() + by_feature(); }

// A level implies its features and the levels below. Their bits are past the first 64.
CLONES("arch=x86-64-v2") by_level(void) { return 1; }
// CHECK-LABEL: define {{.*}} @is_level.arch_x86-64-v3.0(
// CHECK: call i32 @by_feature.avx2.0(
// CHECK: call i32 @by_level.arch_x86-64-v2.0(
// CHECK-LABEL: define {{.*}} @is_level.default.1(
// CHECK: call i32 @by_feature(
// CHECK: call i32 @by_level(
CLONES("arch=x86-64-v3") is_level(void) { return by_feature() + by_level(); }
// CHECK-LABEL: define {{.*}} @built_for_level(
// CHECK: call i32 @by_level.arch_x86-64-v2.0(
TARGET("arch=x86-64-v3") built_for_level(void) { return by_level(); }

__attribute__((cpu_specific(generic, haswell))) int by_cpu(void) { return 1; }
__attribute__((cpu_dispatch(generic, haswell))) int by_cpu(void);
// CHECK-LABEL: define {{.*}} @is_cpu.A(
// CHECK: call i32 @by_cpu.A(
// CHECK-LABEL: define {{.*}} @is_cpu.V(
// CHECK: call i32 @by_cpu.V(
__attribute__((cpu_specific(generic, haswell))) int is_cpu(void) { return by_cpu(); }
__attribute__((cpu_dispatch(generic, haswell))) int is_cpu(void);

// The file that defines these may know more versions, and its resolver may win the link.
TARGET("default") elsewhere(void);
TARGET("avx2") elsewhere(void);
// CHECK-LABEL: define {{.*}} @sees_part(
// CHECK: call i32 @elsewhere.ifunc(
TARGET("avx2") sees_part(void) { return elsewhere(); }

// Other files can call the default overload by its plain name on any CPU, so it stays as it is.
// The resolver gets a copy.
// CHECK-LABEL: define {{.*}} @overload.avx2(
// CHECK: call i32 @by_feature.avx2.0(
TARGET("avx2") overload(void) { return by_feature(); }
// CHECK-LABEL: define {{.*}} @overload(
// CHECK: call i32 @by_feature(
TARGET("default") overload(void) { return by_feature(); }
int entry(void) { return overload(); }
// CHECK-LABEL: define {{.*}} @overload.resolver(
// CHECK: ret ptr @overload.resolved
// CHECK-LABEL: define internal i32 @overload.resolved(
// CHECK: call i32 @by_feature.default.1(), !dbg
