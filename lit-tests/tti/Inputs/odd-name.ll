define void @"a\22b\5C\0A\7F"(ptr %p) {
  store i32 0, ptr %p
  ret void
}
