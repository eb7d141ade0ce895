; The model prices what the back end emits, by measurement or by the tune CPU's scheduling model.
; DEFINE: %{costs} = %opt -passes='print<cost-model>' -disable-output %s
; DEFINE: %{x86} = %{costs} -mtriple=x86_64
; RUN: env RVTTI_PROFILE=model %{x86} -mcpu=skylake 2>&1 | FileCheck %s -DADD=1 -DSHIFT=2 -DCROSS=4 -DDIVIDE=20
; RUN: env RVTTI_PROFILE=model %{x86} -mcpu=znver5 2>&1 | FileCheck %s -DADD=1 -DSHIFT=2 -DCROSS=2 -DDIVIDE=10
; RUN: env RVTTI_PROFILE=model %{costs} -mtriple=aarch64 -mcpu=neoverse-v2 2>&1 \
; RUN:   | FileCheck %s -DADD=2 -DSHIFT=4 -DCROSS=4 -DDIVIDE=40

; `auto` takes the model on recent Zen. x86-64-v3 gets the mean of two vendors, if it is asked for.
; RUN: %{x86} -mcpu=znver5 2>&1 | FileCheck %s -DADD=1 -DSHIFT=2 -DCROSS=2 -DDIVIDE=10
; RUN: env RVTTI_PROFILE=model %{x86} -mcpu=znver3 2> %t && %{x86} -mcpu=znver3 2>&1 | diff - %t
; RUN: env RVTTI_PROFILE=model %{x86} -mcpu=x86-64-v3 2>&1 | FileCheck %s -DADD=1 -DSHIFT=2 -DCROSS=4 -DDIVIDE=16

; Elsewhere it is stock, and so are other cost kinds and CPUs that LLVM does not know.
; RUN: env RVTTI_PROFILE=stock %{x86} -mcpu=skylake 2> %t && %{x86} -mcpu=skylake 2>&1 | diff - %t
; RUN: env RVTTI_PROFILE=stock %{x86} -mcpu=znver5 -cost-kind=code-size 2> %t
; RUN: %{x86} -mcpu=znver5 -cost-kind=code-size 2>&1 | diff - %t
; RUN: env RVTTI_PROFILE=stock %{x86} -mcpu=nonesuch -mattr=+64bit 2> %t
; RUN: env RVTTI_PROFILE=model %{x86} -mcpu=nonesuch -mattr=+64bit 2>&1 | diff - %t

; A profile's prices replace the model's for its CPU, and reach other types and masks.
; RUN: printf 'cpu = "skylake"\n[cycles]\n"shuffle.permute <8 x i32>" = 3\n' > %t.toml
; RUN: env RVTTI_PROFILE=%t.toml %{x86} -mcpu=skylake 2>&1 | FileCheck %s -DADD=1 -DSHIFT=2 -DCROSS=12 -DDIVIDE=20

define <8 x float> @f(<8 x i32> %a, <8 x i32> %b, <8 x float> %x, <8 x float> %y) {
; CHECK: cost of [[ADD]] {{.*}} add
  %add = add <8 x i32> %a, %b
; CHECK: cost of [[SHIFT]] {{.*}} shl
  %shift = shl <8 x i32> %a, %b
; CHECK: cost of [[CROSS]] {{.*}} shufflevector
  %cross = shufflevector <8 x float> %x, <8 x float> poison, <8 x i32> <i32 5, i32 0, i32 2, i32 7, i32 1, i32 1, i32 6, i32 3>
; CHECK: cost of [[DIVIDE]] {{.*}} fdiv
  %divide = fdiv <8 x float> %cross, %y
  ret <8 x float> %divide
}
