# 128-bit multiplication: __multi3(result, a_low, a_high, b_low, b_high).
# LLVM 22 misplaces the second result of a wide-arithmetic instruction when it schedules one itself,
# so they are written only by hand. Lowering copies this function into its callers.
.weak __multi3
__multi3:
  .functype __multi3 (i64, i64, i64, i64, i64) -> ()
  .local i64
  local.get 0
  local.get 1
  local.get 3
  i64.mul_wide_u
  local.set 5
  i64.store 0
  local.get 0
  local.get 1
  local.get 4
  i64.mul
  local.get 2
  local.get 3
  i64.mul
  i64.add
  local.get 5
  i64.add
  i64.store 8
  end_function
