/* inspect/profile/budgets.h: limits on what a method and its callees allocate in a whole run. */
#pragma once

#include "inspect/profile/call_tree.h"

typedef enum { BUDGET_BYTES, BUDGET_BOXES } BudgetUnit;
typedef enum { BUDGET_KEPT, BUDGET_BROKEN, BUDGET_UNMATCHED, BUDGET_NEVER_RAN } BudgetVerdict;

typedef struct {
    const char *method; /* As method_answers_to() takes it. */
    BudgetUnit unit;
    uint64_t limit;
    _Atomic bool has_run;
} Budget;

typedef VECTOR(Budget) Budgets;

void budgets_start(Budgets *budgets);

/* Thread-safe. */
bool budgets_watch(Method *method);
void budgets_note_run(Method *method);

/* How much of the budget's unit a site has used: 0 unless the method is on its path. */
uint64_t budget_share(const Budget *budget, const PathSite *site);
BudgetVerdict budget_verdict(const Budget *budget, uint64_t used);
