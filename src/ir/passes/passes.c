#include "ir/passes/passes.h"

#include "base/check.h"
#include "base/settings.h"
#include "ir/print.h"

static const struct {
    Pass pass;
    const char *stage;
    void (*run)(IrFunction *function);
} pipeline[] = {
    {PASS_DEAD_CODE, "dead code removal", pass_remove_dead_code},
    {PASS_BARRIERS, "barrier removal", pass_remove_barriers},
    {PASS_ESCAPE, "escape analysis", pass_place_on_stack},
    {PASS_POLLS, "moving polls", pass_move_polls},
};

void ir_optimize(IrFunction *function)
{
    for (size_t index = 0; index < COUNT_OF(pipeline); index++) {
        if (!pass_is_enabled(pipeline[index].pass))
            continue;
        pipeline[index].run(function);
        ir_inspect(function, pipeline[index].stage);
    }
}
