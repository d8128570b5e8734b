/* report/layout/report.h: types' layouts as tables, JSON or a page. */
#pragma once

#include "inspect/type_layout.h"
#include "report/output.h"

/* If `is_survey`, they are all of the assembly's, ranked, and text gives a line to each. */
bool report_layouts(const LayoutSet *set, const Assembly *assembly, bool is_survey, const Output *output, Error *error);

/* The words that all forms share. The caller frees what is not const. */

const char *layout_kind_name(const TypeLayout *layout); /* "struct", "ref struct", "class" and so on. */
char *part_label(const LayoutPart *part);
char *part_type_label(const LayoutPart *part);

/* Sentences: the rule and its reason, sizes in a box and an array, cache lines, a better order. */
Texts layout_notes(const TypeLayout *layout);

/* Structs can nest so that a type has millions of fields. Those beyond this many in one type are not drawn. */
enum { MOST_NESTED_PARTS = 2000 };

Text layouts_as_text(const LayoutSet *set, bool is_survey, const Output *output);
