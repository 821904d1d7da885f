# 128-bit multiplication: __multi3(result, a_low, a_high, b_low, b_high).
# It is the only use of the wide-arithmetic instructions. LLVM 22 misplaces their second result
# when it schedules them itself, so no compiler is allowed to.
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
