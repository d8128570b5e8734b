#include "inspect/causes/rules.h"

#define RULE_AS_TEXT(name, code, id, summary) {code, id, summary},
const RuleText rule_texts[RULE_COUNT] = {RULES(RULE_AS_TEXT)};
