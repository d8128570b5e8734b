/* types/generics.h: generic variables and their constraints. There is one variable per GenericParam row. */
#pragma once

#include "types/method.h"

/* ECMA-335 II.23.1.7. */
enum {
    VARIABLE_COVARIANT = 0x1,
    VARIABLE_CONTRAVARIANT = 0x2,
    VARIABLE_REFERENCE_TYPE = 0x4,
    VARIABLE_VALUE_TYPE = 0x8,
    VARIABLE_DEFAULT_CONSTRUCTOR = 0x10,
    VARIABLE_ALLOWS_BYREF_LIKE = 0x20,
};

static inline bool type_is_variable(const Type *type)
{
    return type->kind == ELEMENT_TYPE_VARIABLE || type->kind == ELEMENT_METHOD_VARIABLE;
}

uint32_t variable_flags(const Type *variable);
uint32_t variable_variance(const Type *variable); /* Those two of its flags. */

/* The type definition that declares it, or declares its method. Not necessarily loaded. */
Type *variable_owner_type(const Type *variable, Error *error);
Method *variable_owner_method(const Type *variable, Error *error); /* Of an ELEMENT_METHOD_VARIABLE. */

/* The types that it must derive from or implement, loaded, in terms of its owner's variables. */
bool variable_constraints(Type *variable, TypeList *constraints, Error *error);

/* Whether `argument` meets the constraints of `variable`, given what the variables in those stand for. */
bool variable_accepts(Type *variable, Type *argument, TypeList type_arguments, TypeList method_arguments);

/* Whether it is a reference type, or a variable that can only stand for one. */
bool type_is_surely_reference(Type *type);

/* Whether an instantiation's arguments may be type arguments and satisfy the definition's constraints. A type that
 * fails gives ERROR_TYPE_LOAD and a method ERROR_VERIFICATION, in CoreCLR's words. */
bool type_check_constraints(Type *instantiation, Error *error);
bool method_check_constraints(Method *instantiation, Error *error);
