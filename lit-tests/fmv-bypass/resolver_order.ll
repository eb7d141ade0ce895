; The resolver's body gives the order of versions, even where the ABI would rank them otherwise:
; ssbs outranks lse, but this resolver returns the lse version on a CPU with both.
; RUN: %opt -passes=rvtti-fmv-bypass -S %s | FileCheck %s
target triple = "aarch64-unknown-linux-gnu"

@__aarch64_cpu_features = external global i64
declare void @__init_cpu_features_resolver()
declare void @pick.lse() "fmv-features"="lse"
declare void @pick.ssbs() "fmv-features"="ssbs"
declare void @pick.default() "fmv-features"
declare void @user.default() "fmv-features"

@pick = weak_odr ifunc void (), ptr @pick.resolver
define weak_odr ptr @pick.resolver() {
  call void @__init_cpu_features_resolver()
  %features = load i64, ptr @__aarch64_cpu_features
  %lse = and i64 %features, u0x80
  %has_lse = icmp ne i64 %lse, 0
  %ssbs = and i64 %features, u0x2000000000000
  %has_ssbs = icmp ne i64 %ssbs, 0
  %rest = select i1 %has_ssbs, ptr @pick.ssbs, ptr @pick.default
  %version = select i1 %has_lse, ptr @pick.lse, ptr %rest
  ret ptr %version
}

@user = weak_odr ifunc void (), ptr @user.resolver
define weak_odr ptr @user.resolver() {
  call void @__init_cpu_features_resolver()
  %features = load i64, ptr @__aarch64_cpu_features
  %both = and i64 %features, u0x2000000000080
  %has_both = icmp eq i64 %both, u0x2000000000080
  %version = select i1 %has_both, ptr @user.both, ptr @user.default
  ret ptr %version
}

; CHECK-LABEL: define void @user.both(
; CHECK-NEXT: call void @pick.lse()
define void @user.both() "fmv-features"="lse,ssbs" {
  call void @pick()
  ret void
}
