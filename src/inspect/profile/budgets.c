#include "inspect/profile/budgets.h"

#include "inspect/profile/user_code.h"

static Budgets *all;

void budgets_start(Budgets *budgets)
{
    all = budgets;
}

static bool may_be_watched(const Method *method)
{
    return all->count && method->kind == METHOD_DEFINED && assembly_is_users(method->owner->assembly);
}

bool budgets_watch(Method *method)
{
    if (may_be_watched(method))
        VECTOR_EACH (budget, all)
            if (method_answers_to(method, budget->method))
                return true;
    return false;
}

void budgets_note_run(Method *method)
{
    if (may_be_watched(method))
        VECTOR_EACH (budget, all)
            if (method_answers_to(method, budget->method))
                budget->has_run = true;
}

uint64_t budget_share(const Budget *budget, const PathSite *site)
{
    if (budget->unit == BUDGET_BOXES && allocation_kind_of(site->type) != ALLOCATION_BOX)
        return 0;
    for (const CallNode *node = site->node; node; node = node->parent)
        if (node->frame.is_watched && method_answers_to(node->frame.place.method, budget->method))
            return budget->unit == BUDGET_BOXES ? site->amounts.made.count : site->amounts.made.bytes;
    return 0;
}

BudgetVerdict budget_verdict(const Budget *budget, uint64_t used)
{
    if (!budget->has_run)
        return user_code_declares(budget->method) ? BUDGET_NEVER_RAN : BUDGET_UNMATCHED;
    return used > budget->limit ? BUDGET_BROKEN : BUDGET_KEPT;
}
