// WebAssembly exception handling under libsupc++. Its setjmp-style personality routine reads the
// same call-site table that LLVM writes for WebAssembly, so this only has to play the unwinder.
#include <unwind.h>
extern "C" {
#include "host.h"
}

extern "C" {
// Filled in by compiled landing pads before they call `_Unwind_CallPersonality`.
struct { uintptr_t landing_pad, table, selector; } __wasm_lpad_context;

_Unwind_Reason_Code __gxx_personality_sj0(int, _Unwind_Action, uint64_t, _Unwind_Exception *, _Unwind_Context *);

_Unwind_Reason_Code _Unwind_CallPersonality(void *thrown) {
  auto *exception = static_cast<_Unwind_Exception *>(thrown);
  auto ask = [&](int action) {
    return __gxx_personality_sj0(1, _Unwind_Action(action), exception->exception_class, exception,
                                 reinterpret_cast<_Unwind_Context *>(&__wasm_lpad_context));
  };
  __wasm_lpad_context.selector = 0;
  _Unwind_Reason_Code found = ask(_UA_SEARCH_PHASE);
  if (found == _URC_HANDLER_FOUND) ask(_UA_CLEANUP_PHASE | _UA_HANDLER_FRAME);
  return found;
}

_Unwind_Reason_Code _Unwind_RaiseException(_Unwind_Exception *exception) {
  __fuelrun_note_throw();
  __builtin_wasm_throw(0, exception);
}

_Unwind_Reason_Code _Unwind_Resume_or_Rethrow(_Unwind_Exception *exception) { __builtin_wasm_throw(0, exception); }

void _Unwind_DeleteException(_Unwind_Exception *exception) {
  if (exception->exception_cleanup) exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

void _Unwind_SetGR(_Unwind_Context *, int index, _Unwind_Word value) {
  if (index == 1) __wasm_lpad_context.selector = value;
}

// The personality routine subtracts 1, and then counts call sites from 1.
_Unwind_Word _Unwind_GetIP(_Unwind_Context *) { return __wasm_lpad_context.landing_pad + 2; }

_Unwind_Word _Unwind_GetIPInfo(_Unwind_Context *context, int *before_instruction) {
  *before_instruction = 0;
  return _Unwind_GetIP(context);
}

void *_Unwind_GetLanguageSpecificData(_Unwind_Context *) { return reinterpret_cast<void *>(__wasm_lpad_context.table); }
void _Unwind_SetIP(_Unwind_Context *, _Unwind_Word) {}
_Unwind_Ptr _Unwind_GetRegionStart(_Unwind_Context *) { return 0; }
_Unwind_Ptr _Unwind_GetDataRelBase(_Unwind_Context *) { return 0; }
_Unwind_Ptr _Unwind_GetTextRelBase(_Unwind_Context *) { return 0; }
}
