#include "cli/amounts.h"

#include "cli/messages.h"

#include <ctype.h>
#include <string.h>

static const char digits[] = "0123456789";

/* A comma counts only before three digits, so that "1,5MB" is refused and not misread. */
static const char *read_whole_part(const char *text, double *number)
{
    for (*number = 0; isdigit((unsigned char)*text) || (*text == ',' && strspn(text + 1, digits) == 3); text++)
        *number = *text == ',' ? *number : *number * 10 + (*text - '0');
    return text;
}

static double size_of_unit(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    unit += prefix != NULL;
    if (*unit && strcasecmp(unit, "B") != 0 && !(prefix && strcasecmp(unit, "iB") == 0))
        return 0;
    return prefix ? (double)(UINT64_C(1) << 10 * (prefix - prefixes + 1)) : 1;
}

bool amount_parse(const char *text, bool takes_unit, uint64_t *amount)
{
    static const double largest = 0x1p53; /* Whole numbers are exact up to here. */
    double number, place = 1;
    const char *rest = read_whole_part(text, &number);
    bool has_fraction = *rest == '.' && isdigit((unsigned char)rest[1]);
    for (rest += has_fraction; has_fraction && isdigit((unsigned char)*rest); rest++)
        number += (*rest - '0') * (place /= 10);
    double unit = takes_unit ? size_of_unit(rest + (*rest == ' ')) : !*rest;
    if (!isdigit((unsigned char)*text) || unit == 0 || (has_fraction && unit == 1) || number * unit > largest)
        return false;
    *amount = (uint64_t)(number * unit);
    return true;
}

uint32_t amount_of_count(const char *option, const char *text)
{
    uint64_t count;
    if (!amount_parse(text, false, &count) || count == 0)
        complain_and_exit("%s takes a whole number from 1 up, not '%s'", option, text);
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}
