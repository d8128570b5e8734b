/* types/native_signature.h: how the parameters and the result of a call between managed code and C are marshalled. */
#pragma once

#include "base/arena.h"
#include "types/method.h"
#include "types/native_form.h"

typedef struct {
    NativeForm form; /* Of a byref's referent. */
    Token row;       /* Its Param row, or 0. */
    bool is_byref;
    bool is_in, is_out; /* Whether its contents are copied to the callee, and back. */
} NativeParameter;

typedef struct {
    Method *declaration; /* Or NULL. */
    NativeParameter *parameters;
    uint32_t count;
    NativeParameter result; /* Its form's type is NULL if there is none. */
    bool sets_last_error;
    bool returns_status; /* C returns an HRESULT, and the result through a last parameter. */
} NativeSignature;

bool method_is_unmanaged_callers_only(const Method *method);

/* Of a P/Invoke, a delegate's Invoke, or a method marked UnmanagedCallersOnly. */
bool native_signature_of_method(Method *method, Arena *arena, NativeSignature *native, Error *error);

/* Of an unmanaged calli in that assembly. */
bool native_signature_of_call(const Signature *signature, Assembly *caller, Arena *arena, NativeSignature *native,
                              Error *error);

/* Whether all its types are numbers and pointers, which managed code passes just as C does. */
bool signature_is_plain(const Signature *signature);

/* What C sees in the parameter's place. */
NativeForm native_passed_form(const NativeParameter *parameter);
